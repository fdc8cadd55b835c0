//! What a run can ask, so that the lab's form has every option that the command line has.

use crate::request::{Request, arguments, flag};
use axum::Json;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

/// What an option takes.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    /// `true` or `false`.
    Flag,
    /// A whole number.
    Number,
    /// A string.
    Text,
    /// A list of words.
    Words,
    /// A list of strings, each of which may hold several names.
    Names,
}

/// One key of a run's `options`.
#[derive(Serialize, ToSchema)]
pub(super) struct Offer {
    key: String,
    /// Its name on the command line.
    flag: String,
    /// The heading that it has there.
    group: &'static str,
    help: String,
    kind: Kind,
    /// If there are any, it takes only these.
    choices: Vec<String>,
}

/// Every key of a run's `options`.
#[utoipa::path(get, path = "/options", tag = "lab", responses((status = OK, description = "The keys", body = [Offer])))]
pub(super) async fn options() -> Json<Vec<Offer>> {
    let offer = |argument: &'static clap::Arg| {
        let key = argument.get_id().as_str();
        let takes = |value: Value| serde_json::from_value::<Request>(json!({key: value})).is_ok();
        let kind = match argument.get_value_delimiter() {
            Some(_) => Kind::Words,
            None if takes(json!([])) => Kind::Names,
            None if takes(json!(true)) => Kind::Flag,
            None if takes(json!(1)) => Kind::Number,
            None => Kind::Text,
        };
        let values =
            argument.get_possible_values().into_iter().filter(|it| !it.is_hide_set() && !matches!(kind, Kind::Flag));
        Offer {
            key: key.into(),
            flag: flag(key),
            group: argument.get_help_heading().unwrap_or_default(),
            help: argument.get_help().map(ToString::to_string).unwrap_or_default(),
            choices: values.map(|value| value.get_name().into()).collect(),
            kind,
        }
    };
    Json(arguments().map(offer).collect())
}
