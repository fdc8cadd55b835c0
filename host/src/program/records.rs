//! Programs as Motorola S-records or Intel HEX.

use super::{ProgramError, Segment, text};
use statsmod_spec::Address;

/// No linker scatters a program so, and each part costs a transfer.
const MOST_PARTS: usize = 4096;

/// What a file of records holds.
#[derive(Default)]
pub(super) struct Records {
    /// In order of address. They do not touch.
    pub segments: Vec<Segment>,
    pub entry: Option<Address>,
    /// Added to the addresses of Intel HEX.
    base: u64,
    ended: bool,
}

/// Gives `None` for any other text.
pub(super) fn parse(name: &str, text: &str) -> Result<Option<Records>, ProgramError> {
    let is_hex = |digits: &str| digits.len() >= 9 && digits.bytes().take(9).all(|digit| digit.is_ascii_hexdigit());
    let is_record = |line: &str| line.strip_prefix(['S', 's', ':']).is_some_and(is_hex);
    let lines = text::lines(text).map(|(number, line)| (number, line.trim_ascii_start()));
    let Some(title) = lines.clone().take(20).position(|(_, line)| is_record(line)) else { return Ok(None) };
    let mut records = Records::default();
    for (number, line) in lines.skip(title) {
        let result = if line.starts_with(':') { records.take_intel(line) } else { records.take_motorola(line) };
        result.map_err(|why| ProgramError::BadLine(name.into(), number, format!("{why}; make the file again")))?;
    }
    records.join().map(Some).map_err(|why| ProgramError::Damaged(name.into(), why))
}

impl Records {
    fn put(&mut self, address: u64, bytes: &[u8]) {
        self.ended = false;
        match self.segments.last_mut() {
            Some(last) if last.span().end.0 == address => last.bytes.extend(bytes),
            _ if bytes.is_empty() => {}
            _ => self.segments.push(Segment { address: Address(address), bytes: bytes.into() }),
        }
    }

    fn take_motorola(&mut self, line: &str) -> Result<(), String> {
        const FOREIGN: &str = "it is no S-record";
        let [b'S' | b's', kind, digits @ ..] = line.as_bytes() else { return Err(FOREIGN.into()) };
        let width = match kind {
            b'0' | b'1' | b'5' | b'9' => 2,
            b'2' | b'6' | b'8' => 3,
            b'3' | b'7' => 4,
            _ => return Err(FOREIGN.into()),
        };
        let bytes = hex::decode(digits).map_err(|_| FOREIGN)?;
        if bytes.len() < width + 2 || usize::from(bytes[0]) != bytes.len() - 1 {
            return Err("the record has the wrong length".into());
        }
        if bytes.iter().fold(0, |sum: u8, byte| sum.wrapping_add(*byte)) != 0xff {
            return Err("the record has the wrong checksum".into());
        }
        let (address, data) = bytes[1..bytes.len() - 1].split_at(width);
        let address = address.iter().fold(0, |value, byte| value << 8 | u64::from(*byte));
        match kind {
            b'1'..=b'3' => self.put(address, data),
            b'7'..=b'9' => (self.entry, self.ended) = (Some(Address(address)), true),
            _ => {}
        }
        Ok(())
    }

    fn take_intel(&mut self, line: &str) -> Result<(), String> {
        match ihex::Record::from_record_string(line).map_err(|error| error.to_string())? {
            ihex::Record::Data { offset, value } => self.put(self.base + u64::from(offset), &value),
            ihex::Record::ExtendedSegmentAddress(segment) => self.base = u64::from(segment) << 4,
            ihex::Record::ExtendedLinearAddress(upper) => self.base = u64::from(upper) << 16,
            ihex::Record::StartSegmentAddress { cs, ip } => {
                self.entry = Some(Address((u64::from(cs) << 4) + u64::from(ip)));
            }
            ihex::Record::StartLinearAddress(address) => self.entry = Some(Address(address.into())),
            ihex::Record::EndOfFile => self.ended = true,
        }
        Ok(())
    }

    /// Records may come in any order.
    fn join(mut self) -> Result<Self, String> {
        if !self.ended {
            return Err("it has no end record".into());
        }
        let mut parts = std::mem::take(&mut self.segments);
        parts.sort_by_key(|part| part.address);
        for part in parts {
            if self.segments.last().is_some_and(|last| part.address < last.span().end) {
                return Err(format!("it gives {} twice", part.address));
            }
            self.put(part.address.0, &part.bytes);
        }
        match self.segments.last() {
            None => return Err("it has no data".into()),
            Some(last) if last.span().end > Address::END => return Err("it runs past 32 bits".into()),
            _ if self.segments.len() > MOST_PARTS => return Err(format!("it has over {MOST_PARTS} separate parts")),
            _ => {}
        }
        // A tool that does not know the entry writes 0.
        self.entry = self.entry.filter(|entry| entry.0 != 0 || self.segments[0].address.0 == 0);
        Ok(self)
    }
}
