//! Files on their way in, and what can be told of a run before it is made.

use super::{Answer, Shared, briefly, in_turn, parse};
use crate::daemon::lab::Lab;
use crate::daemon::rejection::Rejection;
use crate::daemon::wire::{Outline, Span, Submission, Upload};
use crate::profile::By;
use crate::schedule::Forecast;
use crate::structure::Cut;
use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use futures_util::{Stream, StreamExt};
use serde::Deserialize;
use std::sync::Arc;
use utoipa::{IntoParams, ToSchema};

/// The bytes of a file.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub(super) struct File(#[expect(dead_code, reason = "it only describes a body")] Vec<u8>);

/// How many more bytes one request may bring.
pub(super) struct Allowance<'a> {
    lab: &'a Arc<Lab>,
    left: u64,
}

impl<'a> Allowance<'a> {
    /// Refuses a request that says it is too large before any of its body is read.
    pub async fn new(lab: &'a Arc<Lab>, headers: &HeaderMap) -> Answer<Self> {
        let stated = headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        let whole = || Self { lab, left: lab.limits.upload_bytes() };
        whole().spend(stated.unwrap_or(0))?;
        briefly(lab, move |lab| lab.check_room(stated.unwrap_or(1))).await?;
        Ok(whole())
    }

    fn spend(&mut self, bytes: u64) -> Answer<()> {
        self.left = self.left.checked_sub(bytes).ok_or_else(|| {
            let why = format!("an upload is at most {} MiB here; see limits.upload_mib", self.lab.limits.upload_mib);
            Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, why)
        })?;
        Ok(())
    }

    /// Stores `body` as it comes, so that its size costs no memory.
    pub async fn store<E: ToString>(
        &mut self,
        name: String,
        body: impl Stream<Item = Result<Bytes, E>>,
    ) -> Answer<Upload> {
        let mut incoming = briefly(self.lab, move |lab| lab.receive(&name)).await?;
        let mut body = std::pin::pin!(body);
        while let Some(chunk) = body.next().await {
            let chunk = chunk.map_err(|error| Rejection::new(StatusCode::BAD_REQUEST, error))?;
            self.spend(chunk.len() as u64)?;
            incoming = briefly(self.lab, move |_| Ok(incoming.append(&chunk).map(|()| incoming)?)).await?;
        }
        briefly(self.lab, |lab| lab.keep(incoming)).await
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Label {
    /// The file's name. A bitfile's ending tells its format, and a source file is matched by it.
    name: String,
}

/// Keeps a program, a file of symbols, a source file or a bitfile. One that no run uses is kept for a day.
#[utoipa::path(post, path = "/uploads", tag = "programs", params(Label),
    request_body(content = File, content_type = "application/octet-stream"),
    responses((status = CREATED, description = "It is on the disk", body = Upload)))]
pub(super) async fn upload(
    State(lab): Shared,
    Query(Label { name }): Query<Label>,
    headers: HeaderMap,
    body: Body,
) -> Answer<(StatusCode, Json<Upload>)> {
    let upload = Allowance::new(&lab, &headers).await?.store(name, body.into_data_stream()).await?;
    Ok((StatusCode::CREATED, Json(upload)))
}

/// The functions of a request's program. Its options are ignored.
#[utoipa::path(post, path = "/symbols", tag = "programs", request_body = Submission,
    responses((status = OK, description = "The functions", body = Outline)))]
pub(super) async fn symbols(State(lab): Shared, body: Bytes) -> Answer<Json<Outline>> {
    in_turn(&lab, move |lab| {
        let request = parse(&body)?;
        let program = lab.program(&request, lab.description(&request)?.as_ref())?;
        let functions = program.functions().iter();
        Ok(Json(Outline {
            has_debug_info: Cut::new(&program, &[], By::Line, program.instruction_align).is_ok(),
            warnings: program.warnings().into(),
            // A program that fits no board still has functions.
            description: lab.pick(&request, &program).ok().flatten().map(|pick| pick.design.description()),
            functions: functions
                .map(|it| Span {
                    name: it.name.clone(),
                    start: it.range.start,
                    end: it.range.end,
                    address: it.range.start.to_string(),
                    bytes: it.range.end.0 - it.range.start.0,
                })
                .collect(),
            isa: program.isa,
            name: program.name,
        }))
    })
    .await
}

/// How many passes a request needs, or why it cannot run. The status is 409 if the board's design is not known yet.
#[utoipa::path(post, path = "/plans", tag = "programs", request_body = Submission,
    responses((status = OK, description = "The forecast", body = Forecast)))]
pub(super) async fn plan(State(lab): Shared, body: Bytes) -> Answer<Json<Forecast>> {
    let unknown = "the passes depend on the board's design, which is not known until the run begins";
    in_turn(&lab, move |lab| lab.forecast(&parse(&body)?)?.map(Json).ok_or(Rejection::conflict(unknown))).await
}
