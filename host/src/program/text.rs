//! Tells text from machine code.

use std::borrow::Cow;

/// The text of a file, in UTF-8 or what its byte order mark says. `None` if it is not text.
pub(super) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let start = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(4096)]).0;
    if start.chars().any(|letter| letter.is_ascii_control() && !letter.is_ascii_whitespace() && letter != '\x1a') {
        return None;
    }
    let text = encoding_rs::UTF_8.decode(bytes).0;
    Some(if text.contains('\n') { text } else { text.replace('\r', "\n").into() })
}

/// The lines that are not blank, each with its number and without the space at its end.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    // DOS ends a file with 0x1a.
    let trimmed = text.trim_end_matches('\x1a').lines().map(str::trim_ascii_end);
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}
