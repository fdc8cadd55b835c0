//! Tasks, interrupts, intervals and dumps in the JSON trace format that Perfetto and Chrome open.

use super::ReportError;
use crate::profile::{Counts, Profile, Slice};
use serde_json::{Map, Value, json};

/// The numbers of two tracks. The tasks' follow them.
const GAPS: usize = 2;
const HANDLERS: usize = 3;

/// Perfetto makes whole nanoseconds of a slice's start and of its length, each by itself, and some versions round
/// down. So this is never below `nanoseconds`, even by the last bit.
fn microseconds(nanoseconds: u128) -> f64 {
    let nearest = nanoseconds as f64 / 1e3;
    if nearest * 1e3 < nanoseconds as f64 { nearest.next_up() } else { nearest }
}

/// Each slice holds its exact counts. The counter tracks are per clock, so a merged interval does not look busier.
pub(super) fn render(profile: &Profile) -> Result<String, ReportError> {
    super::Format::Perfetto.suits(profile).then_some(()).ok_or(ReportError::NoTime)?;
    let title = format!("{}, {}", profile.origin.program.as_deref().unwrap_or("program"), super::verdict(profile));
    let mut events = process(profile, 1, &title);
    for (id, own) in (2..).zip(&profile.harts).filter(|(_, own)| own.slices().next().is_some()) {
        events.extend(process(own, id, &format!("hart {}", own.origin.hart.unwrap_or_default())));
    }
    let lines: Vec<String> = events.iter().map(Value::to_string).collect();
    Ok(format!("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{}\n]}}\n", lines.join(",\n")))
}

/// Each hart is a process of its own, after that of their sum.
fn process(profile: &Profile, pid: usize, title: &str) -> Vec<Value> {
    // With no clock rate, a clock is shown as a microsecond.
    let hz = profile.origin.clock_hz.filter(|hz| *hz > 0).unwrap_or(1_000_000);
    let nanoseconds = |clock: u64| (u128::from(clock) * 1_000_000_000 + u128::from(hz / 2)) / u128::from(hz);
    let time = |clock: u64| microseconds(nanoseconds(clock));
    let mut events = vec![json!({"ph": "M", "pid": pid, "name": "process_name", "args": {"name": title}})];
    let span = |thread: usize, name: &str, (start, end): (u64, u64), details: Value| {
        let length = microseconds(nanoseconds(end).saturating_sub(nanoseconds(start)));
        json!({"ph": "X", "pid": pid, "tid": thread, "ts": time(start), "dur": length, "name": name, "args": details})
    };
    if let Some(realtime) = &profile.realtime {
        let tasks = realtime.tasks.iter().map(|task| task.name.as_str());
        let threads = (GAPS..).zip(["(not recorded)", "interrupts"].into_iter().chain(tasks));
        events.extend(threads.map(
            |(id, name)| json!({"ph": "M", "pid": pid, "tid": id, "name": "thread_name", "args": {"name": name}}),
        ));
        let clocks = |start: u64, end: u64| json!({"first_cycle": start, "cycles": end.saturating_sub(start)});
        let gaps = realtime.gaps.iter().copied().chain(realtime.listed_until.map(|until| (until, realtime.cycles)));
        events.extend(gaps.map(|(start, end)| span(GAPS, "gap", (start, end), clocks(start, end))));
        for &(start, end, line, latency) in &realtime.handlers {
            let mut details = clocks(start, end);
            details["latency"] = json!(latency);
            events.push(span(HANDLERS, &realtime.interrupts[line].name, (start, end), details));
        }
        for &(start, end, task) in &realtime.runs {
            events.push(span(HANDLERS + 1 + task, &realtime.tasks[task].name, (start, end), clocks(start, end)));
        }
    }
    let counters = |slice: &Slice, at: u64, scale: f64| -> Vec<Value> {
        let track = |name: String, counts: &Counts| {
            let rates: Map<_, _> = counts.iter().map(|(event, n)| (event.clone(), json!(*n as f64 * scale))).collect();
            json!({"ph": "C", "pid": pid, "ts": time(at), "name": name, "args": rates})
        };
        let rows = slice.rows.iter().map(|(name, counts)| track(format!("{name}, per clock:"), counts));
        [track("(all code), per clock:".into(), &slice.total)].into_iter().chain(rows).collect()
    };
    let details = |slice: &Slice| json!({"first_cycle": slice.start, "total": slice.total, "rows": slice.rows});
    if let Some(timeline) = &profile.timeline {
        for slice in &timeline.intervals {
            let length = slice.end.saturating_sub(slice.start);
            let name = if length > timeline.interval { "merged intervals" } else { "interval" };
            events.push(span(1, name, (slice.start, slice.end), details(slice)));
            events.extend(counters(slice, slice.start, 1.0 / length.max(1) as f64));
        }
        events.extend(timeline.intervals.last().iter().flat_map(|last| counters(last, last.end, 0.0)));
    }
    // Dumps since one reset overlap, so each is a moment.
    for (number, dump) in (1..).zip(&profile.dumps) {
        let (at, name) = (time(dump.end), format!("dump {number}"));
        events.push(json!({"ph": "i", "s": "t", "pid": pid, "tid": 1, "ts": at, "name": name, "args": details(dump)}));
    }
    if let Some(sampled) = &profile.sampled {
        let name = if sampled.simulated { "simulated power:" } else { "power:" };
        let point = |(seconds, watts): &(f64, f64)| json!({"ph": "C", "pid": pid, "ts": 1e6 * seconds, "name": name, "args": {"watts": watts}});
        // A counter holds its value until the next, so a gap needs a 0.
        for unbroken in sampled.stretches().chunk_by(|a, b| a.1 == b.0) {
            let gap = unbroken.last().map(|(_, end, _)| (*end, 0.0));
            events.extend(unbroken.iter().map(|(start, _, watts)| (*start, *watts)).chain(gap).map(|it| point(&it)));
        }
    }
    events
}
