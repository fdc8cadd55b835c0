//! Fits a design to a file: the core gains every part that a waveform can use, and loses the events that the file cannot give.

use super::scope::Scope;
use crate::toolchain::default_design;
use statsmod_hdl::player::{self, Role, Signal as Wanted};
use statsmod_spec::design::{Core, Cpu, CpuKind, DesignError, Signal, Wiring};
use statsmod_spec::{Description, Design};
use statsmod_wave::Wire;

pub(super) struct Fitted {
    pub design: Design,
    /// It has a signal for each of a custom CPU's names, whether or not the file has.
    pub wiring: Wiring,
    pub description: Description,
    pub warnings: Vec<String>,
}

pub(super) fn signal(wire: &Wire) -> Signal {
    Signal { width: wire.width, offset: wire.offset, ascending: wire.ascending, undriven: None, port: None }
}

/// `given` with no SoC and no pins. A part that it lacks has the size of the default simulated board's.
fn for_a_waveform(given: Design, sees_flow: bool, has_tasks: bool, has_data: bool) -> Design {
    let (usual, cpu) = (default_design(), given.cpu.clone().expect("a CPU has been found"));
    let is_any_riscv = cpu.kind == CpuKind::Custom && cpu.processor().isa.is_riscv();
    let pc_align = given.core.pc_align.or(is_any_riscv.then_some(2));
    let table = given.table.into_iter().chain(usual.table).max_by_key(|table| table.rows);
    let has_modes = sees_flow && cpu.kind != CpuKind::Leon2;
    Design {
        core: Core { lanes: usize::MAX, pc_align, context_bits: given.core.context_bits, ..usual.core },
        table,
        pool: given.pool.into_iter().chain(usual.pool).max_by_key(|pool| pool.counters),
        calls: given.calls.or(usual.calls).filter(|_| sees_flow),
        contexts: given.contexts.or(usual.contexts.filter(|_| has_modes)),
        tasks: given.tasks.or(usual.tasks).filter(|_| has_tasks),
        interrupts: if has_tasks { given.interrupts } else { Default::default() },
        data: given.data.or(usual.data).filter(|_| has_data),
        icache: given.icache,
        dcache: given.dcache,
        introspection: None,
        sensor: None,
        soc: None,
        cpu: Some(Cpu { bus: None, own_system: true, ..cpu }),
        name: given.name,
        events: given.events,
        metrics: given.metrics,
        text: given.text,
        ..usual
    }
}

pub(super) fn fit(mut given: Design, scope: &Scope) -> Result<Fitted, DesignError> {
    let (mut lost, mut warnings) = (Vec::new(), Vec::new());
    let text = given.text.clone();
    for Wanted { path, bits, width, role, .. } in player::signals(&given) {
        match (scope.wire(&path).map(|wire| signal(wire).select(bits)), role, width) {
            (None, Role::Serves(events), _) => {
                let why = format!("is not in the waveform, so these are left out: {}", events.join(", "));
                warnings.push(format!("`{}` {why}", scope.path_of(&path)));
                lost.extend(events);
            }
            (None, Role::Reset(_), _) => {
                warnings.push(format!("the reset `{}` is not in the waveform", scope.path_of(&path)))
            }
            (Some(found), _, Some(width)) if found.is_none_or(|(_, found)| found != width) => {
                let why = format!("needs {width} bits of `{}`, and it has another size", scope.path_of(&path));
                return Err(DesignError::at_key(&text, "cpu", &why));
            }
            _ => {}
        }
    }
    if text.is_empty() && given.cpu.as_ref().is_some_and(|cpu| cpu.rvfi.is_some() && cpu.reset.is_none()) {
        warnings.push(
            "no reset was recognised, so clocks in a further one would count; name it as cpu.reset in a design".into(),
        );
    }
    given.system = None;
    given.events.retain(|event, _| !lost.contains(event));
    let shows_words = given.cpu.as_ref().is_some_and(Cpu::shows_words);
    let sees_flow = shows_words && !lost.iter().any(|lost| lost == player::CALLS);
    if shows_words && !sees_flow {
        given.contexts = None;
    }
    let with_tasks = for_a_waveform(given.clone(), sees_flow, true, true);
    let is_dumped_for = |part: &str| {
        let is_for_it =
            |wanted: &&Wanted| matches!(&wanted.role, Role::Serves(parts) if parts.iter().any(|it| it == part));
        player::signals(&with_tasks).iter().filter(is_for_it).all(|wanted| scope.has(&wanted.path))
    };
    let shows_stores =
        given.cpu.as_ref().is_some_and(|cpu| cpu.kind != CpuKind::Custom || cpu.rvfi.is_some() || cpu.store.is_some());
    let has_tasks = sees_flow
        && !given.is_wide()
        && given.harts() * given.retire_ports() == 1
        && shows_stores
        && !lost.iter().any(|event| event == "stores")
        && with_tasks.calls.zip(with_tasks.tasks).is_some_and(|(calls, tasks)| calls.contexts >= tasks.most)
        && is_dumped_for(player::TASKS);
    let has_data = given.cpu.as_ref().is_some_and(Cpu::shows_data)
        && !lost.iter().any(|event| event == "stores")
        && is_dumped_for(player::DATA);
    let design = for_a_waveform(given, sees_flow, has_tasks, has_data);
    if design
        .cpu
        .as_ref()
        .is_some_and(|cpu| cpu.kind == CpuKind::Custom && cpu.name.as_deref() == Some("VexRiscv") && text.is_empty())
    {
        warnings
            .push("this VexRiscv lacks signals of the ready tap, so only cycles and instructions are counted".into());
    }

    // The last channel of a signal comes last, so one that the file lacks is as wide as all of them.
    let found = |wanted: Wanted| {
        let width = wanted.bits.map_or(1, |(highest, _)| highest as usize + 1);
        let absent = Signal { width, offset: 0, ascending: false, undriven: None, port: None };
        (wanted.path.clone(), scope.wire(&wanted.path).map_or(absent, signal))
    };
    let wiring = Wiring { survey: player::signals(&design).into_iter().map(found).collect(), ..Wiring::default() };
    if design.cpu.as_ref().is_some_and(|cpu| cpu.kind == CpuKind::Custom) {
        design.check_expressions(&wiring)?;
    }
    let mut description = Description {
        cores: design.description().most_cores(),
        replays: true,
        compressed: None,
        uncached: 0,
        words: false,
        ..design.description()
    };
    description.events.retain(|event| !lost.contains(event));
    description.data_events.retain(|event| !lost.contains(event));
    description.estimates.retain(|event| !lost.contains(event));
    (description.lanes, description.flow) = (description.events.len(), sees_flow);
    Ok(Fitted { design, wiring, description, warnings })
}
