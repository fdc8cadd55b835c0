//! A run as a command line.

use super::wire::Submission;
use crate::request::Request;
use serde_json::json;
use std::collections::HashMap;

/// The history shows no more of one option than this many characters.
const LONGEST_ASKED: usize = 100;

fn for_a_shell(words: impl IntoIterator<Item = String>) -> String {
    let quoted = |word: String| shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned();
    // A comma is safe, and a list with quotation marks is harder to read.
    let is_plain =
        |word: &String| !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || "-_.,=".contains(it));
    words.into_iter().map(|word| if is_plain(&word) { word } else { quoted(word) }).collect::<Vec<_>>().join(" ")
}

/// The start of each of its options.
pub(super) fn asked(request: &Submission) -> String {
    let start =
        |all: String| all.char_indices().nth(LONGEST_ASKED).map(|(cut, _)| format!("{}…", &all[..cut])).unwrap_or(all);
    request.options.to_flags().into_iter().map(for_a_shell).map(start).collect::<Vec<_>>().join(" ")
}

/// It is the same for two runs if their totals are of the same stretch of the program.
pub(super) fn clocks(request: &Submission) -> String {
    let Request { from, until, inside, every, skip, times, markers, cycles, .. } = &request.options;
    let Request { context, task, modes, hart, trigger_hart, attach, .. } = &request.options;
    let when = json!([from, until, inside, every, skip, times, markers, cycles]);
    let what = json!([request.entry, request.entry_name, Vec::from_iter(request.hart_programs.keys())]);
    json!([when, what, context, task, modes, hart, trigger_hart, attach, request.waveform.is_some()]).to_string()
}

/// The command that asks for it again, but for `--server`. `name_of` gives an upload's name.
pub(super) fn whole(request: &Submission, name_of: impl Fn(&str) -> String) -> String {
    // Uploads have no folders, so those that share a name are put in numbered ones.
    let (mut uses, mut paths) = (HashMap::new(), HashMap::new());
    for id in request.uploads() {
        paths.entry(id).or_insert_with(|| {
            let name = name_of(id);
            let number = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if number == 1 { name } else { format!("{number}/{name}") }
        });
    }
    let name_of = |id: &str| paths[id].clone();
    let file = |id: &str| Some(name_of(id)).map(|name| if name.starts_with('-') { format!("./{name}") } else { name });
    let (waveform, hex) = (request.waveform.as_ref(), |address: u32| format!("{address:#x}"));
    let once = [
        ("--isa", request.isa.and_then(|isa| json!(isa).as_str().map(String::from))),
        ("--load-address", request.load_address.map(hex)),
        ("--entry", request.entry_name.clone().or(request.entry.map(hex))),
        ("--boot", request.boot.as_deref().and_then(file)),
        ("--kernel", request.kernel.as_deref().and_then(file)),
        ("--device", waveform.map(|it| format!("wave:{}", name_of(&it.file)))),
        ("--design", waveform.and_then(|it| file(it.design.as_ref()?))),
        ("--scope", waveform.and_then(|it| it.scope.clone())),
        ("--bitfile", request.bitfile.as_deref().and_then(file)),
        ("--board", request.board.clone()),
    ];
    let of_files = (request.symbol_files().map(|id| ("--symbols", file(id))))
        .chain(
            request.hart_programs.iter().map(|(hart, id)| ("--hart-program", Some(format!("{hart}={}", name_of(id))))),
        )
        .chain(request.sources.iter().map(|id| ("--send-source", file(id))))
        .chain(once)
        .filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
    let start = ["statsmod".into(), "profile".into()].into_iter().chain(file(&request.program));
    for_a_shell(start.chain(request.options.to_flags().concat()).chain(of_files.flatten()))
}
