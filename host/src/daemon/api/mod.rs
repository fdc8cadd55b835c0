//! The routes under `/api/v1`. Each handler's attribute is also its entry in the OpenAPI description.

mod boards;
mod guard;
mod history;
mod options;
mod programs;
mod results;
mod runs;

use super::lab::Lab;
use super::rejection::Rejection;
use super::wire::Problem;
use super::{PATIENCE, pages};
use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::get;
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use std::sync::Arc;
use tokio::sync::Semaphore;
use tower_http::timeout::RequestBodyTimeoutLayer;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

/// It holds the names of 100,000 functions.
const LARGEST_JSON: usize = 4 << 20;

type Shared = axum::extract::State<Arc<Lab>>;
type Answer<T> = Result<T, Rejection>;

#[derive(OpenApi)]
#[openapi(
    info(title = "statsmod", description = "Profiles programs on a lab's boards."),
    components(schemas(Problem)),
    security(("token" = []))
)]
struct Document;

/// Does `work` on another thread, once `room` has a place. It keeps that even if the client hangs up.
async fn within<T: Send + 'static>(
    room: &Arc<Semaphore>,
    lab: &Arc<Lab>,
    work: impl FnOnce(&Lab) -> Answer<T> + Send + 'static,
) -> Answer<T> {
    let (lab, place) = (lab.clone(), room.clone().acquire_owned().await.map_err(Rejection::internal)?);
    tokio::task::spawn_blocking(move || (work(&lab), place).0).await.map_err(Rejection::internal)?
}

/// Does `work` where it holds no other request up.
async fn briefly<T: Send + 'static>(
    lab: &Arc<Lab>,
    work: impl FnOnce(&Lab) -> Answer<T> + Send + 'static,
) -> Answer<T> {
    within(&lab.desks, lab, work).await
}

/// As [`briefly`], for work that needs much memory.
async fn in_turn<T: Send + 'static>(
    lab: &Arc<Lab>,
    work: impl FnOnce(&Lab) -> Answer<T> + Send + 'static,
) -> Answer<T> {
    within(&lab.workroom, lab, work).await
}

/// JSON grows many times over as it is parsed, so that is done in turn too.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Answer<T> {
    Json::from_bytes(body)
        .map(|Json(value)| value)
        .map_err(|error| Rejection::unreadable(error.status(), &error.body_text()))
}

/// Adds what every route shares: the token, and the form of an error.
fn complete(document: &mut utoipa::openapi::OpenApi) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let problem = ResponseBuilder::new().description("A refusal").content("application/json", problem).build();
    for path in document.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.post, &mut path.delete].into_iter().flatten() {
            operation.responses.responses.insert("default".into(), problem.clone().into());
        }
    }
}

/// Everything that the daemon serves.
pub(super) fn routes(lab: Arc<Lab>) -> Router {
    let version_1 = OpenApiRouter::new()
        .routes(routes!(boards::session))
        .routes(routes!(boards::boards))
        .routes(routes!(programs::upload))
        .routes(routes!(programs::symbols))
        .routes(routes!(programs::plan))
        .routes(routes!(options::options))
        .routes(routes!(runs::submit, history::history))
        .routes(routes!(runs::linpack))
        .routes(routes!(runs::run, runs::delete))
        .routes(routes!(runs::cancel))
        .routes(routes!(history::rename))
        .routes(routes!(history::trend))
        .routes(routes!(results::console))
        .routes(routes!(results::profile))
        .routes(routes!(results::report))
        .routes(routes!(results::view))
        .routes(routes!(results::diff));
    let (api, mut document) =
        OpenApiRouter::with_openapi(Document::openapi()).nest("/api/v1", version_1).split_for_parts();
    complete(&mut document);
    api.route("/api/v1/openapi.json", get(async || Json(document)))
        .with_state(lab.clone())
        .route("/healthz", get(async || Json(serde_json::json!({"status": "ok"}))))
        .merge(pages::routes())
        .layer(DefaultBodyLimit::max(LARGEST_JSON))
        .layer(RequestBodyTimeoutLayer::new(PATIENCE))
        .layer(from_fn_with_state(lab.clone(), guard::ration))
        .layer(from_fn_with_state(lab, guard::admit))
        .layer(from_fn(guard::dress))
}
