//! An option is a flag on the command line, and a key everywhere else.

use super::Request;
use clap::Args;
use serde_json::{Value, json};
use std::sync::LazyLock;

/// The options that say how to read the program or a waveform, and so are no part of a [`Request`].
const FILE_KEYS: [&str; 7] = ["symbols", "boot", "kernel", "isa", "load_address", "entry", "scope"];

static COMMAND: LazyLock<clap::Command> = LazyLock::new(|| Request::augment_args(clap::Command::new("request")));

/// Each field of a [`Request`], as the command line has it.
pub(crate) fn arguments() -> impl Iterator<Item = &'static clap::Arg> {
    COMMAND.get_arguments()
}

fn usual_flag(key: &str) -> String {
    format!("--{}", key.replace('_', "-"))
}

/// Each option's key and its flag.
static FLAGS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let pair = |option: &clap::Arg| Some((option.get_id().to_string(), format!("--{}", option.get_long()?)));
    let of_files = FILE_KEYS.map(|key| (key.into(), usual_flag(key)));
    arguments().filter_map(pair).chain(of_files).collect()
});

/// The flag of the option with this key. One that only a later version has gets the usual spelling.
pub(crate) fn flag(key: &str) -> String {
    let known = FLAGS.iter().find(|(known, _)| known == key);
    known.map_or_else(|| usual_flag(key), |(_, flag)| flag.clone())
}

impl Request {
    /// The words of a command line that asks for it, one list for each option. They are not quoted for a shell.
    pub fn to_flags(&self) -> Vec<Vec<String>> {
        let (own, usual) = (json!(self), json!(Self::default()));
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let typed = |option: &clap::Arg| {
            let key = option.get_id().as_str();
            let values: Vec<String> = match Some(&own[key]).filter(|value| **value != usual[key])? {
                Value::Bool(_) => Vec::new(),
                Value::Array(items) => items.iter().map(word).collect(),
                value => vec![word(value)],
            };
            let with = |value: String| match value.starts_with('-') {
                true => vec![format!("{}={value}", flag(key))],
                false => vec![flag(key), value],
            };
            Some(match option.get_value_delimiter() {
                _ if values.is_empty() => vec![flag(key)],
                Some(_) => with(values.join(",")),
                None => values.into_iter().flat_map(with).collect(),
            })
        };
        arguments().filter_map(typed).collect()
    }
}

/// Rewords a message for someone who gave a [`Request`] as keys, as in JSON or TOML: `--max-cycles` becomes
/// `"max_cycles"`. A name of the user's stands between backticks, and stays as it is.
pub fn in_keys(message: &str) -> String {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '-' || letter == '_';
    let reword = |piece: &str| {
        let word = piece.trim_end_matches(|letter| !is_letter(letter));
        let known = FLAGS.iter().find(|(_, flag)| flag == word);
        known.map_or_else(|| piece.to_owned(), |(key, _)| format!("\"{key}\"{}", &piece[word.len()..]))
    };
    outside_backticks(message, |part| part.split_inclusive(|letter| !is_letter(letter)).map(reword).collect())
}

/// The reverse of [`in_keys`].
pub fn in_flags(message: &str) -> String {
    outside_backticks(message, |part| {
        FLAGS.iter().fold(part.into(), |part, (key, flag)| part.replace(&format!("\"{key}\""), flag))
    })
}

fn outside_backticks(message: &str, reword: impl Fn(&str) -> String) -> String {
    let part = |(at, part): (usize, &str)| if at % 2 == 0 { reword(part) } else { part.into() };
    message.split('`').enumerate().map(part).collect::<Vec<String>>().join("`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_become_keys_and_the_users_names_stay() {
        let flags = "`--calls` is not in --range, --mode or --max-cycles; --by line, --until-now, a--calls";
        let keys = r#"`--calls` is not in "ranges", "modes" or "max_cycles"; "by" line, --until-now, a--calls"#;
        assert_eq!((in_keys(flags), in_flags(keys)), (keys.into(), flags.into()));
    }
}
