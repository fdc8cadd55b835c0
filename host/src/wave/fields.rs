//! Where a sample has each of the CPU's signals.

use super::chain::Chain;
use super::fit::{Fitted, signal};
use super::scope::Scope;
use statsmod_hdl::player::{self, Role};
use statsmod_spec::design::CpuKind;
use statsmod_wave::{Field, Layout, Sample};
use std::collections::HashMap;

/// One of the tap's inputs.
pub(super) struct Input {
    pub port: String,
    /// Its signal's whole path.
    pub path: String,
    pub field: Field,
    pub may_float: bool,
}

pub(super) struct Fields {
    pub layout: Layout,
    pub inputs: Vec<Input>,
    /// For each retire port of each hart, the word of the instruction that retires, if the CPU shows it.
    pub words: Vec<Option<Field>>,
    pub clock_path: String,
    pub reset_path: String,
    /// With the level at which it holds the CPU.
    reset: Option<(Field, u64)>,
    /// The signals that say whether an instruction retires.
    pub retires: Vec<Field>,
    /// The tap follows the pipeline from the reset on.
    pub needs_reset: bool,
    /// One for each hart, if the CPU has all of RVFI.
    pub chains: Vec<Chain>,
}

impl Fields {
    pub fn new(Fitted { design, wiring, .. }: &Fitted, scope: &Scope) -> Self {
        let signals = player::signals(design);
        let mut layout = Layout::new(scope.wire(&signals[0].path).expect("the CPU was found with its clock"));
        let mut fields = HashMap::new();
        let mut field = |path: &str, (lowest, width): (usize, usize)| {
            let wire = scope.wire(path)?;
            Some(*fields.entry((path.to_owned(), lowest, width)).or_insert_with(|| layout.add(wire, lowest, width)))
        };
        let mut inputs = Vec::new();
        for (port, path, bits) in player::ports(design, wiring) {
            let may_float = signals.iter().any(|signal| signal.path == path && signal.role == Role::MayFloat);
            inputs.extend(field(&path, bits).map(|field| Input { port, path: scope.path_of(&path), field, may_float }));
        }
        let (mut words, mut reset, mut reset_path, mut retires) = (Vec::new(), None, String::new(), Vec::new());
        for wanted in &signals {
            let mut own = || field(&wanted.path, signal(scope.wire(&wanted.path)?).select(wanted.bits)?);
            if let Role::Reset(is_active_low) = wanted.role {
                (reset, reset_path) = (own().zip(Some((!is_active_low).into())), scope.path_of(&wanted.path));
            } else if wanted.is_the_word {
                words.push(own().filter(|word| word.mask == u64::from(u32::MAX)));
            } else if wanted.shows_retiring {
                retires.extend(own());
            }
        }
        let ticks = design.harts() * design.retire_ports();
        if words.len() != ticks || words.iter().any(Option::is_none) {
            words = vec![None; ticks];
        }
        let mut channel = |hart: usize, port: usize| {
            let all = design.expressions_of(hart, port);
            let named = |name: &str| {
                let (_, value) = all.iter().find(|(key, _)| key.strip_prefix("cpu.rvfi.") == Some(name))?;
                let (path, bits) = value.signals()[0];
                field(path, signal(scope.wire(path)?).select(bits)?)
            };
            Chain::SIGNALS.map(named).into_iter().collect::<Option<Vec<_>>>()?.try_into().ok()
        };
        let chain =
            |hart| (0..design.retire_ports()).map(|port| channel(hart, port)).collect::<Option<_>>().map(Chain::new);
        let chains = (0..design.harts()).filter_map(chain).collect();
        let needs_reset = design.cpu.as_ref().is_some_and(|cpu| cpu.kind != CpuKind::Custom);
        Self {
            layout,
            inputs,
            words,
            clock_path: scope.path_of(&signals[0].path),
            reset_path,
            reset,
            retires,
            needs_reset,
            chains,
        }
    }

    /// The clock and the reset, in words.
    pub fn pace(&self) -> String {
        let reset = self.reset.map(|(_, level)| format!("a reset while `{}` is {level}", self.reset_path));
        format!("the clock `{}` and {}", self.clock_path, reset.as_deref().unwrap_or("no reset"))
    }

    /// Gives `None` if the reset is unknown.
    pub fn is_reset(&self, sample: &Sample) -> Option<bool> {
        let Some((field, level)) = self.reset else { return Some(false) };
        (field.of(sample.unknown) == 0).then(|| field.of(sample.values) == level)
    }
}
