//! Matches a custom CPU's keys to the ports and signals that its Verilog really has.

use super::ports::Part;
use super::{Cpu, Design, DesignError, Expression};
use crate::suggest;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Which way a port faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are Verilog's words")]
pub enum Direction {
    Input,
    Output,
    Inout,
}

/// A wire or register anywhere in a design.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    /// Its bits.
    pub width: usize,
    /// The lowest index in its declaration.
    pub offset: i64,
    /// It is declared as `[low:high]`.
    pub ascending: bool,
    /// The positions of the first and the last bit that nothing drives.
    pub undriven: Option<(usize, usize)>,
    /// Set if it is a port of the top module.
    pub port: Option<Direction>,
}

impl Signal {
    /// The position of the lowest of `bits`, and how many they are, if it has them.
    pub fn select(&self, bits: Option<(u64, u64)>) -> Option<(usize, usize)> {
        let Some((first, second)) = bits else { return Some((0, self.width)) };
        let position = |index: u64| {
            let from_lowest =
                usize::try_from(i128::from(index) - i128::from(self.offset)).ok().filter(|at| *at < self.width)?;
            Some(if self.ascending { self.width - 1 - from_lowest } else { from_lowest })
        };
        let (top, bottom) = (position(first)?, position(second)?);
        Some((bottom, top.checked_sub(bottom)? + 1))
    }
}

/// Every signal of a design, by its path from the top module.
pub type CpuSignals = BTreeMap<String, Signal>;

/// What one port of the CPU is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Its clock.
    Clock,
    /// Its reset, and whether that is active low.
    Reset(bool),
    /// Its first address.
    Entry,
    /// The timer's interrupt.
    Timer,
    /// The positions of its bits for the timer's interrupt and for the software's. The others are 0.
    Interrupts([Option<usize>; 2]),
    /// Its console's output.
    Console,
    /// Held at a value.
    Tied(u64),
    /// A master, and the part of it. OBI and AXI4 have their own names for those, and the other buses `cycle`,
    /// `strobe`, `write`, `address`, `select`, `write_data`, `read_data` and `ack`.
    Master(usize, &'static str),
}

/// A custom CPU whose keys are known to fit its Verilog.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wiring {
    /// Its signals.
    pub survey: CpuSignals,
    /// The ports that the design names. The clock and the reset may be inner signals.
    pub ports: BTreeMap<String, Purpose>,
}

impl Cpu {
    /// Its clock, its reset and its [`Cpu::ports`], if it has any of those.
    pub fn declared_signals(&self) -> Option<CpuSignals> {
        let signal = |width, port| Signal { width, offset: 0, ascending: false, undriven: None, port: Some(port) };
        let reset = self.reset.as_deref().unwrap_or_default().trim().trim_start_matches(['!', ' ']);
        let timing =
            [self.clock.as_deref().unwrap_or("clk"), reset].map(|name| (name.into(), signal(1, Direction::Input)));
        let outputs = self.ports.iter().map(|(name, width)| (name.clone(), signal(*width, Direction::Output)));
        (!self.ports.is_empty()).then(|| outputs.chain(timing).collect())
    }
}

impl Design {
    /// Checks a custom CPU against the `survey` of its Verilog.
    pub fn wire(&self, survey: CpuSignals) -> Result<Wiring, DesignError> {
        let mut wiring = Wiring { survey, ports: BTreeMap::new() };
        if let Some(cpu) = &self.cpu {
            wiring.connect(cpu).map_err(|(key, message)| DesignError::at_key(&self.text, key, &message))?;
        }
        self.check_expressions(&wiring).map(|()| wiring)
    }
}

impl Wiring {
    /// The width of a [part](Purpose::Master) of a master, or 0 if it lacks that.
    pub fn part_width(&self, master: usize, part: &str) -> usize {
        let is_it = |purpose: &Purpose| matches!(*purpose, Purpose::Master(at, name) if (at, name) == (master, part));
        self.ports.iter().find(|(_, purpose)| is_it(purpose)).map_or(0, |(name, _)| self.survey[name].width)
    }

    /// The width of an expression whose signals have been checked.
    pub(super) fn width(&self, expression: &Expression) -> usize {
        match expression {
            Expression::Signal(path, bits) => self.survey[path].select(*bits).map_or(0, |(_, width)| width),
            Expression::Delay(inner, _) => self.width(inner),
            _ => 1,
        }
    }

    pub(super) fn check_signal(&self, path: &str, bits: Option<(u64, u64)>) -> Result<(), String> {
        let Some(signal) = self.survey.get(path) else {
            let hint = suggest::hint(path, self.survey.keys().map(String::as_str));
            return Err(format!("names `{path}`, which is no wire or register of the sources{hint}"));
        };
        match signal.select(bits) {
            Some((lowest, width))
                if signal.undriven.is_some_and(|(first, last)| first < lowest + width && lowest <= last) =>
            {
                Err(format!("names `{path}`, which nothing drives; connect it, or name another signal"))
            }
            Some((_, ..=64)) => Ok(()),
            Some((_, width)) => Err(format!("takes {width} bits of `{path}`; select at most 64")),
            None => Err(format!(
                "selects bits that `{path}` lacks; it has {}, numbered from {}",
                signal.width, signal.offset
            )),
        }
    }

    fn connect(&mut self, cpu: &Cpu) -> Result<(), (&'static str, String)> {
        let reset = cpu.reset.as_deref().unwrap_or_default().trim();
        let timing = [
            ("cpu.clock", cpu.clock.as_deref().unwrap_or("clk"), Purpose::Clock),
            ("cpu.reset", reset.trim_start_matches(['!', ' ']), Purpose::Reset(reset.starts_with('!'))),
        ];
        for (key, name, purpose) in timing {
            let is_an_input = self.survey.get(name).is_some_and(|signal| signal.port == Some(Direction::Input));
            let may_be_inner = !cpu.has_soc() && !is_an_input && (name.contains('.') || self.survey.contains_key(name));
            if may_be_inner {
                self.claim_inner(name, purpose)
            } else {
                self.claim(name, Direction::Input, &[1], purpose)
            }
            .map_err(|message| (key, message))?;
        }
        let named = [
            ("cpu.entry", &cpu.entry, Direction::Input, 32, Purpose::Entry),
            ("cpu.console", &cpu.console, Direction::Output, 1, Purpose::Console),
        ];
        for (key, name, direction, width, purpose) in named {
            name.iter()
                .try_for_each(|name| self.claim(name, direction, &[width], purpose))
                .map_err(|why| (key, why))?;
        }
        let interrupts =
            [("cpu.timer_interrupt", &cpu.timer_interrupt), ("cpu.software_interrupt", &cpu.software_interrupt)];
        for (which, (key, name)) in interrupts.into_iter().enumerate() {
            name.iter().try_for_each(|name| self.claim_interrupt(name, which)).map_err(|why| (key, why))?;
        }
        for (name, value) in &cpu.tie {
            self.claim(name, Direction::Input, &[], Purpose::Tied(*value)).map_err(|message| ("cpu.tie", message))?;
        }
        for ((master, prefix), bus) in cpu.masters.iter().enumerate().zip(cpu.bus.into_iter().cycle()) {
            let named = |(part, name): (Part, Option<&String>)| {
                (part, name.cloned().unwrap_or(format!("{prefix}{}", part.endings[0])))
            };
            for (part, name) in bus.ports(&self.survey, prefix).into_iter().map(named).collect::<Vec<_>>() {
                let any: Vec<usize> = (1..=32).collect();
                let widths = if part.widths.is_empty() { &any } else { part.widths };
                self.claim(&name, part.direction, widths, Purpose::Master(master, part.name))
                    .map_err(|message| ("cpu.masters", message))?;
            }
            let [read, written, strobes] = ["rdata", "wdata", "wstrb"].map(|part| self.part_width(master, part));
            if strobes > 0 && (written != read || written != 8 * strobes) {
                return Err(("cpu.masters", format!("has `{prefix}`, whose data and strobes differ in width")));
            }
        }
        Ok(())
    }

    fn claim_inner(&mut self, path: &str, purpose: Purpose) -> Result<(), String> {
        self.check_signal(path, None)?;
        match self.survey[path].width {
            1 => self.take(path, purpose),
            width => Err(format!("needs `{path}` to have 1 bit, and it has {width}")),
        }
    }

    /// `which` is 0 for the timer's, and 1 for the software's.
    fn claim_interrupt(&mut self, name: &str, which: usize) -> Result<(), String> {
        let (port, bits) = match Expression::try_from(name.to_owned()) {
            Ok(Expression::Signal(port, Some(bits))) => (port, Some(bits)),
            _ => (name.into(), None),
        };
        if bits.is_none() && which == 0 {
            return self.claim(&port, Direction::Input, &[1], Purpose::Timer);
        }
        let mut places = [None; 2];
        if let Some(&Purpose::Interrupts(earlier)) = self.ports.get(&port) {
            places = earlier;
            self.ports.remove(&port);
        }
        places[which] = match self.survey.get(&port).map(|signal| signal.select(bits)) {
            Some(Some((bit, 1))) if !places.contains(&Some(bit)) => Some(bit),
            Some(_) => return Err(format!("must name one bit of `{port}` that no other key has")),
            None => None,
        };
        self.claim(&port, Direction::Input, &[], Purpose::Interrupts(places))
    }

    /// With no `widths`, any will do.
    fn claim(&mut self, name: &str, direction: Direction, widths: &[usize], purpose: Purpose) -> Result<(), String> {
        let way = format!("{direction:?}").to_lowercase();
        let Some(port) = self.survey.get(name).filter(|signal| signal.port == Some(direction)) else {
            let ports =
                self.survey.iter().filter(|(_, signal)| signal.port == Some(direction)).map(|(name, _)| name.as_str());
            return Err(format!(
                "needs the {way} `{name}`, which the top module does not have{}",
                suggest::hint(name, ports)
            ));
        };
        if !widths.is_empty() && !widths.contains(&port.width) {
            return Err(format!("needs `{name}` to have {} bits, and it has {}", widths[widths.len() - 1], port.width));
        }
        self.take(name, purpose)
    }

    fn take(&mut self, name: &str, purpose: Purpose) -> Result<(), String> {
        self.ports
            .insert(name.into(), purpose)
            .map_or(Ok(()), |_| Err(format!("uses `{name}`, which another key uses too")))
    }
}
