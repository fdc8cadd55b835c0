//! The UART's use, measured at the ULX3S's pins in the board's own time, behind 16 ms of latency.

use crate::at_most;
use crate::rig::Desk;
use crate::rig::pins::{self, Log, Step};
use statsmod::device::{Counters, Device};
use statsmod::program::Program;
use statsmod::run::{self, Options, Progress};

/// At 1 Mbit/s.
const BYTES_PER_MS: usize = 100;
const LATENCY_MS: usize = 16;

/// The steps that one read-out of the table's last `rows` takes.
async fn read_out(device: &mut Device, log: &Log, rows: usize) -> Vec<Step> {
    let first = log.lock().unwrap().len();
    device.read_out(Counters::Table(1024 - rows..1024)).await.unwrap();
    log.lock().unwrap()[first..].into()
}

fn bytes(steps: &[Step]) -> (usize, usize) {
    (steps.iter().map(|step| step.sent).sum(), steps.iter().map(|step| step.received).sum())
}

/// Prints a read-out, and gives the line's use from the first byte of its replies to the last. That leaves out the one
/// latency that no protocol can avoid.
fn describe(what: &str, steps: &[Step]) -> f64 {
    let (sent, received) = bytes(steps);
    let busy = |step: &Step| step.received > 0;
    let flowing = steps.iter().rposition(busy).unwrap() - steps.iter().position(busy).unwrap() + 1;
    let [overall, used] = [steps.len(), flowing].map(|ms| received as f64 / (ms * BYTES_PER_MS) as f64);
    println!("{what}: {sent} bytes out and {received} back in {} ms", steps.len());
    println!("    {:.1}% of the line overall, {:.1}% from the first reply to the last", 100.0 * overall, 100.0 * used);
    used
}

pub fn run() -> bool {
    let (desk, design) = (Desk::new(), pins::shipped("ulx3s"));
    assert_eq!(design.uart.unwrap().baud as usize, 10_000 * BYTES_PER_MS);
    let model = pins::compile(&design, &pins::sources(&design), &[]);
    desk.linpack(36);
    let program = Program::read(&desk.path("linpack.elf")).unwrap();
    pins::in_board_time(async {
        let (link, log) = pins::connect(&model, &design, BYTES_PER_MS, LATENCY_MS);
        let mut device = Device::open(link).await.unwrap();
        let mut started = None;
        let mut note = |progress| {
            if let Progress::Running { .. } = progress {
                started.get_or_insert(log.lock().unwrap().len());
            }
        };
        let options = Options::for_functions(program.functions().into());
        let profile = run::profile(&mut device, &program, &options, &mut note, &Default::default()).await.unwrap();
        let (all, started) = (log.lock().unwrap().clone(), started.unwrap());
        println!("Linpack, {} cycles: {} ms from the greeting to the profile", profile.total["cycles"], all.len());
        describe("  greeting, load, read-back and set-up", &all[..started]);
        let linpack = read_out(&mut device, &log, program.functions().len() + 2).await;
        describe("  read-out", &linpack);
        let (sent, received) = bytes(&linpack);
        let met = at_most("  read-out's wire time, s", (sent + received) as f64 / (1000 * BYTES_PER_MS) as f64, 0.2);

        // One instruction a row, through the soft float routines, fills the table with counts.
        let start = program.locate("__adddf3").unwrap().0;
        let ranges: Vec<String> = (0..1022).map(|at| format!("{}..{}", start + 4 * at, start + 4 * at + 4)).collect();
        let options = Options::for_functions(program.select(&[], &ranges).unwrap());
        run::profile(&mut device, &program, &options, &mut |_| {}, &Default::default()).await.unwrap();
        let used = describe("All 1,024 rows, an instruction in each", &read_out(&mut device, &log, 1024).await);
        device.clear().await.unwrap();
        describe("All 1,024 rows, empty", &read_out(&mut device, &log, 1024).await);
        met & at_most("Share of the line left idle by a full table", 1.0 - used, 0.15)
    })
}
