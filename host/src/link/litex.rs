//! The link through `litex_server`, which reads and writes the core's window over any of LiteX's bridges.
//!
//! The server takes Etherbone packets of one record each. The window carries our own frames, so a bridge that loses or
//! damages a word costs only a repeat.

use super::polled::{LONGEST_GREETING, Polled, Server, connect};
use super::{Link, LinkError};
use statsmod_spec::registers::window;
use std::io;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

/// Where `add_statsmod` puts the window, unless it is told otherwise. That is just past LiteX's registers.
const USUAL_ADDRESS: u32 = 0xf001_0000;
/// The magic number, version 1, and 32 bits for both addresses and data.
const HEADER: [u8; 8] = [0x4e, 0x6f, 0x10, 0x44, 0, 0, 0, 0];
/// A record counts its words in one byte.
const BURST: usize = 255;
/// The ring holds this many of the longest replies.
const REPLIES_IN_RING: usize = 3;

/// Splits `HOST:PORT` from the `@ADDRESS` that may follow it.
pub(super) fn split(text: &str) -> Option<(&str, u32)> {
    let Some((place, address)) = text.split_once('@') else { return Some((text, USUAL_ADDRESS)) };
    let digits = address.strip_prefix("0x").or(address.strip_prefix("0X"))?.replace('_', "");
    Some((place, u32::from_str_radix(&digits, 16).ok().filter(|address| address % (8 * window::RING_WORDS) == 0)?))
}

struct Bridge {
    stream: TcpStream,
    /// The window's address on the bridge.
    base: u32,
    /// The offset of the next word of the replies.
    next: u32,
}

/// `words` are a base address, and then the values to write or the addresses to read.
fn packet(writes: usize, reads: usize, words: impl Iterator<Item = u32>) -> Vec<u8> {
    HEADER.into_iter().chain([0, 0x0f, writes as u8, reads as u8]).chain(words.flat_map(u32::to_be_bytes)).collect()
}

impl Bridge {
    /// The server makes one burst of offsets that follow each other.
    async fn read(&mut self, offsets: &[u32]) -> io::Result<Vec<u32>> {
        let mut words = Vec::new();
        for burst in offsets.chunks(BURST) {
            let addresses = burst.iter().map(|offset| self.base + 4 * offset);
            self.stream.write_all(&packet(0, burst.len(), [0].into_iter().chain(addresses))).await?;
            let mut reply = vec![0; 16 + 4 * burst.len()];
            self.stream.read_exact(&mut reply).await?;
            if reply[..2] != HEADER[..2] || usize::from(reply[10]) != burst.len() {
                return Err(io::Error::other("it does not answer as litex_server does"));
            }
            words.extend(reply[16..].as_chunks().0.iter().map(|word| u32::from_be_bytes(*word)));
        }
        Ok(words)
    }

    /// This much needs only the server.
    async fn open(place: &str, address: u32) -> io::Result<Self> {
        let (mut stream, mut greeting) = (connect(place).await?, Vec::with_capacity(256));
        stream.read_buf(&mut greeting).await?;
        if !greeting.starts_with(b"Comm") {
            return Err(io::Error::other("it does not greet as litex_server does"));
        }
        // PCIe counts from the first of LiteX's registers.
        let base = if greeting.starts_with(b"CommPCIe") { address & 0xff_ffff } else { address };
        Ok(Self { stream, base, next: 0 })
    }

    /// Whether the window is reached over the CPU's bus, or `None` if it is not there.
    async fn find_window(&mut self) -> io::Result<Option<bool>> {
        // Each word that is not there holds the SoC's bus until that times out, so one alone is tried.
        if self.read(&[window::IDENTITY]).await? != [window::MAGIC] {
            return Ok(None);
        }
        let header = self.read(&[window::SHARED, window::COUNT]).await?;
        self.next = header[1];
        Ok(Some(header[0] != 0))
    }
}

#[async_trait::async_trait]
impl Server for Bridge {
    async fn exchange(&mut self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, byte| word << 8 | u32::from(*byte));
        for burst in bytes.chunks(4 * BURST) {
            let words = [self.base + 4 * window::REQUESTS].into_iter().chain(burst.chunks(4).map(word));
            self.stream.write_all(&packet(burst.len().div_ceil(4), 0, words)).await?;
        }
        let count = self.read(&[window::COUNT]).await?[0];
        let waiting = count.wrapping_sub(std::mem::replace(&mut self.next, count)).min(window::RING_WORDS);
        let offsets = (1..=waiting).rev().map(|back| window::REPLIES + count.wrapping_sub(back) % window::RING_WORDS);
        Ok(self.read(&offsets.collect::<Vec<_>>()).await?.into_iter().flat_map(u32::to_le_bytes).collect())
    }
}

/// Opens the window behind the `litex_server` at `HOST:PORT`, which `@ADDRESS` may follow.
pub async fn litex(text: &str) -> Result<Box<dyn Link>, LinkError> {
    let (name, (place, address)) = (format!("litex:{text}"), split(text).unwrap_or((text, USUAL_ADDRESS)));
    let unfit = |why: String| LinkError::Server(name.clone(), why);
    let broken = |error: io::Error| unfit(format!("{error}; check that litex_server runs there"));
    let absent = format!(
        "its SoC has no statsmod at {address:#010x}; build it with add_statsmod, or write the `origin` that was given \
        to that as litex:HOST:PORT@ADDRESS"
    );
    let opened = timeout(LONGEST_GREETING, Bridge::open(place, address)).await;
    let mut bridge =
        opened.map_err(|_| unfit("litex_server does not answer; start it again".into()))?.map_err(broken)?;
    // A bus with a slow clock, or with no timeout, is as silent about a missing window as a loose cable is.
    let silent = |_| unfit(format!("litex_server gets no answer, so check its cable and start it again. Or {absent}"));
    let found = timeout(LONGEST_GREETING, bridge.find_window()).await.map_err(silent)?.map_err(broken)?;
    let shares_bus = found.ok_or_else(|| unfit(absent))?;
    let mut link = Polled::new(name, bridge);
    (link.window, link.shares_bus) = (REPLIES_IN_RING, shares_bus);
    Ok(Box::new(link))
}
