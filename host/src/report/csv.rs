//! One line for each row, then `(other)` and `(total)`.

use crate::profile::{Counts, Profile};

pub(super) fn render(profile: &Profile) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |name: String, counts: Vec<String>, ranges: String, exact: String| {
        let record = [name].into_iter().chain(counts).chain([ranges, exact]);
        writer.write_record(record).expect("memory takes any record");
    };
    write("name".into(), profile.events.iter().map(|event| as_text(event)).collect(), "ranges".into(), "exact".into());
    let counts = |counts: &Counts| profile.events.iter().map(|event| counts[event].to_string()).collect();
    for row in &profile.rows {
        let ranges: Vec<String> = row.ranges.iter().map(|(start, end)| format!("{start}..{end}")).collect();
        write(as_text(&row.name), counts(&row.counts), ranges.join(" "), profile.exact.to_string());
    }
    for (name, sums) in [("(other)", &profile.other), ("(total)", &profile.total)] {
        write(name.into(), counts(sums), String::new(), profile.exact.to_string());
    }
    String::from_utf8(writer.into_inner().expect("memory takes any record")).expect("every field is text")
}

/// Keeps a spreadsheet from running a name as a formula.
fn as_text(name: &str) -> String {
    let risky = name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    if risky { format!("'{name}") } else { name.into() }
}
