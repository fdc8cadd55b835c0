//! What the lab has.

use super::{Answer, Shared, briefly};
use crate::daemon::Token;
use crate::daemon::wire::{Board, Session, SessionLimits};
use axum::extract::State;
use axum::{Extension, Json};
use serde::Serialize;
use utoipa::ToSchema;

/// The token's name and role, and the daemon's version and limits.
#[utoipa::path(get, path = "/session", tag = "lab", responses((status = OK, description = "The session", body = Session)))]
pub(super) async fn session(State(lab): Shared, Extension(token): Extension<Token>) -> Json<Session> {
    let limits = SessionLimits { upload_bytes: lab.limits.upload_bytes(), queue: lab.limits.queue.get() };
    Json(Session { user: token.name, role: token.role, version: env!("CARGO_PKG_VERSION").into(), limits })
}

#[derive(Serialize, ToSchema)]
pub(super) struct Boards {
    boards: Vec<Board>,
}

/// The boards, and what each is doing.
#[utoipa::path(get, path = "/boards", tag = "lab", responses((status = OK, description = "The boards", body = Boards)))]
pub(super) async fn boards(State(lab): Shared) -> Answer<Json<Boards>> {
    briefly(&lab, |lab| {
        let boards = lab.workers.iter().map(|worker| Ok(worker.describe(lab.store.queue_length(&worker.config.name)?)));
        Ok(Json(Boards { boards: boards.collect::<Answer<_>>()? }))
    })
    .await
}
