//! The statistics core: a tick in every clock, and a register port.
//!
//! ```text
//! tick -> Fold -> Tasks -> Trigger -> Regions -> stage -> Crossbar -> lanes -> Totals, Table, Calls
//!                                     Contexts, DataKey   Pool, Recorder, Sampler, Trail
//! ```

mod calls;
mod contexts;
mod crossbar;
mod data;
mod fold;
mod gates;
mod identity;
mod pairs;
mod pick;
mod pool;
mod port;
mod recorder;
mod regions;
mod ring;
mod rotor;
mod sampler;
mod stack;
mod stage;
mod table;
mod tasks;
mod totals;
mod trail;
mod trigger;

pub(crate) use calls::codes;
pub(crate) use gates::{Awake, Clocks, Gating};
pub(crate) use pairs::Pairs;
pub(crate) use pool::Pool;
pub(crate) use port::RegisterPort;
pub(crate) use sampler::I2cPins;
pub(crate) use table::Table;
pub(crate) use trigger::Cue;

use crate::primitives::*;
use crate::tick::Tick;
use calls::Calls;
use contexts::Contexts;
use crossbar::Crossbar;
use data::DataKey;
use fold::Fold;
use identity::Identity;
use port::{Port, Window};
use recorder::Recorder;
use regions::Regions;
use rotor::Rotor;
use sampler::Sampler;
use stage::{Footstep, RowKey, Stage};
use statsmod_spec::Description;
use statsmod_spec::registers::{call_reg, core_reg, status};
use tasks::Tasks;
use totals::Totals;
use trail::Trail;
use trigger::Trigger;

/// Counts events by address. It only listens: no output depends on a tick in a way that could hold up a CPU.
#[derive(LogicBlock, Default)]
pub(crate) struct Core {
    /// There is one.
    pub tick: Vec<Bundle<INPUT, Tick>>,
    /// Of this hart, and of any.
    pub own: Bundle<OUTPUT, Cue>,
    pub shared: Bundle<INPUT, Cue>,
    /// Clearing, or counting.
    pub busy: OutputBit,
    /// Counting, or waiting for the trigger.
    pub armed: OutputBit,
    pub bus: RegisterPort,
    pub i2c: Optional<I2cPins>,
    pub clocks: Bundle<INPUT, Clocks>,
    pub awake: Bundle<OUTPUT, Awake>,

    port: Port,
    identity: Identity,
    fold: Optional<Fold>,
    tasks: Optional<Tasks>,
    trigger: Trigger,
    regions: Optional<Regions>,
    contexts: Optional<Contexts>,
    data: Optional<DataKey>,
    rotor: Optional<Rotor>,
    crossbar: Crossbar,
    totals: Totals,
    table: Optional<Table>,
    pool: Optional<Pool>,
    recorder: Optional<Recorder>,
    sampler: Optional<Sampler>,
    trail: Optional<Trail>,
    calls: Optional<Calls>,

    /// The engines know no addresses, so their windows are here.
    table_starts: Optional<Window>,
    table_counts: Optional<Window>,
    pool_ranges: Optional<Window>,
    pool_bindings: Optional<Window>,
    pool_counts: Optional<Window>,
    call_switch: Optional<Window>,
    call_rows: Optional<Window>,
    call_nodes: Optional<Window>,
    call_counts: Optional<Window>,

    has_fold: FixedBit,
    has_tasks: FixedBit,
    has_regions: FixedBit,
    dropped_bits: Fixed,
    /// How many of those the table's key has all the same.
    kept_bits: Fixed,
    retired_bit: Fixed,
    follows_calls: RegBit,
    /// The tick, with addresses of 32 bits.
    early: Bundle<WIRE, Tick>,
    /// That, with its task as its context if tasks are watched.
    seen: Bundle<WIRE, Tick>,
    footstep: Packed<WIRE, Footstep>,
    /// Before any mode is left out.
    in_region: Bundle<WIRE, Stage>,
    /// What the engines see.
    stage: Bundle<WIRE, Stage>,
}

impl Core {
    pub fn new(outer: &Description, gating: Gating) -> Self {
        let context_bits = outer.context_bits.max(outer.tasks.map_or(0, |tasks| tasks.number_bits()));
        let narrow = &Description { wide: false, ..outer.clone() };
        let design = &Description { context_bits, ..narrow.clone() };
        let (clocks, awake) = gating.ports(design);
        let table = design.table.map(|table| Table::new(design, table));
        let lead = trigger::LATENCY + if design.regions { regions::LATENCY } else { 0 };
        let calls =
            design.calls.zip(table.as_ref()).map(|(size, table)| Calls::new(design, size, lead, table.latency()));
        let (has_table, has_pool, has_calls) = (table.is_some(), design.pool.is_some(), calls.is_some());
        let window =
            |is_there: bool, base: u32, span: usize| Optional::new(is_there.then(|| Window::new(base, span, span)));
        Self {
            tick: vec![Tick::of(outer)],
            own: Cue::of(design),
            shared: Cue::of(design),
            fold: Optional::new(outer.wide.then(|| Fold::new(outer, narrow))),
            has_fold: FixedBit::of(outer.wide),
            early: Tick::of(narrow).prefixed(),
            seen: Tick::of(design).prefixed(),
            tasks: Optional::new(design.tasks.map(|size| Tasks::new(outer, size, context_bits))),
            has_tasks: FixedBit::of(design.tasks.is_some()),
            i2c: I2cPins::of(design.sensor),
            clocks,
            awake,
            port: Port::new(11),
            identity: Identity::new(outer),
            trigger: Trigger::new(design),
            regions: Optional::new(design.regions.then(|| Regions::new(design, gating == Gating::All))),
            contexts: Optional::new(design.contexts.map(|size| Contexts::new(design, size, lead))),
            data: Optional::new(design.data.map(|size| DataKey::new(design, size, lead))),
            trail: Optional::new(design.trail.map(|size| Trail::new(design, size))),
            kept_bits: Fixed::of(RowKey::address_bits(design) - pc_bits(design)),
            rotor: Optional::new((design.groups > 1).then(|| Rotor::new(design))),
            crossbar: Crossbar::new(design),
            totals: Totals::new(design),
            table: Optional::new(table),
            pool: Optional::new(design.pool.map(|pool| Pool::new(design, pool))),
            recorder: Optional::new(design.intervals.map(|size| Recorder::new(design, size))),
            sampler: Optional::new(design.sampler.map(|size| Sampler::new(design, size, lead))),
            calls: Optional::new(calls),
            table_starts: window(has_table, core_reg::TABLE_START, 20),
            table_counts: window(has_table, core_reg::TABLE_COUNT, 20),
            pool_ranges: window(has_pool, core_reg::POOL_RANGE, 8),
            pool_bindings: window(has_pool, core_reg::POOL_BINDING, 8),
            pool_counts: window(has_pool, core_reg::POOL_COUNT, 20),
            call_switch: window(has_calls, core_reg::CALLS + call_reg::ENABLE, 0),
            call_rows: window(has_calls, core_reg::CALLS + call_reg::PART, 16),
            call_nodes: window(has_calls, core_reg::CALLS, 20),
            call_counts: window(has_calls, core_reg::CALL_COUNT, 20),
            has_regions: FixedBit::of(design.regions),
            dropped_bits: Fixed::of(design.pc_align.ilog2()),
            retired_bit: Fixed::of(design.event("instructions").map_or(64, |event| event.0)),
            follows_calls: RegBit::default().only_if(has_calls),
            footstep: Packed::new(Footstep::default()).only_if(design.flow),
            in_region: Stage::of(design),
            stage: Stage::of(design),
            ..Self::default()
        }
    }
}

/// The width of a PC without its low bits, which are always 0.
fn pc_bits(design: &Description) -> usize {
    32 - design.pc_align.ilog2() as usize
}

/// The events that show an instruction to have run, as a mask. It is 0 if the design has none.
fn proof_of_running(design: &Description) -> u64 {
    let bit = |name: &str| design.event(name).map(|event| 1 << event.0);
    bit("instructions").map_or(0, |retired| retired | bit("traps").unwrap_or(0))
}

impl Logic for Core {
    #[hdl_gen]
    fn update(&mut self) {
        // Whose clock it is.
        Bundles::link(&mut self.fold.early, &mut self.tick[0]);
        Bundles::link(&mut self.early, &mut self.tick[0]);
        if self.has_fold.val() {
            Bundles::link(&mut self.early, &mut self.fold.late);
        }
        Bundles::link(&mut self.tasks.tick, &mut self.early);
        self.tasks.retires.next = self.early.events.val().get_bit(self.retired_bit.val());
        self.tasks.clear.next = self.trigger.clear.val();
        self.tasks.armed.next = (self.trigger.status.val() & status::ARMED).any();
        self.tasks.ticking.next = self.trigger.ticking.val();
        self.tasks.started.next = self.trigger.is_past_from.val();
        Bundles::link(&mut self.seen, &mut self.early);
        if self.has_tasks.val() {
            self.seen.context_id.next = self.tasks.context_id.val();
            self.seen.mode.next = self.tasks.mode.val();
            self.seen.flow.next = self.tasks.flow.val();
        }

        // Which clocks count.
        Bundles::link(&mut self.trigger.tick, &mut self.seen);
        self.trigger.tick.halt.next = self.early.halt.val() || self.regions.finished.val();
        self.trigger.storing.next = self.recorder.storing.val() || self.sampler.busy.val();
        self.trigger.table_clearing.next =
            self.table.clearing.val() || self.follows_calls.val() && self.calls.clearing.val();
        self.armed.next = (self.trigger.status.val() & status::ARMED).any();
        self.busy.next = self.trigger.busy.val();
        Bundles::link(&mut self.own, &mut self.trigger.own);
        Bundles::link(&mut self.trigger.shared, &mut self.shared);

        self.footstep.flow.next = self.seen.flow.val();
        self.footstep.retires.next = self.early.events.val().get_bit(self.retired_bit.val());
        self.footstep.pc.low = self.early.pc.val() >> self.dropped_bits.val();
        Bundles::link(&mut self.regions.early, &mut self.trigger.late);
        self.regions.clear.next = self.trigger.clear.val();
        self.regions.unwanted.next = self.contexts.soon_left_out.val();
        self.regions.watching.next = self.trigger.watching.val();
        self.regions.footstep.next = self.footstep.val();
        self.regions.switch.next = self.tasks.switch.val();
        self.regions.page.next = self.early.pc.val() >> self.dropped_bits.val() >> 16;
        if self.has_regions.val() {
            Bundles::link(&mut self.in_region, &mut self.regions.late);
        } else {
            Bundles::link(&mut self.in_region, &mut self.trigger.late);
        }

        Bundles::link(&mut self.contexts.tick, &mut self.seen);
        self.contexts.clear.next = self.trigger.clear.val();
        self.contexts.counted.next = self.in_region.counted.val();
        Bundles::link(&mut self.stage, &mut self.in_region);
        Bundles::link(&mut self.data.tick, &mut self.seen);
        self.data.clear.next = self.trigger.clear.val();
        self.stage.counted.next =
            self.in_region.counted.val() && !self.contexts.left_out.val() && !self.data.left_out.val();

        // The lanes, and the engines that count them.
        self.rotor.clear.next = self.trigger.clear.val();
        self.rotor.counted.next = self.stage.counted.val();
        Bundles::link(&mut self.crossbar.stage, &mut self.stage);
        self.crossbar.turn.next = self.rotor.turn.val();
        for i in 0..self.crossbar.offered.len() {
            self.crossbar.offered[i].next = self.rotor.event[i].val();
        }
        self.totals.clear.next = self.trigger.clear.val();
        self.totals.lanes.next = self.crossbar.lanes.val();

        self.table.clear.next = self.trigger.clear.val();
        if self.data.is_on.val() {
            self.table.key.pc.next = self.data.key.val();
        } else {
            self.table.key.pc.next = self.stage.pc.val() << self.kept_bits.val();
        }
        self.table.key.group.next = self.rotor.group.val();
        self.table.apart.next = self.contexts.apart.val();
        self.table.own_row.next = self.contexts.row.val();
        self.table.counted.next = self.crossbar.late_counted.val();
        self.table.lanes.next = self.crossbar.lanes.val();
        self.table.write.next = self.table_starts.read.val() && self.bus.write.val();
        self.table.read.next = self.table_counts.read.val() && !self.bus.write.val();
        self.table.index.next = self.table_counts.index.val();
        self.table.start.pc.next = self.table_starts.data.val() >> (self.dropped_bits.val() - self.kept_bits.val());
        self.table.start.group.next = self.rotor.table_group.val();

        Bundles::link(&mut self.calls.stage, &mut self.stage);
        self.calls.clear.next = self.trigger.clear.val();
        self.calls.footstep.next = self.footstep.val();
        self.calls.switch.next = self.tasks.switch.val();
        self.calls.task_id.next = self.tasks.task_id.val();
        self.calls.lanes.next = self.crossbar.lanes.val();
        self.calls.row.next = self.table.row.val();
        self.calls.read_count.next = self.follows_calls.val() && self.call_counts.read.val() && !self.bus.write.val();
        self.calls.read.next = self.call_nodes.read.val();
        self.calls.index.next = self.call_nodes.index.val();
        self.calls.write_part.next = self.call_rows.write.val();
        self.calls.fields.next = self.call_rows.data.val();
        if self.call_switch.write.val() {
            self.follows_calls.next = self.call_switch.data.val().get_bit(0);
        }

        // The pool, and those who work against time.
        self.pool.clear.next = self.trigger.clear.val();
        self.pool.counted.next = self.stage.counted.val();
        if self.contexts.keyed.val() {
            self.pool.pc.next = self.contexts.key.val();
        } else {
            self.pool.pc.next = self.stage.pc.val();
        }
        self.pool.events.next = self.stage.events.val();
        self.pool.write_range.next = self.pool_ranges.write.val();
        self.pool.write_binding.next = self.pool_bindings.write.val();
        self.pool.index.next = self.pool_ranges.index.val();
        self.pool.data.next = self.pool_ranges.data.val();
        self.pool.zero.next = self.recorder.zero.val();
        if self.recorder.recording.val() {
            self.pool.snapshot.next = self.recorder.snapshot.val();
            self.pool.addressed.next = true;
            self.pool.read.next = self.recorder.storing.val();
            self.pool.read_index.next = self.recorder.counter.val();
        } else {
            self.pool.snapshot.next = self.port.snapshot.val();
            self.pool.addressed.next = self.pool_counts.addressed.val();
            self.pool.read.next = self.bus.start.val();
            self.pool.read_index.low = self.pool_counts.index.val();
        }

        Bundles::link(&mut self.recorder.stage, &mut self.stage);
        self.recorder.clear.next = self.trigger.clear.val();
        self.recorder.count.next = self.pool.count.val();

        Bundles::join(&mut self.i2c, &mut self.sampler.i2c);
        Bundles::link(&mut self.sampler.tick, &mut self.seen);
        Bundles::link(&mut self.sampler.stage, &mut self.stage);
        self.sampler.clear.next = self.trigger.clear.val();
        self.sampler.armed.next = self.armed.val();

        Bundles::link(&mut self.trail.stage, &mut self.stage);
        self.trail.clear.next = self.trigger.clear.val();

        // For a simulator.
        self.regions.nest_clk.next = self.clocks.nest_clk.val();
        self.awake.nest_awake.next = self.regions.is_inside.val();
        self.awake.tasks_awake.next = self.tasks.is_on.val();
        self.awake.calls_awake.next = self.follows_calls.val();
        self.awake.pool_awake.next = self.pool.is_on.val();
        self.awake.recorder_awake.next = self.recorder.recording.val();
        self.awake.sampler_awake.next = self.sampler.is_on.val();
        self.awake.contexts_awake.next = self.contexts.is_on.val();

        // The registers.
        Bundles::join(&mut self.port.bus, &mut self.bus);
        Bundles::link(&mut self.identity.access, &mut self.port.access);
        Bundles::link(&mut self.fold.access, &mut self.port.access);
        Bundles::link(&mut self.tasks.access, &mut self.port.access);
        Bundles::link(&mut self.trigger.access, &mut self.port.access);
        Bundles::link(&mut self.regions.access, &mut self.port.access);
        Bundles::link(&mut self.contexts.access, &mut self.port.access);
        Bundles::link(&mut self.data.access, &mut self.port.access);
        Bundles::link(&mut self.trail.access, &mut self.port.access);
        Bundles::link(&mut self.rotor.access, &mut self.port.access);
        Bundles::link(&mut self.crossbar.access, &mut self.port.access);
        Bundles::link(&mut self.totals.access, &mut self.port.access);
        Bundles::link(&mut self.recorder.access, &mut self.port.access);
        Bundles::link(&mut self.sampler.access, &mut self.port.access);
        Bundles::link(&mut self.table_starts.access, &mut self.port.access);
        Bundles::link(&mut self.table_counts.access, &mut self.port.access);
        Bundles::link(&mut self.pool_ranges.access, &mut self.port.access);
        Bundles::link(&mut self.pool_bindings.access, &mut self.port.access);
        Bundles::link(&mut self.pool_counts.access, &mut self.port.access);
        Bundles::link(&mut self.call_switch.access, &mut self.port.access);
        Bundles::link(&mut self.call_rows.access, &mut self.port.access);
        Bundles::link(&mut self.call_nodes.access, &mut self.port.access);
        Bundles::link(&mut self.call_counts.access, &mut self.port.access);
        self.identity.status.next = self.trigger.status.val();
        self.identity.overflow.next = self.totals.overflow.val();
        self.identity.elapsed.next = self.trigger.elapsed.val();
        self.identity.last_pc.next = self.trigger.last_pc.val();
        self.port.is_slow.next = self.table.read.val() || self.calls.read_count.val();
        self.port.fetched.next = self.table.read_done.val() || self.follows_calls.val() && self.calls.read_done.val();
        self.port.value[0].next = self.identity.value.val();
        self.port.value[1].next = self.totals.count.val();
        self.port.value[2].next = self.table.count.val();
        self.port.value[3].next = self.regions.value.val();
        self.port.value[4].next = self.recorder.value.val();
        self.port.value[5].next = self.contexts.value.val();
        self.port.value[6].next = self.sampler.value.val();
        self.port.value[9].next = self.tasks.value.val();
        self.port.value[10].next = self.trail.value.val();
        self.port.value[7].next = 0.into();
        if !self.recorder.recording.val() {
            self.port.value[7].next = self.pool.count.val();
        }
        self.port.value[8].next = 0.into();
        if self.follows_calls.val() {
            self.port.value[8].next = self.calls.value.val();
        }
    }
}
