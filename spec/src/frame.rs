//! The frames that travel between host and board. `docs/protocol.md` gives the rules.

use crc::{CRC_32_ISO_HDLC, Crc};

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// Bytes in a request before its data.
pub const REQUEST_HEADER_BYTES: usize = 12;
/// Bytes in a reply before its values.
pub const REPLY_HEADER_BYTES: usize = 7;
/// Bytes in a frame's checksum.
pub const CRC_BYTES: usize = 4;
/// The most words that one frame reads or writes. The longest reply then fits an Ethernet packet.
pub const MAX_WORDS: usize = 128;
/// The size of the board's queue of requests. A request that does not fit is dropped.
pub const INBOX_BYTES: usize = 2048;

crate::constants! {
    /// The first byte of a request.
    op "Operations" {
        /// Read without the lease.
        HELLO = 1;
        /// Take the lease, if the address field names its present holder.
        CLAIM = 2;
        /// Read consecutive words.
        READ = 3;
        /// Write consecutive words.
        WRITE = 4;
        /// Give the lease up.
        RELEASE = 5;
    }

    /// The first byte of a reply.
    verdict "Verdicts" {
        /// Carried out, now or earlier.
        DONE = 0x80;
        /// Not carried out: an earlier request is missing.
        EARLY = 0x81;
        /// Not carried out: the session does not hold the lease.
        NO_LEASE = 0x82;
        /// Not carried out: no such operation.
        UNKNOWN = 0x83;
    }
}

/// What a request asks for. Addresses count words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants' own comments cover their fields")]
pub enum Operation {
    /// Read `count` words from `address` without the lease.
    Hello { address: u32, count: u8 },
    /// Take the lease from `holder`, which is 0 on a free board.
    Claim { holder: u32 },
    /// Read `count` words from `address`.
    Read { address: u32, count: u8 },
    /// Write `words` from `address` on.
    Write { address: u32, words: Vec<u32> },
    /// Give the lease up.
    Release,
}

impl Operation {
    /// How many values the reply carries.
    pub fn reply_words(&self) -> usize {
        match self {
            Self::Hello { count, .. } | Self::Read { count, .. } => usize::from(*count),
            _ => 0,
        }
    }

    /// The request's bytes, checksum included. `session` is the host's nonce, and is never 0.
    pub fn encode(&self, session: u32, sequence: u16) -> Vec<u8> {
        let (code, address, words): (u32, u32, &[u32]) = match self {
            Self::Hello { address, .. } => (op::HELLO, *address, &[]),
            Self::Claim { holder } => (op::CLAIM, *holder, &[]),
            Self::Read { address, .. } => (op::READ, *address, &[]),
            Self::Write { address, words } => (op::WRITE, *address, words),
            Self::Release => (op::RELEASE, 0, &[]),
        };
        let mut bytes = vec![code as u8, self.reply_words() as u8];
        bytes.extend(sequence.to_le_bytes());
        bytes.extend([session, address].iter().chain(words).flat_map(|word| word.to_le_bytes()));
        seal(bytes)
    }
}

/// Appends the checksum.
pub fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(CRC.checksum(&bytes).to_le_bytes());
    bytes
}

/// A board's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// One of [`verdict`].
    pub verdict: u32,
    /// The request's sequence number.
    pub sequence: u16,
    /// The request's session.
    pub session: u32,
    /// The words read.
    pub values: Vec<u64>,
}

impl Reply {
    /// Parses one frame. Gives `None` for anything damaged, and for an echoed request.
    pub fn decode(frame: &[u8]) -> Option<Self> {
        let (body, checksum) = frame.split_last_chunk::<CRC_BYTES>()?;
        let (header, mut rest) = body.split_first_chunk::<REPLY_HEADER_BYTES>()?;
        let [verdict, s0, s1, n0, n1, n2, n3] = *header;
        if CRC.checksum(body) != u32::from_le_bytes(*checksum) || u32::from(verdict) < verdict::DONE {
            return None;
        }
        let mut values = Vec::new();
        while !rest.is_empty() {
            match leb128::read::unsigned(&mut rest).ok()? {
                0 => values.resize(values.len() + usize::from(*rest.split_off_first()?), 0),
                value => values.push(value),
            }
        }
        Some(Self {
            verdict: verdict.into(),
            sequence: u16::from_le_bytes([s0, s1]),
            session: u32::from_le_bytes([n0, n1, n2, n3]),
            values,
        })
    }
}

/// A frame as it goes over a UART: COBS between two zeros. The first zero ends any stale bytes.
pub fn stuff(frame: &[u8]) -> Vec<u8> {
    [&[0], cobs::encode_vec(frame).as_slice(), &[0]].concat()
}

/// Cuts the bytes from a UART into frames, in bounded memory.
#[derive(Debug, Default)]
pub struct Unstuffer {
    pending: Vec<u8>,
}

impl Unstuffer {
    /// Takes one byte, and gives the frame that it completes.
    pub fn push(&mut self, byte: u8) -> Option<Vec<u8>> {
        if byte == 0 {
            let stuffed = std::mem::take(&mut self.pending);
            return cobs::decode_vec(&stuffed).ok().filter(|frame| !frame.is_empty());
        }
        // No frame is this long, so what is cut off would fail its checksum anyway.
        if self.pending.len() < 2 * INBOX_BYTES {
            self.pending.push(byte);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_has_the_documented_bytes() {
        let bytes = Operation::Read { address: 0x8030_0000, count: 2 }.encode(0x1122_3344, 7);
        assert_eq!(bytes[..12], [3, 2, 7, 0, 0x44, 0x33, 0x22, 0x11, 0, 0, 0x30, 0x80]);
        assert_eq!(seal(b"123456789".to_vec())[9..], 0xcbf4_3926_u32.to_le_bytes());
    }

    #[test]
    fn a_reply_expands_runs_of_zeros_and_refuses_any_flipped_bit() {
        let frame = seal(vec![0x80, 7, 0, 1, 0, 0, 0, 0xe5, 0x8e, 0x26, 0, 3, 1]);
        assert_eq!(Reply::decode(&frame).unwrap().values, [624_485, 0, 0, 0, 1]);
        for bit in 0..frame.len() * 8 {
            let mut damaged = frame.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(Reply::decode(&damaged), None);
        }
    }

    #[test]
    fn an_echoed_request_is_not_a_reply() {
        assert_eq!(Reply::decode(&Operation::Release.encode(1, 1)), None);
    }
}
