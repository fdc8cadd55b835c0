//! Why a request is not carried out, as its answer.

use super::StoreError;
use super::wire::Problem;
use crate::program::ProgramError;
use crate::report::ReportError;
use crate::report::diff::DiffError;
use crate::request::{Refusal, in_keys};
use crate::run::RunError;
use crate::toolchain::ToolError;
use crate::wave::WaveError;
use axum::Json;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use regex::Regex;
use std::sync::LazyLock;

pub(super) const FULL_DISK: &str = "the daemon's disk is full; delete old runs, or make room on it";

/// What users are told of a tool that failed. The daemon's own files are named only in its log.
pub(super) fn for_users(error: &ToolError) -> String {
    tracing::warn!(%error, "a tool failed");
    match error {
        ToolError::Failed { tool, cause, .. } if !cause.contains('/') => format!("{tool} failed: {cause}"),
        ToolError::Missing(tool) => format!("{} is not installed on the daemon's machine", tool.name),
        _ => "one of the daemon's tools failed; its log says why".into(),
    }
}

/// What axum and serde say, and what is said in its place, in order.
static PLAINER: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let rules = [
        (r"^Failed to deserialize [^:]*: (.*?)( at line \d+ column \d+)?$", "$1"),
        (r"^Failed to parse the request body as JSON: .*?( at line \d+ column \d+)?$", "the body is not JSON$1"),
        (r"^Invalid URL: Cannot parse .*(`[^`]*`) to a .*", "$1 is not the number of a run"),
        (r"^(?:[^ ]+: )?unknown field (`[^`]*`), expected (?:one of )?", "there is no key $1; there are "),
        (r"^(?:[^ ]+: )?missing field (`[^`]*`)", "the key $1 is missing"),
        (r"^(?:[^ ]+: )?duplicate field (`[^`]*`)", "the key $1 is there twice"),
        (r"^(?:options\.)?(\w+)[^ ]*: ", "\"$1\": "),
        (r": unknown variant (`[^`]*`), expected ", " cannot be $1; write "),
        (
            r": invalid (?:type|value): (?:integer |floating point |string |boolean )?(.*), expected ",
            " cannot be $1; write ",
        ),
        (
            r": (invalid digit|cannot parse integer|number too|provided string).*",
            " cannot be read; check its kind and its size",
        ),
        (r"^invalid type: .*", "the body must be an object"),
        ("write a nonzero u32$", "write a whole number from 1 to 4294967295"),
        ("write u32$", "write a whole number from 0 to 4294967295"),
        ("write (u64|usize|i64)$", "write a whole number"),
        ("write a sequence$", "write a list"),
        ("write a boolean$", "write true or false"),
        (r"write (struct \w+|a map)$", "write an object"),
    ];
    rules.map(|(pattern, words)| (Regex::new(pattern).expect("it is a constant"), words)).into()
});

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Rejection {
    status: StatusCode,
    message: String,
    /// It names an upload that the daemon does not have, so the client may send that again.
    lacks_upload: bool,
}

impl Rejection {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string(), lacks_upload: false }
    }

    /// The request is well formed, and cannot be done.
    pub fn unfit(message: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    /// The token may not do the `deed`, which needs this `role`.
    pub fn forbidden(deed: &str, role: &str) -> Self {
        Self::new(StatusCode::FORBIDDEN, format!("this token may not {deed}; ask for one with the role `{role}`"))
    }

    /// A parser has refused the request, in words for programmers.
    pub fn unreadable(status: StatusCode, said: &str) -> Self {
        let plain = |text: String, (pattern, words): &(Regex, &str)| pattern.replace_all(&text, *words).into_owned();
        Self::new(status, PLAINER.iter().fold(said.chars().take(2000).collect(), plain))
    }

    /// It cannot be done now.
    pub fn conflict(message: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, message)
    }

    /// The cause may name the daemon's own files, so it goes only to the log.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the daemon failed; its log says why")
    }
}

impl From<StoreError> for Rejection {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::NoRun(_) => Self::new(StatusCode::NOT_FOUND, error),
            StoreError::NoUpload(_) => Self { lacks_upload: true, ..Self::unfit(error) },
            StoreError::NoProfile(_) | StoreError::NotEnded(_) => Self::conflict(error),
            StoreError::QueueFull(..) => Self::new(StatusCode::TOO_MANY_REQUESTS, error),
            StoreError::Full(_) => Self::new(StatusCode::INSUFFICIENT_STORAGE, error),
            _ if error.is_a_full_disk() => Self::new(StatusCode::INSUFFICIENT_STORAGE, FULL_DISK),
            _ => Self::internal(error),
        }
    }
}

macro_rules! users_mistakes {
    ($($error:ty),*) => {$(
        impl From<$error> for Rejection {
            fn from(error: $error) -> Self {
                Self::unfit(in_keys(&error.to_string()))
            }
        }
    )*};
}
users_mistakes!(ProgramError, Refusal, RunError, ReportError, DiffError, WaveError);

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(Problem { error: self.message })).into_response();
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "10")),
            _ => self.lacks_upload.then_some((HeaderName::from_static("statsmod-missing"), "upload")),
        };
        response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
