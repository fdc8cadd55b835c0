//! Users' files. Each is kept under a hash, so that its name is never a path.

use super::{NOW, Store, StoreError, sync_folder, writing};
use crate::daemon::wire::Upload;
use crate::files::{self, FileError};
use crate::program::{LARGEST_FILE, Source};
use rusqlite::{OptionalExtension, params};
use sha2::{Digest, Sha256};
use std::io::Write;
use std::path::PathBuf;
use tempfile::NamedTempFile;

pub(super) const FOLDER: &str = "uploads";

/// The upload that a file of this name would hold.
pub(super) fn id_of(file: &str) -> Option<&str> {
    (file.len() == 64 && file.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(file)
}

/// An upload on its way in. It vanishes unless it is kept.
pub(in crate::daemon) struct Incoming {
    name: String,
    draft: NamedTempFile,
    hash: Sha256,
    pub bytes: u64,
}

impl Incoming {
    pub fn append(&mut self, bytes: &[u8]) -> Result<(), StoreError> {
        self.hash.update(bytes);
        self.bytes += bytes.len() as u64;
        Ok(self.draft.write_all(bytes).map_err(writing(self.draft.path()))?)
    }
}

impl Store {
    pub(in crate::daemon) fn receive(&self, name: &str) -> Result<Incoming, StoreError> {
        let folder = self.folder.join(FOLDER);
        let draft = NamedTempFile::new_in(&folder).map_err(writing(&folder))?;
        Ok(Incoming { name: name.into(), draft, hash: Sha256::new_with_prefix(Sha256::digest(name)), bytes: 0 })
    }

    pub(in crate::daemon) fn keep(&self, incoming: Incoming) -> Result<Upload, StoreError> {
        let Incoming { name, draft, hash, bytes } = incoming;
        let upload = Upload { id: hex::encode(hash.finalize()), name, bytes };
        let path = self.upload_path(&upload);
        draft.as_file().sync_all().map_err(writing(&path))?;
        // The lock keeps `forget_unused_uploads` from coming between the file and its row.
        let database = self.database();
        draft.persist(&path).map_err(|error| FileError::Write(path, error.error))?;
        sync_folder(&self.folder.join(FOLDER))?;
        let insert = format!("INSERT INTO uploads VALUES (?, ?, ?, {NOW}) ON CONFLICT DO UPDATE SET sent_at = {NOW}");
        database.execute(&insert, params![upload.id, upload.name, bytes as i64])?;
        Ok(upload)
    }

    pub(in crate::daemon) fn upload(&self, id: &str) -> Result<Upload, StoreError> {
        let found = self.database().query_row("SELECT id, name, bytes FROM uploads WHERE id = ?", [id], |row| {
            Ok(Upload { id: row.get(0)?, name: row.get(1)?, bytes: row.get::<_, i64>(2)? as u64 })
        });
        found.optional()?.ok_or_else(|| StoreError::NoUpload(id.chars().take(64).collect()))
    }

    pub(in crate::daemon) fn upload_path(&self, upload: &Upload) -> PathBuf {
        self.folder.join(FOLDER).join(&upload.id)
    }

    pub(in crate::daemon) fn read_upload(&self, id: &str) -> Result<Source, StoreError> {
        let upload = self.upload(id)?;
        Ok(Source { bytes: files::read(&self.upload_path(&upload), LARGEST_FILE)?, name: upload.name })
    }

    /// `age` is one of SQLite's time shifts.
    pub(super) fn forget_unused_uploads(&self, age: &str) -> Result<(), StoreError> {
        let database = self.database();
        let forget = "DELETE FROM uploads WHERE sent_at < strftime('%Y-%m-%dT%H:%M:%fZ', 'now', ?)
            AND id NOT IN (SELECT upload FROM uses) RETURNING id";
        let ids: Vec<String> =
            database.prepare(forget)?.query_map([age], |row| row.get(0))?.collect::<Result<_, _>>()?;
        for id in ids {
            // The next start removes what is left.
            let _ = std::fs::remove_file(self.folder.join(FOLDER).join(id));
        }
        Ok(())
    }
}
