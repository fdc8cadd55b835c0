//! Listing, searching and naming runs.

use super::guard::Place;
use super::runs::show;
use super::{Answer, Shared, briefly};
use crate::daemon::Token;
use crate::daemon::lab::Lab;
use crate::daemon::wire::{Run, RunId};
use axum::extract::{Path, Query, State};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

const MOST_RUNS: u32 = 500;
/// The rest of a longer search is ignored.
const LONGEST_SEARCH: usize = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Page {
    /// Only runs with lower numbers.
    before: Option<i64>,
    /// How many: 50 unless given, and at most 500.
    limit: Option<u32>,
    /// Only runs that have each of these words in their name, program, board, user, state or options.
    #[serde(default)]
    search: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct History {
    /// Newest first.
    runs: Vec<Run>,
    /// There are older ones.
    more: bool,
}

impl History {
    /// `runs` has one past the limit if there are more.
    fn new(lab: &Lab, runs: Vec<Run>, limit: u32) -> Json<Self> {
        let more = runs.len() > limit as usize;
        Json(Self { runs: runs.into_iter().take(limit as usize).map(|run| lab.with_news(run)).collect(), more })
    }
}

/// The runs of all users.
#[utoipa::path(get, path = "/runs", tag = "runs", params(Page),
    responses((status = OK, description = "A page of the history", body = History)))]
pub(super) async fn history(State(lab): Shared, Query(page): Query<Page>) -> Answer<Json<History>> {
    briefly(&lab, move |lab| {
        let (before, limit) = (RunId(page.before.unwrap_or(i64::MAX)), page.limit.unwrap_or(50).min(MOST_RUNS));
        let search: String = page.search.chars().take(LONGEST_SEARCH).collect();
        Ok(History::new(lab, lab.store.runs(before, limit + 1, &search)?, limit))
    })
    .await
}

/// The last 500 whole runs of a program with this one's name, on its board, that counted the same stretch of it and ended with its exit status.
#[utoipa::path(get, path = "/runs/{id}/trend", tag = "runs", params(("id" = RunId, Path)),
    responses((status = OK, description = "The runs", body = History)))]
pub(super) async fn trend(State(lab): Shared, Path(id): Path<RunId>) -> Answer<Json<History>> {
    briefly(&lab, move |lab| Ok(History::new(lab, lab.store.like(lab.store.run(id)?.id, MOST_RUNS + 1)?, MOST_RUNS)))
        .await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Naming {
    /// One line of at most 200 characters. An empty one takes the name away.
    name: Option<String>,
}

/// Gives a run a name, or another.
#[utoipa::path(post, path = "/runs/{id}/name", tag = "runs", params(("id" = RunId, Path)), request_body = Naming,
    responses((status = OK, description = "The run", body = Run)))]
pub(super) async fn rename(
    State(lab): Shared,
    Extension(token): Extension<Token>,
    Extension(place): Extension<Place>,
    Path(id): Path<RunId>,
    Json(naming): Json<Naming>,
) -> Answer<Json<Run>> {
    briefly(&lab, move |lab| lab.rename(&token, id, naming.name.as_deref())).await?;
    show(&lab, &place, id).await
}
