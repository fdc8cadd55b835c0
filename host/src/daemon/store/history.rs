//! Finding runs again: by their names, by what was asked, and by their program.

use super::runs::{COLUMNS, read_run};
use super::{Store, StoreError};
use crate::daemon::command;
use crate::daemon::wire::{Run, RunId};
use rusqlite::params;
use serde_json::json;

impl Store {
    /// Newest first, without their requests. Each word of `search` must be in a run's labels, in any case of ASCII's letters.
    pub(in crate::daemon) fn runs(&self, before: RunId, limit: u32, search: &str) -> Result<Vec<Run>, StoreError> {
        let query = format!(
            "SELECT {COLUMNS} FROM runs WHERE id < ? AND NOT EXISTS (SELECT 1 FROM json_each(?) AS word
                WHERE NOT instr(lower(concat_ws(' ', name, program, board, user, state, asked)), lower(word.value)))
            ORDER BY id DESC LIMIT ?"
        );
        let words = json!(search.split_whitespace().collect::<Vec<_>>());
        self.rows(&query, params![before, words, limit], read_run)
    }

    /// The whole runs whose totals can be held against that of `id`, newest first.
    pub(in crate::daemon) fn like(&self, id: RunId, limit: u32) -> Result<Vec<Run>, StoreError> {
        let same = "program, board, clocks, result ->> 'event', result ->> 'exit_status'";
        let query = format!(
            "SELECT {COLUMNS} FROM runs WHERE state = 'done' AND ({same}) IS (SELECT {same} FROM runs WHERE id = ?)
            ORDER BY id DESC LIMIT ?"
        );
        self.rows(&query, params![id, limit], read_run)
    }

    pub(in crate::daemon) fn rename(&self, id: RunId, name: Option<&str>) -> Result<(), StoreError> {
        Ok(self.database().execute("UPDATE runs SET name = ? WHERE id = ?", params![name, id]).map(drop)?)
    }

    /// Fills in what schema 1 did not have.
    pub(super) fn describe_older_runs(&self) -> Result<(), StoreError> {
        let ids: Vec<i64> = self.rows("SELECT id FROM runs WHERE asked IS NULL", [], |row| row.get(0))?;
        if ids.is_empty() {
            return Ok(());
        }
        self.database().execute_batch("BEGIN")?;
        for id in ids {
            let request = self.request(RunId(id))?;
            let described = params![command::asked(&request), command::clocks(&request), id];
            self.database().execute("UPDATE runs SET asked = ?, clocks = ? WHERE id = ?", described)?;
        }
        Ok(self.database().execute_batch("COMMIT")?)
    }
}
