//! The web lab's files, from inside the binary. They hold no data, so they need no token.

use crate::report::WEB;
use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

/// The addresses of the lab's one page, which draws what its address names.
const PAGES: [&str; 6] = ["/", "/runs", "/runs/{id}", "/runs/{id}/trend", "/compare/{before}/{after}", "/boards"];

fn file(path: &str) -> Response {
    let Some(file) = WEB.get_file(path) else { return StatusCode::NOT_FOUND.into_response() };
    let kind = format!("{}; charset=utf-8", mime_guess::from_path(path).first_or_octet_stream());
    ([(header::CONTENT_TYPE, kind)], file.contents()).into_response()
}

/// A person who mistypes an address gets the lab's page, which says so.
async fn unknown(address: Uri) -> Response {
    let page = (!address.path().starts_with("/api")).then(|| file("lab/index.html"));
    (StatusCode::NOT_FOUND, page.unwrap_or_default()).into_response()
}

pub(super) fn routes() -> Router {
    let assets =
        Router::new().fallback(unknown).route("/assets/{*path}", get(async |Path(path): Path<String>| file(&path)));
    PAGES.into_iter().fold(assets, |routes, page| routes.route(page, get(async || file("lab/index.html"))))
}
