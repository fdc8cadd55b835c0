//! The four windows of 1 GiB in which a core with 64-bit addresses counts, and the 32-bit keys that stand for addresses there.

use statsmod_spec::Address;
use statsmod_spec::registers::{WINDOW_SPAN, WINDOWS};
use std::collections::BTreeSet;
use std::ops::Range;

/// The keys from here on are those of every address in no window.
const ELSEWHERE: u32 = u32::MAX - 3;

/// Which parts of the address space a core tells apart. The default is the first 4 GiB, which is all that a 32-bit core has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Windows([u64; WINDOWS]);

impl Default for Windows {
    fn default() -> Self {
        Self(std::array::from_fn(|at| at as u64))
    }
}

fn numbers(range: &Range<Address>) -> impl Iterator<Item = u64> + use<> {
    let last = range.end.0.saturating_sub(1).max(range.start.0);
    (range.start.0 >> WINDOW_SPAN..=last >> WINDOW_SPAN).take(WINDOWS + 1)
}

impl Windows {
    /// Windows that hold all of `needed`, if four do. Any that are left over take `wished`, and then the lowest addresses.
    pub fn covering(needed: &[Range<Address>], wished: &[Range<Address>]) -> Option<Self> {
        let mut chosen: BTreeSet<u64> = needed.iter().flat_map(numbers).collect();
        // The last word of the highest window has no key, so code that reaches it needs a window above.
        let above = needed.iter().filter_map(|range| Some(range.end.0.checked_add(3)? >> WINDOW_SPAN)).max();
        let mut spare = above.into_iter().chain(wished.iter().flat_map(numbers)).chain(0..);
        while chosen.len() < WINDOWS {
            chosen.extend(spare.next());
        }
        let windows = Self(Vec::from_iter(chosen).try_into().ok()?);
        let lost = windows.place(ELSEWHERE).0;
        needed.iter().all(|range| range.end.0 <= lost).then_some(windows)
    }

    /// The addresses of each, in order.
    pub fn ranges(self) -> impl Iterator<Item = Range<Address>> {
        let start = |number: u64| Address(number.saturating_mul(1 << WINDOW_SPAN)).min(Address::TOP);
        self.0.into_iter().map(move |number| start(number)..start(number + 1))
    }

    /// The key of `address`, or else of the next that has one. So keys ascend as addresses do.
    pub(crate) fn key(self, address: Address) -> u32 {
        let (number, offset) = (address.0 >> WINDOW_SPAN, address.0 as u32 % (1 << WINDOW_SPAN));
        match self.0.binary_search(&number) {
            Ok(window) => (window as u32) << WINDOW_SPAN | offset,
            Err(WINDOWS) => ELSEWHERE,
            Err(next) => (next as u32) << WINDOW_SPAN,
        }
    }

    /// The first key of `range` and its last. One that reaches the top holds what is in no window.
    pub(crate) fn bounds(self, range: &Range<Address>) -> [u32; 2] {
        let last = if range.end == Address::TOP { u32::MAX } else { self.key(Address(range.end.0 - 1)) };
        [self.key(range.start), last]
    }

    /// The address that has `key`.
    pub(crate) fn place(self, key: u32) -> Address {
        Address(self.0[(key >> WINDOW_SPAN) as usize] << WINDOW_SPAN | u64::from(key % (1 << WINDOW_SPAN)))
    }

    /// As [`Windows::place`], for a key that a core with windows gave. It is [`Address::TOP`] for an address in none.
    pub(crate) fn address(self, key: u32) -> Address {
        if key >= ELSEWHERE { Address::TOP } else { self.place(key).min(Address::TOP) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KERNEL: u64 = 0xffff_ffff_8000_0000;

    fn around(starts: &[u64]) -> Option<Windows> {
        Windows::covering(&starts.iter().map(|at| Address(*at)..Address(at + 8)).collect::<Vec<_>>(), &[])
    }

    #[test]
    fn keys_keep_the_order_of_addresses_and_lead_back_to_them() {
        let addresses = [0x1_0000, 0x3f_ffff_f000, KERNEL, KERNEL + 0x3fff_fffc].map(Address);
        let windows = around(&[0x1_0000, 0x3f_ffff_f000, KERNEL]).unwrap();
        assert_eq!(addresses.map(|it| windows.key(it)), [0x1_0000, 0xbfff_f000, 0xc000_0000, 0xffff_fffc]);
        assert_eq!(windows.address(0xbfff_f000), addresses[1]);
        assert_eq!(windows.key(Address(0x10_0000_0000)), 0x8000_0000);
        assert_eq!(windows.address(u32::MAX), Address::TOP);
    }

    #[test]
    fn a_fifth_window_or_the_last_word_of_the_fourth_is_refused() {
        assert!(around(&[0, 1 << 30, 2 << 30, 3 << 30]).is_some());
        assert!(around(&[0, 1 << 30, 2 << 30, 3 << 30, KERNEL]).is_none());
        assert!(around(&[0, 1 << 30, 2 << 30, (4 << 30) - 8]).is_none());
        assert!(around(&[KERNEL + (1 << 30) - 8]).is_some());
        assert!(Windows::covering(&[Address(0)..Address::TOP], &[]).is_none());
    }
}
