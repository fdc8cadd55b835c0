//! Copies the text of the source lines that a profile names into it.

use crate::files::{self, MIB};
use crate::profile::Profile;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The largest source file. SQLite's amalgamation is 9 MiB.
const LARGEST_SOURCE: u64 = 32 * MIB;
/// Up to this many lines without code are kept between two with it, so that the text reads on.
const GAP: u32 = 6;

/// Looks for each file under `folders`, by ever shorter ends of its path, and then where the
/// compiler saw it. `built` is when the program was. Gives warnings.
pub fn attach_text(profile: &mut Profile, folders: &[PathBuf], built: Option<SystemTime>) -> Vec<String> {
    attach(profile, |file, _, warnings| {
        let path = locate(file, folders)?;
        let changed = path.metadata().and_then(|facts| facts.modified()).ok();
        if changed.zip(built).is_some_and(|(changed, built)| changed > built) {
            warnings
                .push(format!("{} is newer than the program, so its lines may have moved; rebuild", path.display()));
        }
        Some(path)
    })
}

/// As [`attach_text`], for a program that may not name a path. It reads only the `given` files, each
/// a name without folders and the place where it is kept.
pub fn attach_given_text(profile: &mut Profile, given: &[(String, PathBuf)]) -> Vec<String> {
    attach(profile, |file, all, warnings| {
        let name = parts(file).last()?;
        let mut found = given.iter().filter(|(given, _)| given == name);
        let (_, path) = found.next()?;
        let is_namesake = |other: &&str| parts(other).last() == Some(name) && parts(other).ne(parts(file));
        if found.next().is_some() || all.iter().any(is_namesake) {
            warnings.push(format!("several source files are named {name}, so the text of {file} is left out"));
            return None;
        }
        Some(path.clone())
    })
}

/// `find` is given a file, all the files, and a list for its warnings.
fn attach(profile: &mut Profile, find: impl Fn(&str, &[&str], &mut Vec<String>) -> Option<PathBuf>) -> Vec<String> {
    let Some(source) = &mut profile.source else { return Vec::new() };
    let mut wanted: BTreeMap<&str, BTreeSet<u32>> = BTreeMap::new();
    let instructions = source.listings.iter().flat_map(|listing| &listing.pieces).flat_map(|piece| &piece.instructions);
    for frame in instructions.flat_map(|instruction| &instruction.frames) {
        if let Some((file, line)) = frame.file.as_deref().zip(frame.line) {
            wanted.entry(file).or_default().insert(line);
        }
    }
    let (all, mut warnings): (Vec<&str>, _) = (wanted.keys().copied().collect(), Vec::new());
    for (file, numbers) in wanted {
        let Some(path) = find(file, &all, &mut warnings) else { continue };
        let bytes = match files::read(&path, LARGEST_SOURCE) {
            Ok(bytes) => bytes,
            Err(error) => {
                warnings.push(error.to_string());
                continue;
            }
        };
        // A compiler ends a line at any of the three endings, and takes any bytes in a comment.
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        let is_near = |number: u32| {
            let (before, after) = (numbers.range(..=number).next_back(), numbers.range(number..).next());
            before.zip(after).is_some_and(|(before, after)| after - before <= GAP + 1)
        };
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(number, _)| is_near(*number));
        source.files.insert(file.into(), lines.map(|(number, line)| (number, line.trim_end().into())).collect());
    }
    warnings
}

fn parts(file: &str) -> impl Iterator<Item = &str> {
    file.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}

fn locate(file: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let parts: Vec<&str> = parts(file).collect();
    let ends = (0..parts.len()).map(|skipped| parts[skipped..].join("/"));
    let under = ends.flat_map(|end| folders.iter().map(move |folder| folder.join(&end)));
    under.chain([Path::new(file).to_owned()]).find(|path| path.is_file())
}
