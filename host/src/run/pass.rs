//! One pass: set up, run, wait, read out.

use super::{Progress, scrub};
use crate::device::{CoreStatus, Counters, Device, DeviceError, ReadOut, SocStatus, Triggers};
use crate::plan::{Pass, Plan, Setup};
use crate::program::Program;
use statsmod_spec::EventId;
use std::time::Duration;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

/// Polls start fast, for short programs, and slow down to this.
const SLOWEST_POLL: Duration = Duration::from_millis(20);

/// One count, for a piece or for what is outside the pass's group.
pub(super) struct Reading {
    pub piece: Option<usize>,
    pub event: EventId,
    pub count: u64,
}

pub(super) struct Outcome {
    pub status: CoreStatus,
    pub soc: Option<SocStatus>,
    /// By lane.
    pub totals: Vec<u64>,
    pub readings: Vec<Reading>,
}

pub(super) struct Runner<'a> {
    pub device: &'a mut Device,
    pub program: &'a Program,
    pub observe: &'a mut (dyn FnMut(Progress) + Send),
    pub cancel: &'a CancellationToken,
    pub relay_console: bool,
}

impl Runner<'_> {
    /// Gives `None` if it was cancelled before the count began.
    pub async fn run(mut self, plan: &Plan, pass: &Pass, triggers: Triggers) -> Result<Option<Outcome>, DeviceError> {
        let has_soc = self.device.description().soc.is_some();
        if has_soc {
            scrub::run(self.device, self.program.isa).await?;
            self.device.load(&self.program.segments).await?;
        }
        self.device.clear().await?;
        self.device.set_lanes(&pass.lanes).await?;
        let mut rows = 0..0;
        match &pass.setup {
            Setup::Table { starts, .. } => rows = self.device.set_table(starts).await?,
            Setup::Pool(bindings) => self.device.set_pool(&plan.pieces[pass.group.clone()], bindings).await?,
        }
        if self.cancel.is_cancelled() {
            return Ok(None);
        }
        let relay = self.relay_console && self.device.description().console_ring().is_some();
        let console = if relay { Some(self.device.console_end().await?) } else { None };
        self.device.arm(triggers).await?;
        if has_soc {
            self.device.start(self.program.entry).await?;
        }

        self.wait(console).await?;
        let counters = match &pass.setup {
            Setup::Table { .. } => Counters::Table(rows),
            Setup::Pool(bindings) => Counters::Pool(bindings.len()),
        };
        let ReadOut { status, soc, totals, counts } = self.device.read_out(counters).await?;
        if has_soc {
            self.device.hold().await?;
        }
        let readings = match &pass.setup {
            Setup::Table { pieces, .. } => (pieces.iter().zip(counts.chunks(totals.len())))
                .flat_map(|(&piece, row)| {
                    pass.lanes.iter().zip(row).map(move |(&event, &count)| Reading { piece, event, count })
                })
                .collect(),
            Setup::Pool(bindings) => (bindings.iter().zip(counts))
                .map(|(bound, count)| Reading {
                    piece: bound.range.map(|at| pass.group.start + at),
                    event: bound.event,
                    count,
                })
                .collect(),
        };
        Ok(Some(Outcome { status, soc, totals, readings }))
    }

    /// Relays the console from `offset`, if there is one. Returns with the core stopped.
    async fn wait(&mut self, mut offset: Option<u32>) -> Result<(), DeviceError> {
        let (mut pause, mut dropped) = (Duration::from_millis(1), 0);
        loop {
            let status = self.device.core_status().await?;
            (self.observe)(Progress::Running { elapsed: status.elapsed, pc: status.last_pc });
            let over = !status.armed || self.cancel.is_cancelled();
            if over {
                self.device.stop().await?;
            }
            if let Some(offset) = &mut offset {
                let console = self.device.console(offset).await?;
                dropped += u64::from(console.dropped);
                if !console.text.is_empty() {
                    (self.observe)(Progress::Console(console.text));
                }
            }
            if over {
                break;
            }
            sleep(pause).await;
            pause = SLOWEST_POLL.min(pause * 2);
        }
        if dropped > 0 {
            let warning = format!("the console dropped {dropped} bytes; print less, or give it a larger ring");
            (self.observe)(Progress::Warning(warning));
        }
        Ok(())
    }
}
