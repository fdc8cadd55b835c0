//! `statsmod import`.

use crate::profile::Output;
use crate::report::{ReportFlags, refuse_to_overwrite};
use crate::terminal::Terminal;
use anyhow::{Result, anyhow};
use statsmod::energy::lynsyn::{self, Columns};
use statsmod::program::{self, Function, Source};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A CSV file of Lynsyn's
    file: PathBuf,
    /// The program's ELF file, for any CPU, or a map or `nm` output
    #[arg(long, value_name = "FILE")]
    symbols: PathBuf,
    /// Save the profile here, as JSON
    #[arg(short, long, value_name = "PROFILE.json")]
    output: Option<PathBuf>,
    /// The core whose PC gets all the energy [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..4))]
    core: Option<u8>,
    /// Take each of the file's cores for a hart, with an equal share of the energy
    #[arg(long, conflicts_with = "core")]
    harts: bool,
    /// With --harts, the symbols of a hart that runs another program
    #[arg(long, value_name = "N=FILE", value_parser = crate::input::of_hart, requires = "harts")]
    hart_program: Vec<(usize, PathBuf)>,
    /// Take only this sensor, numbered from 0 [default: the sum of all]
    #[arg(long, value_name = "N")]
    sensor: Option<usize>,
    #[command(flatten)]
    report: ReportFlags,
}

impl Arguments {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let inputs = || [&self.file, &self.symbols].into_iter().chain(self.hart_program.iter().map(|(_, path)| path));
        self.output.iter().try_for_each(|output| refuse_to_overwrite(output, inputs()))?;
        let read = |path: &PathBuf| program::functions_for_any_cpu(&Source::read(path)?);
        let (functions, warnings) = read(&self.symbols)?;
        let cores = lynsyn::cores(&self.file)?;
        let mut profile = if self.harts {
            let mut own = vec![(&self.symbols, functions); cores];
            for (hart, path) in &self.hart_program {
                *own.get_mut(*hart).ok_or_else(|| anyhow!("the file has {cores} cores, and so no hart {hart}"))? =
                    (path, read(path)?.0);
            }
            let functions: Vec<&[Function]> = own.iter().map(|(_, functions)| &functions[..]).collect();
            let mut profile = lynsyn::import_harts(&self.file, &functions, self.sensor)?;
            for (hart, (path, _)) in profile.harts.iter_mut().zip(&own) {
                hart.origin.program = Some(path.display().to_string());
            }
            profile
        } else {
            if cores > 1 && self.core.is_none() {
                terminal.say(&format!(
                    "The file has {cores} cores, and core 0 gets all the energy; --harts shares it out."
                ));
            }
            lynsyn::import(
                &self.file,
                &functions,
                Columns { core: self.core.unwrap_or(0).into(), sensor: self.sensor },
            )?
        };
        profile.origin.warnings.extend(warnings);
        let outputs = Output { output: self.output, report: self.report, source_folders: Vec::new(), built: None };
        outputs.deliver(terminal, (profile, None)).map(drop)
    }
}
