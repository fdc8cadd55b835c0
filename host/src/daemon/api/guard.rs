//! What every request passes on its way in, and every answer on its way out.

use super::{Answer, Shared, briefly};
use crate::daemon::Token;
use crate::daemon::lab::Lab;
use crate::daemon::rejection::Rejection;
use crate::daemon::wire::Role;
use axum::body::{Bytes, HttpBody};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::{OnceCell, OwnedSemaphorePermit};

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
        base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// A body of up to this size costs no more than its connection does.
pub(super) const SMALL_BODY: u64 = 16 << 10;

fn text<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Whether a browser sent it for a page that is not ours. No cookie is ever used, so such a page
/// has no token to send either.
fn is_cross_site(request: &Request) -> bool {
    if let Some(site) = text(request, "sec-fetch-site") {
        return !matches!(site, "same-origin" | "none");
    }
    let host = text(request, "host").or(request.uri().authority().map(|authority| authority.as_str()));
    text(request, "origin").is_some_and(|origin| origin.split_once("://").is_none_or(|(_, from)| Some(from) != host))
}

/// Lets only a valid token reach anything under `/api`, whether or not a route is there.
pub(super) async fn admit(State(lab): Shared, mut request: Request, next: Next) -> Answer<Response> {
    if !request.uri().path().starts_with("/api") {
        return Ok(next.run(request).await);
    }
    if is_cross_site(&request) {
        return Err(Rejection::new(StatusCode::FORBIDDEN, "requests from other sites are refused"));
    }
    let given = text(&request, "authorization").and_then(|value| value.split_once(' '));
    let secret = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, it)| it.trim().to_owned());
    let unknown =
        |why: &str| Rejection::new(StatusCode::UNAUTHORIZED, format!("{why}; `statsmod token add NAME` makes one"));
    let secret = secret.ok_or_else(|| unknown("this needs a token, as `Authorization: Bearer TOKEN`"))?;
    let token = briefly(&lab, move |lab| Ok(lab.store.token_with(&secret)?)).await?;
    let token = token.ok_or_else(|| unknown("the token is unknown or revoked"))?;
    request.extensions_mut().insert(token.clone());
    let mut response = match token.role == Role::Reader && !request.method().is_safe() {
        true => Rejection::forbidden("do more than read", "user").into_response(),
        false => next.run(request).await,
    };
    response.extensions_mut().insert(token);
    Ok(response)
}

/// A request's place in the doorway, once it has one.
#[derive(Clone, Default)]
pub(super) struct Place(Arc<OnceCell<OwnedSemaphorePermit>>);

impl Place {
    pub async fn take(&self, lab: &Lab) -> Answer<()> {
        self.0.get_or_try_init(|| lab.doorway.clone().acquire_owned()).await.map(drop).map_err(Rejection::internal)
    }
}

/// An answer's bytes, which keep their place until they have been sent.
struct Leaving {
    bytes: Bytes,
    _place: Place,
}

impl AsRef<[u8]> for Leaving {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Has a request wait if it, or its answer, may be large. So the daemon's memory does not grow with its clients.
/// A route that knows the size only later takes its [`Place`] itself.
pub(super) async fn ration(State(lab): Shared, mut request: Request, next: Next) -> Answer<Response> {
    let part = request.uri().path().strip_prefix("/api/v1/").unwrap_or_default().split('/').collect::<Vec<_>>();
    let is_large = match part[..] {
        // It goes to the disk as it comes.
        ["uploads"] => false,
        ["symbols"] | ["runs", _, "console" | "profile" | "report" | "view" | "diff", ..] => true,
        _ => !request.method().is_safe() && request.body().size_hint().upper().is_none_or(|bytes| bytes > SMALL_BODY),
    };
    let place = Place::default();
    if is_large {
        place.take(&lab).await?;
    }
    request.extensions_mut().insert(place.clone());
    let response = next.run(request).await;
    if !place.0.initialized() {
        return Ok(response);
    }
    let (head, body) = response.into_parts();
    let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(Rejection::internal)?;
    Ok(Response::from_parts(head, Bytes::from_owner(Leaving { bytes, _place: place }).into()))
}

/// Gives axum's own refusals our form, adds the headers that confine a browser, and logs the request.
pub(super) async fn dress(ConnectInfo(peer): ConnectInfo<SocketAddr>, request: Request, next: Next) -> Response {
    let (method, path, began) = (request.method().clone(), request.uri().path().to_owned(), Instant::now());
    let mut response = next.run(request).await;
    let (status, user) = (response.status(), response.extensions_mut().remove::<Token>().map(|token| token.name));
    let kind = response.headers().get(header::CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
    if status.as_u16() >= 400 && kind != b"application/json" && !kind.starts_with(b"text/html") {
        let (head, body) = response.into_parts();
        let said = axum::body::to_bytes(body, 1 << 16).await.ok().filter(|said| !said.is_empty());
        let why = said.map_or(format!("{status}: {method} {path}"), |said| String::from_utf8_lossy(&said).into());
        response = Rejection::unreadable(status, &why).into_response();
        response.headers_mut().extend(head.headers.get(header::ALLOW).map(|allowed| (header::ALLOW, allowed.clone())));
    }
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    let (status, ms) = (status.as_u16(), began.elapsed().as_millis() as u64);
    // A browser that watches a run asks several times a second.
    if method.is_safe() && status < 400 {
        tracing::debug!(%peer, user, %method, path, status, ms, "request");
    } else {
        tracing::info!(%peer, user, %method, path, status, ms, "request");
    }
    response
}
