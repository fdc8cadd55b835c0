//! Harts that run programs of their own.

use super::{Program, ProgramError, Segment};
use statsmod_spec::{Address, Description};

impl Program {
    /// Has `hart` run `own`. Hart 0, and each that is given none, runs this one.
    pub fn with_hart(mut self, hart: usize, mut own: Self) -> Result<Self, ProgramError> {
        if hart == 0 || self.harts.contains_key(&hart) {
            let why =
                format!("a second program for hart {hart}; the first program is hart 0's, and each other may have one");
            return Err(ProgramError::Unsuitable(own.name, why));
        }
        // Reports tell programs apart by their names.
        if self.with_others().any(|other| other.name == own.name && other.debug_elf != own.debug_elf) {
            own.name += &format!(" of hart {hart}");
        }
        self.warn(own.warnings.clone());
        self.harts.insert(hart, own);
        Ok(self)
    }

    /// The program of `hart`.
    pub fn of_hart(&self, hart: usize) -> &Self {
        self.harts.get(&hart).unwrap_or(self)
    }

    /// It, and those of other harts.
    pub(crate) fn with_others(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.harts.values())
    }

    /// How many harts run it and share its stack. Our start-up code says so in a symbol.
    pub(crate) fn built_for_harts(&self) -> usize {
        self.debug_elf().and_then(|file| super::elf::symbol_value(file, "__harts")).unwrap_or(1) as usize
    }

    /// How many harts it needs, as far as it shows.
    pub(crate) fn least_harts(&self) -> usize {
        self.harts.keys().last().map_or(1, |last| last.saturating_add(1)).max(self.built_for_harts())
    }

    /// What is loaded for all harts.
    pub(crate) fn all_segments(&self) -> Vec<Segment> {
        self.with_others().flat_map(|program| program.loaded().segments.clone()).collect()
    }

    /// Checks that `board` has those harts, and with `loads`, that it can hold and start all the programs at once.
    pub(crate) fn check_harts(&self, board: &Description, loads: bool) -> Result<(), ProgramError> {
        for (hart, own) in &self.harts {
            let others = self.with_others().filter(|other| !std::ptr::eq(*other, own));
            let shared = |other: &Self| -> Option<Address> {
                let mut pairs = own.needed().flat_map(|ours| other.loaded().needed().map(move |it| (ours.clone(), it)));
                pairs.find(|(a, b)| a.start < b.end && b.start < a.end).map(|(a, b)| a.start.max(b.start))
            };
            let clash = others.filter(|_| loads).find_map(|other| Some((&other.name, shared(other)?)));
            let why = match clash {
                _ if *hart >= board.harts => {
                    format!("for hart {hart}, and `{}` has {}; give --design", board.name, board.harts)
                }
                Some((other, at)) => {
                    format!("linked for {at}, as {other} is; link each hart's program for memory of its own")
                }
                None if loads && !board.own_entries => {
                    format!(
                        "for hart {hart}, and `{}` starts all harts at one address; start them yourself, and give --attach",
                        board.name
                    )
                }
                None => continue,
            };
            return Err(ProgramError::Unsuitable(own.name.clone(), why));
        }
        // It would wait for ever for the harts that are missing.
        if loads && self.least_harts() > board.harts {
            let (needed, name) = (self.least_harts(), &board.name);
            let why = format!("built for {needed} harts, and `{name}` has {}; give another --design", board.harts);
            return Err(ProgramError::Unsuitable(self.name.clone(), why));
        }
        Ok(())
    }
}
