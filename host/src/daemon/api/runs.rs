//! Making, watching, stopping and deleting runs.

use super::guard::{Place, SMALL_BODY};
use super::programs::{Allowance, File};
use super::{Answer, LARGEST_JSON, Shared, briefly, in_turn, parse};
use crate::daemon::Token;
use crate::daemon::lab::Lab;
use crate::daemon::rejection::{Rejection, for_users};
use crate::daemon::wire::{Run, RunId, Submission};
use crate::program::Program;
use crate::request::Request;
use crate::toolchain::Linpack;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::Deserialize;
use std::collections::HashSet;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};

/// About three million clocks on VexRiscv, so a simulator answers in seconds.
const EXAMPLE: Linpack = Linpack { order: 20, repeats: 1 };
const EXAMPLE_INTERVAL: Option<NonZeroU32> = NonZeroU32::new(25_000);

/// A request with its files, for `curl -F`.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a body")]
pub(super) struct Form {
    program: File,
    /// It may be given several times.
    symbols: Option<Vec<File>>,
    boot: Option<File>,
    kernel: Option<File>,
    bitfile: Option<File>,
    waveform: Option<File>,
    waveform_design: Option<File>,
    scope: Option<String>,
    /// It may be given several times.
    source: Option<Vec<File>>,
    board: Option<String>,
    name: Option<String>,
    /// As JSON.
    options: Option<Request>,
}

async fn read_form(lab: &Arc<Lab>, mut request: axum::extract::Request) -> Answer<Submission> {
    let mut allowance = Allowance::new(lab, request.headers()).await?;
    DefaultBodyLimit::max(lab.limits.upload_bytes() as usize + LARGEST_JSON).apply(&mut request);
    let form = Multipart::from_request(request, &()).await;
    let mut form = form.map_err(|error| Rejection::new(error.status(), error.body_text()))?;
    let malformed = |error: axum::extract::multipart::MultipartError| Rejection::new(error.status(), error.body_text());
    let (mut run, mut seen) = (Submission::default(), HashSet::new());
    while let Some(field) = form.next_field().await.map_err(malformed)? {
        let key = field.name().unwrap_or_default().to_owned();
        let name = field.file_name().unwrap_or(&key).to_owned();
        if !seen.insert(key.clone()) && key != "source" && key != "symbols" {
            return Err(Rejection::unfit(format!("the form has `{key}` twice; give it once")));
        }
        match key.as_str() {
            "program" => run.program = allowance.store(name, field).await?.id,
            "symbols" => {
                let id = allowance.store(name, field).await?.id;
                run.symbols = Some(run.symbols.map_or_else(|| id.clone(), |earlier| format!("{earlier},{id}")));
            }
            "boot" => run.boot = Some(allowance.store(name, field).await?.id),
            "kernel" => run.kernel = Some(allowance.store(name, field).await?.id),
            "bitfile" => run.bitfile = Some(allowance.store(name, field).await?.id),
            "waveform" => run.waveform.get_or_insert_default().file = allowance.store(name, field).await?.id,
            "waveform_design" => {
                run.waveform.get_or_insert_default().design = Some(allowance.store(name, field).await?.id);
            }
            "scope" => run.waveform.get_or_insert_default().scope = Some(field.text().await.map_err(malformed)?),
            "source" => run.sources.push(allowance.store(name, field).await?.id),
            "board" => run.board = Some(field.text().await.map_err(malformed)?),
            "name" => run.name = Some(field.text().await.map_err(malformed)?),
            "options" => {
                let text = field.bytes().await.map_err(malformed)?;
                let too_long =
                    Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, "the options are longer than JSON may be here");
                run.options =
                    in_turn(lab, move |_| if text.len() > LARGEST_JSON { Err(too_long) } else { parse(&text) }).await?;
            }
            _ => {
                let known = "program, symbols, boot, kernel, bitfile, waveform, waveform_design, scope, source, board, name and options";
                return Err(Rejection::unfit(format!("the form has no field `{key}`; it has {known}")));
            }
        }
    }
    if run.waveform.as_ref().is_some_and(|waveform| waveform.file.is_empty()) {
        return Err(Rejection::unfit("`waveform_design` and `scope` need a file as the field `waveform`"));
    }
    if run.program.is_empty() { Err(Rejection::unfit("the form needs a file as its field `program`")) } else { Ok(run) }
}

/// A run as an answer, which is large if its request is.
pub(super) async fn show(lab: &Arc<Lab>, place: &Place, id: RunId) -> Answer<Json<Run>> {
    if briefly(lab, move |lab| Ok(lab.store.request_bytes(id)?)).await? > SMALL_BODY {
        place.take(lab).await?;
    }
    briefly(lab, move |lab| lab.run(id).map(Json)).await
}

fn created(run: Run) -> Response {
    (StatusCode::CREATED, [(header::LOCATION, format!("/api/v1/runs/{}", run.id))], Json(run)).into_response()
}

/// Queues a run. The status is 429 if the board's queue is full, and 422 if the run cannot work.
#[utoipa::path(post, path = "/runs", tag = "runs",
    request_body(content((Submission = "application/json"), (Form = "multipart/form-data"))),
    responses((status = CREATED, description = "It is on the disk, and will survive a crash", body = Run)))]
pub(super) async fn submit(
    State(lab): Shared,
    Extension(token): Extension<Token>,
    request: axum::extract::Request,
) -> Answer<Response> {
    let is_form =
        request.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"));
    if is_form {
        let request = read_form(&lab, request).await?;
        return in_turn(&lab, move |lab| lab.submit(&token, request).map(created)).await;
    }
    let body =
        Bytes::from_request(request, &()).await.map_err(|error| Rejection::new(error.status(), error.body_text()))?;
    in_turn(&lab, move |lab| lab.submit(&token, parse(&body)?).map(created)).await
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Example {
    /// The default is the lab's first.
    board: Option<String>,
}

/// Builds the Linpack that comes with statsmod, and queues it with every view that the board can give.
#[utoipa::path(post, path = "/examples/linpack", tag = "runs", request_body = Option<Example>,
    responses((status = CREATED, description = "The run", body = Run)))]
pub(super) async fn linpack(
    State(lab): Shared,
    Extension(token): Extension<Token>,
    example: Option<Json<Example>>,
) -> Answer<Response> {
    let Json(Example { board }) = example.unwrap_or_default();
    let description = lab.worker(board.as_deref())?.status().description.clone();
    let description = description.ok_or(Rejection::conflict("the board has not answered yet; see its state"))?;
    let runtime = tokio::runtime::Handle::current();
    in_turn(&lab, move |lab| {
        lab.check_capacity(board.as_deref())?;
        let elf = runtime
            .block_on(EXAMPLE.build_for(&description))
            .map_err(|error| Rejection::conflict(for_users(&error)))?;
        let keep = |name: &str, bytes: &[u8]| {
            let mut incoming = lab.receive(name)?;
            incoming.append(bytes)?;
            lab.keep(incoming).map(|upload| upload.id)
        };
        let everything = Request { calls: true, annotate: true, interval: EXAMPLE_INTERVAL, ..Request::default() };
        let request = Submission {
            board,
            program: keep("linpack.elf", &elf)?,
            sources: [Linpack::SOURCE, Linpack::CONSOLE]
                .into_iter()
                .map(|(name, text)| keep(name, text.as_bytes()))
                .collect::<Answer<_>>()?,
            options: everything.trimmed_to(&description, &Program::parse("linpack.elf", &elf)?),
            ..Submission::default()
        };
        lab.submit(&token, request).map(created)
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Patience {
    /// Hold the answer until the run ends, for up to this many seconds. The most is 300.
    wait: Option<u32>,
}

/// One run, with its progress.
#[utoipa::path(get, path = "/runs/{id}", tag = "runs", params(("id" = RunId, Path), Patience),
    responses((status = OK, description = "The run", body = Run)))]
pub(super) async fn run(
    State(lab): Shared,
    Extension(place): Extension<Place>,
    Path(id): Path<RunId>,
    Query(patience): Query<Patience>,
) -> Answer<Json<Run>> {
    let deadline = Instant::now() + Duration::from_secs(patience.wait.unwrap_or(0).min(300).into());
    loop {
        let an_ending = lab.ended.notified();
        if Instant::now() >= deadline || briefly(&lab, move |lab| Ok(lab.store.run(id)?.state.has_ended())).await? {
            return show(&lab, &place, id).await;
        }
        let _ = timeout_at(deadline, an_ending).await;
    }
}

/// Stops a run. One that is on its board ends soon after, with its counts so far.
#[utoipa::path(post, path = "/runs/{id}/cancel", tag = "runs", params(("id" = RunId, Path)),
    responses((status = OK, description = "The run", body = Run)))]
pub(super) async fn cancel(
    State(lab): Shared,
    Extension(token): Extension<Token>,
    Extension(place): Extension<Place>,
    Path(id): Path<RunId>,
) -> Answer<Json<Run>> {
    briefly(&lab, move |lab| lab.cancel(&token, id)).await?;
    show(&lab, &place, id).await
}

/// Deletes a run that has ended, with its profile and its console.
#[utoipa::path(delete, path = "/runs/{id}", tag = "runs", params(("id" = RunId, Path)),
    responses((status = NO_CONTENT, description = "It is gone")))]
pub(super) async fn delete(
    State(lab): Shared,
    Extension(token): Extension<Token>,
    Path(id): Path<RunId>,
) -> Answer<StatusCode> {
    briefly(&lab, move |lab| lab.delete(&token, id).map(|()| StatusCode::NO_CONTENT)).await
}
