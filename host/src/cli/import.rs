//! `statsmod import`.

use crate::profile::Output;
use crate::report::{ReportFlags, refuse_to_overwrite};
use crate::terminal::Terminal;
use anyhow::Result;
use statsmod::energy::lynsyn::{self, Columns};
use statsmod::program::{self, Source};
use std::collections::BTreeMap;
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
    /// The core whose PC gets all the energy
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..4))]
    core: u8,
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
        let mut profile = if self.harts {
            let files: BTreeMap<usize, _> =
                self.hart_program.iter().map(|(hart, path)| Ok((*hart, (path, read(path)?)))).collect::<Result<_>>()?;
            let own = files.iter().map(|(hart, (_, (functions, _)))| (*hart, functions.clone())).collect();
            let mut profile = lynsyn::import_harts(&self.file, &functions, &own, self.sensor)?;
            for (hart, own) in profile.harts.iter_mut().enumerate() {
                let (path, warnings) = files.get(&hart).map_or((&self.symbols, &warnings), |(path, it)| (path, &it.1));
                own.origin.program = Some(path.display().to_string());
                own.add_warnings(warnings.iter().cloned());
            }
            profile.add_warnings(files.into_values().flat_map(|(_, (_, warnings))| warnings));
            profile
        } else {
            lynsyn::import(&self.file, &functions, Columns { core: self.core.into(), sensor: self.sensor })?
        };
        profile.add_warnings(warnings);
        let outputs = Output { output: self.output, report: self.report, source_folders: Vec::new(), built: None };
        outputs.deliver(terminal, (profile, None)).map(drop)
    }
}
