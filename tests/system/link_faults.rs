//! The link under faults. The result is the exact profile or a clear error.

use crate::rig::{Desk, block_on};
use fastrand::Rng;
use statsmod::device::{Device, DeviceError};
use statsmod::flow::{self, Model, SimOptions};
use statsmod::link::{self, Link, LinkError};
use statsmod::profile::Profile;
use statsmod::program::Program;
use statsmod::run::{self, RunError};
use statsmod_spec::frame::{Operation, Reply, Unstuffer, seal, stuff};
use std::io;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::Mutex;

/// What happens to a frame, in each direction. Each is a chance in 100.
#[derive(Clone, Copy, Default)]
struct Weather {
    lost: u8,
    doubled: u8,
    /// It is overtaken by the next frame or, when late, by many.
    swapped: u8,
    late: u8,
    damaged: u8,
}

struct Direction {
    weather: Weather,
    random: Rng,
    /// Frames on their way, each with the number that must overtake it.
    held: Vec<(usize, Vec<u8>)>,
}

impl Direction {
    /// The frames that arrive when `frame` is sent.
    fn carry(&mut self, mut frame: Vec<u8>) -> Vec<Vec<u8>> {
        let Weather { lost, doubled, swapped, late, damaged } = self.weather;
        let [lost, doubled, swapped, late, damaged] =
            [lost, doubled, swapped, late, damaged].map(|chance| self.random.u8(..100) < chance);
        if damaged {
            let at = self.random.usize(..frame.len());
            frame[at] ^= self.random.u8(1..);
        }
        self.held.iter_mut().for_each(|(wait, _)| *wait -= 1);
        let wait = if late { self.random.usize(2..60) } else { usize::from(swapped) };
        self.held.splice(..0, std::iter::repeat_n((wait, frame), usize::from(!lost) + usize::from(doubled)));
        self.held.extract_if(.., |(wait, _)| *wait == 0).map(|(_, frame)| frame).collect()
    }
}

/// Several hosts can share the board, and a test can swap it.
type Board = Arc<Mutex<Box<dyn Link>>>;

struct Faulty {
    board: Board,
    up: Direction,
    down: Direction,
    arrived: Vec<Vec<u8>>,
}

#[async_trait::async_trait]
impl Link for Faulty {
    fn name(&self) -> &str {
        "the board"
    }

    fn patience(&self) -> Duration {
        Duration::from_millis(150)
    }

    async fn send(&mut self, frame: &[u8]) -> io::Result<()> {
        for frame in self.up.carry(frame.into()) {
            self.board.lock().await.send(&frame).await?;
        }
        Ok(())
    }

    async fn receive(&mut self) -> io::Result<Vec<u8>> {
        while self.arrived.is_empty() {
            let frame = self.board.lock().await.receive().await?;
            self.arrived = self.down.carry(frame);
        }
        Ok(self.arrived.remove(0))
    }
}

fn through(board: &Board, weather: Weather) -> Box<dyn Link> {
    let direction = |seed| Direction { weather, random: Rng::with_seed(seed), held: Vec::new() };
    Box::new(Faulty { board: board.clone(), up: direction(1), down: direction(2), arrived: Vec::new() })
}

async fn power_on(options: &SimOptions, clocks_per_bit: Option<u64>) -> Box<dyn Link> {
    let model = Model::build(&flow::default_design(), &|_| {}).await.unwrap();
    link::simulated(&Model { clocks_per_bit: clocks_per_bit.unwrap_or(model.clocks_per_bit), ..model }, options)
        .unwrap()
}

async fn board() -> Board {
    Arc::new(Mutex::new(power_on(&SimOptions::default(), None).await))
}

/// A program, and its profile over a perfect link.
fn reference() -> (Program, Profile) {
    let desk = Desk::new();
    desk.linpack(4);
    (Program::read(&desk.path("linpack.elf")).unwrap(), desk.profile("linpack.elf"))
}

async fn profile(device: &mut Device, program: &Program) -> Result<Profile, RunError> {
    let options = run::Options::for_functions(program.functions().into());
    run::profile(device, program, &options, &mut |_| {}, &Default::default()).await
}

fn assert_survives(weather: Weather) {
    let (program, expected) = reference();
    block_on(async {
        let mut device = Device::open(through(&board().await, weather)).await.unwrap();
        assert_eq!(profile(&mut device, &program).await.unwrap(), expected);
    });
}

#[test]
fn a_tenth_of_the_frames_lost_each_way_changes_nothing() {
    assert_survives(Weather { lost: 10, ..Weather::default() });
}

#[test]
fn duplicated_frames_change_nothing() {
    assert_survives(Weather { doubled: 30, ..Weather::default() });
}

#[test]
fn reordered_and_late_frames_change_nothing() {
    assert_survives(Weather { swapped: 10, late: 10, doubled: 10, ..Weather::default() });
}

#[test]
fn corrupted_frames_change_nothing() {
    assert_survives(Weather { damaged: 10, ..Weather::default() });
}

#[test]
fn a_baud_rate_that_is_4_percent_off_changes_nothing() {
    let (program, expected) = reference();
    for clocks_per_bit in [24, 26] {
        block_on(async {
            let link = power_on(&SimOptions { uart_pins: true, ..SimOptions::default() }, Some(clocks_per_bit)).await;
            assert_eq!(profile(&mut Device::open(link).await.unwrap(), &program).await.unwrap(), expected);
        });
    }
}

#[test]
fn random_frames_with_good_and_bad_checksums_do_not_wedge_the_board() {
    let ((program, expected), mut random) = (reference(), Rng::with_seed(4));
    block_on(async {
        let board = board().await;
        for round in 0..300 {
            let length = if round % 50 == 0 { 3000 } else { random.usize(..40) };
            let mut bytes: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
            bytes.iter_mut().take(2).for_each(|byte| *byte %= 7);
            board.lock().await.send(&if random.bool() { seal(bytes) } else { bytes }).await.unwrap();
        }
        let mut device = Device::open(through(&board, Weather::default())).await.unwrap();
        assert_eq!(profile(&mut device, &program).await.unwrap(), expected);
    });
}

#[test]
fn the_hosts_parser_takes_no_reply_from_noise_and_survives_any_sealed_frame() {
    let (mut random, mut unstuffer) = (Rng::with_seed(6), Unstuffer::default());
    assert!(
        (0..1_000_000)
            .filter_map(|_| unstuffer.push(random.u8(..) & random.u8(..)))
            .all(|frame| Reply::decode(&frame).is_none())
    );
    let decoded =
        (0..20_000).filter_map(|_| Reply::decode(&seal((0..random.usize(..30)).map(|_| random.u8(..)).collect())));
    assert!(decoded.count() > 1000);
}

#[test]
fn a_board_that_is_reset_unplugged_or_taken_over_gives_an_error_and_no_counts() {
    let (program, _) = reference();
    block_on(async {
        let board = board().await;
        let mut first = Device::open(through(&board, Weather::default())).await.unwrap();
        let mut second = Device::open(through(&board, Weather::default())).await.unwrap();
        assert!(profile(&mut first, &program).await.unwrap_err().to_string().contains("taken over by another host"));

        *board.lock().await = power_on(&SimOptions::default(), None).await;
        assert!(profile(&mut second, &program).await.unwrap_err().to_string().contains("was reset"));

        let mut third = Device::open(through(&board, Weather::default())).await.unwrap();
        let (ours, _theirs) = tokio::io::duplex(1 << 16);
        *board.lock().await = Box::new(link::ByteStream::new(String::new(), Duration::ZERO, ours));
        assert!(profile(&mut third, &program).await.unwrap_err().to_string().contains("stopped answering"));
    });
}

#[test]
fn a_board_that_is_reset_while_its_program_runs_gives_an_error_and_no_counts() {
    let desk = Desk::new();
    desk.linpack(30);
    let program = Program::read(&desk.path("linpack.elf")).unwrap();
    block_on(async {
        let (board, fresh) = (board().await, power_on(&SimOptions::default(), None).await);
        let mut device = Device::open(through(&board, Weather::default())).await.unwrap();
        let mut fresh = Some(fresh);
        let mut reset = |progress| {
            if matches!(progress, run::Progress::Running { elapsed, .. } if elapsed.0 > 0) && fresh.is_some() {
                *board.try_lock().unwrap() = fresh.take().unwrap();
            }
        };
        let options = run::Options::for_functions(program.functions().into());
        let result = run::profile(&mut device, &program, &options, &mut reset, &Default::default()).await;
        assert!(result.unwrap_err().to_string().contains("was reset"));
    });
}

#[test]
fn a_port_in_use_turns_a_second_host_away_and_unplugging_it_keeps_the_old_profile() {
    let desk = Desk::new();
    desk.compile("main.c", "#include \"console.h\"\nint main(void) { for (volatile int n = 0;; n++) if (n == 9) console_text(\"running\\n\"); }");
    desk.write("out.json", "old");
    let mut board = desk.serve("");
    let mut host = desk.background("profile program.elf --device serial:board -o out.json");
    host.wait_for(|| desk.read("background.log").contains("running\n"));
    let refusal = desk.error("profile program.elf --device serial:board");
    assert!(
        refusal.contains("no other program is using it") || refusal.contains("in use by another host"),
        "{refusal}"
    );
    assert!(host.0.try_wait().unwrap().is_none());

    board.interrupt();
    assert_eq!(host.0.wait().unwrap().code(), Some(1));
    assert!(
        desk.read("background.log").contains("lost the connection to serial:board"),
        "{}",
        desk.read("background.log")
    );
    assert_eq!(desk.read("out.json"), "old");
}

#[tokio::test(start_paused = true)]
async fn a_silent_board_is_asked_a_few_times_and_given_up_at_the_deadline() {
    let (ours, mut theirs) = tokio::io::duplex(1 << 20);
    let began = tokio::time::Instant::now();
    let opened = Device::open(Box::new(link::ByteStream::new("it".into(), Duration::from_millis(200), ours))).await;
    assert!(matches!(opened, Err(DeviceError::Link(LinkError::Silent(_)))));
    assert_eq!(began.elapsed().as_secs(), 3);
    let (mut sent, mut unstuffer) = (Vec::new(), Unstuffer::default());
    theirs.read_to_end(&mut sent).await.unwrap();
    assert!((2..=15).contains(&sent.into_iter().filter_map(|byte| unstuffer.push(byte)).count()));
}

/// A USB adapter that passes bytes on only when its 16 ms timer runs out.
#[test]
fn an_adapters_latency_changes_nothing_and_makes_no_frame_look_lost() {
    let (program, expected) = reference();
    block_on(async {
        let mut board = power_on(&SimOptions::default(), None).await;
        let (ours, mut theirs) = tokio::io::duplex(1 << 16);
        tokio::spawn(async move {
            let (mut timer, mut held) = (tokio::time::interval(Duration::from_millis(16)), Vec::new());
            let mut unstuffer = Unstuffer::default();
            loop {
                tokio::select! {
                    _ = timer.tick() => theirs.write_all(&std::mem::take(&mut held)).await.unwrap(),
                    reply = board.receive() => held.extend(stuff(&reply.unwrap())),
                    Ok(byte) = theirs.read_u8() => if let Some(request) = unstuffer.push(byte) {
                        board.send(&request).await.unwrap();
                    },
                }
            }
        });
        let link = link::ByteStream::new("the board".into(), Duration::from_secs(10), ours);
        let mut device = Device::open(Box::new(link)).await.unwrap();
        assert_eq!(profile(&mut device, &program).await.unwrap(), expected);
        assert_eq!(device.repeated_frames(), 0);
    });
}

#[test]
fn a_second_host_leaves_a_working_one_alone() {
    block_on(async {
        let board = board().await;
        let mut first = Device::open(through(&board, Weather::default())).await.unwrap();
        let work = async {
            tokio::time::sleep(Duration::from_secs(1)).await;
            first.core_status().await.unwrap();
        };
        let (second, ()) = tokio::join!(Device::open(through(&board, Weather::default())), work);
        assert!(matches!(second, Err(DeviceError::Link(LinkError::InUse(_)))));
        first.core_status().await.unwrap();
        // A claim that comes again long after its session has ended takes nothing from the next.
        board.lock().await.send(&Operation::Claim { holder: 0 }.encode(7, 0)).await.unwrap();
        first.core_status().await.unwrap();
    });
}

#[test]
fn stale_bytes_and_a_dead_hosts_lease_change_nothing() {
    let desk = Desk::new();
    desk.linpack(4);
    let _board = desk.serve("");
    // A host claims the board, leaves its reply unread, and dies in the middle of a frame.
    let claim = stuff(&Operation::Claim { holder: 0 }.encode(7, 0));
    desk.write("stale", [claim.as_slice(), &claim[..9]].concat());
    desk.shell("cat stale > board");
    assert_eq!(desk.profile("linpack.elf --device serial:board"), desk.profile("linpack.elf"));
}

#[test]
fn another_format_version_is_refused_before_anything_is_written() {
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    let board = async {
        let (input, mut output) = tokio::io::split(theirs);
        let mut input = link::ByteStream::new(String::new(), Duration::ZERO, tokio::io::join(input, tokio::io::sink()));
        while let Ok(request) = input.receive().await {
            assert_eq!(request[0], 1, "only HELLO may be sent");
            // IDENTITY is 0x534d0002, and the description has one byte.
            let reply = [&[0x80], &request[2..8], &[0x82, 0x80, 0xb4, 0x9a, 0x05, 1]].concat();
            output.write_all(&stuff(&seal(reply))).await.unwrap();
        }
    };
    let host = Device::open(Box::new(link::ByteStream::new("the board".into(), Duration::from_secs(1), ours)));
    let error = block_on(async { tokio::join!(host, board).0 }).err().unwrap();
    assert!(error.to_string().contains("has register format 2"), "{error}");
}
