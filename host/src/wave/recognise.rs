//! Finds a CPU in a file by the names of its signals.

use super::scope::{Names, Scope};
use crate::toolchain::shipped_design;
use statsmod_hdl::player::{self, Role};
use statsmod_spec::description::Isa;
use statsmod_spec::design::{Cpu, CpuKind, Expression, Variant, limits};
use statsmod_spec::{Design, suggest};
use std::collections::BTreeSet;

const CLOCKS: &str = "clk clock clk_i i_clk clk_in sys_clk aclk hclk wb_clk_i";
const RESETS: &str = "!resetn !reset_n !rstn !rst_n !rst_ni !rstn_i !rst_n_i !i_rstn !i_rst_n !rst_l !aresetn !hresetn \
    !nreset !nrst reset rst reset_i rst_i i_reset i_rst sys_rst wb_rst_i";
/// A message lists no more than this many scopes or signals.
const LISTED: usize = 16;

/// A design that may be that of the CPU at a scope.
struct Candidate<'a> {
    design: Design,
    scope: Scope<'a>,
    /// The signals that every event needs.
    needed: Vec<String>,
}

impl Candidate<'_> {
    fn missing(&self) -> Vec<&str> {
        self.needed.iter().map(String::as_str).filter(|name| !self.scope.has(name)).collect()
    }

    /// Whether the file says that both have the very same signals.
    fn is_alias_of(&self, other: &Self) -> bool {
        self.needed.len() == other.needed.len()
            && self
                .needed
                .iter()
                .zip(&other.needed)
                .all(|(ours, theirs)| self.scope.wire(ours) == other.scope.wire(theirs))
    }
}

fn needed(design: &Design) -> Vec<String> {
    let signals = player::signals(design).into_iter();
    signals.filter(|signal| matches!(signal.role, Role::Clock | Role::Needed)).map(|signal| signal.path).collect()
}

/// `design` at each scope that has one of its signals, other than the clock.
fn placed<'a>(names: &'a Names, design: Design) -> Vec<Candidate<'a>> {
    let needed = needed(&design);
    let scopes: BTreeSet<&str> = needed.iter().skip(1).flat_map(|name| names.holders(name)).collect();
    scopes
        .into_iter()
        .map(|path| Candidate { design: design.clone(), scope: names.scope(path), needed: needed.clone() })
        .collect()
}

fn design_of(cpu: Cpu) -> Design {
    Design { name: "waveform".into(), cpu: Some(cpu), ..Design::parse("").expect("every key has a default") }
}

/// RVFI under any prefix, in the nearest scope that has a clock.
fn rvfi<'a>(names: &'a Names, stem: &str) -> Candidate<'a> {
    let scopes: Vec<&str> = stem.rmatch_indices('.').map(|(at, _)| &stem[..at]).chain([""]).collect();
    let first_of = |list: &'static str, path: &str| {
        list.split_whitespace().find(|name| names.scope(path).has(name.trim_start_matches('!'))).map(String::from)
    };
    let like_clocks = |path: &str| -> Vec<String> {
        let scope = names.scope(path);
        let is_like = |name: &&str| ["clk", "clock"].iter().any(|part| name.to_ascii_lowercase().contains(part));
        let is_own_bit = |name: &&str| !name.contains('.') && scope.wire(name).is_some_and(|wire| wire.width == 1);
        scope.names().filter(is_like).filter(is_own_bit).map(String::from).collect()
    };
    let path = *scopes.iter().find(|path| !like_clocks(path).is_empty()).unwrap_or(&scopes[0]);
    let only_clock = <[String; 1]>::try_from(like_clocks(path)).ok().map(|[clock]| clock);
    let prefix: String = stem[path.len()..].trim_start_matches('.').into();
    let (name, clock, reset) = (Some("RVFI".into()), first_of(CLOCKS, path).or(only_clock), first_of(RESETS, path));
    let width = |signal: &str| names.scope(path).wire(&format!("{prefix}{signal}")).map_or(1, |wire| wire.width);
    let channels = Some(width("valid")).filter(|channels| *channels > 1 && limits::RETIRE_PORTS.contains(channels));
    let isa = (width("pc_rdata") == 64 * channels.unwrap_or(1)).then_some(Isa::Rv64);
    let design =
        design_of(Cpu { name, clock, reset, isa, rvfi: Some(prefix), rvfi_channels: channels, ..Cpu::default() });
    Candidate { needed: needed(&design), design, scope: names.scope(path) }
}

/// Rocket with each number of harts, the most first.
fn rockets() -> impl Iterator<Item = Design> {
    let shipped = |name: &str| shipped_design(name).expect("it is shipped");
    limits::HARTS.rev().map(move |harts| {
        let mut design = Design {
            name: "waveform".into(),
            text: String::new(),
            ..shipped(["sim-rocket", "sim-rocket-2"][usize::from(harts > 1)])
        };
        let cpu = design.cpu.as_mut().expect("it has one");
        let further = (1..harts).map(|hart| cpu.harts[0].replacen('.', &format!("_{hart}."), 1));
        cpu.harts = cpu.harts.iter().take(1).cloned().chain(further).collect();
        design
    })
}

/// Those that tell more come first.
fn known<'a>(names: &'a Names) -> Vec<Candidate<'a>> {
    let signal = |name: &str| Some(Expression::Signal(name.into(), None));
    let vexriscv = Cpu { kind: CpuKind::Vexriscv, ..Cpu::default() };
    let linux = Cpu { variant: Variant::Linux, context: signal(Variant::Linux.contexts()[0].0), ..vexriscv.clone() };
    let any_vexriscv = Cpu {
        name: Some("VexRiscv".into()),
        reset: Some("reset".into()),
        pc: signal("lastStagePc"),
        retire: signal("lastStageIsFiring"),
        pc_valid: signal("lastStageIsValid"),
        ..Cpu::default()
    };
    let everywhere = |cpu: Cpu| placed(names, design_of(cpu));
    let variants = [Variant::Imac, Variant::FullCfu, Variant::Full, Variant::Lite, Variant::Min];
    let variants = variants.map(|variant| Cpu { variant, ..vexriscv.clone() });
    let ready = [linux]
        .into_iter()
        .chain(variants)
        .chain([Cpu { kind: CpuKind::Leon2, ..Cpu::default() }])
        .flat_map(everywhere);
    ready
        .chain(rockets().flat_map(|design| placed(names, design)))
        .chain(names.stems("pc_rdata").into_iter().map(|stem| rvfi(names, stem)))
        .chain(everywhere(any_vexriscv))
        .collect()
}

fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let more = names.len().checked_sub(LISTED + 1).map(|more| format!(" and {} more", more + 1));
    names[..names.len().min(LISTED)].join(", ") + &more.unwrap_or_default()
}

/// Those at `wanted`, or else those inside it. A path may leave out its first scopes.
fn within<'a>(all: Vec<Candidate<'a>>, wanted: &str) -> Result<Vec<Candidate<'a>>, String> {
    let dotted = |path: &str| {
        format!(".{}.", path.to_ascii_lowercase().replace(['/', ':'], ".").replace('\\', "").trim_matches('.'))
    };
    let (key, scopes) = (dotted(wanted), likeliest(&all));
    let is_at = |candidate: &Candidate| dotted(&candidate.scope.path).ends_with(&key);
    let has_one_at = all.iter().any(is_at);
    let is_chosen = |one: &Candidate| if has_one_at { is_at(one) } else { dotted(&one.scope.path).contains(&key) };
    let chosen: Vec<Candidate> = all.into_iter().filter(is_chosen).collect();
    if chosen.is_empty() {
        Err(format!("has no CPU at --scope `{wanted}`; it has one at {scopes}"))
    } else {
        Ok(chosen)
    }
}

/// The scopes of those that lack the fewest signals.
fn likeliest(all: &[Candidate]) -> String {
    let fewest = all.iter().map(|candidate| candidate.missing().len()).min();
    let best = all.iter().filter(|candidate| Some(candidate.missing().len()) == fewest);
    listed(best.map(|candidate| candidate.scope.path.as_str()).collect::<BTreeSet<_>>())
}

/// The one CPU of the file, and a design for it. An error follows the file's name.
pub(super) fn find<'a>(
    names: &'a Names,
    design: Option<&Design>,
    scope: Option<&str>,
) -> Result<(Design, Scope<'a>), String> {
    let mut all = match design {
        Some(design) if design.cpu.is_none() => return Err("needs a design with a [cpu], or none at all".into()),
        Some(design) => placed(names, design.clone()),
        None => known(names),
    };
    if all.is_empty() {
        return Err(design.map_or(
            "shows no VexRiscv, LEON2, Rocket or RVFI; dump the CPU's own signals, or name them in a design as docs/waveforms.md shows".into(),
            |design| format!("has none of the design's signals, which are {}", listed(needed(design).iter().skip(1).map(String::as_str))),
        ));
    }
    if let Some(scope) = scope {
        all = within(all, scope)?;
    }
    let (whole, broken): (Vec<_>, Vec<_>) = all.into_iter().partition(|candidate| candidate.missing().is_empty());
    // A CPU's ports show in the scopes around it too.
    let is_own = |(at, one): &(usize, &Candidate)| {
        !whole.iter().any(|other| one.scope.holds(&other.scope))
            && !whole[..*at].iter().any(|earlier| {
                earlier.scope.path == one.scope.path && earlier.needed.len() != one.needed.len()
                    || earlier.is_alias_of(one) && !earlier.scope.holds(&one.scope)
            })
    };
    match whole.iter().enumerate().filter(is_own).map(|(_, one)| one).collect::<Vec<_>>()[..] {
        [one] => Ok((one.design.clone(), one.scope.clone())),
        [] => {
            let nearest =
                broken.iter().min_by_key(|one| one.missing().len() * 100 / one.needed.len()).expect("there is one");
            let missing = nearest.missing();
            let hint = suggest::hint(missing[0], nearest.scope.names());
            let cure =
                "dump what `statsmod generate` lists in statsmod_signals.txt, or give a design with the right names";
            Err(format!("lacks {}{hint} in `{}`, which every count needs; {cure}", listed(missing), nearest.scope.path))
        }
        ref several => {
            let scopes: BTreeSet<&str> = several.iter().map(|one| one.scope.path.as_str()).collect();
            if scopes.len() == 1 {
                let prefixes = listed(several.iter().filter_map(|one| one.design.cpu.as_ref()?.rvfi.as_deref()));
                return Err(format!(
                    "shows RVFI under {prefixes} in {}; choose one with cpu.rvfi in a design",
                    listed(scopes)
                ));
            }
            let scopes = listed(scopes);
            Err(format!("shows {} CPUs, at {scopes}; choose one with --scope", several.len()))
        }
    }
}
