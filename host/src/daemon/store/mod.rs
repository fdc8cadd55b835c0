//! What the daemon keeps: an SQLite database, and files beside it.
//!
//! A file is whole and on the disk before a row names it, and outlives the row. So a kill at any
//! moment leaves at worst a file that nothing names, which the next start removes.

mod history;
mod runs;
mod tokens;
mod uploads;

pub(super) use runs::Ending;
pub use tokens::Token;
pub(super) use uploads::Incoming;

use super::wire::RunId;
use crate::files::FileError;
use crate::profile::ProfileError;
use rusqlite::{Connection, Params, Row, TransactionBehavior};
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Entry n takes the schema from version n to n + 1. One that has been released never changes.
const MIGRATIONS: [&str; 2] = [include_str!("1.sql"), include_str!("2.sql")];
const DATABASE: &str = "lab.sqlite";
/// The time, as SQL.
const NOW: &str = "strftime('%Y-%m-%dT%H:%M:%fZ')";

/// Why something could not be stored or found.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A stored profile could not be read.
    #[error(transparent)]
    Profile(#[from] ProfileError),
    /// SQLite failed.
    #[error("the database {DATABASE} failed: {0}; check the data folder and its disk")]
    Database(#[from] rusqlite::Error),
    /// A later statsmod wrote the database.
    #[error("{} has schema version {}, and this statsmod reads up to {}; upgrade statsmod", .0.display(), .1, MIGRATIONS.len())]
    Newer(PathBuf, u32),
    /// The folder has no database, and files where ours would go.
    #[error("{} is not empty, and there is no {DATABASE} beside it; restore that, or give another folder with --data", .0.display())]
    Occupied(PathBuf),
    /// Another daemon has the folder.
    #[error("another daemon is using {}; stop it, or give another folder with --data", .0.display())]
    InUse(PathBuf),
    /// A token's name is taken, unknown or malformed.
    #[error("{0}")]
    Token(String),
    /// No run has this number.
    #[error("there is no run {0}")]
    NoRun(RunId),
    /// The run has no counts.
    #[error("run {0} has no profile; see its state")]
    NoProfile(RunId),
    /// The run is queued or running.
    #[error("run {0} has not ended; cancel it first")]
    NotEnded(RunId),
    /// No upload has this id.
    #[error("there is no upload `{0}`; send the file to /api/v1/uploads, and give the id that comes back")]
    NoUpload(String),
    /// The board, and its limit.
    #[error("the queue of `{0}` is full, with {1} runs; try again later")]
    QueueFull(String, u32),
    /// The limit, in MiB.
    #[error("the lab's storage of {0} MiB is full; delete old runs, or raise limits.storage_mib")]
    Full(u32),
}

impl StoreError {
    pub(super) fn is_a_full_disk(&self) -> bool {
        match self {
            Self::File(FileError::Write(_, error)) | Self::Profile(ProfileError::File(FileError::Write(_, error))) => {
                matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
            }
            Self::Database(error) => error.sqlite_error_code() == Some(rusqlite::ErrorCode::DiskFull),
            _ => false,
        }
    }
}

/// The data folder.
pub struct Store {
    folder: PathBuf,
    database: Mutex<Connection>,
    /// It keeps a second daemon out.
    _lock: Option<File>,
}

fn writing(path: &Path) -> impl FnOnce(std::io::Error) -> FileError {
    |error| FileError::Write(path.into(), error)
}

/// Puts a folder's entries on the disk.
fn sync_folder(folder: &Path) -> Result<(), FileError> {
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(writing(folder))
}

/// Only one daemon at a time has this.
fn lock(folder: &Path) -> Result<File, StoreError> {
    let path = folder.join("lock");
    let lock = File::create(&path).map_err(writing(&path))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => Err(StoreError::InUse(folder.into())),
        locked => Ok(locked.map(|()| lock).map_err(|error| FileError::Write(path, error.into()))?),
    }
}

impl Store {
    /// Whether `folder` holds a lab's data.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(DATABASE).exists()
    }

    /// Opens `folder`, whether or not a daemon is using it. It makes the folder, or upgrades it, if need be.
    pub fn open(folder: PathBuf) -> Result<Self, StoreError> {
        for part in [uploads::FOLDER, runs::FOLDER].map(|part| folder.join(part)) {
            if !Self::is_in(&folder) && fs::read_dir(&part).is_ok_and(|mut entries| entries.next().is_some()) {
                return Err(StoreError::Occupied(part));
            }
            DirBuilder::new().recursive(true).mode(0o700).create(part).map_err(writing(&folder))?;
        }
        let mut database = Connection::open(folder.join(DATABASE))?;
        database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")?;
        let upgrade = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let version: u32 = upgrade.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let steps = MIGRATIONS.get(version as usize..).ok_or(StoreError::Newer(folder.join(DATABASE), version))?;
        // An earlier release that is still at work would not heed what is new, such as a token's role.
        let _lock = (version > 0 && !steps.is_empty()).then(|| lock(&folder)).transpose()?;
        steps.iter().try_for_each(|step| upgrade.execute_batch(step))?;
        upgrade.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
        upgrade.commit()?;
        Ok(Self { folder, database: Mutex::new(database), _lock: None })
    }

    /// Opens `folder` for the one daemon, and tidies up after the last.
    pub(super) fn own(folder: PathBuf) -> Result<Self, StoreError> {
        let store = Self::open(folder)?;
        let lock = lock(&store.folder)?;
        store.interrupt_running()?;
        store.describe_older_runs()?;
        store.remove_strays(uploads::FOLDER, uploads::id_of, "SELECT 1 FROM uploads WHERE id = ?")?;
        store.remove_strays(runs::FOLDER, runs::id_of, "SELECT 1 FROM runs WHERE id = ?")?;
        Ok(Self { _lock: Some(lock), ..store })
    }

    fn database(&self) -> MutexGuard<'_, Connection> {
        self.database.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each row that `query` finds, as `read` reads it.
    fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, StoreError> {
        Ok(self.database().prepare(query)?.query_map(values, read)?.collect::<Result<_, _>>()?)
    }

    /// Removes the drafts in `part`, and the files of ours there whose row `query` does not find.
    fn remove_strays(&self, part: &str, id_of: fn(&str) -> Option<&str>, query: &str) -> Result<(), StoreError> {
        let (folder, database) = (self.folder.join(part), self.database());
        let mut named = database.prepare(query)?;
        for entry in fs::read_dir(&folder).map_err(writing(&folder))?.flatten().filter(|entry| entry.path().is_file()) {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_draft = name.starts_with(".tmp") && name.len() == ".tmpXXXXXX".len();
            if id_of(&name).map_or(Ok(is_draft), |id| named.exists([id]).map(|exists| !exists))? {
                fs::remove_file(entry.path()).map_err(writing(&entry.path()))?;
            }
        }
        Ok(())
    }

    /// Fails if `more` bytes would take it past `limit_mib`. An upload that no run uses is kept for a
    /// day, or for ten minutes if its room is needed.
    pub(super) fn check_room(&self, more: u64, limit_mib: u32) -> Result<(), StoreError> {
        for age in ["-1 day", "-10 minutes"] {
            self.forget_unused_uploads(age)?;
            let sizes = "SELECT (SELECT total(bytes) FROM uploads) + (SELECT total(bytes) FROM runs)";
            let used: f64 = self.database().query_row(sizes, [], |row| row.get(0))?;
            if used as u64 + more <= u64::from(limit_mib) << 20 {
                return Ok(());
            }
        }
        Err(StoreError::Full(limit_mib))
    }
}
