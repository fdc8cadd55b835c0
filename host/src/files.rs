//! Reading users' files within a limit, and replacing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// One mebibyte.
pub const MIB: u64 = 1 << 20;

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The system refused to read it.
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    /// The system refused to write it. What it held before is unchanged.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    /// It is longer than the given number of bytes.
    #[error("{} is over the limit of {} MiB for such a file; check that it is the right one", .0.display(), .1 / MIB)]
    TooLarge(PathBuf, u64),
}

/// The bytes of a file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let failed = |error| FileError::Read(path.into(), error);
    let file = File::open(path).map_err(failed)?;
    let stated = file.metadata().map_err(failed)?.len();
    let mut bytes = Vec::with_capacity(if stated > limit { 0 } else { stated as usize + 1 });
    if stated > limit || file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)? as u64 > limit {
        return Err(FileError::TooLarge(path.into(), limit));
    }
    Ok(bytes)
}

/// The text of a file: UTF-8, or whatever its byte order mark says.
pub fn read_text(path: &Path, limit: u64) -> Result<String, FileError> {
    Ok(encoding_rs::UTF_8.decode(&read(path, limit)?).0.into_owned())
}

/// Replaces a file, so that a crash or a full disk leaves the old contents or the new.
pub fn write(path: &Path, contents: &[u8]) -> Result<(), FileError> {
    replace(path, contents, 0o666).map_err(|error| FileError::Write(path.into(), error))
}

/// Fails now if [`write()`] would fail for want of a folder or of permission, before long work is done.
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    let result = match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => Ok(()),
        _ => tempfile::tempfile_in(folder_of(path)).map(drop),
    };
    result.map_err(|error| FileError::Write(path.into(), error))
}

pub(crate) fn replace(path: &Path, contents: &[u8], mode: u32) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe must be written to, not replaced.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, contents);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let permissions = existing.map_or(fs::Permissions::from_mode(mode), |existing| existing.permissions());
    let mut draft = tempfile::Builder::new().permissions(permissions).tempfile_in(folder_of(&target))?;
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
