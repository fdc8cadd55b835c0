//! Guesses the keys of `[cpu]` from the names and the widths of a module's signals.

use regex::Regex;
use statsmod_spec::design::{CpuSignals, Direction, Expression, MasterBus, RVFI, Signal};
use toml::Value;

/// A comment names at most this many further candidates.
const RIVALS: usize = 4;

// In each list of patterns the likeliest is first. They are held against the last part of a name, in lower case.
const CLOCKS: &[&str] = &["^(i_|sys_|wb_|core_|[ah])?(clk|clock)(_i|_in)?$", "(clk|clock)([^_]|_[^e]|$)"];
const RESETS: &[&str] = &["^(i_|sys_|wb_|core_|[ah])?n?(rst|reset)_?[nbl]?(_?i|_in)?$", "rst|reset"];
const LOW_RESET: &str = "(^|_)n(rst|reset)|(rst|reset)_?(n|[bl](_|$))";
const RETIRES: &[&str] = &[
    "^laststageisfiring$|^m?instret$",
    "^(instr?|insn)?_?(retired?|retiring|commit(ted)?)(_valid|_en|_o)?$",
    "(rvfi|trace|retire|commit)_?(valid|vld)|instr?_?(done|ret)(_|$)",
    "retire|instret",
    "^(wb|writeback|w)_?(reg_)?valid$|^valid_(wb|w)$|^valid$",
];
const PCS: &[&str] = &[
    "^laststagepc$|pc_rdata$|(retire|commit|trace).*(pc|iaddr)|pc.*(retire|commit)",
    "^(wb|writeback|w)_?(reg_)?pc(_[ioqr])?$|^pc_?(wb|w)(_[ioqr])?$",
    "^pc_?id(_[ioqr])?$|^(id|decode)_?pc(_[ioqr])?$",
    "^pc_?ex(_[ioqr])?$|^(ex|execute)_?pc(_[ioqr])?$",
    "^(reg_|cur_|current_|instr?_)?pc(_[ioqr]|_reg)?$",
    "(^|_)pc(_|$)",
];
const ENTRIES: &[&str] = &["(boot|reset|rst|start)_?(addr|vec|pc)"];
const TIMERS: &[&str] = &["timer_?(int|irq)|(irq|int)_?(m_)?timer|(^|_)mtip?(_|$)"];
const SOFTWARE: &[&str] = &["soft(ware)?_?(int|irq)|(irq|int)_?(m_)?soft|(^|_)msip?(_|$)"];
/// Inputs that stop a CPU if they are 0.
const HIGH: &[&str] = &["fetch_?en|^(i_)?(clk|clock)_?en|_ni?$|_n_i$"];

/// The lines of TOML that a module's signals suggest.
pub(super) struct Guess {
    lines: Vec<String>,
    pub findings: Vec<String>,
    is_timed: bool,
    has_rvfi: bool,
    has_signals: bool,
    has_bus: bool,
}

/// The signals that `accepts` and one of `patterns` matches: by pattern, and then nearest the top.
fn matching<'a>(signals: &'a CpuSignals, patterns: &[&str], accepts: impl Fn(&Signal) -> bool) -> Vec<&'a str> {
    let patterns: Vec<Regex> = patterns.iter().map(|it| Regex::new(it).expect("it is a constant")).collect();
    let rank = |(name, signal): (&'a String, &Signal)| {
        let last = name.rsplit('.').next().filter(|_| accepts(signal) && signal.undriven.is_none())?.to_lowercase();
        let pattern = patterns.iter().position(|pattern| pattern.is_match(&last))?;
        let is_usable = !last.starts_with('_')
            && Expression::try_from(name.clone()).is_ok_and(|it| it == Expression::Signal(name.clone(), None));
        is_usable.then_some((pattern, name.matches('.').count(), name.len(), name.as_str()))
    };
    let mut found: Vec<_> = signals.iter().filter_map(rank).collect();
    found.sort_unstable();
    found.into_iter().map(|(.., name)| name).collect()
}

fn scope(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(scope, _)| scope)
}

impl Guess {
    pub fn of(signals: &CpuSignals) -> Self {
        let (lines, findings) = Default::default();
        let mut this = Self { lines, findings, is_timed: true, has_rvfi: false, has_signals: false, has_bus: false };
        let inputs =
            |patterns, width| matching(signals, patterns, |it| it.port == Some(Direction::Input) && it.width == width);
        let (clocks, resets) = (inputs(CLOCKS, 1), inputs(RESETS, 1));
        let low = Regex::new(LOW_RESET).expect("it is a constant");
        let signed = |name: &&str| format!("{}{name}", if low.is_match(&name.to_lowercase()) { "!" } else { "" });
        this.is_timed &= this.choose("clock", &clocks, "the clock");
        this.is_timed &= this.choose("reset", &resets.iter().map(signed).collect::<Vec<_>>(), "the reset");
        this.tap(signals);

        let Some((bus, masters)) =
            MasterBus::ALL.into_iter().map(|bus| (bus, bus.masters(signals))).find(|(_, it)| !it.is_empty())
        else {
            this.findings
                .push("No Wishbone, AXI4, OBI or native master was found, so it is taken for a whole system.".into());
            return this;
        };
        let bus = format!("{bus:?}").to_lowercase();
        this.findings
            .push(format!("Its bus is `{bus}`, with the ports that start with `{}`.", masters.join("` and `")));
        this.lines.push(format!("bus = \"{bus}\"\nmasters = {}", Value::from(masters)));
        this.has_bus = true;
        for (key, found) in [
            ("entry", inputs(ENTRIES, 32)),
            ("timer_interrupt", inputs(TIMERS, 1)),
            ("software_interrupt", inputs(SOFTWARE, 1)),
        ] {
            this.lines.extend(found.first().map(|name| format!("{key} = {}", Value::from(*name))));
        }
        if inputs(ENTRIES, 32).is_empty() {
            this.lines.push("boot = 0 # Where it starts after reset.".into());
        }
        let mut high = matching(signals, HIGH, |it| it.port == Some(Direction::Input));
        high.retain(|name| Some(name) != clocks.first() && Some(name) != resets.first());
        let ties: toml::Table = high.into_iter().map(|name| (name.into(), 1.into())).collect();
        this.lines.extend((!ties.is_empty()).then(|| format!("tie = {} # All other inputs are 0.", Value::from(ties))));
        this
    }

    fn tap(&mut self, signals: &CpuSignals) {
        let words = matching(signals, &["pc_rdata$"], |it| it.width % 32 == 0);
        let is_driven = |name: String| signals.get(&name).is_some_and(|signal| signal.undriven.is_none());
        let mut prefixes = words.iter().filter_map(|name| name.strip_suffix("pc_rdata"));
        if let Some(prefix) = prefixes.find(|prefix| RVFI.iter().all(|name| is_driven(format!("{prefix}{name}")))) {
            let [channels, bits] = ["valid", "pc_rdata"].map(|name| signals[&format!("{prefix}{name}")].width);
            self.lines.extend((bits == 64 * channels).then(|| "isa = \"rv64\"".into()));
            self.lines.extend((channels > 1).then(|| format!("rvfi_channels = {channels}")));
            self.lines.push(format!("rvfi = {}", Value::from(prefix)));
            self.findings.push(format!("It has RVFI, as `{prefix}valid` and the rest."));
            self.has_rvfi = true;
            return;
        }
        let retires = matching(signals, RETIRES, |it| it.width == 1);
        let mut pcs = matching(signals, PCS, |it| it.width == 32);
        // The PC of the stage in which an instruction retires is likeliest beside that signal.
        pcs.sort_by_key(|pc| retires.first().is_some_and(|retire| scope(retire) != scope(pc)));
        self.has_signals = self.choose("pc", &pcs, "the address of the instruction that retires")
            & self.choose("retire", &retires, "the sign that an instruction retires");
        self.lines.push("# Add `instruction` and `trap` for loads, stores and call paths.".into());
    }

    /// Sets `key` to the first of `candidates`, and says whether there is one.
    fn choose(&mut self, key: &str, candidates: &[impl AsRef<str>], what: &str) -> bool {
        let quoted: Vec<String> =
            candidates.iter().take(1 + RIVALS).map(|it| Value::from(it.as_ref()).to_string()).collect();
        let Some((first, rivals)) = quoted.split_first() else {
            self.lines.push(format!("# {key} = \"\""));
            self.findings.push(format!("No signal looks like {what}; set `{key}`."));
            return false;
        };
        let rivals = if rivals.is_empty() { String::new() } else { format!(" # Or {}.", rivals.join(", ")) };
        self.lines.push(format!("{key} = {first}{rivals}"));
        self.findings.push(format!("It takes `{}` for {what}.", candidates[0].as_ref()));
        true
    }

    pub fn has_a_tap(&self) -> bool {
        self.is_timed && (self.has_rvfi || self.has_signals)
    }

    /// Whether it is enough for `--device sim`.
    pub fn is_whole(&self) -> bool {
        self.has_a_tap() && self.has_bus
    }

    /// Greater for a module that is likelier to be the CPU.
    pub fn worth(&self) -> impl Ord + use<> {
        (self.has_a_tap(), self.has_bus, self.is_timed)
    }

    /// The rest of `[cpu]`, and the sections after it.
    pub fn toml(&self) -> String {
        let soc = if self.has_bus { "\n[soc]\nram_kib = 16384\nconsole_bytes = 65536\n" } else { "" };
        let calls = if self.has_rvfi { "\n[calls]\n" } else { "" };
        let core = "[core]\npc_align = 2 # 4 is enough with no compressed instructions.\nregions = true\n";
        format!("{}\n{soc}\n{core}{calls}", self.lines.join("\n"))
    }
}
