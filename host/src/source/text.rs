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
    let Some(source) = &mut profile.source else { return Vec::new() };
    let mut wanted: BTreeMap<&str, BTreeSet<u32>> = BTreeMap::new();
    let instructions = source.listings.iter().flat_map(|listing| &listing.pieces).flat_map(|piece| &piece.instructions);
    for frame in instructions.flat_map(|instruction| &instruction.frames) {
        if let Some((file, line)) = frame.file.as_deref().zip(frame.line) {
            wanted.entry(file).or_default().insert(line);
        }
    }
    let mut warnings = Vec::new();
    for (file, numbers) in wanted {
        let Some(path) = locate(file, folders) else { continue };
        let bytes = match files::read(&path, LARGEST_SOURCE) {
            Ok(bytes) => bytes,
            Err(error) => {
                warnings.push(error.to_string());
                continue;
            }
        };
        let changed = path.metadata().and_then(|facts| facts.modified()).ok();
        if changed.zip(built).is_some_and(|(changed, built)| changed > built) {
            warnings
                .push(format!("{} is newer than the program, so its lines may have moved; rebuild", path.display()));
        }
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

fn locate(file: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let parts: Vec<&str> = file.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    let ends = (0..parts.len()).map(|skipped| parts[skipped..].join("/"));
    let under = ends.flat_map(|end| folders.iter().map(move |folder| folder.join(&end)));
    under.chain([Path::new(file).to_owned()]).find(|path| path.is_file())
}
