//! Gathers a CPU's files. Each gets a name of ours, so that no name of the user's reaches a script or a command.

mod includes;
mod lists;
mod vexriscv;

pub(crate) use includes::{INCLUDE, words};

use super::packages::{CpuPackage, LARGEST_SOURCE, OWN, own_folder};
use super::{Observer, ToolError};
use crate::files::{self, MIB};
use statsmod_spec::design::{Cpu, CpuKind, DesignError, Source};
use statsmod_spec::{Design, suggest};
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

/// A whole SoC has a tenth of each.
pub(super) const MOST_FILES: usize = 20_000;
const MOST_BYTES: u64 = 1024 * MIB;

/// What a file is, by the ending of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Verilog,
    SystemVerilog,
    Vhdl,
    List,
    /// A header, or data that the others read.
    Other,
}

impl Kind {
    pub fn of(path: &Path) -> Self {
        match path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
            Some("v") => Self::Verilog,
            Some("sv") => Self::SystemVerilog,
            Some("vhd" | "vhdl") => Self::Vhdl,
            Some("f" | "flist" | "vc") => Self::List,
            _ => Self::Other,
        }
    }
}

/// One file, as a tool gets it.
#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    /// Its path in the tool's folder.
    pub name: String,
    /// What the user knows it as.
    pub shown: String,
    pub text: String,
    /// It is [`Kind::Other`] if the tool is to find it by itself.
    pub kind: Kind,
    /// Its library, if it is VHDL.
    pub library: String,
}

/// All that a tool needs in order to read a CPU.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    /// In the order in which to compile them.
    pub files: Vec<SourceFile>,
}

impl Sources {
    /// The folder of the files that a tool takes only if it needs the module or the package of their name.
    pub const LIBRARY: &str = "statsmod_library";

    pub async fn gather(design: &Design, cpu: &Cpu, observe: Observer<'_>) -> Result<Self, ToolError> {
        if cpu.kind == CpuKind::Vexriscv {
            return vexriscv::sources(design, cpu, observe).await;
        }
        let mut gatherer = Gatherer { defines: cpu.defines.clone(), ..Gatherer::new(design) };
        for (name, source) in &cpu.variables {
            let folder = gatherer.locate("cpu.variables", source, observe).await?;
            gatherer.variables.insert(name.clone(), folder);
        }
        for source in &cpu.include_dirs {
            let folder = gatherer.locate("cpu.include_dirs", source, observe).await?;
            gatherer.include_dirs.push(gatherer.folder("cpu.include_dirs", folder)?);
        }
        for source in &cpu.library_dirs {
            let folder = gatherer.locate("cpu.library_dirs", source, observe).await?;
            gatherer.library_dirs.push(gatherer.folder("cpu.library_dirs", folder)?);
        }
        let libraries = cpu.libraries.iter().map(|(name, sources)| ("cpu.libraries", name.as_str(), sources));
        for (key, library, sources) in libraries.chain([("cpu.sources", "work", &cpu.sources)]) {
            for source in sources {
                let path = gatherer.locate(key, source, observe).await?;
                gatherer.add(&path, &library.to_lowercase())?;
                gatherer.keep_as_written(source, &path)?;
            }
        }
        gatherer.finish()
    }

    /// Each name with its contents.
    pub fn named(&self) -> Vec<(&str, &[u8])> {
        self.files.iter().map(|file| (file.name.as_str(), file.text.as_bytes())).collect()
    }

    /// Those of these kinds.
    pub fn of<'a>(&'a self, kinds: &'a [Kind]) -> impl Iterator<Item = &'a SourceFile> {
        self.files.iter().filter(|file| kinds.contains(&file.kind))
    }

    pub fn has_library(&self) -> bool {
        self.files.iter().any(|file| file.name.starts_with(Self::LIBRARY))
    }

    /// Puts the user's own names back into a tool's complaint.
    pub fn explain(&self, error: ToolError) -> ToolError {
        let ToolError::Failed { tool, cause, log } = error else { return error };
        let named = self.files.iter().find(|file| cause.contains(&format!("{}:", file.name)));
        let cause = named.map_or(cause.clone(), |file| cause.replacen(&file.name, &file.shown, 1));
        ToolError::Failed { tool, cause, log }
    }
}

fn fault(design: &Design, key: &str, message: &str) -> ToolError {
    ToolError::Design(design.path.clone(), DesignError::at_key(&design.text, key, message))
}

/// The path of what `key` names, and if it is in a package, that one's folder and name.
pub(super) async fn locate(
    design: &Design,
    key: &str,
    source: &Source,
    observe: Observer<'_>,
) -> Result<(PathBuf, Option<(PathBuf, String)>), ToolError> {
    let (name, file) = match source {
        Source::File(path) => return Ok((design.path.with_file_name("").join(path), None)),
        Source::Packaged(name, file) => (name, file),
    };
    let (folder, package) = match CpuPackage::KNOWN.iter().find(|package| package.name.eq_ignore_ascii_case(name)) {
        Some(package) => (package.folder(observe).await?, package.name),
        None if name == OWN => (own_folder()?, OWN),
        None => {
            let known: Vec<String> = CpuPackage::KNOWN.iter().map(|package| package.name.to_lowercase()).collect();
            return Err(fault(design, key, &format!("names the package `{name}`; there are {}", known.join(", "))));
        }
    };
    let path = folder.join(file.replace('\\', "/"));
    if path.exists() {
        return Ok((path, Some((folder, name.clone()))));
    }
    let beside = std::fs::read_dir(path.with_file_name("")).into_iter().flatten().flatten();
    let beside: Vec<String> = beside.map(|entry| entry.file_name().to_string_lossy().into()).collect();
    let hint = suggest::hint(file.rsplit('/').next().unwrap_or(file), beside.iter().map(String::as_str));
    Err(fault(design, key, &format!("names `{file}`, which {package} does not have{hint}")))
}

struct Gatherer<'a> {
    design: &'a Design,
    variables: HashMap<String, PathBuf>,
    include_dirs: Vec<PathBuf>,
    library_dirs: Vec<PathBuf>,
    defines: Vec<String>,
    /// The folder of each package that is in use, and its name.
    packages: Vec<(PathBuf, String)>,
    /// Each with the path that it came from.
    files: Vec<(SourceFile, PathBuf)>,
    /// The position of each among them, by its real path and its library.
    known: HashMap<(PathBuf, String), usize>,
    /// The lists that are being read.
    open_lists: Vec<PathBuf>,
    as_written: Vec<SourceFile>,
    read: (usize, u64),
}

impl<'a> Gatherer<'a> {
    fn new(design: &'a Design) -> Self {
        let (variables, known, read) = Default::default();
        let (include_dirs, library_dirs, defines, packages, files, open_lists, as_written) = Default::default();
        Self {
            design,
            variables,
            include_dirs,
            library_dirs,
            defines,
            packages,
            files,
            known,
            open_lists,
            as_written,
            read,
        }
    }

    fn fault(&self, key: &str, message: &str) -> ToolError {
        fault(self.design, key, message)
    }

    fn home(&self) -> PathBuf {
        self.design.path.with_file_name("")
    }

    fn shown(&self, path: &Path) -> String {
        let packaged =
            |(folder, name): &(PathBuf, String)| Some(format!("{name}:{}", path.strip_prefix(folder).ok()?.display()));
        let own = || path.strip_prefix(self.home()).unwrap_or(path).display().to_string();
        self.packages.iter().find_map(packaged).unwrap_or_else(own)
    }

    async fn locate(&mut self, key: &str, source: &Source, observe: Observer<'_>) -> Result<PathBuf, ToolError> {
        let (path, package) = locate(self.design, key, source, observe).await?;
        self.packages.extend(package);
        Ok(path)
    }

    fn folder(&self, key: &str, path: PathBuf) -> Result<PathBuf, ToolError> {
        // The design's own folder may have no name.
        if path.join(".").is_dir() {
            Ok(path)
        } else {
            Err(self.fault(key, &format!("names `{}`, which is no folder", self.shown(&path))))
        }
    }

    fn text(&mut self, path: &Path) -> Result<String, ToolError> {
        let text = files::read_text(path, LARGEST_SOURCE)?;
        self.read = (self.read.0 + 1, self.read.1 + text.len() as u64);
        if self.read.0 > MOST_FILES || self.read.1 > MOST_BYTES {
            let why = format!("comes to more than {MOST_FILES} files or {} MiB; list only the CPU's", MOST_BYTES / MIB);
            return Err(self.fault("cpu.sources", &why));
        }
        Ok(text)
    }

    /// Adds a file that is named in the design or in a list.
    fn add(&mut self, path: &Path, library: &str) -> Result<(), ToolError> {
        if path.is_dir() {
            let why = format!("names the folder `{}`; list its files, or move it to `library_dirs`", self.shown(path));
            return Err(self.fault("cpu.sources", &why));
        }
        match Kind::of(path) {
            Kind::List => self.add_list(path, library),
            Kind::Other => {
                // Whatever reads it knows it by its own name.
                let (name, shown) =
                    (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), self.shown(path));
                if self.files.iter().any(|(file, _)| file.name == name && file.shown != shown) {
                    return Err(self.fault("cpu.sources", &format!("has two files called `{name}`; rename one")));
                }
                let file =
                    SourceFile { name, shown, text: self.text(path)?, kind: Kind::Other, library: String::new() };
                self.files.push((file, path.into()));
                Ok(())
            }
            kind => self.place(path, kind, library).map(drop),
        }
    }

    /// Gives our name for the file, which is read the first time.
    fn place(&mut self, path: &Path, kind: Kind, library: &str) -> Result<String, ToolError> {
        let key = (path.canonicalize().unwrap_or_else(|_| path.into()), library.to_owned());
        if let Some(at) = self.known.get(&key) {
            return Ok(self.files[*at].0.name.clone());
        }
        let ending = match kind {
            Kind::Verilog => "v",
            Kind::SystemVerilog => "sv",
            Kind::Vhdl => "vhd",
            Kind::List | Kind::Other => "vh",
        };
        let name = format!("cpu{}.{ending}", self.files.len());
        let (shown, text, library) = (self.shown(path), self.text(path)?, library.into());
        self.known.insert(key, self.files.len());
        self.files.push((SourceFile { name: name.clone(), shown, text, kind, library }, path.into()));
        Ok(name)
    }

    /// `$readmemh` finds a file under the path that the design gives, too.
    fn keep_as_written(&mut self, source: &Source, path: &Path) -> Result<(), ToolError> {
        match source {
            Source::File(written) if Kind::of(path) == Kind::Other => self.keep_as(written, path),
            _ => Ok(()),
        }
    }

    fn keep_as(&mut self, written: &Path, path: &Path) -> Result<(), ToolError> {
        if written.components().all(|part| matches!(part, Component::Normal(_))) {
            let (name, text) = (written.to_string_lossy().into_owned(), self.text(path)?);
            self.as_written.push(SourceFile {
                shown: name.clone(),
                name,
                text,
                kind: Kind::Other,
                library: String::new(),
            });
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Sources, ToolError> {
        self.follow_references()?;
        self.follow_macros()?;
        let define = |define: &String| format!("`define {}\n", define.replacen('=', " ", 1));
        let defines = SourceFile {
            name: "statsmod_defines.v".into(),
            shown: "cpu.defines".into(),
            text: self.defines.iter().map(define).collect(),
            kind: Kind::Verilog,
            library: String::new(),
        };
        let mut files: Vec<SourceFile> =
            [defines].into_iter().chain(self.files.into_iter().map(|(file, _)| file)).collect();
        self.as_written.retain(|file| files.iter().all(|taken| taken.name != file.name));
        files.extend(self.as_written);
        Ok(Sources { files })
    }
}
