//! Runs: the queues, the history, and each one's profile and console.

use super::{NOW, Store, StoreError, sync_folder};
use crate::daemon::command;
use crate::daemon::wire::{Run, RunId, RunState, Submission, Summary};
use crate::profile::Profile;
use rusqlite::types::{Assign, FromSqlError};
use rusqlite::{Connection, OptionalExtension, Row, ToSql, params};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::path::PathBuf;

pub(super) const FOLDER: &str = "runs";

/// What [`read_run`] reads.
pub(super) const COLUMNS: &str =
    "id, board, user, program, name, asked, state, submitted_at, started_at, ended_at, error, warnings, result,
    CASE state WHEN 'queued' THEN (SELECT count(*) FROM runs AS other
        WHERE other.board = runs.board AND (other.state = 'running' OR other.state = 'queued' AND other.id < runs.id))
    END AS position";

/// The run that a file of this name would belong to.
pub(super) fn id_of(file: &str) -> Option<&str> {
    file.strip_suffix(".json").or(file.strip_suffix(".console")).filter(|id| id.parse::<u64>().is_ok())
}

/// How a run ended.
pub(in crate::daemon) struct Ending {
    pub state: RunState,
    pub error: Option<String>,
    pub warnings: Vec<String>,
    pub profile: Option<Profile>,
}

impl ToSql for RunId {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(assign)
    }
}

pub(super) fn decode<T: DeserializeOwned>(value: Value) -> rusqlite::Result<T> {
    Ok(serde_json::from_value(value).map_err(|error| FromSqlError::Other(error.into()))?)
}

pub(super) fn read_run(row: &Row) -> rusqlite::Result<Run> {
    Ok(Run {
        id: RunId(row.get("id")?),
        board: row.get("board")?,
        user: row.get("user")?,
        program: row.get("program")?,
        name: row.get("name")?,
        asked: row.get::<_, Option<String>>("asked")?.unwrap_or_default(),
        command: None,
        state: decode(Value::String(row.get("state")?))?,
        submitted_at: row.get("submitted_at")?,
        started_at: row.get("started_at")?,
        ended_at: row.get("ended_at")?,
        error: row.get("error")?,
        warnings: decode(row.get("warnings")?)?,
        request: None,
        position: row.get("position")?,
        waiting: None,
        progress: None,
        result: decode(row.get("result")?)?,
    })
}

fn queue_length(database: &Connection, board: &str) -> rusqlite::Result<u32> {
    database.query_row("SELECT count(*) FROM runs WHERE board = ? AND state = 'queued'", [board], |row| row.get(0))
}

fn check_queue(database: &Connection, board: &str, limit: u32) -> Result<(), StoreError> {
    if queue_length(database, board)? < limit { Ok(()) } else { Err(StoreError::QueueFull(board.into(), limit)) }
}

impl Store {
    pub(in crate::daemon) fn queue_length(&self, board: &str) -> Result<u32, StoreError> {
        Ok(queue_length(&self.database(), board)?)
    }

    pub(in crate::daemon) fn check_queue(&self, board: &str, limit: u32) -> Result<(), StoreError> {
        check_queue(&self.database(), board, limit)
    }

    /// The run is on the disk when this returns.
    pub(in crate::daemon) fn enqueue(
        &self,
        board: &str,
        user: &str,
        request: &Submission,
        limit: u32,
    ) -> Result<RunId, StoreError> {
        let program = self.upload(&request.program)?.name;
        let (asked, clocks) = (command::asked(request), command::clocks(request));
        let mut database = self.database();
        let change = database.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        check_queue(&change, board, limit)?;
        let insert = format!(
            "INSERT INTO runs (board, user, program, request, bytes, name, asked, clocks, submitted_at)
            VALUES (?1, ?2, ?3, ?4, length(?4), ?5, ?6, ?7, {NOW})"
        );
        change.execute(&insert, params![board, user, program, json!(request), request.name, asked, clocks])?;
        let id = RunId(change.last_insert_rowid());
        for upload in request.uploads() {
            change.execute("INSERT OR IGNORE INTO uses VALUES (?, ?)", params![id, upload])?;
        }
        change.commit()?;
        Ok(id)
    }

    /// Without its request.
    pub(in crate::daemon) fn run(&self, id: RunId) -> Result<Run, StoreError> {
        let query = format!("SELECT {COLUMNS} FROM runs WHERE id = ?");
        self.database().query_row(&query, [id], read_run).optional()?.ok_or(StoreError::NoRun(id))
    }

    pub(in crate::daemon) fn request(&self, id: RunId) -> Result<Submission, StoreError> {
        let text = self.database().query_row("SELECT request FROM runs WHERE id = ?", [id], |row| row.get(0));
        let text: String = text.optional()?.ok_or(StoreError::NoRun(id))?;
        // It may be large, so it is parsed without the lock.
        Ok(serde_json::from_str(&text).map_err(|error| rusqlite::Error::from(FromSqlError::Other(error.into())))?)
    }

    pub(in crate::daemon) fn request_bytes(&self, id: RunId) -> Result<u64, StoreError> {
        let query = "SELECT octet_length(request) FROM runs WHERE id = ?";
        let bytes: Option<u32> = self.database().query_row(query, [id], |row| row.get(0)).optional()?;
        bytes.map(u64::from).ok_or(StoreError::NoRun(id))
    }

    /// The oldest run that waits for `board`, or the oldest of them that brings a bitfile.
    pub(in crate::daemon) fn next(
        &self,
        board: &str,
        with_bitfile: bool,
    ) -> Result<Option<(RunId, Submission)>, StoreError> {
        let query = "SELECT id, request FROM runs WHERE board = ? AND state = 'queued'
            AND (NOT ? OR request ->> 'bitfile' IS NOT NULL) ORDER BY id LIMIT 1";
        let read = |row: &Row| Ok((RunId(row.get(0)?), decode(row.get(1)?)?));
        Ok(self.database().query_row(query, params![board, with_bitfile], read).optional()?)
    }

    /// Says whether it was still queued.
    pub(in crate::daemon) fn begin(&self, id: RunId) -> Result<bool, StoreError> {
        let update = format!("UPDATE runs SET state = 'running', started_at = {NOW} WHERE id = ? AND state = 'queued'");
        Ok(self.database().execute(&update, [id])? == 1)
    }

    /// Says whether it was still queued.
    pub(in crate::daemon) fn withdraw(&self, id: RunId, why: &str) -> Result<bool, StoreError> {
        let update = format!(
            "UPDATE runs SET state = 'cancelled', error = ?, ended_at = {NOW} WHERE id = ? AND state = 'queued'"
        );
        Ok(self.database().execute(&update, params![why, id])? == 1)
    }

    pub(in crate::daemon) fn end(&self, id: RunId, ending: &Ending) -> Result<(), StoreError> {
        if let Some(profile) = &ending.profile {
            profile.write(&self.file_of(id, "json"))?;
            sync_folder(&self.folder.join(FOLDER))?;
        }
        let sizes =
            [self.file_of(id, "json"), self.console_path(id)].map(|path| path.metadata().map_or(0, |it| it.len()));
        let result = ending.profile.as_ref().map(|profile| json!(Summary::from(profile)));
        let update = format!(
            "UPDATE runs SET state = ?, error = ?, warnings = ?, result = ?, bytes = bytes + ?, ended_at = {NOW} WHERE id = ?"
        );
        let (state, bytes) = (json!(ending.state), sizes.iter().sum::<u64>() as i64);
        self.database()
            .execute(&update, params![state.as_str(), ending.error, json!(ending.warnings), result, bytes, id])?;
        Ok(())
    }

    /// They are not run again, because one of them may be what stopped the daemon.
    pub(super) fn interrupt_running(&self) -> Result<(), StoreError> {
        let update =
            format!("UPDATE runs SET state = 'interrupted', error = ?, ended_at = {NOW} WHERE state = 'running'");
        Ok(self.database().execute(&update, [crate::daemon::job::DAEMON_STOPPED]).map(drop)?)
    }

    pub(in crate::daemon) fn delete(&self, id: RunId) -> Result<(), StoreError> {
        if !self.run(id)?.state.has_ended() {
            return Err(StoreError::NotEnded(id));
        }
        match self.forget(id) {
            // The database needs room even to delete a row.
            Err(error) if error.is_a_full_disk() => {
                self.remove_files(id);
                self.forget(id)
            }
            forgotten => forgotten.inspect(|()| self.remove_files(id)),
        }
    }

    fn forget(&self, id: RunId) -> Result<(), StoreError> {
        // Its uploads count as old, unless they have been sent again since.
        let age = "UPDATE uploads SET sent_at = '' WHERE id IN (SELECT upload FROM uses WHERE run = ?1)
            AND sent_at <= (SELECT submitted_at FROM runs WHERE id = ?1)";
        self.database().execute(age, [id])?;
        Ok(self.database().execute("DELETE FROM runs WHERE id = ?", [id]).map(drop)?)
    }

    fn remove_files(&self, id: RunId) {
        for path in [self.file_of(id, "json"), self.console_path(id)] {
            // A run may have neither, and the next start removes what is left.
            let _ = std::fs::remove_file(path);
        }
    }

    pub(in crate::daemon) fn profile(&self, id: RunId) -> Result<Profile, StoreError> {
        self.run(id)?.result.ok_or(StoreError::NoProfile(id))?;
        Ok(Profile::read(&self.file_of(id, "json"))?)
    }

    pub(in crate::daemon) fn console_path(&self, id: RunId) -> PathBuf {
        self.file_of(id, "console")
    }

    fn file_of(&self, id: RunId, ending: &str) -> PathBuf {
        self.folder.join(FOLDER).join(format!("{id}.{ending}"))
    }
}
