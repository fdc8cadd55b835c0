//! The one description of every register. It feeds the hardware, the host, `statsmod.h` and the
//! manual.
//!
//! The register bus is addressed in words. A write carries 32 bits. A read returns up to 64, so a
//! count is never read in two halves.

/// Changes when a host written for the old registers or frames would misread the new ones.
pub const FORMAT_VERSION: u32 = 1;

/// Rises when the hardware gains something that a host may use. A design's description has it, or else it is 0.
pub const REVISION: u32 = 4;

/// How many addresses can open a region in mode INSIDE, from revision 1.
pub const REGION_ENTRIES: usize = 8;

/// The data address of the stalls in which the data cache flushes itself.
pub const NO_ACCESS: u32 = u32::MAX;

/// How many returns can switch tasks.
pub const TASK_EXITS: usize = 4;

/// How many bins the histogram of a region's runs has.
pub const HISTOGRAM_BINS: usize = 368;

/// In how many windows a core with 64-bit addresses counts.
pub const WINDOWS: usize = 4;

/// Each has 2 to the power of this many bytes, and starts at a multiple of that.
pub const WINDOW_SPAN: u32 = 30;

/// How many cores one link can reach.
pub const MOST_CORES: usize = 16;

/// The distance from one core's registers to the next's.
pub const CORE_STRIDE: u32 = 1 << 24;

/// Set in a table count that could not be read in time. The other bits mean nothing.
pub const COUNT_STARVED: u64 = 1 << 63;

/// One register, field or value.
#[derive(Debug)]
pub struct Constant {
    /// Its name, in capitals.
    pub name: &'static str,
    /// Its address or value.
    pub value: u32,
    /// What it means.
    pub doc: &'static str,
}

/// Constants that belong together.
#[derive(Debug)]
pub struct Group {
    /// The Rust module that holds them.
    pub name: &'static str,
    /// The heading in the manual.
    pub title: &'static str,
    /// What they have in common.
    pub doc: &'static str,
    /// The members.
    pub constants: &'static [Constant],
}

/// Defines modules of constants, and lists them as data in `GROUPS`.
#[macro_export]
macro_rules! constants {
    ($($(#[doc = $group_doc:literal])+ $group:ident $title:literal {
        $($(#[doc = $doc:literal])+ $name:ident = $value:expr;)+
    })+) => {
        $(
            $(#[doc = $group_doc])+
            pub mod $group {
                $($(#[doc = $doc])+ pub const $name: u32 = $value;)+

                /// These constants as data.
                pub const GROUP: $crate::registers::Group = $crate::registers::Group {
                    name: stringify!($group),
                    title: $title,
                    doc: concat!($($group_doc),+),
                    constants: &[$($crate::registers::Constant {
                        name: stringify!($name),
                        value: $name,
                        doc: concat!($($doc),+),
                    }),+],
                };
            }
        )+

        /// Every group that this module defines.
        pub const GROUPS: &[$crate::registers::Group] = &[$($group::GROUP),+];
    };
}

constants! {
    /// Bits 31:28 of an address on the link choose a unit. An address that names nothing reads 0.
    unit "Units" {
        /// The link's own registers.
        LINK = 0x0000_0000;
        /// The reference SoC's controls.
        SOC = 0x1000_0000;
        /// The reference SoC's RAM, one 32-bit word an address, and one region after the other. It answers only while the CPU is held.
        MEMORY = 0x2000_0000;
        /// + a word's address, of 30 bits, on the bus of the user's own system, if the description has `loader`.
        BUS = 0x4000_0000;
        /// The core. Bits 27:24 are its number, on a board whose description has several `cores` or `harts`. Its hart is in the lowest of them.
        CORE = 0x8000_0000;
    }

    /// Offsets in the LINK unit. All are read-only.
    link_reg "Link registers" {
        /// The session that holds the lease, or 0.
        HOLDER = 0;
        /// The sequence number that the holder must use next.
        SEQUENCE = 1;
    }

    /// Offsets in the CORE unit, which are also the addresses on the `statsmod` module's register port.
    core_reg "Core registers" {
        /// Read. Bits 31:16 are 0x534D and bits 15:0 the format version.
        IDENTITY = 0x00;
        /// Read. The length of DESCRIPTION in bytes.
        DESCRIPTION_BYTES = 0x01;
        /// Read. See the core status bits.
        STATUS = 0x02;
        /// Read. Bit n is set once the total of lane n has wrapped. No count can wrap before its total.
        OVERFLOW = 0x03;
        /// Read. Clocks that the CPU ran while the core was armed, counted or not.
        ELAPSED = 0x04;
        /// Read. The PC that owned the last of those clocks.
        LAST_PC = 0x05;
        /// Write. See the commands.
        COMMAND = 0x08;
        /// Write. See the trigger bits.
        TRIGGERS = 0x09;
        /// Write. Counting starts with the first clock that this address owns.
        FROM = 0x0a;
        /// Write. Counting stops before the first clock that this address owns.
        UNTIL = 0x0b;
        /// Write. Bits 31:0 of the limit. Counting stops when ELAPSED passes it.
        LIMIT_LOW = 0x0c;
        /// Write. Bits 47:32 of the limit.
        LIMIT_HIGH = 0x0d;
        /// Write. The one context in which to count and to watch for FROM and UNTIL.
        CONTEXT = 0x0e;
        /// + a context register.
        CONTEXTS = 0x01_0000;
        /// + a sampler register.
        SAMPLER = 0x02_0000;
        /// Read, + word, modulo the ring's size. See the sample fields.
        SAMPLES = 0x03_0000;
        /// + a task register.
        TASKS = 0x04_0000;
        /// Read, + task. Bits 31:0 are its value, and bits 63:32 the journal's CLOCK / 16 when it first ran.
        BIRTHS = 0x05_0000;
        /// + a journal register.
        JOURNAL = 0x06_0000;
        /// Read, + word, modulo the ring's size. See the fields of the journal's records.
        JOURNAL_RECORDS = 0x07_0000;
        /// Read and write, + bin, in a design with `[tasks]` and regions, while the core is stopped. It counts the runs of the region
        /// whose length L is in the bin. That is bin L below 16, and else 8 x E + (L >> E), where E is log2(L) - 3. CLEAR leaves it alone.
        HISTOGRAM = 0x08_0000;
        /// + a data register.
        DATA = 0x09_0000;
        /// + a trail register.
        TRAIL = 0x0a_0000;
        /// Read, + word. Instructions that ran in a line: bits 31:0 are the first one's address, and bits 63:32 the last one's.
        /// Bit 0 is set if the record before is of an earlier burst.
        TRAIL_RECORDS = 0x0b_0000;
        /// Write, + 2 x window, if the description has `wide`. Bits 31:30 are those of the window's first address, and the next word
        /// is its bits 63:32. Every other address of the core is then a key: the last window that holds it in bits 31:30, above its own
        /// bits 29:0, or all ones if none does. After reset the windows are the first 4 GiB, in order.
        WINDOW = 0x0c_0000;
        /// Read, + word. The design's description: JSON, eight bytes a word, lowest byte first.
        DESCRIPTION = 0x10_0000;
        /// Write, + lane. The event that the lane counts. Fixed to the lane's own number if every event has a lane.
        LANE_EVENT = 0x20_0000;
        /// Read, + lane. The lane's count over all addresses.
        TOTAL = 0x30_0000;
        /// Write, + 2 x range for its first address, and the next word for its last.
        POOL_RANGE = 0x40_0000;
        /// Write, + counter. See the binding fields.
        POOL_BINDING = 0x50_0000;
        /// Read, + counter. Its value at the last SNAPSHOT.
        POOL_COUNT = 0x60_0000;
        /// Write, + row (from 1). The row's first address. Write every row; the values must not descend.
        TABLE_START = 0x70_0000;
        /// Read, + row x stride + lane, where the stride is the number of lanes rounded up to a power of two.
        /// Bit 63 means that the read found no free clock and must be repeated.
        TABLE_COUNT = 0x80_0000;
        /// + a region register.
        REGION = 0x90_0000;
        /// + a recorder register.
        RECORDER = 0xa0_0000;
        /// Read, + word, modulo the ring's size. A record is the clock of the last reset marker, the clock of
        /// the cut, and the pool's first counters.
        RECORDS = 0xb0_0000;
        /// + a rotor register.
        ROTOR = 0xc0_0000;
        /// Write, + 8 x lane + group. The event that the lane counts in that group's turn.
        GROUP_EVENT = 0xd0_0000;
        /// Read, + node x stride + lane. As TABLE_COUNT, for the nodes of the call tree.
        CALL_COUNT = 0xe0_0000;
        /// + a call register.
        CALLS = 0xf0_0000;
    }

    /// Values for COMMAND.
    command "Core commands" {
        /// Stop, and zero every count, ELAPSED and OVERFLOW. Ranges and bindings stay. Wait for BUSY to fall.
        CLEAR = 1;
        /// Start to count, or to wait for FROM. Counts go on from where they stand. Ignored while clearing. It reaches all harts in one clock.
        ARM = 2;
        /// Stop counting. It too reaches all harts.
        STOP = 3;
        /// Copy every pool counter to POOL_COUNT in one clock.
        SNAPSHOT = 4;
    }

    /// Bits of TRIGGERS.
    triggers "Trigger bits" {
        /// Wait for FROM.
        USE_FROM = 0x1;
        /// Stop at UNTIL.
        USE_UNTIL = 0x2;
        /// Stop at the limit.
        USE_LIMIT = 0x4;
        /// Count only in CONTEXT.
        USE_CONTEXT = 0x8;
        /// With several harts, wait for another's FROM. That starts every hart, and whatever stops one stops all.
        FOLLOW = 0x10;
    }

    /// Bits of the core's STATUS.
    status "Core status bits" {
        /// Counting, or waiting for FROM.
        ARMED = 0x01;
        /// At least one clock was counted since ARM.
        STARTED = 0x02;
        /// Clearing, or the last counted clocks have not reached the counters yet.
        BUSY = 0x04;
        /// UNTIL stopped the count.
        AT_UNTIL = 0x10;
        /// The limit stopped the count.
        AT_LIMIT = 0x20;
        /// The `halt` input stopped the count.
        HALTED = 0x40;
    }

    /// Fields of POOL_BINDING. Write bits 31:18 as 0.
    binding "Pool binding fields" {
        /// The event's number.
        EVENT = 0x0_00ff;
        /// The range's number.
        RANGE = 0x0_ff00;
        /// Count in none of the ranges, in place of one.
        OUTSIDE = 0x1_0000;
        /// The counter is in use.
        ENABLE = 0x2_0000;
    }

    /// Offsets from REGION, in a design with `core.regions`. CLEAR resets them all.
    region_reg "Region registers" {
        /// Write. The address that opens the region.
        FROM = 0x0;
        /// Write. The address that closes it, in mode BETWEEN.
        UNTIL = 0x1;
        /// Write. How many runs to leave out, or in mode MARKERS how many reset markers to wait for.
        SKIP = 0x2;
        /// Write. The count stops, as HALTED, after this many more runs. 0 is no limit.
        TIMES = 0x3;
        /// Write. See the region modes. 0 counts every clock.
        MODE = 0x4;
        /// Write, from revision 1. With 1, a run in mode INSIDE opens only in a CPU mode that is counted.
        OPENS_IF_COUNTED = 0x5;
        /// Read. See the region status bits.
        STATUS = 0x8;
        /// Read. How many runs have ended.
        COUNT = 0x9;
        /// Read. The clocks of all runs, the unfinished one included.
        CLOCKS = 0xa;
        /// Read. The clocks of the shortest run that has ended.
        SHORTEST = 0xb;
        /// Read. The clocks of the longest.
        LONGEST = 0xc;
        /// Read. The clocks of the run that has not ended.
        UNFINISHED = 0xd;
        /// Read. How many reset markers were obeyed.
        RESETS = 0xe;
        /// Read, in a design with `[tasks]`. Which run was the longest, from 1 and without those that SKIP left out.
        LONGEST_RUN = 0xf;
        /// Write, + 0 to 6, from revision 1. A further address that opens the region in mode INSIDE.
        ALSO_FROM = 0x10;
    }

    /// Values for a region's MODE.
    region_mode "Region modes" {
        /// From FROM until UNTIL.
        BETWEEN = 1;
        /// From FROM until the return that leaves that function.
        INSIDE = 2;
        /// As the markers say.
        MARKERS = 3;
    }

    /// Bits of a region's STATUS.
    region_status "Region status bits" {
        /// It has run TIMES times.
        DONE = 0x1;
        /// A return did not match its call, so the end of a run may have been missed.
        LOST = 0x2;
        /// The program has passed a marker, obeyed or not.
        MARKED = 0x4;
        /// A reset marker came after a clock had been counted.
        RESET_LATE = 0x8;
        /// A task entered the function while another one was switched out inside it.
        SHARED = 0x10;
    }

    /// Offsets from RECORDER, in a design with `[intervals]`. CLEAR resets them all.
    recorder_reg "Recorder registers" {
        /// Write. The clocks from one cut to the next. With 0, only dump markers cut.
        INTERVAL = 0x0;
        /// Write. The words of a record. 0 turns the recorder off. While it is on, POOL_COUNT reads 0.
        LENGTH = 0x1;
        /// Write. How many words the host has read, modulo 2^32. Their room is then free.
        TAKEN = 0x2;
        /// Read. How many words of whole records have been written, modulo 2^32.
        WRITTEN = 0x8;
        /// Read. How many cuts were left out, because the ring was full or the last cut was still being stored.
        MISSED = 0x9;
        /// Read. Clocks since the first that was counted.
        CLOCK = 0xa;
    }

    /// Offsets from ROTOR, in a design with `core.groups` above 1. CLEAR resets them.
    rotor_reg "Rotor registers" {
        /// Write. Groups 0 to this one take turns. Group 0 goes first, with the events of LANE_EVENT.
        LAST_GROUP = 0x0;
        /// Write. The group of the rows that TABLE_START sets. Rows are sorted by group and then by address.
        TABLE_GROUP = 0x1;
    }

    /// Offsets from CONTEXTS, in a design with `[contexts]`. CLEAR resets them all.
    context_reg "Context registers" {
        /// Write. Bit n leaves the clocks of mode n out of the count.
        LEAVE_OUT = 0x0;
        /// Write. Bit n sends the clocks of mode n to the table's row 4 x slot + n, whatever their PC.
        APART = 0x1;
        /// Write. With 1, each context takes the next slot, from 1, as it is first counted. Otherwise, or with no slot free, the slot is 0.
        BY_CONTEXT = 0x2;
        /// Write, from revision 1. With 1, the pool sees a clock that is set APART at the address `pc_align` x (4 x context + mode), modulo 2^32. Without BY_CONTEXT that context is -1.
        APART_IN_POOL = 0x3;
        /// Read. How many slots have been taken.
        USED = 0x8;
        /// Read, + slot - 1. The slot's context.
        TAG = 0x100;
    }

    /// Offsets from TASKS, in a design with `[tasks]`. CLEAR resets them all. Tasks are numbered from 1 as they first run, and 0 is what ran before them.
    task_reg "Task registers" {
        /// Write. See the task modes. 0 is off.
        MODE = 0x0;
        /// Write. The address of the variable that holds the running task.
        VARIABLE = 0x1;
        /// Write. A store to the word at a task's value plus this ends that task, so the same value is then a new one.
        BIRTHMARK = 0x2;
        /// Write. No task runs after this instruction, and stores of 0 to VARIABLE are passed over.
        IDLE = 0x3;
        /// Write, + 0 to 3. A return that switches to the task that was stored. So does the return from the outermost trap, if the store was made in that. With no EXIT it need not have been, unless that trap is an interrupt before the first task.
        EXIT = 0x4;
        /// Read. See the task status fields.
        STATUS = 0x8;
        /// Write, + slot, from 1 upwards. The task of that number has this value.
        KNOWN = 0x100;
    }

    /// Values for the tasks' MODE.
    task_mode "Task modes" {
        /// Each value of the `context_id` port is a task. The context stays as it is.
        CONTEXTS = 1;
        /// Each value of VARIABLE is a task, and the task's number is the context.
        WATCH = 2;
        /// Only calls in user mode are followed, and all else is one trap.
        PROCESS = 3;
    }

    /// Fields of the tasks' STATUS.
    task_status "Task status fields" {
        /// The highest number that a task has.
        BORN = 0x0_ffff;
        /// A task found no slot or no number. All such have the number `tasks.most` - 1.
        FULL = 0x1_0000;
        /// A store was seen too near its switch, or a store outside any trap found the last one still waiting.
        MISSED = 0x2_0000;
        /// A store is still waiting for its switch.
        WAITING = 0x4_0000;
    }

    /// Offsets from JOURNAL, in a design with `[tasks]`. CLEAR resets them all. It needs a task mode other than 0.
    journal_reg "Journal registers" {
        /// Write. See the journal modes. 0 is off.
        MODE = 0x0;
        /// Write. How many words the host has read, modulo 2^32. Their room is then free.
        TAKEN = 0x1;
        /// Read. How many words have been written, modulo 2^32.
        WRITTEN = 0x8;
        /// Read. 1 if a record has found the ring full since the last that was written.
        BEHIND = 0x9;
        /// Read. Clocks that the CPU ran while the core was armed.
        CLOCK = 0xa;
        /// Read. The length of the longest time with interrupts off, from the start of the count on.
        MASKED_CLOCKS = 0xb;
        /// Read. Its last clock.
        MASKED_LAST = 0xc;
        /// Read. The PC that owned its first.
        MASKED_PC = 0xd;
        /// Read. 1 once interrupts have been on. No time before that counts.
        EVER_ON = 0xe;
    }

    /// Offsets from DATA, in a design with `[data]`. There the table's starts keep all their bits. CLEAR resets MODE.
    data_reg "Data registers" {
        /// Write. See the data modes. With 0 the table's key is the PC.
        MODE = 0x0;
        /// Write, + range. The first address of a stretch of code.
        FIRST = 0x20;
        /// Write, + range. Its last.
        LAST = 0x40;
    }

    /// Values for the data's MODE. In each, the table's key is the `data_address` port.
    data_mode "Data modes" {
        /// Every clock counts.
        ALL = 1;
        /// Only those whose PC is in one of the stretches count.
        IN_RANGES = 2;
        /// Only those with `moves_stack` count.
        STACK = 3;
    }

    /// Offsets from TRAIL, in a design with `[trail]`. Times are in counted clocks. CLEAR stops it, and so does a full ring.
    trail_reg "Trail registers" {
        /// Write. The time until the first burst, in units of 256.
        WAIT = 0x0;
        /// Write. The time from the end of a burst to the next, in units of 256.
        PAUSE = 0x1;
        /// Write. The length of a burst, in units of 256. A write starts the trail.
        BURST = 0x2;
        /// Read. How many words have been written.
        WRITTEN = 0x8;
        /// Read. The clocks of the bursts so far.
        CLOCKS = 0x9;
    }

    /// Values for the journal's MODE.
    journal_mode "Journal modes" {
        /// A record for each clock in which the task, a line or the interrupts under way change.
        CHANGES = 1;
        /// A record for each store to a word whose address is in KNOWN, up to the first that finds the ring full.
        STORES = 2;
    }

    /// The lowest bit of each field in a record of CHANGES. Below them is CLOCK, and a record comes whenever its top bit changes.
    change_field "Fields of a change" {
        /// The task's number.
        TASK = 36;
        /// The `irq_lines` port.
        LINES = 46;
        /// How many interrupts are under way.
        DEPTH = 54;
        /// The count is past FROM, or has none.
        STARTED = 57;
        /// The first instruction of an interrupt's handler retires.
        ENTERS = 58;
        /// The `irq_taken` port for that interrupt.
        TAKEN = 59;
        /// Records were lost before this one.
        AFTER_GAP = 63;
    }

    /// The lowest bit of each field in a record of STORES. Below them is CLOCK, and a record comes whenever its top bit changes.
    store_field "Fields of a store" {
        /// The slot in KNOWN.
        SLOT = 22;
        /// The two lowest bits of the address.
        BYTE = 28;
        /// The `store_size` port, which is 0 in a record that only gives the time.
        SIZE = 30;
        /// The value.
        DATA = 32;
    }

    /// Values of the core's `store_size` port. 0 is no store.
    store_size "Sizes of a store" {
        /// One byte.
        BYTE = 1;
        /// Two.
        HALF = 2;
        /// Four.
        WORD = 3;
    }

    /// Values of the core's `mode` port. But for INTERRUPT they are RISC-V's privilege levels.
    mode "Modes" {
        /// User mode.
        USER = 0;
        /// Supervisor mode, or on a CPU with only machine mode, an exception's handler.
        KERNEL = 1;
        /// An interrupt's handler, at any level.
        INTERRUPT = 2;
        /// Machine mode.
        MACHINE = 3;
    }

    /// Offsets from SAMPLER, in a design with `[sampler]`. CLEAR turns it off.
    sampler_reg "Sampler registers" {
        /// Write. The fewest clocks to wait after a sample, besides the 34 or more that each takes.
        GAP = 0x0;
        /// Write. A mask for the random number that is added to each gap.
        JITTER = 0x1;
        /// Write. The first random number. It must not be 0.
        SEED = 0x2;
        /// Write. See the sampler modes. It samples while the core is armed.
        MODE = 0x3;
        /// Write. How many words the host has read, modulo 2^32. Their room is then free.
        TAKEN = 0x4;
        /// Read. How many words of whole samples have been written, modulo 2^32.
        WRITTEN = 0x8;
        /// Read. How many samples found the ring full.
        DROPPED = 0x9;
        /// Read. Bits 15:0 are the samples' version, and bits 31:16 the words in each.
        FORMAT = 0xa;
    }

    /// Values for the sampler's MODE. 0 is off.
    sampler_mode "Sampler modes" {
        /// Only the PC.
        PC = 1;
        /// The sensor's reading too.
        POWER = 2;
    }

    /// The lowest bit of each field in a sample's first word, above its clock. docs/power.md has the whole format.
    sample_flags "Sample fields" {
        /// The two bits of the mode.
        MODE = 48;
        /// The sensor gave a reading.
        READING = 50;
        /// The witness was in the same context and mode.
        SAME_SCOPE = 51;
        /// The witness's clock was counted.
        COUNTED = 52;
        /// Not a bit: the version of the format.
        VERSION = 1;
    }

    /// Offsets from CALLS, in a design with `[calls]`. Read NODE and ENTRIES only while the core is stopped.
    call_reg "Call registers" {
        /// Read. See the call status fields.
        STATUS = 0x0;
        /// Write. With 0, as after reset, the call tree reads 0 and CLEAR does not wait for it. After 1, CLEAR.
        ENABLE = 0x1;
        /// Read, + node. Bits 33:32 are its kind, bits 31:16 its row of the table, and bits 15:0 its parent, which has
        /// a lower number. With `[tasks]`, a root has its task there. Two nodes may be alike, and are then to be added.
        NODE = 0x1_0000;
        /// Read, + node. Bits 47:0 count its entries. Bit 48 says that a return landed in it, and not after a call.
        ENTRIES = 0x2_0000;
        /// Write, + row, after ENABLE. See the row fields.
        PART = 0x3_0000;
    }

    /// Fields of PART.
    call_row "Row fields" {
        /// The row is only a part of a function, so a jump from it to the row that it came from is no call.
        IS_PART = 0x1;
        /// From revision 1. ENTRY is given, so a linking jump from the row to any other of its own addresses is no call.
        HAS_ENTRY = 0x2;
        /// From revision 3. The row may be in a loop of tail calls. Of jumps in a row between such rows, all are children of the row that made the first.
        MAY_LOOP = 0x4;
        /// The low bits of the row's first address divided by `pc_align`.
        ENTRY = 0xffff_0000;
    }

    /// Fields of the call tree's STATUS.
    call_status "Call status fields" {
        /// How many nodes there are.
        NODES = 0x0_ffff;
        /// There was no room for a node.
        FULL = 0x1_0000;
        /// The stack was deeper than `calls.depth`.
        DEEP = 0x2_0000;
        /// A return fitted no frame, or came too soon after a call.
        LOST = 0x4_0000;
    }

    /// How a node is reached. The last two have no parent.
    node_kind "Kinds of node" {
        /// By a jump, or by running on.
        JUMP = 0;
        /// By a call.
        CALL = 1;
        /// The count started in it, or returned to it from where it started.
        START = 2;
        /// By a trap or an interrupt.
        TRAP = 3;
    }

    /// Bits of the core's `flow` port. The first three come with the last instruction before the jump, as it retires.
    flow "Flow bits" {
        /// A call.
        CALL = 0x01;
        /// A return.
        RETURN = 0x02;
        /// A return from a trap.
        RESUME = 0x04;
        /// From revision 1, those two bits together: a jump that is a return if it lands after the innermost call.
        MAY_RETURN = 0x06;
        /// An exception is taken.
        EXCEPTION = 0x08;
        /// An interrupt is taken. The PC is its handler's.
        INTERRUPT = 0x10;
    }

    /// Values of the core's `mark` port, for one clock each. A marker acts after its own clock.
    marker "Markers" {
        /// Count.
        START = 1;
        /// Do not count.
        STOP = 2;
        /// Forget what has been counted.
        RESET = 3;
        /// Record the counts.
        DUMP = 4;
        /// Record them, and then forget them.
        DUMP_RESET = 5;
    }

    /// Offsets in the SOC unit. A design with no SoC has RETIRED, RUN, ENTRY and the status RUNNING if it has a loader, and CONSOLE_COUNT and CONSOLE if it passes a console through.
    soc_reg "SoC registers" {
        /// Read. See the SoC status bits.
        STATUS = 0x0;
        /// Read. What the program wrote to EXIT or FAULT.
        CODE = 0x1;
        /// Read. The last PC in RAM that trapped. From revision 2, of several with none retiring between them, the first.
        TRAP_PC = 0x2;
        /// Read. The first address outside RAM and the peripherals that the program wrote to.
        STRAY_ADDRESS = 0x3;
        /// Read. Bytes written to the console since the CPU was released, modulo 2^32.
        CONSOLE_COUNT = 0x4;
        /// Read. For the trap at TRAP_PC: bit 7 if the tap knows its cause, bit 6 for an interrupt, and the cause below.
        TRAP_CAUSE = 0x5;
        /// Read. 1 in a SoC that was generated for a simulator, whose clock keeps no time.
        SIMULATED = 0x6;
        /// Read, from revision 1. The last address outside RAM and the peripherals that the program read.
        STRAY_READ = 0x7;
        /// Write. 1 releases the CPU and timer from reset, after the SoC has zeroed the CPU's counters. 0 holds them, and clears STATUS and the console.
        RUN = 0x8;
        /// Write. The first address of every hart.
        ENTRY = 0x9;
        /// Write. Any value zeroes the RAM, if the CPU is held. Wait for WIPING to fall.
        WIPE = 0xa;
        /// Write, with `devices.htif`. The address of the program's `tohost` plus 1, or 0 if it has none.
        TOHOST = 0xb;
        /// Write. The same for its `fromhost`.
        FROMHOST = 0xc;
        /// Read, if the description has `words`. The last instruction that retired: its word in bits 63:32 and its address in bits 31:0. It is 0 until one has. It sees the first hart's first port, below 4 GiB.
        RETIRED = 0xd;
        /// Write, from revision 2. With 1, a trap that goes to address 0 ends the program as LOST, even if that is RAM.
        UNHANDLED = 0xe;
        /// Write, + hart, after ENTRY. The first address of that hart, on a CPU with several and no `entry` port.
        HART_ENTRY = 0x10;
        /// Read, + offset. The console's byte at that offset. Old bytes are overwritten, so read CONSOLE_COUNT afterwards.
        CONSOLE = 0x10_0000;
    }

    /// Bits of the SoC's STATUS. Each of EXITED, FAULTED, LOST, STUCK and DEAD holds the CPU and halts the core.
    soc_status "SoC status bits" {
        /// The CPU runs.
        RUNNING = 0x001;
        /// The RAM is being zeroed.
        WIPING = 0x002;
        /// TRAP_PC is valid.
        TRAPPED = 0x004;
        /// STRAY_ADDRESS is valid.
        STRAYED = 0x008;
        /// The program wrote to EXIT.
        EXITED = 0x010;
        /// The program wrote to FAULT, or the CPU halted itself, in which case CODE is all ones.
        FAULTED = 0x020;
        /// An instruction outside RAM retired or trapped.
        LOST = 0x040;
        /// One instruction retired 256 times in a row and the timer is not set, or as many traps came with none retiring.
        STUCK = 0x080;
        /// Nothing retired in the first 2^20 clocks.
        DEAD = 0x100;
        /// STRAY_READ is valid.
        READ_ASTRAY = 0x200;
        /// From revision 2. No instruction has retired since the trap at TRAP_PC.
        TRAPPING = 0x400;
        /// The hart that was LOST, or else the one that trapped at TRAP_PC.
        HART = 0x7_0000;
    }

    /// Byte offsets of the 32-bit words on the APB, Wishbone or AXI4-Lite slave, through which a CPU reaches
    /// the core registers. Access them as whole words. `statsmod.h` has functions that do it.
    mailbox "The bus slave" {
        /// Read and write. The core register for WRITE.
        ADDRESS = 0x00;
        /// Write. Writes the value to that register.
        WRITE = 0x04;
        /// Write. Sets ADDRESS to the value, and reads that register.
        READ = 0x08;
        /// Read. 1 until the access is done. Writes to the slave are ignored meanwhile.
        BUSY = 0x0c;
        /// Read. Bits 31:0 of what was read.
        LOW = 0x10;
        /// Read. Bits 63:32 of the same value.
        HIGH = 0x14;
        /// Write. A marker. It is taken even while BUSY.
        MARK = 0x18;
    }

    /// Offsets, in 32-bit words, in the slave through which a bridge carries the link's frames. No read changes anything.
    window "The window" {
        /// Read. It holds MAGIC.
        IDENTITY = 0x000;
        /// Read. 1 if this access came over the CPU's bus.
        SHARED = 0x001;
        /// Read. How many words have been put in REPLIES, modulo 2^32.
        COUNT = 0x002;
        /// Write, + any offset below 0x100. Four bytes for the link, the lowest first.
        REQUESTS = 0x100;
        /// Read, + word, modulo RING_WORDS. Four bytes from the link. Zeros fill the last word of a frame.
        REPLIES = 0x400;
        /// The size of REPLIES. Old words are overwritten.
        RING_WORDS = 0x400;
        /// The value of IDENTITY.
        MAGIC = 0x534d_5731;
    }

    /// Byte addresses that a program on the reference SoC sees. Access the peripherals as 32-bit words.
    memory_map "The program's memory map" {
        /// The start of RAM, in a design with no `[[memory]]`.
        RAM = 0x4000_0000;
        /// Write a byte to print it. It never makes the program wait.
        CONSOLE = 0x8000_0100;
        /// Write the exit status to end the program.
        EXIT = 0x8000_0104;
        /// Write a trap's cause to end the program as failed.
        FAULT = 0x8000_0108;
        /// Read. Bits 31:0 of the clocks since reset.
        TIME_LOW = 0x8000_0110;
        /// Read. Bits 63:32 of the same.
        TIME_HIGH = 0x8000_0114;
        /// Write. Bits 31:0 of the time from which the timer interrupts. All ones after reset.
        ALARM_LOW = 0x8000_0118;
        /// Write. Bits 63:32 of the same. All ones after reset, which means that the timer is not set.
        ALARM_HIGH = 0x8000_011c;
        /// Write anything, + 4 x marker.
        MARK = 0x8000_0120;
        /// Every peripheral is at its address XOR this too, where no RAM can hide it. VexRiscv's Linux variant must read them at 0xf0000000, as it caches the others.
        ALIAS = 0x7000_0000;
        /// Write. The context from here on, in a design with `[contexts]` and no `cpu.context`. It is 0 after reset.
        CONTEXT = 0xf000_0140;
        /// Read. How many counters the program has. See `[introspection]`.
        COUNTERS = 0xf000_0144;
        /// + 32 x counter + a counter register.
        POOL = 0xf000_0800;
    }

    /// Byte offsets in one of the program's own counters. The host neither sees nor changes them.
    counter_reg "Counter registers" {
        /// Read and write. See the control fields. It is 0 after reset.
        CONTROL = 0x00;
        /// Write. The context for USE_CONTEXT.
        CONTEXT = 0x04;
        /// Write. The first address to count in. It is 0 after reset.
        FIRST = 0x08;
        /// Write. The last. It is all ones after reset.
        LAST = 0x0c;
        /// Read and write. Bits 31:0 of the count, as it is now. A write zeroes the other bits.
        LOW = 0x10;
        /// Read. Bits 63:32, as they are now.
        HIGH = 0x14;
    }

    /// Fields of a counter's CONTROL.
    control "Control fields" {
        /// The event's number.
        EVENT = 0x00ff;
        /// Bit 8 + n counts in mode n. With none of them the counter stands still.
        MODES = 0x0f00;
        /// Count only in the counter's CONTEXT.
        USE_CONTEXT = 0x1000;
    }
}

/// What `IDENTITY` reads.
pub const IDENTITY: u32 = 0x534d_0000 | FORMAT_VERSION;
