//! The expressions that a custom CPU's taps work out, and the widths that they must have.

use super::{Cpu, Design, DesignError, Expression, Wiring};

/// The RVFI signals that the tap reads.
pub const RVFI: [&str; 9] = ["valid", "insn", "trap", "halt", "intr", "pc_rdata", "pc_wdata", "mem_rmask", "mem_wmask"];

/// The bits that one channel has of the RVFI signal `name`.
fn channel_width(name: &str, address_bits: usize) -> usize {
    match name {
        "valid" | "trap" | "halt" | "intr" => 1,
        "rd_addr" => 5,
        "insn" => 32,
        "mem_rmask" | "mem_wmask" => address_bits / 8,
        _ => address_bits,
    }
}

impl Design {
    /// Each expression of a custom CPU with its key: the taps' own, the RVFI signals, and the events. With several harts or
    /// retire ports a key comes once for each.
    pub fn expressions(&self) -> Vec<(String, Expression)> {
        let ports = |hart: usize| (0..self.retire_ports()).flat_map(move |port| self.expressions_of(hart, port));
        (0..self.harts()).flat_map(ports).collect()
    }

    /// Those for one retire port of one hart. What belongs to a whole clock is with port 0.
    pub fn expressions_of(&self, hart: usize, port: usize) -> Vec<(String, Expression)> {
        let Some(cpu) = &self.cpu else { return Vec::new() };
        let own = self.own_keys(cpu, port).into_iter().filter_map(|(key, value)| Some((format!("cpu.{key}"), value?)));
        let lists = [("events", &self.events), ("interrupts", &self.interrupts)].into_iter().filter(|_| port == 0);
        let listed =
            lists.flat_map(|(list, all)| all.iter().map(move |(name, it)| (format!("{list}.{name}"), it.clone())));
        let prefix = cpu.harts.get(hart).map_or("", String::as_str);
        own.chain(self.rvfi_signals(cpu, port)).chain(listed).map(|(key, value)| (key, value.under(prefix))).collect()
    }

    fn own_keys(&self, cpu: &Cpu, port: usize) -> Vec<(&'static str, Option<Expression>)> {
        let keys = match port.checked_sub(1).map(|further| cpu.channel.get(further)) {
            Some(None) => Vec::new(),
            Some(Some(channel)) => vec![
                ("pc", Some(&channel.pc)),
                ("retire", Some(&channel.retire)),
                ("instruction", channel.instruction.as_ref()),
                ("next_pc", channel.next_pc.as_ref()),
                ("data_address", channel.data_address.as_ref()),
            ],
            None => Vec::from(
                [
                    ("pc", &cpu.pc),
                    ("retire", &cpu.retire),
                    ("pc_valid", &cpu.pc_valid),
                    ("next_pc", &cpu.next_pc),
                    ("trap", &cpu.trap),
                    ("interrupt", &cpu.interrupt),
                    ("instruction", &cpu.instruction),
                    ("compressed", &cpu.compressed),
                    ("context", &cpu.context),
                    ("privilege", &cpu.privilege),
                    ("store", &cpu.store),
                    ("store_mask", &cpu.store_mask),
                    ("store_address", &cpu.store_address),
                    ("store_data", &cpu.store_data),
                    ("interrupts_on", &cpu.interrupts_on),
                    ("data_address", &cpu.data_address),
                    ("moves_stack", &cpu.moves_stack),
                    ("stack_pointer", &cpu.stack_pointer),
                    ("may_wake", &cpu.may_wake),
                    ("bus_request", &cpu.bus_request),
                ]
                .map(|(key, value)| (key, value.as_ref())),
            ),
        };
        let is_used = |key: &str| match key {
            "store" | "store_mask" | "store_address" | "store_data" | "interrupts_on" => self.tasks.is_some(),
            "data_address" | "moves_stack" | "stack_pointer" => self.data.is_some(),
            "may_wake" => self.soc.is_some(),
            _ => true,
        };
        keys.into_iter().filter(|(key, _)| is_used(key)).map(|(key, value)| (key, value.cloned())).collect()
    }

    fn rvfi_signals(&self, cpu: &Cpu, port: usize) -> Vec<(String, Expression)> {
        let Some(prefix) = &cpu.rvfi else { return Vec::new() };
        let stores = self.tasks.is_some() && cpu.store.is_none();
        let accesses = self.data.is_some() && cpu.data_address.is_none();
        let further = [
            ("mem_addr", stores || accesses),
            ("mem_wdata", stores),
            ("rs1_rdata", accesses && !self.is_wide()),
            ("rd_addr", self.data.is_some()),
            ("rd_wdata", self.data.is_some()),
        ];
        let signal = |name: &str| {
            let width = channel_width(name, cpu.processor().isa.address_bits());
            let bits = (cpu.retire_ports() > 1).then_some((((port + 1) * width - 1) as u64, (port * width) as u64));
            (format!("cpu.rvfi.{name}"), Expression::Signal(format!("{prefix}{name}"), bits))
        };
        RVFI.into_iter()
            .chain(further.into_iter().filter_map(|(name, is_read)| is_read.then_some(name)))
            .map(signal)
            .collect()
    }

    /// The part of [`Design::wire`] that needs no port.
    pub fn check_expressions(&self, wiring: &Wiring) -> Result<(), DesignError> {
        let Some(cpu) = &self.cpu else { return Ok(()) };
        let check = |key: &str, expression: &Expression| {
            if let (Some(name), Expression::Signal(path, _)) = (key.strip_prefix("cpu.rvfi."), expression) {
                wiring.survey.get(path).map_or(Ok(()), |signal| check_rvfi(cpu, name, signal.width))?;
            }
            expression.signals().into_iter().try_for_each(|(path, bits)| wiring.check_signal(path, bits))?;
            self.check_width(cpu, key, wiring.width(expression))
        };
        (self.expressions().iter())
            .try_for_each(|(key, value)| check(key, value).map_err(|why| DesignError::at_key(&self.text, key, &why)))
    }

    fn check_width(&self, cpu: &Cpu, key: &str, width: usize) -> Result<(), String> {
        let most = cpu.processor().isa.address_bits();
        let or_rv64 = if width > most { ", or for a 64-bit CPU set `isa = \"rv64\"`" } else { "" };
        let is_an_address = (32..=most).contains(&width);
        Err(match key {
            "cpu.context" if width > self.description().context_bits => {
                "is wider than core.context_bits; raise that, or select some bits".into()
            }
            "cpu.instruction" if width != 32 => format!("has {width} bits, and an instruction's word has 32"),
            "cpu.store_mask" if width != 4 => format!("has {width} bits, and must have 4"),
            "cpu.store_address" | "cpu.store_data" | "cpu.data_address" | "cpu.stack_pointer" if !is_an_address => {
                format!("has {width} bits, and must have {}", if most > 32 { "32 to 64" } else { "32" })
            }
            "cpu.privilege" if width > 2 => "is wider than 2 bits; select some".into(),
            "cpu.pc" | "cpu.next_pc" if cpu.pc_shift.map_or(!is_an_address, |shift| width + shift > most) => format!(
                "has {width} bits, and a byte address has {most}; set `pc_shift` to the low bits that it leaves out{or_rv64}"
            ),
            _ => return Ok(()),
        })
    }
}

/// With one channel, only the widths that could hide another are looked at.
fn check_rvfi(cpu: &Cpu, name: &str, width: usize) -> Result<(), String> {
    let (isa, channels) = (cpu.processor().isa, cpu.retire_ports());
    let wanted = channels * channel_width(name, isa.address_bits());
    let fits = if channels > 1 { width == wanted } else { width <= wanted || !["valid", "pc_rdata"].contains(&name) };
    match name {
        _ if fits => Ok(()),
        "valid" => Err(format!("has {width} bits, which is one for each channel; set `rvfi_channels = {width}`")),
        _ => Err(format!("has {width} bits, and must have {wanted} for {isa}; check `isa` and `rvfi_channels`")),
    }
}
