//! Compiles Verilog and its C++ harness into a program.

use super::cache::cached;
use super::{Observer, Tool, ToolError, scratch, while_trying};
use crate::files::{self, MIB};
use std::path::{Path, PathBuf};
use tokio::process::Command;

/// Registers and RAMs start at 0, as in an FPGA. A CPU's lint is not ours to fix.
/// Before 5.018 Verilator writes past the end of a wide constant that it has not expanded into words.
const FLAGS: &str = "--cc -O3 --x-assign 0 --x-initial 0 --no-timing --expand-limit 4096 -Wno-fatal -Wno-lint -Wno-style \
    --Mdir objects --top-module";
/// Verilator's own library. It is the same for all our models, and takes as long to compile as a small one.
const RUNTIME: [&str; 2] = ["verilated.o", "verilated_threads.o"];
const LARGEST_PROGRAM: u64 = 1024 * MIB;

/// A program to compile.
#[derive(Default)]
pub(crate) struct Build<'a> {
    /// The harness sees this module as the class `Vtop`.
    pub top: &'a str,
    /// Verilog and C++, each a file name and its contents.
    pub sources: Vec<(String, Vec<u8>)>,
    /// Further files, which it must find by itself.
    pub shelved: Vec<(String, Vec<u8>)>,
    pub flags: Vec<&'a str>,
    /// Modules that the harness clocks by themselves, each with all its Verilog. The class of `m` is `Vm`.
    pub apart: Vec<(&'a str, String)>,
    /// With this it is compiled twice, and the first program runs on this input in between.
    pub training: Option<Vec<u8>>,
}

/// Compiles Verilog and a C++ harness, each a file name and its contents, and gives the program's
/// path in the cache. The harness sees the module `top` as the class `Vtop`.
pub async fn verilate(
    top: &str,
    sources: &[(&str, Vec<u8>)],
    more_flags: &[&str],
    observe: Observer<'_>,
) -> Result<PathBuf, ToolError> {
    let sources = sources.iter().map(|(name, text)| ((*name).into(), text.clone())).collect();
    Build { top, sources, flags: more_flags.into(), ..Build::default() }.run(observe).await
}

impl Build<'_> {
    /// Gives the program's path in the cache.
    pub async fn run(&self, observe: Observer<'_>) -> Result<PathBuf, ToolError> {
        let sources: Vec<(&str, &[u8])> =
            self.sources.iter().chain(&self.shelved).map(|(name, text)| (&**name, &**text)).collect();
        let make = async {
            for tool in [Tool::VERILATOR, Tool::MAKE, Tool::CXX] {
                tool.find()?;
            }
            observe("Building the simulated board with Verilator (once for each design)");
            let folder = scratch(&sources)?;
            self.translate(folder.path()).await?;
            let objects = folder.path().join("objects");
            if let Some(input) = &self.training {
                self.compile(&objects, "-fprofile-generate").await?;
                files::write(&objects.join("input"), input)?;
                let input = std::fs::File::open(objects.join("input")).map_err(while_trying("train the model"))?;
                let mut run = Command::new(objects.join("model"));
                run.stdin(input).kill_on_drop(true).output().await.map_err(while_trying("train the model"))?;
            }
            // Threads race for the training run's counters.
            self.compile(&objects, self.training.as_ref().map_or("", |_| "-fprofile-use -fprofile-correction")).await?;
            Ok(files::read(&objects.join("model"), LARGEST_PROGRAM)?)
        };
        cached("model", &format!("{FLAGS} {} {:?} {:?}", self.top, self.flags, self.apart), &sources, make).await
    }

    async fn translate(&self, folder: &Path) -> Result<(), ToolError> {
        let verilate = async |top: &str, class: &str, rest: Vec<&str>| {
            let arguments = [FLAGS.split(' ').collect(), vec![top, "--prefix", class], self.flags.clone(), rest];
            Tool::VERILATOR.run(folder, &arguments.concat()).await
        };
        for (module, verilog) in &self.apart {
            let file = format!("{module}.apart.v");
            files::write(&folder.join(&file), verilog.as_bytes())?;
            verilate(module, &format!("V{module}"), vec![&file]).await?;
        }
        let names = self.sources.iter().map(|(name, _)| name.as_str()).filter(|name| !name.ends_with(".h"));
        verilate(self.top, "Vtop", ["--exe", "-o", "model"].into_iter().chain(names).collect()).await.map(drop)
    }

    /// Makes `model`, with these further flags for the code that runs in every clock.
    async fn compile(&self, objects: &Path, flags: &str) -> Result<(), ToolError> {
        let library = |(module, _): &(&str, String)| format!("V{module}__ALL.a");
        let libraries: Vec<String> = self.apart.iter().map(library).collect();
        let settings = [
            format!("-j{}", std::thread::available_parallelism().map_or(1, usize::from)),
            "OPT_GLOBAL=-O1".into(),
            format!("OPT_FAST=-O2 {flags}"),
            format!("USER_LDFLAGS={flags}"),
            format!("USER_LDLIBS={}", libraries.join(" ")),
        ];
        let make = async |class: &str, goals: &[&str]| {
            let makefile = format!("{class}.mk");
            let arguments = [&settings.each_ref().map(String::as_str), &["-f", &makefile][..], goals];
            Tool::MAKE.run(objects, &arguments.concat()).await.map(drop)
        };
        let runtime = async {
            // Other flags, such as those for tracing, may change the library.
            let flags: Vec<&&str> = self.flags.iter().filter(|flag| flag.starts_with("--")).collect();
            let tools = format!("{flags:?} {} {}", Tool::VERILATOR.version().await?, Tool::CXX.version().await?);
            for object in RUNTIME {
                let made = async {
                    make("Vtop", &[object]).await?;
                    Ok(files::read(&objects.join(object), LARGEST_PROGRAM)?)
                };
                let kept = cached("runtime", &tools, &[(object, "")], made).await?;
                files::write(&objects.join(object), &files::read(&kept, LARGEST_PROGRAM)?)?;
            }
            Ok(())
        };
        let apart = async {
            for ((module, _), library) in self.apart.iter().zip(&libraries) {
                make(&format!("V{module}"), &["-B", library]).await?;
            }
            Ok(())
        };
        let harnesses = self.sources.iter().filter_map(|(name, _)| Some(format!("{}.o", name.strip_suffix(".cpp")?)));
        let harnesses: Vec<String> = harnesses.collect();
        let goals: Vec<&str> = ["-B", "Vtop__ALL.a"].into_iter().chain(harnesses.iter().map(String::as_str)).collect();
        tokio::try_join!(runtime, apart, make("Vtop", &goals))?;
        make("Vtop", &[]).await
    }
}
