//! Holds a question against the parts that a design has.

use super::{Question, recording};
use crate::pass::Bounds;
use crate::program::{Program, Role};
use crate::request::{By, Engine, Refusal};
use crate::rtos::Following;
use crate::structure::Jumps;
use statsmod_spec::description::Isa;
use statsmod_spec::registers::REGION_ENTRIES;
use statsmod_spec::{Address, Description};

pub(super) const REBUILD: &str = "build the bitstream again";
const NO_TASKS: &str = "[tasks] is built only for one 32-bit hart with one retire port";

pub(super) fn check(
    question: &Question,
    following: &Following,
    board: &Description,
    program: &Program,
) -> Result<(), Refusal> {
    let (request, role) = (&question.request, program.role(board, question.request.attach));
    if request.attach && role != Role::Bare {
        program.check_cpu(board)?;
    } else {
        program.check_fits(board)?;
    }
    if let Some(loader) = board.loader.as_ref().filter(|_| !request.attach) {
        program.check_loads(loader)?;
    }
    program.check_harts(board, board.can_load() && !request.attach)?;
    for (flag, hart) in [("--hart", request.hart), ("--trigger-hart", request.trigger_hart)] {
        if let Some(hart) = hart.filter(|hart| *hart as usize >= board.harts) {
            let cure = format!("give {flag} a number below {}", board.harts);
            return Err(Refusal::lacks(format!("a hart {hart}"), &cure));
        }
    }
    let needs_a_board = [("--attach", request.attach), ("--markers", request.markers), ("--power", request.power)];
    if let Some((flag, _)) = needs_a_board.into_iter().find(|(_, is_asked)| *is_asked && board.replays) {
        return Err(Refusal::no_meaning(flag, "for a waveform; leave it out"));
    }
    let names_kernel = request.task_variable.as_ref().is_some_and(|name| !name.trim().eq_ignore_ascii_case("none"));
    let for_a_rtos =
        [("--realtime", request.realtime), ("--task-variable", names_kernel), ("--task", request.task.is_some())];
    if let Some((flag, _)) = for_a_rtos.into_iter().find(|(_, is_asked)| *is_asked) {
        let flag = if flag == "--task" { "a name for --context" } else { flag };
        if role != Role::Bare {
            return Err(Refusal::no_meaning(flag, "for a process or its kernel; leave it out"));
        } else if board.tasks.is_none() {
            let cure = if board.wide || board.ticks() > 1 {
                NO_TASKS
            } else if board.replays {
                "dump the signals of one that has [tasks]"
            } else {
                "add [tasks] to it"
            };
            return Err(Refusal::lacks(
                format!("the part that follows tasks and interrupts, which {flag} needs"),
                cure,
            ));
        } else if request.task.is_some() && following.rtos.is_none() {
            return Err(Refusal::no_meaning(flag, "with no known kernel; give a number, or --task-variable"));
        }
    }
    let no_such_context = |context: u32| board.context_bits == 0 || u64::from(context) >> board.context_bits != 0;
    let names_modes = !request.modes.is_empty() || request.apart.as_ref().is_some_and(|apart| !apart.is_empty());
    let is_inside = matches!(question.bounds(), Some(Bounds::Inside(_)));
    let spans_contexts = question.from.or(question.until).is_some()
        || question.region.is_some()
        || request.interval.is_some()
        || question.sampling().is_some();
    let lacks = [
        (request.engine == Some(Engine::Table) && board.table.is_none(), "a table", "leave --engine out"),
        (request.engine == Some(Engine::Pool) && board.pool.is_none(), "a pool", "leave --engine out"),
        (
            following.rtos.is_none() && request.context.is_some_and(no_such_context),
            "that --context",
            "see [contexts] and core.context_bits",
        ),
        (
            (question.is_by_context() || names_modes || role != Role::Bare) && board.contexts.is_none(),
            "the part that tells contexts and modes apart",
            if program.isa == Isa::Sparc { "LEON2 cannot have it" } else { "add [contexts] to it" },
        ),
        (
            question.region.is_some() && !board.regions,
            "the part that counts regions",
            "set core.regions = true in it, or use plain --from and --until",
        ),
        (
            is_inside && !board.flow,
            "a tap that sees calls and returns",
            "give its CPU `rvfi` or `instruction`, or use --from, --until and --every",
        ),
        (
            request.calls && board.replays && !board.flow,
            "a tap that sees calls, returns and traps",
            "a waveform must have all of RVFI, with rvfi_insn and rvfi_intr",
        ),
        (
            request.by == By::Data && board.data.is_none(),
            "the part that counts by data address",
            match (program.isa, board.replays) {
                (Isa::Sparc, _) => "LEON2 cannot have it",
                (_, true) => "dump the signals of one that has [data]",
                _ => "add [data] to it",
            },
        ),
        (request.trail && board.trail.is_none(), "the part that records the order of execution", "add [trail] to it"),
        (
            request.coverage && board.event("instructions").is_none(),
            "the event `instructions`, which --coverage needs",
            "add it to core.events",
        ),
        (request.calls && board.calls.is_none(), "the part that follows calls", "add [calls] to it"),
        (
            request.calls && (request.context.is_some() || role != Role::Bare) && board.tasks.is_none(),
            "a call stack for each task",
            if board.wide || board.ticks() > 1 { NO_TASKS } else { "add [tasks] to it" },
        ),
        (
            request.calls && role == Role::Kernel,
            "the room to follow the calls of a kernel with an MMU, as every design does",
            "--calls follows one of its processes",
        ),
        (
            question.is_by_context() && !request.takes_all() && spans_contexts,
            "counters for the functions of all contexts at once, as every design does",
            "count one with --context, or leave out the region, the intervals and the samples",
        ),
        (
            question.sampling().is_some() && board.sampler.is_none(),
            "the part that takes samples",
            "add [sampler] to it, and [sensor] for power",
        ),
        (
            request.power && board.event("cycles").is_none(),
            "the event `cycles`, which energy needs",
            "add it to core.events",
        ),
        (
            request.interval.is_some() && board.intervals.is_none(),
            "the part that records intervals",
            "add [intervals] and [pool] to it",
        ),
    ];
    if let Some((_, what, cure)) = lacks.into_iter().find(|(is_missing, ..)| *is_missing) {
        return Err(Refusal::lacks(what, cure));
    }
    let (wanted, room) = (question.follow.len(), recording::room(board));
    if wanted > room && (room == 0 || request.markers || !question.reruns_on(board)) {
        let what = format!("the counters to --follow {wanted} functions, as its pool can follow {room}");
        return Err(Refusal::lacks(what, "name fewer, or raise pool.ranges and pool.counters"));
    }
    check_places(question, board)?;
    check_inside(question, board, program)
}

fn check_places(question: &Question, board: &Description) -> Result<(), Refusal> {
    let (align, bits) = (board.pc_align, board.address_bits());
    let is_odd = |(_, at): &(&str, Address)| !at.0.is_multiple_of(align) || *at >= board.end();
    question.places().into_iter().find(is_odd).map_or(Ok(()), |(flag, at)| {
        Err(Refusal::BadValue(format!("no instruction starts at {flag} {at}; give a {bits}-bit multiple of {align}")))
    })
}

fn check_inside(question: &Question, board: &Description, program: &Program) -> Result<(), Refusal> {
    let Some(Bounds::Inside(entry)) = question.bounds() else { return Ok(()) };
    let (function, count) = (program.place(entry), 1 + question.clones.len());
    let (most, or_rebuild) =
        if board.revision > 0 { (REGION_ENTRIES, String::new()) } else { (1, format!(", or {REBUILD}")) };
    if count > most {
        return Err(Refusal::lacks(
            format!(
                "the room to watch all {count} copies that the compiler made of the function at {function}, as it watches {most}"
            ),
            format!("give --inside the address of one, or a copy's own name{or_rebuild}"),
        ));
    }
    let jumps = program.function_at(entry).and_then(|it| Jumps::of(program, &it.range, board.pc_align));
    if board.revision == 0 && jumps.is_some_and(|jumps| jumps.misleads_old_cores) {
        let what = format!("the logic to tell a jump in the function at {function} from a call or a return");
        return Err(Refusal::lacks(what, REBUILD));
    }
    Ok(())
}

/// What is known before a run to limit its counts.
pub(super) fn warnings(
    question: &Question,
    board: &Description,
    program: &Program,
    counts_hazards: bool,
) -> Vec<String> {
    let request = &question.request;
    // A count starts and stops at one address, so the calls that go to a function's clones pass it by.
    let passed_by = |(flag, place): (&str, &Option<String>)| {
        let (place, entries) = place.as_ref().and_then(|place| Some((place, program.entries(place).ok()?)))?;
        let clone = program.place(*entries.get(1)?);
        Some(format!(
            "{flag} {place} does not see calls of the compiler's copies of it, such as {clone}; --inside does"
        ))
    };
    let mut warnings: Vec<String> =
        [("--from", &request.from), ("--until", &request.until)].into_iter().filter_map(passed_by).collect();
    if program.role(board, request.attach) == Role::Bare {
        warnings.extend(program.loaded().uncached_warning(board));
    }
    let lacks_branches = request.coverage && board.event("branches_taken").is_none();
    warnings.extend(
        lacks_branches.then(|| "this CPU does not show which branches are taken, so the coverage has none".into()),
    );
    if request.markers && board.harts > 1 {
        warnings.push("a marker of any hart acts on all of them, so let only one set markers".into());
    }
    if board.revision == 0 {
        let faults = [
            (counts_hazards && program.loaded().may_sleep(), "counts the clocks of `wfi` as hazard_stalls"),
            (question.region.is_some() && !request.modes.is_empty(), "counts and times a region's runs in every mode"),
            (question.is_by_context() && request.interval.is_some(), "records no contexts in its intervals"),
        ];
        let found = faults.into_iter().filter(|(is_found, _)| *is_found);
        warnings.extend(found.map(|(_, fault)| format!("this core {fault}; {REBUILD}")));
    }
    warnings
}
