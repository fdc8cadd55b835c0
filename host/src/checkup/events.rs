//! Tells which of a new CPU's events are right.

use super::known::{self, END, EVENTS, Known, LEAD_IN};
use crate::device::Device;
use crate::profile::Profile;
use crate::request::Request;
use crate::run::RunError;
use statsmod_spec::Cycles;

/// Far more than a bit-serial CPU with slow memory needs.
const LONGEST: Cycles = Cycles(5_000_000);

/// What a known program showed of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Each function has the count that it must.
    Right,
    /// One has not.
    Wrong,
    /// No program can tell what it must be.
    Untried,
}

/// The result for one event, or for the start or the call paths.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EventFinding {
    /// Which.
    pub subject: String,
    /// Whether it is right.
    pub verdict: Verdict,
    /// What was counted, and what to look at if that is wrong.
    pub detail: String,
}

fn finding(subject: &str, verdict: Verdict, detail: String) -> EventFinding {
    EventFinding { subject: subject.into(), verdict, detail }
}

/// Runs programs whose counts are known on a RISC-V CPU in the reference SoC, and judges each event.
pub async fn events(device: &mut Device) -> Result<Vec<EventFinding>, RunError> {
    let board = device.description().clone();
    let Some(isa) = board.cpu.as_ref().map(|cpu| cpu.isa).filter(|isa| isa.is_riscv() && board.soc.is_some()) else {
        return Ok(vec![finding(
            "counts",
            Verdict::Untried,
            "the known program is for RISC-V in the reference SoC".into(),
        )]);
    };
    let plain = known::plain(isa, board.usual_entry())?;
    let profile = match measure(device, &plain).await {
        Ok(profile) => profile,
        Err(error @ RunError::Device(_)) => return Err(error),
        Err(error) => {
            let keys =
                "cpu.boot, cpu.entry, cpu.pc, cpu.masters, cpu.parameters and any input that cpu.tie must hold at 1";
            return Ok(vec![finding(
                "start",
                Verdict::Wrong,
                format!("{error}. The program is right, so check {keys}"),
            )]);
        }
    };
    if let Some(late) = late_start(&plain, &profile) {
        return Ok(vec![late]);
    }
    let mut findings: Vec<_> = profile.events.iter().map(|event| judge(event, &plain, &profile)).collect();
    findings.extend(profile.calls.as_ref().map(|tree| {
        let count = |caller: &str, callee: &str| {
            tree.edges.iter().filter(|edge| edge.caller == caller && edge.callee == callee).map(|edge| edge.calls).sum()
        };
        let found = plain.calls.iter().map(|(caller, callee, calls)| (caller, callee, *calls, count(caller, callee)));
        match (found.into_iter().find(|(.., calls, found): &(_, _, u64, u64)| calls != found), tree.doubts.first()) {
            (Some((caller, callee, calls, found)), _) => {
                let detail = format!(
                    "{found} calls from `{caller}` to `{callee}`, not {calls}; check cpu.instruction and cpu.pc_valid"
                );
                finding("call paths", Verdict::Wrong, detail)
            }
            (None, Some(doubt)) => finding("call paths", Verdict::Wrong, doubt.clone()),
            (None, None) => finding("call paths", Verdict::Right, "each call is from and to the right function".into()),
        }
    }));
    if let Some(traps) = findings.iter_mut().find(|it| it.subject == "traps" && it.verdict == Verdict::Right) {
        let trapping = known::trapping(isa, board.usual_entry())?;
        *traps = match measure(device, &trapping).await {
            Ok(profile) => match judge("instructions", &trapping, &profile) {
                EventFinding { verdict: Verdict::Wrong, detail, .. } => finding(
                    "traps",
                    Verdict::Wrong,
                    format!("an instruction that traps must not retire, and there are {detail}"),
                ),
                _ => judge("traps", &trapping, &profile),
            },
            Err(error @ RunError::Device(_)) => return Err(error),
            Err(_) => finding(
                "traps",
                Verdict::Untried,
                "0 with no trap, as it must be; the CPU did not return from `ecall`".into(),
            ),
        };
    }
    Ok(findings)
}

async fn measure(device: &mut Device, known: &Known) -> Result<Profile, RunError> {
    let calls = device.description().calls.is_some() && !known.calls.is_empty();
    // Harts that run it together do not start it together.
    let hart = (device.description().harts > 1).then_some(0);
    let request = Request {
        hart,
        trigger_hart: hart,
        until: Some(END.into()),
        max_cycles: Some(LONGEST),
        calls,
        ..Request::default()
    };
    super::measure(device, &known.program, &request).await
}

fn count(profile: &Profile, function: &str, event: &str) -> u64 {
    profile.rows.iter().find(|row| row.name == function).and_then(|row| row.counts.get(event).copied()).unwrap_or(0)
}

/// Some CPUs add an offset to the address that they are told to start at.
fn late_start(known: &Known, profile: &Profile) -> Option<EventFinding> {
    let mut after = known.counts.iter().skip(1);
    let is_right_after = after.all(|(function, counts)| count(profile, function, "instructions") == counts[0]);
    let skipped =
        LEAD_IN.1.checked_sub(count(profile, LEAD_IN.0, "instructions")).filter(|it| is_right_after && *it > 1)?;
    let detail = format!(
        "the CPU starts {0:#x} bytes after the address that it is given; in place of `entry`, write `boot = {0:#x}`",
        4 * skipped
    );
    Some(finding("start", Verdict::Wrong, detail))
}

fn judge(event: &str, known: &Known, profile: &Profile) -> EventFinding {
    let total = profile.total[event];
    if let Some(column) = EVENTS.iter().position(|name| *name == event) {
        let rows =
            known.counts.iter().map(|(function, counts)| (*function, counts[column], count(profile, function, event)));
        let mut all = rows.chain([("no function", 0, profile.other[event])]);
        let Some((function, wanted, found)) = all.find(|(_, wanted, found)| wanted != found) else {
            return finding(event, Verdict::Right, format!("{total}, each in its function"));
        };
        let cure = match known.counts.iter().map(|(_, counts)| counts[column]).sum::<u64>() == total {
            true => "the total is right, so use `delay` to line its signal up with cpu.pc",
            false => "check its signal",
        };
        return finding(event, Verdict::Wrong, format!("{found} {event} in `{function}`, not {wanted}; {cure}"));
    }
    let stores: u64 = known.counts.iter().map(|(_, counts)| counts[2]).sum();
    let idle =
        profile.total.get("cycles").zip(profile.total.get("instructions")).map(|(all, busy)| all.saturating_sub(*busy));
    let (verdict, detail) = match event {
        "cycles" if profile.other[event] == 0 => (Verdict::Right, format!("{total}, each in a function")),
        "cycles" => (Verdict::Wrong, format!("{} are outside the program; check cpu.pc_valid", profile.other[event])),
        "bus_writes" if total == stores => (Verdict::Right, format!("{total}, one for each store")),
        "muldiv_stalls" | "sleep_cycles" if total > 0 => {
            (Verdict::Wrong, format!("{total}, in a program that gives no cause"))
        }
        _ if event.ends_with("_stalls") && idle.is_some_and(|idle| total > idle) => {
            (Verdict::Wrong, format!("{total}, and only {} clocks retire nothing", idle.unwrap_or(0)))
        }
        _ => (Verdict::Untried, format!("{total}, which depends on the CPU")),
    };
    finding(event, verdict, detail)
}
