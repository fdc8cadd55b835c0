//! What a run printed and counted.

use super::programs::File;
use super::{Answer, Shared, briefly, in_turn};
use crate::daemon::rejection::Rejection;
use crate::daemon::wire::RunId;
use crate::report::diff::Diff;
use crate::report::{self, Format, Layout, View};
use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use utoipa::IntoParams;

/// An attachment is saved, and never shown as a page of ours.
fn download(file: &str, bytes: Vec<u8>) -> Response {
    let kind = mime_guess::from_path(file).first_or_text_plain().to_string();
    let headers =
        [(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{file}\""))];
    (headers, bytes).into_response()
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Offset {
    /// How many bytes the client has already.
    offset: Option<u32>,
}

/// What the program has printed so far.
#[utoipa::path(get, path = "/runs/{id}/console", tag = "results", params(("id" = RunId, Path), Offset),
    responses((status = OK, description = "The bytes from the offset on", body = File, content_type = "application/octet-stream")))]
pub(super) async fn console(State(lab): Shared, Path(id): Path<RunId>, Query(from): Query<Offset>) -> Answer<Vec<u8>> {
    briefly(&lab, move |lab| {
        lab.store.run(id)?;
        let mut bytes = Vec::new();
        let read = std::fs::File::open(lab.store.console_path(id)).and_then(|mut file| {
            file.seek(SeekFrom::Start(from.offset.unwrap_or(0).into()))?;
            file.read_to_end(&mut bytes)
        });
        match read {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(Rejection::internal(error)),
            _ => Ok(bytes),
        }
    })
    .await
}

/// The profile, as `statsmod profile -o` writes it. Heed its `exact`.
#[utoipa::path(get, path = "/runs/{id}/profile", tag = "results", params(("id" = RunId, Path)),
    responses((status = OK, description = "The profile", body = Object)))]
pub(super) async fn profile(State(lab): Shared, Path(id): Path<RunId>) -> Answer<Response> {
    in_turn(&lab, move |lab| Ok(Json(lab.store.profile(id)?).into_response())).await
}

/// One way to export a profile.
#[derive(Serialize)]
struct Export {
    name: String,
    file: String,
    description: String,
}

impl Export {
    fn new(id: RunId, format: Format) -> Self {
        let value = format.to_possible_value().expect("no format is hidden");
        let (name, description) = (value.get_name(), value.get_help().map(ToString::to_string));
        let detail = if name == format.ending() { String::new() } else { format!("-{name}") };
        let file = format!("run-{id}{detail}.{}", format.ending());
        Self { name: name.into(), file, description: description.unwrap_or_default() }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Look {
    /// As `statsmod report --format`. The default is `table`.
    format: Option<String>,
    /// The event to rank by, and the one that a flame graph shows.
    rank_by: Option<String>,
    /// The one hart to show. The default is their sum.
    hart: Option<u32>,
    /// Gives each hart rows of its own.
    #[serde(default)]
    each_hart: bool,
}

/// The profile in one of the formats of `statsmod report`.
#[utoipa::path(get, path = "/runs/{id}/report", tag = "results", params(("id" = RunId, Path), Look),
    responses((status = OK, description = "The report, as an attachment", body = File, content_type = "*/*")))]
pub(super) async fn report(State(lab): Shared, Path(id): Path<RunId>, Query(look): Query<Look>) -> Answer<Response> {
    let format = look.format.map_or(Ok(Format::default()), |name| Format::from_str(&name, true)).map_err(|_| {
        let names: Vec<String> = Format::value_variants().iter().map(|format| Export::new(id, *format).name).collect();
        Rejection::unfit(format!("there is no such format; there are {}", names.join(", ")))
    })?;
    in_turn(&lab, move |lab| {
        let profile = lab.store.profile(id)?;
        let profile = match look.hart {
            Some(number) => report::hart(&profile, number)?,
            None if look.each_hart => profile.side_by_side().into_owned(),
            None => profile,
        };
        let event = look.rank_by.map(|name| report::event(&profile, &name)).transpose()?;
        Ok(download(
            &Export::new(id, format).file,
            report::render(&profile, format, Layout { event, ..Layout::default() })?,
        ))
    })
    .await
}

/// What the web lab draws. Its form may change in any release, so scripts should read the profile.
#[utoipa::path(get, path = "/runs/{id}/view", tag = "results", params(("id" = RunId, Path)),
    responses((status = OK, description = "The view", body = Object)))]
pub(super) async fn view(State(lab): Shared, Path(id): Path<RunId>) -> Answer<Response> {
    #[derive(Serialize)]
    struct WithExports<'a> {
        #[serde(flatten)]
        view: View<'a>,
        formats: Vec<Export>,
    }
    in_turn(&lab, move |lab| {
        let profile = lab.store.profile(id)?;
        let formats = Format::value_variants().iter().filter(|format| format.suits(&profile));
        let formats = formats.map(|format| Export::new(id, *format)).collect();
        let text = report::for_javascript(&WithExports { view: View::new(&profile, profile.lead_event()), formats });
        Ok(([(header::CONTENT_TYPE, "application/json")], text).into_response())
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct DiffLook {
    /// `json`, the default, or `csv`.
    format: Option<String>,
}

/// What changed from one run to another, in every event that both counted.
#[utoipa::path(get, path = "/runs/{id}/diff/{after}", tag = "results",
    params(("id" = RunId, Path), ("after" = RunId, Path), DiffLook),
    responses((status = OK, description = "As `statsmod diff` gives it", content((Object = "application/json"), (String = "text/csv")))))]
pub(super) async fn diff(
    State(lab): Shared,
    Path((before, after)): Path<(RunId, RunId)>,
    Query(look): Query<DiffLook>,
) -> Answer<Response> {
    in_turn(&lab, move |lab| {
        let diff = Diff::of_shared_events(&lab.store.profile(before)?, &lab.store.profile(after)?)?;
        match look.format.as_deref() {
            None | Some("json") => Ok(Json(diff).into_response()),
            Some("csv") => Ok(download(&format!("run-{before}-to-{after}.csv"), diff.to_csv().into())),
            Some(_) => Err(Rejection::unfit("there is no such format; there are json and csv")),
        }
    })
    .await
}
