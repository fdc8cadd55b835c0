//! A program that does not start the CPU itself: a process, or a kernel behind its firmware.

use super::{Function, Program, ProgramError, Symbols};
use statsmod_spec::{Address, Description};

/// Where 32-bit and 64-bit Linux have their own code, and no process has any.
const KERNEL_SPACES: [Address; 2] = [Address(0xc000_0000), Address(1 << 63)];
const KERNEL_MARK: &str = " [kernel]";

/// How a program comes to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// At the addresses of the bus.
    Bare,
    /// In user mode, in an address space of its own.
    Process,
    /// As the kernel of such processes.
    Kernel,
}

impl Program {
    /// Has `system` loaded and started in its place. That must come to run this program.
    pub fn booted_by(self, system: Self) -> Self {
        Self { boot: Some(Box::new(system)), ..self }
    }

    /// What is loaded and started: its system, or else itself.
    pub fn loaded(&self) -> &Self {
        self.boot.as_deref().unwrap_or(self)
    }

    /// Adds the functions of the kernel that it runs under, each as `NAME [kernel]`.
    pub fn with_kernel(mut self, kernel: &Symbols) -> Result<Self, ProgramError> {
        kernel
            .check_isa(self.isa)
            .map_err(|why| ProgramError::Mismatch(kernel.name.clone(), self.name.clone(), why))?;
        let end = self.functions.last().map(|last| last.range.end);
        if kernel.functions.first().is_some_and(|first| Some(first.range.start) < end) {
            let why = format!("not above all the code of {}; give a process, and vmlinux as its kernel", self.name);
            return Err(ProgramError::Unsuitable(kernel.name.clone(), why));
        }
        let marked = |function: &Function| Function { name: function.name.clone() + KERNEL_MARK, ..function.clone() };
        self.functions.extend(kernel.functions.iter().map(marked));
        self.warnings.extend(kernel.warnings());
        Ok(Self { has_kernel: true, ..self })
    }

    /// Whether its kernel's functions are among its own.
    pub fn has_kernel(&self) -> bool {
        self.has_kernel
    }

    pub(crate) fn is_in_its_kernel(&self, function: &Function) -> bool {
        self.has_kernel && function.name.ends_with(KERNEL_MARK)
    }

    /// How it runs on `board`. With `attached`, it is running there already.
    pub fn role(&self, board: &Description, attached: bool) -> Role {
        let mapped =
            board.soc.is_some_and(|soc| soc.mmu && (self.boot.is_some() || attached && !board.is_ram(self.entry)));
        match (mapped || self.has_kernel, self.entry >= KERNEL_SPACES[usize::from(self.isa.address_bits() > 32)]) {
            (false, _) => Role::Bare,
            (true, false) => Role::Process,
            (true, true) => Role::Kernel,
        }
    }
}
