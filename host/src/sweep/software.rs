//! Makes a point's program.

use super::file::Software;
use crate::files::{self, MIB};
use crate::flow::{self, FlowError, Tool};
use crate::program::LARGEST_FILE;
use statsmod_spec::Design;
use std::path::Path;
use std::process::Stdio;

impl Software {
    /// Gives the ELF file. Paths start from `folder`.
    pub async fn build(&self, folder: &Path, design: &Design, flags: &[String]) -> Result<Vec<u8>, FlowError> {
        let Some(elf) = &self.elf else { return self.compile(folder, design, flags).await };
        if let Some(script) = &self.command {
            run(script, folder, flags).await?;
        }
        Ok(files::read(&folder.join(elf), LARGEST_FILE)?)
    }

    async fn compile(&self, folder: &Path, design: &Design, flags: &[String]) -> Result<Vec<u8>, FlowError> {
        let mut sources: Vec<(String, String)> = Vec::new();
        for path in &self.sources {
            let name: String = path.file_name().unwrap_or_default().to_string_lossy().into();
            if sources.iter().any(|(taken, _)| *taken == name) {
                return Err(FlowError::Unsuitable(format!(
                    "two sources are named {name}; rename one, or use `command`"
                )));
            }
            sources.push((name, files::read_text(&folder.join(path), 32 * MIB)?));
        }
        let sources: Vec<(&str, &str)> = sources.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        let build = flow::build_firmware(design, &sources, flags);
        // Files that a flag brings in are not in the hash.
        if flags.iter().any(|flag| {
            !["-O", "-D", "-U", "-m", "-f", "-g", "-std", "-Wl,--defsym"].iter().any(|it| flag.starts_with(it))
        }) {
            return build.await;
        }
        let board = design.description();
        let compilers = [Tool::RISCV_GCC.version().await.ok(), Tool::SPARC_GCC.version().await.ok()];
        let recipe = format!(
            "{} {compilers:?} {flags:?} {:?} {:?}",
            env!("CARGO_PKG_VERSION"),
            board.cpu.map(|cpu| cpu.isa),
            board.events
        );
        Ok(files::read(&flow::cached("program", &recipe, &sources, build).await?, LARGEST_FILE)?)
    }
}

/// The flags reach it only as `$CFLAGS`, and are never part of the script.
async fn run(script: &str, folder: &Path, flags: &[String]) -> Result<(), FlowError> {
    let mut shell = tokio::process::Command::new("sh");
    shell
        .args(["-c", script])
        .current_dir(folder)
        .env("CFLAGS", flags.join(" "))
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let output = shell.output().await.map_err(|error| FlowError::System("start program.command".into(), error))?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let cause = said.lines().find(|line| line.contains("error")).or(said.lines().last());
    Err(FlowError::Unsuitable(format!(
        "program.command failed: {}",
        cause.map_or(output.status.to_string(), String::from)
    )))
}
