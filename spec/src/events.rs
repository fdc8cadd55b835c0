//! The event names that all CPUs share.

crate::constants! {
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

    /// The bit of the event that VexRiscv has beside those.
    vexriscv "VexRiscv's events" {
        /// Nothing retires because `wfi` waits for an interrupt.
        SLEEP_CYCLES = 16;
    }

    /// The bit of each of LEON2's events. Its ports do not show whether a branch is taken.
    leon2 "LEON2's events" {
        /// Every clock.
        CYCLES = 0;
        /// An instruction retires.
        INSTRUCTIONS = 1;
        /// A load retires.
        LOADS = 2;
        /// A store, `ldstub` or `swap` retires.
        STORES = 3;
        /// The CPU takes a trap or an interrupt.
        TRAPS = 4;
        /// The instruction cache is on, and misses.
        ICACHE_MISSES = 5;
        /// The data cache is on, and a read misses.
        DCACHE_MISSES = 6;
        /// The pipeline is held for a fetch.
        ICACHE_STALLS = 7;
        /// A load or a store takes another clock.
        DCACHE_STALLS = 8;
        /// An instruction waits for an earlier one.
        HAZARD_STALLS = 9;
        /// A multiplication or a division takes another clock.
        MULDIV_STALLS = 10;
        /// The slot is annulled, or lost to a jump or a trap.
        FLUSH_CYCLES = 11;
        /// The CPU asks for the AHB, or has a transfer on it.
        BUS_BUSY = 12;
        /// The AHB completes a read of the CPU's.
        BUS_READS = 13;
        /// The AHB completes a write of the CPU's.
        BUS_WRITES = 14;
        /// A branch annuls its delay slot.
        ANNULLED = 15;
        /// A register window overflow trap.
        WINDOW_OVERFLOWS = 16;
        /// A register window underflow trap.
        WINDOW_UNDERFLOWS = 17;
        /// The sum of the two caches' stalls, which is exact although its split is not.
        CACHE_STALLS = 18;
    }
}

/// The shared events' names, in bit order.
pub fn shared_names() -> Vec<String> {
    shared::GROUP.constants.iter().map(|event| event.name.to_lowercase()).collect()
}

/// All the events of VexRiscv's tap, in bit order.
pub fn vexriscv_names() -> Vec<String> {
    shared_names().into_iter().chain([SLEEP.into()]).collect()
}

/// Clocks in which the CPU waits for an interrupt.
pub const SLEEP: &str = "sleep_cycles";

/// An instruction retires in a clock that an older one owns.
pub const DUAL: &str = "dual_retires";

/// Clocks in which a hart waits for the bus behind another master.
pub const CONTENTION: &str = "bus_contention";

/// The events that split `cycles` with no overlap, but for any [`SLEEP`], on a tap that has all of them.
pub const CYCLE_STACK: [&str; 6] =
    ["instructions", "icache_stalls", "dcache_stalls", "hazard_stalls", "muldiv_stalls", "flush_cycles"];

/// LEON2's events, in bit order.
pub fn leon2_names() -> Vec<String> {
    leon2::GROUP.constants.iter().map(|event| event.name.to_lowercase()).collect()
}

/// LEON2's ports show that a cache holds the pipeline. The tap can only infer which.
pub const LEON2_ESTIMATES: [&str; 2] = ["icache_stalls", "dcache_stalls"];
