//! Runs passes, and gives what the hardware held. It decides nothing and judges nothing.

mod samples;
pub(crate) mod scrub;
mod streams;

pub(crate) use samples::Samples;
pub use scrub::drifting_counter;
pub use streams::{MOST_RECORDS, Progress};
pub(crate) use streams::{NOTHING, Recorded, read_astray};

use crate::device::{CallReading, Counters, Device, DeviceError, ModeCounts, ReadOut, RunLengths, TaskReading};
use crate::link::LinkError;
use crate::pass::{Pass, Setup};
use crate::profile::Trail;
use crate::program::Program;
use crate::wave::Playback;
use statsmod_spec::Address;
use streams::{Gathering, Streams, gather};
use tokio_util::sync::CancellationToken;

/// What the hardware held after one pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capture {
    /// The state of the core and the SoC, the totals and the rows' counts.
    pub read_out: ReadOut,
    /// The rows of the modes that were set apart.
    pub apart: Vec<ModeCounts>,
    /// The call paths.
    pub tree: Option<CallReading>,
    /// The last address that the program read and that is nothing.
    pub stray_read: Option<Address>,
    pub(crate) tasks: Option<TaskReading>,
    pub(crate) trail: Option<Trail>,
    pub(crate) run_lengths: Option<RunLengths>,
    /// In step with [`Pass::peeks`].
    pub(crate) peeked: Vec<Option<u32>>,
    pub(crate) streams: Streams,
    pub(crate) playback: Option<Playback>,
}

/// Runs the program once, and counts each of `passes` on a core of its own. There may be as many as the board has
/// [cores](statsmod_spec::Description::cores), and only the first may read the console or the sensor. With several harts, give
/// one pass for each hart in turn, up to that many times.
///
/// Cancelling `cancel` stops the count early, and gives no capture if it had not begun.
pub async fn run(
    device: &mut Device,
    program: &Program,
    passes: &[Pass],
    observe: &mut (dyn FnMut(Progress) + Send),
    cancel: &CancellationToken,
) -> Result<Vec<Capture>, DeviceError> {
    let loads = passes.iter().any(|pass| pass.loads) && !device.description().replays;
    if loads {
        scrub::load(device, program).await?;
    }
    let has_soc = device.description().soc.is_some();
    let mut counts = Vec::new();
    for (core, pass) in passes.iter().enumerate() {
        device.select(core);
        counts.push((set_up(device, pass).await?, Gathering::new(device, pass).await?));
    }
    if cancel.is_cancelled() {
        if loads && !has_soc {
            device.start_program(program).await?;
        }
        return Ok(Vec::new());
    }
    let harts = device.description().harts;
    for (core, pass) in passes.iter().enumerate() {
        device.select(core);
        device.set_triggers(pass.triggers, pass.follows, (core + 1) % harts == 0).await?;
    }
    if loads {
        device.start_program(program).await?;
    }
    let playing = device.play();
    gather(device, counts.iter_mut().map(|(_, gathering)| gathering).collect(), observe, cancel).await?;
    let playback = match playing {
        Some(playing) => Some(playing.finish().await.map_err(|error| LinkError::Lost(device.name().into(), error))?),
        None => None,
    };
    let mut captures = Vec::new();
    for (core, (pass, (counters, gathering))) in passes.iter().zip(counts).enumerate() {
        device.select(core);
        captures.push(Capture {
            streams: gathering.finish(device).await?,
            read_out: device.read_out(counters).await?,
            apart: device.mode_counts(&pass.modes).await?,
            tree: if pass.calls.is_some() { Some(device.call_tree().await?) } else { None },
            stray_read: if loads && has_soc { device.stray_read().await? } else { None },
            tasks: if pass.tasks.is_some() { Some(device.tasks().await?) } else { None },
            trail: if pass.trail.is_some() { Some(device.trail().await?) } else { None },
            run_lengths: if sorts_runs(device, pass) { Some(device.run_lengths().await?) } else { None },
            peeked: device.peek(&pass.peeks).await?,
            playback: playback.clone(),
        });
    }
    device.select(0);
    // The user's own system runs on.
    if loads && has_soc {
        device.hold().await?;
    }
    Ok(captures)
}

fn sorts_runs(device: &Device, pass: &Pass) -> bool {
    pass.region.is_some() && device.description().tasks.is_some()
}

async fn set_up(device: &mut Device, pass: &Pass) -> Result<Counters, DeviceError> {
    device.follow_calls(pass.calls.is_some()).await?;
    device.clear().await?;
    if device.description().wide {
        device.set_windows(pass.windows).await?;
    }
    device.set_lanes(&pass.batch.lanes).await?;
    if pass.modes != Default::default() {
        device.set_modes(&pass.modes).await?;
    }
    let counters = match &pass.batch.setup {
        Setup::Table { starts, .. } => Counters::Table(device.set_table(starts).await?),
        Setup::Rotation { starts, groups, .. } => Counters::Table(device.set_rotation(starts, groups).await?),
        Setup::Pool(_) if device.description().pool.is_none() => Counters::Pool(0),
        Setup::Pool(bindings) => {
            device.set_pool(&pass.pool_ranges, bindings).await?;
            Counters::Pool(bindings.len())
        }
    };
    if let (Some(calls), Counters::Table(rows)) = (&pass.calls, &counters) {
        device.set_call_rows(rows.start, calls).await?;
    }
    if let Some(region) = pass.region {
        device.set_region(region).await?;
        device.set_entries(&pass.clones, pass.opens_if_counted).await?;
    }
    if sorts_runs(device, pass) {
        device.clear_run_lengths().await?;
    }
    if let Some(tasks) = &pass.tasks {
        device.set_tasks(tasks).await?;
    }
    if let Some(key) = &pass.data {
        device.set_data_key(key).await?;
    }
    if let Some(bursts) = pass.trail {
        device.set_trail(bursts).await?;
    }
    Ok(counters)
}
