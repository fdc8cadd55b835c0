//! The web lab's views of one profile, as a single page that needs no server and no network.

use super::View;
use base64::prelude::{BASE64_STANDARD, Engine};
use include_dir::{Dir, include_dir};
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

/// The browser's files: `views`, which this page shares with the daemon, and the daemon's own `lab`.
pub(crate) static WEB: Dir = include_dir!("$CARGO_MANIFEST_DIR/web");

const START: &str = "import \"views/report.js\";";

/// The name and the text of each of the views' files that has this `ending`, in order of name.
fn sources(ending: &str) -> Vec<(&'static str, &'static str)> {
    let files = WEB.get_dir("views").into_iter().flat_map(Dir::files);
    let mut sources: Vec<_> = files.filter_map(|file| file.path().to_str().zip(file.contents_utf8())).collect();
    sources.retain(|(name, _)| name.ends_with(ending));
    sources.sort_unstable();
    sources
}

impl View<'_> {
    /// The page.
    pub fn to_html(&self) -> String {
        // A module in a `data:` URL has no folder, so it names its neighbours through the import map.
        let module = |(name, text): (&str, &str)| {
            let code = BASE64_STANDARD.encode(text.replace("from \"./", "from \"views/"));
            (name.to_owned(), json!(format!("data:text/javascript;base64,{code}")))
        };
        let map = json!({"imports": sources(".js").into_iter().map(module).collect::<Map<_, _>>()}).to_string();
        let style: String = sources(".css").into_iter().map(|(_, text)| text).collect();
        let [map_hash, start_hash, style_hash] =
            [&map, START, &style].map(|text| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text))));
        // With no `<` in it, no name can end the element that holds it.
        let data = super::view::for_javascript(self).replace('<', "\\u003c");
        let title = super::printable(&self.title()).replace('&', "&amp;").replace('<', "&lt;");
        format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; script-src data: {map_hash} {start_hash}; style-src {style_hash}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<script type="application/json" id="view">{data}</script>
<script type="importmap">{map}</script>
<script type="module">{START}</script>
</head>
<body><noscript>This report draws itself with JavaScript. <code>statsmod report</code> prints the same counts as text.</noscript></body>
</html>
"#
        )
    }
}
