//! Both engines against a reference model, under stimulus that no CPU could give.

use crate::core_pins::{CorePins, Sample};
use crate::rig::{Desk, fixture};
use fastrand::Rng;
use statsmod_spec::registers::{COUNT_STARVED, binding, command, core_reg, status, triggers};

/// What the core has been told. Its methods are the reference model.
struct Setup {
    /// The first address of each row.
    starts: Vec<u32>,
    lane_events: Vec<usize>,
    /// First and last address.
    ranges: Vec<(u32, u32)>,
    /// A range, or none of them, and an event.
    bindings: Vec<(Option<usize>, usize)>,
}

impl Setup {
    fn random(pins: &mut CorePins, random: &mut Rng) -> Self {
        let design = pins.design.clone();
        let (rows, pool) = (
            design.table.map_or(4, |table| table.rows),
            design.pool.map_or((0, 0), |pool| (pool.ranges, pool.counters)),
        );
        let align = design.pc_align as u32;
        let mut starts: Vec<u32> = (1..rows).map(|_| random.u32(..) / align * align).chain([0]).collect();
        // One row of a single instruction, and the last address there is.
        starts[1] = starts[0].wrapping_add(align);
        starts[2] = align.wrapping_neg();
        starts.sort_unstable();
        let mut start = || starts[random.usize(..rows)];
        let ranges: Vec<_> = (0..pool.0).map(|_| (start(), start())).map(|(a, b)| (a.min(b), a.max(b))).collect();
        let events = design.events.len();
        let setup = Self {
            lane_events: (0..design.lanes)
                .map(|lane| if design.has_crossbar() { random.usize(..events) } else { lane })
                .collect(),
            bindings: (0..pool.1)
                .map(|_| (Some(random.usize(..=pool.0)).filter(|range| *range < pool.0), random.usize(..events)))
                .collect(),
            starts,
            ranges,
        };
        (1..rows).for_each(|row| pins.write(core_reg::TABLE_START + row as u32, setup.starts[row]));
        (0..).zip(&setup.lane_events).for_each(|(lane, event)| pins.write(core_reg::LANE_EVENT + lane, *event as u32));
        for (at, address) in (0..).zip(setup.ranges.iter().flat_map(|range| [range.0, range.1])) {
            pins.write(core_reg::POOL_RANGE + at, address);
        }
        for (at, (range, event)) in (0..).zip(&setup.bindings) {
            let place = range.map_or(binding::OUTSIDE, |range| (range as u32) << 8);
            pins.write(core_reg::POOL_BINDING + at, binding::ENABLE | place | *event as u32);
        }
        setup
    }

    fn row(&self, pc: u32) -> usize {
        self.starts.partition_point(|start| *start <= pc) - 1
    }

    fn hits(&self, counter: usize, sample: &Sample) -> bool {
        let inside = |range: &(u32, u32)| (range.0..=range.1).contains(&sample.pc);
        let (range, event) = self.bindings[counter];
        sample.valid
            && sample.events >> event & 1 == 1
            && range.map_or(!self.ranges.iter().any(inside), |at| inside(&self.ranges[at]))
    }

    /// Bursts that repeat a row at each distance that the forwarding must cover, or never repeat one.
    fn stimulus(&self, pins: &CorePins, random: &mut Rng, clocks: usize) -> Vec<Sample> {
        let (mut samples, all) = (Vec::new(), u64::MAX >> (64 - pins.design.events.len()));
        while samples.len() < clocks {
            let period = [1, 2, 3, 4, 5, 64][random.usize(..6)];
            let mut place = || {
                self.starts[random.usize(..self.starts.len())]
                    .wrapping_sub(pins.design.pc_align as u32 * random.u32(..2))
            };
            let cycle: Vec<u32> = (0..period).map(|_| place()).collect();
            let (dense, gaps, shuffled, length) =
                (random.bool(), random.u8(..4) == 0, random.bool(), random.usize(1..clocks / 10));
            samples.extend((0..length).map(|at| Sample {
                valid: !gaps || random.bool(),
                pc: cycle[if shuffled { random.usize(..period) } else { at % period }],
                events: if dense { all } else { random.u64(..) & all },
                halt: false,
            }));
        }
        samples
    }
}

/// Counts with no limit to their width.
struct Model {
    table: Vec<Vec<u64>>,
    pool: Vec<u64>,
}

impl Model {
    fn new(setup: &Setup) -> Self {
        Self { table: vec![vec![0; setup.lane_events.len()]; setup.starts.len()], pool: vec![0; setup.bindings.len()] }
    }

    fn count(&mut self, setup: &Setup, samples: &[Sample]) {
        for sample in samples.iter().filter(|sample| sample.valid) {
            let row = &mut self.table[setup.row(sample.pc)];
            row.iter_mut().zip(&setup.lane_events).for_each(|(count, event)| *count += sample.events >> event & 1);
            self.pool
                .iter_mut()
                .enumerate()
                .for_each(|(counter, count)| *count += u64::from(setup.hits(counter, sample)));
        }
    }

    fn assert_held_by(&self, pins: &mut CorePins) {
        let (design, mask) = (pins.design.clone(), (1 << pins.design.counter_bits) - 1);
        let mut overflow = 0;
        for lane in 0..design.lanes {
            let total: u64 = self.table.iter().map(|row| row[lane]).sum();
            assert_eq!(pins.read(core_reg::TOTAL + lane as u32), total & mask, "total {lane}");
            overflow |= u64::from(total > mask) << lane;
            for (row, counts) in self.table.iter().enumerate().filter(|_| design.table.is_some()) {
                let address = core_reg::TABLE_COUNT + (row * design.stride() + lane) as u32;
                assert_eq!(pins.read(address), counts[lane] & mask, "row {row}, lane {lane}");
            }
        }
        assert_eq!(pins.read(core_reg::OVERFLOW), overflow);
        pins.command(command::SNAPSHOT);
        for (counter, count) in (0..).zip(&self.pool) {
            assert_eq!(pins.read(core_reg::POOL_COUNT + counter), count & mask, "pool counter {counter}");
        }
    }
}

/// Counts `samples`, reading the table back to back all the while. Each read must be a value that
/// its counter held at some clock near it. Gives the number that starved.
fn count_while_reading(
    pins: &mut CorePins,
    setup: &Setup,
    model: &mut Model,
    samples: Vec<Sample>,
    random: &mut Rng,
) -> usize {
    let (design, mut modelled, mut starved) = (pins.design.clone(), pins.samples.len(), 0);
    let (depth, mask) =
        (design.table.map_or(0, |table| 2 * table.rows.ilog2() as usize) + 8, (1 << design.counter_bits) - 1);
    pins.command(command::ARM);
    pins.queue(samples);
    while let Some(table) = design.table.filter(|_| modelled + 400 < pins.samples.len()) {
        // The rows that are being written are the hard ones.
        let (row, lane) = (setup.row(pins.samples[modelled + random.usize(..40)].pc), random.usize(..design.lanes));
        let read = pins.access(false, core_reg::TABLE_COUNT + (row * design.stride() + lane) as u32, 0);
        let settled = read.between.0.saturating_sub(depth).max(modelled);
        model.count(setup, &pins.samples[modelled..settled]);
        modelled = settled;
        let counts = |sample: &&Sample| {
            sample.valid && setup.row(sample.pc) == row && sample.events >> setup.lane_events[lane] & 1 == 1
        };
        let in_flight = pins.samples[settled..read.between.1].iter().filter(counts).count() as u64;
        assert!(!table.bounded_reads || read.clocks <= 10, "a read took {} clocks", read.clocks);
        if read.value & COUNT_STARVED == 0 {
            let least = model.table[row][lane];
            assert!(
                read.value.wrapping_sub(least) & mask <= in_flight,
                "read {}, not {least} + up to {in_flight}",
                read.value
            );
        } else {
            starved += 1;
        }
    }
    pins.drain();
    pins.command(command::STOP);
    model.count(setup, &pins.samples[modelled..]);
    starved
}

fn torture(design: &str, clocks: usize) {
    let (mut pins, mut random) = (CorePins::new(design), Rng::with_seed(clocks as u64));
    let mut setup = Setup::random(&mut pins, &mut random);
    let mut model = Model::new(&setup);
    model.assert_held_by(&mut pins);
    for round in 0..6 {
        let samples = setup.stimulus(&pins, &mut random, clocks);
        count_while_reading(&mut pins, &setup, &mut model, samples, &mut random);
        model.assert_held_by(&mut pins);
        // Counts go on across a new setup, and end with a clear or a reset in the middle of a count.
        if round % 3 == 1 {
            pins.command(command::ARM);
            pins.queue(setup.stimulus(&pins, &mut random, 500));
            pins.pass(200);
            if round == 1 {
                pins.command(command::CLEAR)
            } else {
                pins.reset()
            }
            pins.drain();
            model = Model::new(&setup);
        }
        setup = Setup::random(&mut pins, &mut random);
    }
}

fn events(count: usize) -> String {
    format!("events = {:?}", (0..count).map(|number| format!("e{number}")).collect::<Vec<_>>())
}

const FULL: &str = "[core]\npc_align = 4\n[table]\n";

#[test]
fn the_smallest_core_equals_the_model_through_its_top_bit_and_overflow() {
    torture(
        &format!("[core]\n{}\ncounter_bits = 8\n[table]\nrows = 4\n[pool]\nranges = 1\ncounters = 1", events(1)),
        3000,
    );
}

#[test]
fn a_core_of_odd_sizes_with_a_crossbar_equals_the_model() {
    let sizes = "[table]\nrows = 8\nbounded_reads = true\n[pool]\nranges = 3\ncounters = 5";
    torture(&format!("[core]\n{}\nlanes = 11\ncounter_bits = 14\npc_align = 2\n{sizes}", events(64)), 20_000);
}

#[test]
fn a_pool_alone_equals_the_model() {
    torture(&format!("[core]\n{}\ncounter_bits = 11\n[pool]", events(5)), 4000);
}

#[test]
fn the_default_table_equals_the_model() {
    torture(FULL, 100_000);
}

/// Every clock changes the row and fires every event, for long enough to carry many times.
fn worst_load(design: &str) -> usize {
    let (mut pins, mut random) = (CorePins::new(design), Rng::with_seed(5));
    let setup = Setup::random(&mut pins, &mut random);
    let mut model = Model::new(&setup);
    let rows = (0..420_000)
        .map(|clock| [3, 500, 1023][clock % 3])
        .chain((0..100_000).map(|clock| clock % 1024))
        .chain(std::iter::repeat_n(7, 400_000));
    let samples = rows.map(|row| Sample { valid: true, pc: setup.starts[row], events: 0xffff, halt: false }).collect();
    let starved = count_while_reading(&mut pins, &setup, &mut model, samples, &mut random);
    model.assert_held_by(&mut pins);
    starved
}

#[test]
fn under_the_worst_load_bounded_reads_are_whole_and_quick() {
    assert_eq!(worst_load(&format!("{FULL}bounded_reads = true")), 0);
}

#[test]
fn under_the_worst_load_other_reads_say_that_they_starved_and_lose_nothing() {
    assert!(worst_load(FULL) > 0);
}

#[test]
fn a_snapshot_takes_every_counter_in_the_same_clock() {
    let (mut pins, mut random) =
        (CorePins::new(&format!("[core]\n{}\ncounter_bits = 11\n[pool]", events(5))), Rng::with_seed(9));
    let setup = Setup::random(&mut pins, &mut random);
    pins.command(command::ARM);
    pins.queue(setup.stimulus(&pins, &mut random, 2000));
    for _ in 0..20 {
        let (_, taken) = pins.access(true, core_reg::COMMAND, command::SNAPSHOT).between;
        let counts: Vec<u64> = (0..16).map(|counter| pins.read(core_reg::POOL_COUNT + counter)).collect();
        let after = |clock: usize| {
            (0..16)
                .map(|at| pins.samples[..clock].iter().filter(|s| setup.hits(at, s)).count() as u64)
                .collect::<Vec<_>>()
        };
        assert!((taken.saturating_sub(8)..=taken).any(|clock| after(clock) == counts));
    }
}

#[test]
fn triggers_cut_on_the_exact_clock() {
    let mut pins = CorePins::new(FULL);
    let sample = |pc: u32| Sample { valid: pc != 0, pc, events: 1, halt: pc == 64 };
    let (from, until, limit) = (triggers::USE_FROM, triggers::USE_UNTIL, triggers::USE_LIMIT);
    for (used, counted, last_pc, reason) in [
        (0, 8, 24, status::HALTED),
        (until, 1, 4, status::AT_UNTIL),
        (from, 5, 24, status::HALTED),
        (from | until, 3, 16, status::AT_UNTIL),
        (limit, 5, 12, status::AT_LIMIT),
        (from | limit, 2, 12, status::AT_LIMIT),
    ] {
        pins.command(command::CLEAR);
        (0..).zip([used, 12, 20, 4, 0]).for_each(|(at, value)| pins.write(core_reg::TRIGGERS + at, value));
        pins.command(command::ARM);
        pins.queue([4, 20, 8, 12, 0, 12, 16, 20, 24, 64, 12].map(sample));
        pins.pass(100);
        let found = [core_reg::TOTAL, core_reg::LAST_PC, core_reg::STATUS].map(|address| pins.read(address));
        assert_eq!(found, [counted, last_pc, u64::from(reason | status::STARTED)], "triggers {used}");
    }
}

#[test]
fn the_baseline_for_area_counts_every_pair() {
    let desk = Desk::new();
    let design = statsmod::Design::parse(&format!("[core]\n{}", events(2))).unwrap();
    desk.write("pairs.v", statsmod_hdl::parts::counter_per_pair(&design, 3));
    desk.write("bench.v", fixture("pairs.v"));
    // The ranges are 0 to 9, 5 to 25 and 98 to 200.
    assert_eq!(desk.shell("iverilog -o sim bench.v pairs.v; vvp sim"), "10 5 21 11 2 1 ");
}
