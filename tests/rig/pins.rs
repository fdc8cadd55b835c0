//! A whole board behind a USB adapter, in step with a paused tokio clock. A step is one millisecond.

use super::{block_on, fixture, repository};
use statsmod::flow;
use statsmod::link::{ByteStream, Link};
use statsmod_spec::Design;
use statsmod_spec::design::board::Level;
use std::collections::VecDeque;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

pub fn shipped(name: &str) -> Design {
    flow::read_design(&repository(&format!("bitstreams/{name}.toml"))).unwrap()
}

/// What `statsmod build` synthesises, with stand-ins for the vendor's cells.
pub fn sources(design: &Design) -> Vec<(String, String)> {
    let hardware = statsmod_hdl::generate(design, statsmod_hdl::Target::Board);
    let plain = |name: &str| hardware.files.iter().find(|file| file.name == name).map(|file| file.text.clone());
    let files = block_on(flow::board_sources(design, design.board.as_ref().unwrap(), &|_| {})).unwrap();
    let text =
        |name: &str, text| if name == "statsmod_pll.v" { fixture("ideal_pll.v") } else { plain(name).unwrap_or(text) };
    files.into_iter().map(|file| (file.name.clone(), text(&file.name, file.text))).collect()
}

pub fn compile(design: &Design, verilog: &[(String, String)], flags: &[&str]) -> PathBuf {
    let mut sources: Vec<(&str, Vec<u8>)> = verilog.iter().map(|(name, text)| (&**name, text.clone().into())).collect();
    sources.push(("pins.cpp", fixture("pins.cpp").into()));
    let button =
        if design.board.as_ref().unwrap().reset == Some(Level::Low) { &["-CFLAGS", "-DBUTTON_UP=1"][..] } else { &[] };
    block_on(flow::verilate(statsmod_hdl::board::TOP, &sources, &[flags, button].concat(), &|_| {})).unwrap()
}

/// What was on the pins in one step.
#[derive(Clone, Copy)]
pub struct Step {
    pub sent: usize,
    pub received: usize,
    pub led: bool,
}

pub type Log = Arc<Mutex<Vec<Step>>>;

/// The UART carries `bytes_per_step` each way. Every byte from the board is held back for `latency` steps.
pub fn connect(model: &Path, design: &Design, bytes_per_step: usize, latency: usize) -> (Box<dyn Link>, Log) {
    let arguments = [design.uart.unwrap().clocks_per_bit(design.clock_hz).to_string(), bytes_per_step.to_string()];
    let mut board = Command::new(model).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (board.stdin.take().unwrap(), board.stdout.take().unwrap());
    std::thread::spawn(move || board.wait());
    let ((ours, mut theirs), log) = (tokio::io::duplex(1 << 16), Log::default());
    let (steps, mut held) = (log.clone(), VecDeque::from(vec![Vec::new(); latency]));
    tokio::spawn(async move {
        loop {
            let mut bytes = vec![0; bytes_per_step];
            let sent = tokio::time::timeout(Duration::ZERO, theirs.read(&mut bytes)).await.map_or(0, Result::unwrap);
            input.write_all(&[&[sent as u8], &bytes[..sent]].concat()).unwrap();
            let mut header = [0; 2];
            output.read_exact(&mut header).unwrap();
            let mut bytes = vec![0; header[1].into()];
            output.read_exact(&mut bytes).unwrap();
            steps.lock().unwrap().push(Step { sent, received: bytes.len(), led: header[0] == 1 });
            held.push_back(bytes);
            tokio::time::sleep(Duration::from_millis(1)).await;
            if theirs.write_all(&held.pop_front().unwrap()).await.is_err() {
                return;
            }
        }
    });
    let patience = Duration::from_millis(200 + 2048 / bytes_per_step as u64);
    (Box::new(ByteStream::new("the board".into(), patience, ours)), log)
}

pub fn in_board_time<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap().block_on(future)
}
