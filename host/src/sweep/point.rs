//! Builds, loads and profiles one point.

use super::{Choices, Sweep};
use crate::device::Device;
use crate::link::Endpoint;
use crate::profile::Profile;
use crate::program::Program;
use crate::toolchain::{self, BITSTREAM, BuildReport, Loader, Observer};
use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use sha2::Digest;
use statsmod_spec::{Description, Design};
use std::path::{Path, PathBuf};

/// What one point came to.
#[derive(Clone, Debug)]
pub struct Figures {
    /// By the name of their column. A count is exact, as none reaches 2^53.
    pub values: IndexMap<String, f64>,
    /// Half the width of the 95% interval of `energy_j`.
    pub energy_margin_j: Option<f64>,
    /// The power is a simulator's.
    pub simulated: bool,
    /// The file that holds its profile.
    pub profile: PathBuf,
}

pub(super) struct Runner<'a> {
    sweep: &'a Sweep,
    folder: &'a Path,
    observe: Observer<'a>,
    /// The fingerprint of the design that we last loaded into the board.
    loaded: Option<String>,
}

impl<'a> Runner<'a> {
    pub fn new(sweep: &'a Sweep, folder: &'a Path, observe: Observer<'a>) -> Self {
        Self { sweep, folder, observe, loaded: None }
    }

    pub async fn measure(&mut self, choices: &Choices) -> Result<Figures> {
        let (sweep, design) = (self.sweep, self.sweep.design(choices)?);
        let hardware = toolchain::fingerprint(&design, self.observe).await?;
        let elf = sweep.program.build(&sweep.folder, &design, &sweep.flags(choices)).await?;
        let program = Program::parse("program.elf", &elf)?;
        let what = format!("{hardware} {:?} {:?}", sweep.device, sweep.request());
        let key = hex::encode(&program.digest().chain_update(what).finalize()[..12]);
        let path = self.folder.join(format!("{key}.json"));
        let profile = match Profile::read(&path) {
            Ok(kept) => kept,
            Err(_) => {
                let profile = self.profile(&design, &hardware, &program).await?;
                profile.write(&path)?;
                profile
            }
        };

        let sampled = profile.sampled.clone().unwrap_or_default();
        let mut known: IndexMap<&str, f64> =
            profile.total.iter().map(|(event, count)| (event.as_str(), *count as f64)).collect();
        // Two harts that take as long as one are not twice as slow.
        known.extend(profile.loads().iter().map(|load| load.cycles).max().map(|cycles| ("cycles", cycles as f64)));
        known.insert("bytes", program.segments.iter().map(|segment| segment.bytes.len() as f64).sum());
        known.extend(profile.seconds().map(|seconds| ("seconds", seconds)));
        known.extend(sampled.total.energy_j.map(|joules| ("energy_j", joules)));
        if sweep.area {
            let area = toolchain::cpu_area(&design, self.observe).await?;
            known.extend([("luts", area.luts as f64), ("block_rams", area.block_rams as f64)]);
        }
        if sweep.fmax {
            let report = self.build(&design, &hardware).await?;
            let clock = report.clocks.iter().find(|clock| clock.name == "clk");
            known.insert("fmax_mhz", clock.context("the build gave no timing; is Vivado installed?")?.reached_mhz);
        }
        let value = |name: String| match known.get(name.as_str()) {
            Some(value) => Ok((name, *value)),
            None => bail!(
                "it has no {name}{}",
                profile.origin.warnings.last().map(|why| format!(": {why}")).unwrap_or_default()
            ),
        };
        let values = sweep.columns().into_iter().map(value).collect::<Result<_>>()?;
        Ok(Figures {
            values,
            energy_margin_j: sampled.total.energy_margin_j,
            simulated: sampled.simulated,
            profile: path,
        })
    }

    /// Only a whole run that ends well is a result, and only that is kept.
    async fn profile(&mut self, design: &Design, hardware: &str, program: &Program) -> Result<Profile> {
        let (request, expected) = (self.sweep.request(), design.description());
        request.forecast(&expected, program)?;
        if self.sweep.device != Endpoint::Sim {
            self.load(design, hardware).await?;
        }
        let mut device = Device::open(self.sweep.device.connect(Some(design), None, self.observe).await?).await?;
        let profile = async {
            ensure!(
                *device.description() == Description { cores: device.description().cores, ..expected },
                "the board does not hold this point's design; give the design a [board]"
            );
            Ok(request.run(&mut device, program, &mut |_| {}, &Default::default()).await?)
        };
        let profile = profile.await;
        // A lease that is not given up lapses by itself.
        let _ = device.close().await;
        let profile = profile?;
        ensure!(profile.has_exact_counts(), "its counts are not exact: {}", profile.caveat().unwrap_or_default());
        if let Some(status) = profile.origin.exit_status.filter(|status| *status != 0) {
            bail!("the program exited with status {status}");
        }
        if request.power && profile.sampled.iter().all(|sampled| sampled.readings == 0) {
            bail!("{}", profile.origin.warnings.join("; "));
        }
        Ok(profile)
    }

    /// A board describes only some of its design, so one that we cannot load must stay the same throughout.
    async fn load(&mut self, design: &Design, hardware: &str) -> Result<()> {
        if design.board.is_none() {
            let first = self.sweep.design(&self.sweep.points()[0])?;
            ensure!(first.text == design.text, "a real board can change its design only if that has a [board]");
        } else if self.loaded.as_deref() != Some(hardware) {
            let report = self.build(design, hardware).await?;
            ensure!(report.timing_met == Some(true), "it has no bitstream that meets timing");
            (self.observe)("Loading the bitstream");
            self.loaded = None;
            let loader = Loader { board: report.loader, cable: report.cable, ..Loader::default() };
            loader.load(&self.folder.join(hardware).join(BITSTREAM)).await?;
            self.loaded = Some(hardware.into());
        }
        Ok(())
    }

    async fn build(&self, design: &Design, hardware: &str) -> Result<BuildReport> {
        let folder = self.folder.join(hardware);
        match BuildReport::read(&folder).filter(|report| report.timing_met.is_some()) {
            Some(kept) => Ok(kept),
            None => Ok(toolchain::build(design, &folder, 1, self.observe).await?),
        }
    }
}
