//! Named secrets. Only their hashes are kept.

use super::{NOW, Store, StoreError};
use crate::daemon::wire::Role;
use rusqlite::{OptionalExtension, params};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// How many of the tokens that the daemon printed as it started stay valid.
const START_TOKENS: u32 = 5;

/// What is known of a token.
#[derive(Clone, Debug)]
pub struct Token {
    /// Who or what holds it.
    pub name: String,
    /// When it was made.
    pub created_at: String,
    /// When it stopped working.
    pub revoked_at: Option<String>,
    /// What it may do.
    pub role: Role,
}

const COLUMNS: &str = "name, created_at, revoked_at, role";

fn read_token(row: &rusqlite::Row) -> rusqlite::Result<Token> {
    let role = super::runs::decode(Value::String(row.get(3)?))?;
    Ok(Token { name: row.get(0)?, created_at: row.get(1)?, revoked_at: row.get(2)?, role })
}

fn hash(secret: &str) -> [u8; 32] {
    Sha256::digest(secret).into()
}

impl Store {
    /// As [`Store::add_token_as`], for a token that may do everything.
    pub fn add_token(&self, name: &str) -> Result<String, StoreError> {
        self.add_token_as(name, Role::Admin)
    }

    /// Makes a token, and gives its secret. That cannot be had again.
    pub fn add_token_as(&self, name: &str, role: Role) -> Result<String, StoreError> {
        if !(1..=64).contains(&name.chars().count()) || !name.chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c))
        {
            return Err(StoreError::Token("a token's name is 1 to 64 letters, digits, `-`, `_`, `.` and `@`".into()));
        }
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| StoreError::Token(format!("no random numbers: {error}")))?;
        let secret = hex::encode(bytes);
        let insert = format!("INSERT OR IGNORE INTO tokens (name, hash, role, created_at) VALUES (?, ?, ?, {NOW})");
        match self.database().execute(&insert, params![name, hash(&secret), json!(role).as_str()])? {
            0 => {
                Err(StoreError::Token(format!("there is a token `{name}` already; revoke it, or choose another name")))
            }
            _ => Ok(secret),
        }
    }

    /// Makes a token for whoever started the daemon. The last few stay valid, so that a restart logs nobody out.
    pub fn add_start_token(&self) -> Result<String, StoreError> {
        let starts = "FROM tokens WHERE name GLOB 'start-[0-9]*'";
        let last = format!("SELECT coalesce(max(CAST(substr(name, 7, 9) AS INTEGER)), 0) {starts}");
        let last: u32 = self.database().query_row(&last, [], |row| row.get(0))?;
        let secret = self.add_token(&format!("start-{}", last + 1))?;
        let old = format!("SELECT rowid {starts} ORDER BY rowid DESC LIMIT -1 OFFSET {START_TOKENS}");
        let revoke = format!("UPDATE tokens SET revoked_at = {NOW} WHERE revoked_at IS NULL AND rowid IN ({old})");
        self.database().execute(&revoke, [])?;
        Ok(secret)
    }

    /// The token stops working at once, in a running daemon too.
    pub fn revoke_token(&self, name: &str) -> Result<(), StoreError> {
        let revoke = format!("UPDATE tokens SET revoked_at = {NOW} WHERE name = ? AND revoked_at IS NULL");
        match self.database().execute(&revoke, [name])? {
            0 => Err(StoreError::Token(format!("no valid token is named `{name}`; see `statsmod token list`"))),
            _ => Ok(()),
        }
    }

    /// All that were ever made, oldest first.
    pub fn tokens(&self) -> Result<Vec<Token>, StoreError> {
        self.rows(&format!("SELECT {COLUMNS} FROM tokens ORDER BY rowid"), [], read_token)
    }

    /// The valid token with this secret.
    pub(in crate::daemon) fn token_with(&self, secret: &str) -> Result<Option<Token>, StoreError> {
        let query = format!("SELECT {COLUMNS} FROM tokens WHERE hash = ? AND revoked_at IS NULL");
        Ok(self.database().query_row(&query, [hash(secret)], read_token).optional()?)
    }
}
