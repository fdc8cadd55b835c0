//! Copies the text of the source lines that a profile names into it.

mod moved;

use super::paths;
use crate::files::{self, MIB};
use crate::profile::{Profile, Source};
use moved::Moved;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The largest source file. SQLite's amalgamation is 9 MiB.
const LARGEST_SOURCE: u64 = 32 * MIB;
/// Up to this many lines without code are kept between two with it, so that the text reads on.
const GAP: u32 = 6;

enum Found {
    At(PathBuf),
    /// With the warning that says why.
    InDoubt(String),
    Nowhere,
}

/// What a profile needs of one file.
#[derive(Default)]
struct Wanted {
    numbers: BTreeSet<u32>,
    /// Some of its code is in a function whose name is not reserved for the compiler's run-time library.
    is_own: bool,
}

/// Looks for each file under `folders`, at any depth, and then where the compiler saw it. `built` is when the program
/// was. Gives warnings.
pub fn attach_text(profile: &mut Profile, folders: &[PathBuf], built: Option<SystemTime>) -> Vec<String> {
    if !profile.harts.is_empty() {
        return for_harts(profile, |hart| attach_text(hart, folders, built));
    }
    let covered = covered(profile);
    let Some(source) = &mut profile.source else { return Vec::new() };
    let (known, mut warnings) = (known(source), Vec::new());
    let moved = Moved::new(&known.iter().map(String::as_str).collect(), folders);
    let missing = attach(source, covered, &mut warnings, |file, warnings| {
        let found = moved.find(file);
        if let Found::At(path) = &found
            && path.metadata().and_then(|facts| facts.modified()).is_ok_and(|at| built.is_some_and(|built| at > built))
        {
            warnings
                .push(format!("{} is newer than the program, so its lines may have moved; rebuild", path.display()));
        }
        found
    });
    warnings
        .extend(missing.map(|files| format!("found no source text for {files}; give its folder with --source-dir")));
    warnings
}

/// As [`attach_text`], for a program that may not name a path. It reads only the `given` files, each
/// a name without folders and the place where it is kept.
pub fn attach_given_text(profile: &mut Profile, given: &[(String, PathBuf)]) -> Vec<String> {
    if !profile.harts.is_empty() {
        return for_harts(profile, |hart| attach_given_text(hart, given));
    }
    let covered = covered(profile);
    let Some(source) = profile.source.as_mut().filter(|_| !given.is_empty()) else { return Vec::new() };
    let (namesakes, mut warnings) = (paths::namesakes(&known(source)), Vec::new());
    let missing = attach(source, covered, &mut warnings, |file, _| {
        let name = paths::name(file);
        match given.iter().filter(|(given, _)| given == name).collect::<Vec<_>>()[..] {
            [] => Found::Nowhere,
            [(_, path)] if !namesakes.contains_key(file) => Found::At(path.clone()),
            _ => Found::InDoubt(format!("several source files are named {name}, so the text of {file} is left out")),
        }
    });
    warnings.extend(missing.map(|files| format!("found no source text for {files}; upload it with the program")));
    warnings
}

fn for_harts(profile: &mut Profile, attach: impl FnMut(&mut Profile) -> Vec<String>) -> Vec<String> {
    profile.harts.iter_mut().flat_map(attach).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// The lines that never ran are wanted too, if their coverage was asked for.
fn covered(profile: &Profile) -> BTreeMap<String, Wanted> {
    let is_asked = profile.request.as_ref().is_some_and(|request| request.get("coverage").is_some());
    let files = profile.coverage.iter().filter(|_| is_asked).flat_map(|coverage| &coverage.files);
    files
        .map(|(path, file)| (path.clone(), Wanted { numbers: file.lines.keys().copied().collect(), is_own: false }))
        .collect()
}

fn wanted(source: &Source) -> BTreeMap<String, Wanted> {
    let mut wanted: BTreeMap<&str, Wanted> = BTreeMap::new();
    for listing in &source.listings {
        for frame in listing.pieces.iter().flat_map(|piece| &piece.instructions).flat_map(|it| &it.frames) {
            if let Some((file, line)) = frame.file.as_deref().zip(frame.line) {
                let wanted = wanted.entry(file).or_default();
                wanted.numbers.insert(line);
                wanted.is_own |= !listing.function.starts_with('_');
            }
        }
    }
    wanted.into_iter().map(|(file, wanted)| (file.into(), wanted)).collect()
}

/// The files that the listings name, and their namesakes that did not run.
fn known(source: &Source) -> BTreeSet<String> {
    wanted(source).into_keys().chain(source.files.keys().cloned()).collect()
}

/// Notes the `namesakes` that no listing names, each with no text, so that none is later taken for a file that ran.
pub(super) fn note_namesakes<'a>(source: &mut Source, namesakes: impl Iterator<Item = &'a String>) {
    let wanted = wanted(source);
    let names: BTreeSet<&str> = wanted.keys().map(|file| paths::name(file)).collect();
    let idle = namesakes.filter(|file| !wanted.contains_key(*file) && names.contains(paths::name(file)));
    source.files.extend(idle.map(|file| (file.clone(), BTreeMap::new())));
}

/// Gives some of the files that are nowhere, and that a user would miss.
fn attach(
    source: &mut Source,
    mut all: BTreeMap<String, Wanted>,
    warnings: &mut Vec<String>,
    find: impl Fn(&str, &mut Vec<String>) -> Found,
) -> Option<String> {
    let mut missing = Vec::new();
    for (file, Wanted { numbers, is_own }) in wanted(source) {
        let wanted = all.entry(file).or_default();
        wanted.numbers.extend(numbers);
        wanted.is_own = is_own;
    }
    for (file, Wanted { numbers, is_own }) in all {
        match find(&file, warnings) {
            Found::At(path) => match excerpt(&path, &numbers) {
                Ok(lines) => drop(source.files.insert(file, lines)),
                Err(error) => warnings.push(error.to_string()),
            },
            // A daemon has supplied it.
            _ if source.files.contains_key(&file) => {}
            Found::InDoubt(why) => warnings.push(why),
            Found::Nowhere => missing.extend(is_own.then_some(file)),
        }
    }
    paths::some_of(&missing)
}

/// The lines at and between `numbers`.
fn excerpt(path: &Path, numbers: &BTreeSet<u32>) -> Result<BTreeMap<u32, String>, files::FileError> {
    let bytes = files::read(path, LARGEST_SOURCE)?;
    // A compiler ends a line at any of the three endings, and takes any bytes in a comment.
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    let is_near = |number: u32| {
        let (before, after) = (numbers.range(..=number).next_back(), numbers.range(number..).next());
        before.zip(after).is_some_and(|(before, after)| after - before <= GAP + 1)
    };
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(number, _)| is_near(*number));
    Ok(lines.map(|(number, line)| (number, line.trim_end().into())).collect())
}
