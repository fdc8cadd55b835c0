//! The event names that all CPUs share.

crate::registers::constants! {
    /// The bit of each shared event on a tap that has all sixteen.
    shared "Events" {
        /// Every clock.
        CYCLES = 0;
        /// An instruction retires.
        INSTRUCTIONS = 1;
        /// A load retires.
        LOADS = 2;
        /// A store retires.
        STORES = 3;
        /// A jump, or a branch that is taken, retires.
        BRANCHES_TAKEN = 4;
        /// The CPU enters an exception or interrupt handler.
        TRAPS = 5;
        /// The instruction cache starts to refill a line.
        ICACHE_MISSES = 6;
        /// The data cache starts to refill a line.
        DCACHE_MISSES = 7;
        /// Nothing retires because the instruction cache has not delivered.
        ICACHE_STALLS = 8;
        /// Nothing retires because of the data cache or the data bus.
        DCACHE_STALLS = 9;
        /// Nothing retires because an instruction waits for an earlier one.
        HAZARD_STALLS = 10;
        /// Nothing retires because the multiplier or divider is busy.
        MULDIV_STALLS = 11;
        /// Nothing retires because a branch or trap emptied the pipeline.
        FLUSH_CYCLES = 12;
        /// The CPU has a request on the bus.
        BUS_BUSY = 13;
        /// The bus completes a read of one word.
        BUS_READS = 14;
        /// The bus completes a write.
        BUS_WRITES = 15;
    }
}

/// The shared events' names, in bit order.
pub fn shared_names() -> Vec<String> {
    shared::GROUP.constants.iter().map(|event| event.name.to_lowercase()).collect()
}

/// The events that split `cycles` with no overlap, on a tap that has all of them.
pub const CYCLE_STACK: [&str; 6] =
    ["instructions", "icache_stalls", "dcache_stalls", "hazard_stalls", "muldiv_stalls", "flush_cycles"];

/// LEON2's events, in bit order.
pub const LEON2: &[&str] = &["cycles", "instructions"];
