//! What a waveform showed beside the counts: whether it is of this program, and whether the counts can be trusted.

use super::RunError;
use crate::device::{CoreStatus, Stop};
use crate::request::By;
use crate::schedule::Method;
use crate::wave::{Note, Playback, Seen};

/// Gives why the counts are not exact, if they are not, and warnings.
pub(super) fn judge(
    playback: &Playback,
    status: &CoreStatus,
    method: &Method,
) -> Result<(Option<String>, Vec<String>), RunError> {
    // A count that ends at an address has looked at one more clock than it ran.
    let clocks = status.elapsed.0 + u64::from(status.stop != Some(Stop::Limit));
    let notes: Vec<&Note> = playback.notes.iter().filter(|note| note.after < clocks).collect();
    let (question, mut warnings) = (&method.question, playback.warnings().to_vec());
    let uses_contexts = question.request.splits_contexts()
        || method.atlas.is_some()
        || method.modes != Default::default()
        || method.following.settings.is_some();
    let mut doubt = notes.iter().find_map(|note| match &note.seen {
        Seen::Doubt(why) => Some(format!("{why} {}", playback.moment(note))),
        Seen::DoubtOfContext(why) if uses_contexts => Some(format!("{why} {}", playback.moment(note))),
        _ => None,
    });
    check_program(playback, &notes, method, status.stop == Some(Stop::Halted), doubt.as_deref())?;

    if let Some(restart) = notes.iter().find(|note| matches!(note.seen, Seen::Restart) && note.after < status.elapsed.0)
    {
        let when = format!("the CPU starts again after a reset at {}", playback.moment(restart));
        if question.request.calls || question.region.is_some() || method.finer.is_some_and(|by| by == By::Loop) {
            doubt.get_or_insert(format!("{when}, which calls, regions and loops do not follow"));
        } else {
            warnings.push(format!("{when}, and the counts are of all its runs"));
        }
    }
    if playback.joined_late && question.from.is_none() && question.region.is_none() {
        doubt.get_or_insert(
            "the waveform starts with no reset, so the causes of its first stalls are unknown without --from".into(),
        );
    }
    warnings.extend(doubt.iter().map(|why| format!("the profile is not exact: {why}")));
    Ok((doubt, warnings))
}

fn check_program(
    playback: &Playback,
    notes: &[&Note],
    Method { board, program, question, .. }: &Method,
    is_whole: bool,
    doubt: Option<&str>,
) -> Result<(), RunError> {
    let (file, name) = (playback.name(), &program.name);
    let retired = notes.iter().filter_map(|note| match note.seen {
        Seen::Retired(hart, pc, word) if hart == question.part.hart => Some((pc, word, *note)),
        _ => None,
    });
    let (mut first, mut is_its_own, mut stranger) = (None, program.functions().is_empty(), None);
    for (pc, word, note) in retired {
        first.get_or_insert(pc);
        // Another process may have the same addresses.
        match word.zip(word.and_then(|word| program.contradicts(pc, word))) {
            Some((word, own)) => stranger = stranger.or(Some((pc, word, own, note))),
            None => is_its_own |= program.function_at(pc).is_some(),
        }
    }
    let refusal = match (stranger.filter(|_| !board.privileges || !is_its_own), first, doubt) {
        (Some((pc, word, own, note)), ..) => format!(
            "{file} is not a run of {name}: at {} the CPU retired {word:#010x} at {}, where the program has {own:#010x}; \
            give the very build that was simulated",
            playback.moment(note),
            program.place(pc)
        ),
        _ if !is_whole || first.is_none() && question.part.is_further => return Ok(()),
        (_, None, Some(why)) => format!("no instruction retires in {file}: {why}"),
        (_, None, None) => {
            format!(
                "no instruction retires in {file}, with {}; set cpu.clock and cpu.reset in a design",
                playback.pace()
            )
        }
        (_, Some(first), _) if !is_its_own => format!(
            "{file} is not a run of {name}: none of its instructions, which start at {first}, is in a function of that program"
        ),
        _ => return Ok(()),
    };
    Err(RunError::Impossible(refusal))
}
