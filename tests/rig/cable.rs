//! A simulated board's Ethernet cable, and Linux's network stack to plug it into.

use super::{Background, Desk, block_on, repository, succeed};
use statsmod::Design;
use statsmod::flow::Model;
use std::io::{self, BufRead, BufReader};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::process::{Command, Stdio};
use std::time::Duration;

/// It carries bursts: all the bytes on the PHY's pins, with the preamble and the FCS.
pub struct Cable {
    socket: UnixDatagram,
    board: Background,
}

impl Cable {
    pub fn to_board(design: &Design, megabits: u32) -> Self {
        let model = block_on(Model::build(design, &|_| {})).unwrap();
        let (socket, theirs) = UnixDatagram::pair().unwrap();
        rustix::io::fcntl_setfd(&theirs, rustix::io::FdFlags::empty()).unwrap();
        let arguments = format!("--cable {} {megabits} {} 0", theirs.as_raw_fd(), design.clock_hz);
        let board = Command::new(model.program).args(arguments.split(' ')).stdin(Stdio::piped()).spawn().unwrap();
        Self { socket, board: Background(board) }
    }

    pub fn send(&self, burst: &[u8]) {
        self.socket.send(burst).unwrap();
    }

    /// Sends bursts that reach the pins with the shortest gaps, however slowly this process runs.
    pub fn send_back_to_back(&self, bursts: &[Vec<u8>]) {
        let (board, signal) = (rustix::process::Pid::from_child(&self.board.0), rustix::process::kill_process);
        signal(board, rustix::process::Signal::STOP).unwrap();
        bursts.iter().for_each(|burst| self.send(burst));
        signal(board, rustix::process::Signal::CONT).unwrap();
    }

    pub fn receive(&self, patience: Duration) -> Option<Vec<u8>> {
        let mut burst = [0; 2048];
        self.socket.set_read_timeout(Some(patience)).unwrap();
        uninterrupted(|| self.socket.recv(&mut burst)).ok().map(|length| burst[..length].into())
    }

    /// From now on Linux gets what the board sends. `address` is Linux's own, with its prefix length.
    pub fn plug_into_linux(&self, address: &str) -> Linux {
        let mut bridge = Command::new("unshare");
        bridge.args(["-rn", "python3"]).arg(repository("tests/fixtures/tap.py")).arg(address);
        bridge.stdin(OwnedFd::from(self.socket.try_clone().unwrap())).stdout(Stdio::piped());
        let mut bridge = Background(bridge.spawn().unwrap());
        let up = BufReader::new(bridge.0.stdout.take().unwrap()).lines().next().is_some();
        assert!(up, "this test needs user namespaces and /dev/net/tun");
        Linux(bridge)
    }
}

/// A signal, such as that of any child that stops or ends, cuts short a read that has a timeout.
pub fn uninterrupted<T>(mut read: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match read() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// A network namespace whose only way out is the cable.
pub struct Linux(Background);

impl Linux {
    /// Runs a script in it that must succeed, and gives its standard output.
    pub fn shell(&self, desk: &Desk, script: &str) -> String {
        let enter = format!("--target {} --user --net --preserve-credentials sh -ec", self.0.0.id());
        succeed(desk.command("nsenter", &enter).arg(script).env("STATSMOD", env!("CARGO_BIN_EXE_statsmod")))
    }
}
