//! What the way a pass ended means for its counts.

use super::{Failure, RunError, region};
use crate::capture::{Capture, NOTHING, read_astray};
use crate::device::{SocEnding, Stop};
use crate::program::{Extension, Program};
use crate::schedule::Method;
use statsmod_spec::Address;
use statsmod_spec::description::Isa;

pub(super) struct Verdict {
    pub failure: Option<Failure>,
    pub exit_status: Option<i32>,
    pub warnings: Vec<String>,
}

pub(super) fn judge(capture: &Capture, method: &Method) -> Verdict {
    let (Method { board, program, question, .. }, seen) = (method, &capture.read_out);
    let on_hart = if board.harts > 1 { format!(" on hart {}", question.part.hart) } else { String::new() };
    let here = || program.place(seen.status.last_pc) + &on_hart;
    let waiting =
        || here() + &capture.stray_read.map(|at| format!(", having read {at}, {NOTHING}")).unwrap_or_default();
    let trap_pc = seen.soc.and_then(|soc| soc.trap_pc).map(|pc| program.place(pc) + &on_hart);
    let trapped = |cause: String| {
        let advice = seen.soc.and_then(|soc| advice(program, soc.trap_pc?)).unwrap_or_default();
        Failure::Trapped(trap_pc.clone().unwrap_or_else(here), cause + &advice)
    };
    let known_cause =
        seen.soc.and_then(|soc| soc.trap_cause).map(|cause| format!(" ({})", cause_name(program.isa, cause)));
    let mut verdict = Verdict { failure: None, exit_status: None, warnings: Vec::new() };
    // The CPU runs on after UNTIL or the limit, so the SoC's state counts only if it halted the core.
    let stop = if seen.region.done { Some(Stop::Until) } else { seen.status.stop };
    let soc = seen.soc.filter(|_| stop == Some(Stop::Halted));
    let is_trapping = soc.is_some_and(|soc| soc.trapping);
    // The other hart may run another program, so its address gets no name.
    let let_down = soc.filter(|soc| board.harts > 1 && soc.hart != question.part.hart).map(|soc| match soc.trap_pc {
        Some(pc) => Failure::Trapped(format!("{pc} on hart {}", soc.hart), known_cause.clone().unwrap_or_default()),
        None => Failure::Lost(format!("an address on hart {}", soc.hart)),
    });
    verdict.failure = match (stop, soc.and_then(|soc| soc.ending)) {
        (None, _) => Some(Failure::Interrupted),
        (Some(Stop::Limit), _) if question.window(board).is_none() => {
            Some(Failure::Limit(seen.status.elapsed, waiting()))
        }
        (_, None) => None,
        (_, Some(SocEnding::Exited(status))) => {
            verdict.exit_status = Some(status);
            None
        }
        (_, Some(SocEnding::Faulted(_) | SocEnding::Lost)) if let_down.is_some() => let_down,
        (_, Some(SocEnding::Faulted(u32::MAX))) => Some(trapped(" and the CPU halted".into())),
        (_, Some(SocEnding::Faulted(cause))) => Some(trapped(format!(" ({})", cause_name(program.isa, cause)))),
        // With no handler a trap goes to address 0.
        (_, Some(SocEnding::Lost)) if is_trapping || trap_pc.is_some() && seen.status.last_pc.0 == 0 => {
            Some(trapped(known_cause.unwrap_or_default()))
        }
        (_, Some(SocEnding::Lost)) => Some(Failure::Lost(here())),
        (_, Some(SocEnding::Stuck)) if soc.and_then(|soc| soc.trap_pc) == Some(seen.status.last_pc) => {
            Some(trapped(" or just after, again and again (has the CPU every instruction that it uses?)".into()))
        }
        (_, Some(SocEnding::Stuck)) if is_trapping => Some(trapped(known_cause.unwrap_or_default())),
        (_, Some(SocEnding::Stuck)) => Some(Failure::Stuck(waiting())),
        (_, Some(SocEnding::Dead)) => Some(Failure::Dead),
    };
    verdict.failure = verdict.failure.or(seen.region.lost.then_some(Failure::LostTrack));
    let is_shared = capture.run_lengths.as_ref().is_some_and(|lengths| lengths.shared);
    verdict.failure = verdict.failure.or(is_shared.then_some(Failure::SharedFunction));
    let unprinted = capture.streams.unprinted;
    verdict.warnings.extend(
        (unprinted > 0).then(|| format!("the console dropped {unprinted} bytes; print less, or give it a larger ring")),
    );
    verdict.warnings.extend(capture.streams.intrusions.map(|polls| {
        format!(
            "the link shares the CPU's bus, so reading the reply that began the count, and {polls} polls during it, may have \
            made the CPU wait; bus_contention has those clocks, and add_statsmod keeps its `bridges` off that bus"
        )
    }));
    verdict.warnings.extend(region::warning(question, &seen.region, program));
    verdict.warnings.extend(verdict.exit_status.and_then(crate::profile::exit_warning));
    if let Some(until) = question.until.filter(|_| verdict.failure.is_none() && stop != Some(Stop::Until)) {
        verdict.warnings.push(format!("the count ended before the program reached --until {}", program.place(until)));
    }
    if let Some(address) = seen.soc.and_then(|soc| soc.stray) {
        verdict.warnings.push(format!("the program wrote to {address}, {NOTHING}"));
    }
    verdict.warnings.extend(capture.stray_read.map(read_astray));
    verdict
}

pub(super) fn counted_any(capture: &Capture, method: &Method) -> bool {
    let (seen, region) = (&capture.read_out, &capture.read_out.region);
    let has_run = region.clocks.0 + region.unfinished.0 > 0 || seen.totals.iter().any(|total| *total > 0);
    seen.status.started && (method.question.region.is_none() || has_run)
}

pub(super) fn nothing_counted(capture: &Capture, failure: Option<Failure>, method: &Method) -> RunError {
    let (Method { program, question, .. }, seen) = (method, &capture.read_out);
    if let Some(region) = question.region.filter(|_| failure.is_none() && seen.status.started) {
        return RunError::Impossible(region::never_ran(region, question, program));
    }
    match (failure, question.from) {
        (Some(Failure::Interrupted), _) => RunError::Cancelled,
        (Some(Failure::Stuck(_)), Some(from)) => RunError::NeverStarted(program.place(from)),
        (Some(failure), _) => RunError::Impossible(format!("nothing was counted: {failure}")),
        (None, Some(from)) if seen.status.stop == Some(Stop::Limit) => RunError::Impossible(format!(
            "the window of {} cycles ended before the program reached --from {}; raise --cycles, which includes the wait",
            seen.status.elapsed,
            program.place(from)
        )),
        (None, Some(from)) => RunError::NeverStarted(program.place(from)),
        (None, None) if question.request.has_one_context() => {
            RunError::Impossible("nothing was counted, because that context never ran".into())
        }
        (None, None) => RunError::Impossible(
            "nothing was counted, because --until is the first instruction; give a later one".into(),
        ),
    }
}

/// What the instruction that trapped tells.
fn advice(program: &Program, pc: Address) -> Option<String> {
    match program.any_word_at(pc).filter(|_| program.isa.is_riscv())? {
        0x0010_0073 | 0x9002 => Some(format!(", at an `ebreak`; if that is how it ends, give --until {pc}")),
        word if Extension::of_atomic(word) == Some(Extension::AtomicOperations) => {
            Some(", at an atomic operation, which many CPUs lack even if they have `lr` and `sc`".into())
        }
        word if matches!(word & 0x7f, 0x07 | 0x27 | 0x53) || word & 0x6001 == 0x2000 && word >> 16 == 0 => Some(
            ", at a floating-point instruction; if the CPU has no FPU, build without `f`, `d` and `g` in -march".into(),
        ),
        _ => None,
    }
}

fn cause_name(isa: Isa, cause: u32) -> String {
    let name = match (if isa.is_riscv() { Isa::Rv32 } else { isa }, cause) {
        (Isa::Rv32, 0) => "misaligned jump",
        (Isa::Rv32, 1) | (Isa::Sparc, 1) => "instruction access fault",
        (Isa::Rv32, 2) | (Isa::Sparc, 2) => "illegal instruction",
        (Isa::Rv32, 3) => "breakpoint",
        (Isa::Rv32, 4) => "misaligned load",
        (Isa::Rv32, 6) => "misaligned store",
        (Isa::Rv32, 5 | 7) | (Isa::Sparc, 9) => "data access fault",
        (Isa::Rv32, 8..=11) => "environment call",
        (Isa::Rv32, 0x8000_0000..) | (Isa::Sparc, 0x11..=0x1f) => "interrupt",
        (Isa::Sparc, 4) => "floating-point instruction with no FPU",
        (Isa::Sparc, 7) => "misaligned access",
        (Isa::Sparc, 0x2a) => "division by zero",
        _ => return format!("cause {cause:#x}"),
    };
    name.into()
}
