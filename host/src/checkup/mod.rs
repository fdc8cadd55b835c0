//! Checks a board that has just been loaded: its link, its clock, and counts that are known.

mod events;
mod known;

pub use events::{EventFinding, Verdict, events};

use crate::device::Device;
use crate::pass::Triggers;
use crate::profile::Profile;
use crate::program::Program;
use crate::request::{Engine, Request};
use crate::run::RunError;
use statsmod_spec::description::Isa;
use statsmod_spec::registers::memory_map;
use statsmod_spec::{Address, Cycles};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const ROUND_TRIPS: u32 = 20;
const CLOCK_WINDOW: Duration = Duration::from_secs(1);
/// Far more than a crystal or the host's clock is ever off by.
const CLOCK_TOLERANCE: f64 = 0.005;
const TRIPS: u64 = 1000;
const WINDOW: Cycles = Cycles(10_007);

/// The result of one check.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Whether the board is as it should be.
    pub passed: bool,
    /// What was measured.
    pub detail: String,
}

/// Times some round trips. It passes if no frame of the session had to be sent again.
pub async fn link(device: &mut Device) -> Result<Finding, RunError> {
    let (began, earlier) = (Instant::now(), device.repeated_frames());
    for _ in 0..ROUND_TRIPS {
        device.core_status().await?;
    }
    let (each, repeated) = (began.elapsed() / ROUND_TRIPS, device.repeated_frames() - earlier);
    let losses = match repeated {
        0 => "no frame lost".into(),
        _ => format!("{repeated} frames sent again in {ROUND_TRIPS} trips; check the cable and the baud rate"),
    };
    let detail = format!("{}, {:.1} ms a round trip, {losses}", device.name(), each.as_secs_f64() * 1e3);
    Ok(Finding { passed: repeated == 0, detail })
}

/// Measures the CPU's clock against the host's. On the reference SoC it replaces the program.
pub async fn clock(device: &mut Device) -> Result<Finding, RunError> {
    let (board, program) = (device.description().clone(), spinner(device));
    if board.soc.is_some() {
        device.load(&program.segments).await?;
        device.start(program.entry).await?;
    }
    device.clear().await?;
    device.arm(Triggers::default()).await?;
    let first = (Instant::now(), device.core_status().await?.elapsed, Instant::now());
    sleep(CLOCK_WINDOW).await;
    let second = (Instant::now(), device.core_status().await?.elapsed, Instant::now());
    device.stop().await?;
    let simulated = device.is_simulated().await?;
    if board.soc.is_some() {
        device.hold().await?;
    }

    // Each count was taken at some moment of its round trip.
    let clocks = second.1.0.saturating_sub(first.1.0) as f64;
    let (least, most) = (clocks / (second.2 - first.0).as_secs_f64(), clocks / (second.0 - first.2).as_secs_f64());
    let stated = board.clock_hz as f64;
    let agrees = (least * (1.0 - CLOCK_TOLERANCE)..=most * (1.0 + CLOCK_TOLERANCE)).contains(&stated);
    let measured = format!("{:.2} ± {:.2} MHz", (most + least) / 2e6, (most - least) / 2e6);
    let detail = match (clocks > 0.0, simulated, agrees) {
        (false, ..) => "the CPU is not running; check its reset".into(),
        (_, true, _) => format!("{measured} in a simulator, which stands for {} MHz", stated / 1e6),
        (.., true) => format!("{measured}, as the design says"),
        _ => format!("{measured}, and the design says {}; correct clock_hz or board.oscillator_hz", stated / 1e6),
    };
    Ok(Finding { passed: clocks > 0.0 && (simulated || agrees), detail })
}

/// Counts a window of known length with `engine`, and a loop of known length if the CPU is a RISC-V
/// in the reference SoC. Any run also checks its rows against the separate totals.
pub async fn self_test(device: &mut Device, engine: Engine) -> Result<Finding, RunError> {
    let board = device.description().clone();
    let mut expected = Vec::new();
    let idle = spinner(device);
    let ranges = vec![format!("below=0..{}", Address(idle.entry.0 + 4))];
    // With no loader the counts must fit one pass.
    let events = vec![board.events[board.event("cycles").map_or(0, |event| event.0)].clone()];
    let attach = board.loader.is_some();
    let request = Request { ranges, events, cycles: Some(WINDOW), engine: Some(engine), attach, ..Request::default() };
    let window = measure(device, &idle, &request).await?;
    let mut note = |profile: &Profile, found: &crate::profile::Counts, event: &str, count: u64| {
        let wrapped = if profile.overflowed.is_empty() { count } else { count % (1 << board.counter_bits) };
        expected.extend(found.get(event).map(|found| (event.to_owned(), wrapped, *found)));
    };
    note(&window, &window.total, "cycles", WINDOW.0);

    if board.soc.is_some() && idle.isa == Isa::Rv32 {
        let (program, body) = counted_loop(idle.entry, board.peripheral(memory_map::EXIT));
        let request = Request { ranges: vec![body], engine: Some(engine), ..Request::default() };
        let profile = measure(device, &program, &request).await?;
        let counts = [("instructions", 4 * TRIPS), ("loads", TRIPS), ("stores", TRIPS), ("branches_taken", TRIPS - 1)];
        counts.into_iter().for_each(|(event, count)| note(&profile, &profile.rows[0].counts, event, count));
    }
    Ok(match expected.iter().find(|(_, count, found)| count != found) {
        Some((event, count, found)) => Finding {
            passed: false,
            detail: format!("{found} {event} where there were {count}; trust no count, and check the design's timing"),
        },
        None => {
            let counts = expected.iter().map(|(event, count, _)| format!("{count} {event}, "));
            Finding { passed: true, detail: counts.collect::<String>() + "rows add up to the totals" }
        }
    })
}

async fn measure(device: &mut Device, program: &Program, request: &Request) -> Result<Profile, RunError> {
    request.run(device, program, &mut |_| {}, &Default::default()).await
}

/// A loop of more than one instruction, which the SoC lets run.
fn spinner(device: &Device) -> Program {
    let board = device.description();
    let entry = board.usual_entry();
    let isa = board.cpu.as_ref().map_or(Isa::Rv32, |cpu| cpu.isa);
    let bytes = match isa {
        // nop; j -4
        Isa::Rv32 | Isa::Rv64 => [0x0000_0013, 0xffdf_f06f].map(u32::to_le_bytes).concat(),
        // nop; ba -4; nop
        Isa::Sparc => [0x0100_0000, 0x10bf_ffff, 0x0100_0000].map(u32::to_be_bytes).concat(),
    };
    Program::from_image("the self-test", isa, entry, bytes)
}

/// A program, and the range of its loop. The count of trips goes through memory, so a fault there shows too.
fn counted_loop(entry: Address, exit: u32) -> (Program, String) {
    let words: [u32; 9] = [
        0x0000_0297,                        // auipc t0, 0
        0x0000_0313 | (TRIPS as u32) << 20, // li t1, TRIPS
        0x0000_03b7 | exit & 0xffff_f000,   // lui t2, the peripherals
        0x0462_a023,                        // 1: sw t1, 64(t0)
        0x0402_ae03,                        // lw t3, 64(t0)
        0xfffe_0313,                        // addi t1, t3, -1
        0xfe03_1ae3,                        // bnez t1, 1b
        0x1003_a223,                        // sw zero, EXIT(t2)
        0x0000_006f,                        // j .
    ];
    let body = format!("loop={}..{}", Address(entry.0 + 12), Address(entry.0 + 28));
    (Program::from_image("the self-test", Isa::Rv32, entry, words.map(u32::to_le_bytes).concat()), body)
}
