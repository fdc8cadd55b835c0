//! Each function's source and disassembly with their counts, the hottest function first.

use super::{Layout, ReportError, grid, grouped, printable};
use crate::profile::{Counts, Frame, Instruction, Listing, Profile, Source, add_counts};
use console::Style;
use std::cmp::Reverse;
use std::collections::BTreeMap;

const SHOWN: usize = 10;
/// A line with this share of the lead event is highlighted.
const HOT: f64 = 0.02;

/// The columns of figures on the left.
struct Margin<'a> {
    /// The lead event first, each with its column's width.
    events: Vec<(&'a str, usize)>,
    all: f64,
    layout: Layout,
}

impl<'a> Margin<'a> {
    fn new(profile: &'a Profile, layout: Layout) -> Self {
        let lead = layout.lead(profile);
        let more = profile.events.iter().map(String::as_str).filter(|event| *event == "instructions" && *event != lead);
        let width = |event: &'a str| (event, event.len().max(grouped(profile.total[event]).len()));
        Self {
            events: [lead].into_iter().chain(more).map(width).collect(),
            all: profile.total[lead].max(1) as f64,
            layout,
        }
    }

    fn lead(&self, counts: &Counts) -> u64 {
        counts.get(self.events[0].0).copied().unwrap_or(0)
    }

    fn draw(&self, share: &str, cell: &dyn Fn(&str) -> String, text: &str, style: Style) -> String {
        let cells: String = self.events.iter().map(|(event, width)| format!("{:>width$}  ", cell(event))).collect();
        let line = format!("{share:>6}  {cells}{}", printable(&text.replace('\t', "    ")));
        let line = console::truncate_str(line.trim_end(), self.layout.width, "…");
        format!("{}\n", style.apply_to(line).force_styling(self.layout.colour))
    }

    fn heading(&self, text: &str) -> String {
        self.draw("share", &printable, text, Style::new().bold())
    }

    /// With no `counts` the margin holds `filler`.
    fn line(&self, counts: Option<&Counts>, filler: &str, text: &str) -> String {
        let Some(counts) = counts else { return self.draw("", &|_| filler.into(), text, Style::new()) };
        let share = self.lead(counts) as f64 / self.all;
        let style = if share >= HOT { Style::new().red() } else { Style::new() };
        let share = if share > 0.0 { format!("{:.1}%", 100.0 * share) } else { String::new() };
        self.draw(&share, &|event| grouped(counts.get(event).copied().unwrap_or(0)), text, style)
    }
}

pub(super) fn render(profile: &Profile, layout: Layout) -> Result<String, ReportError> {
    let (source, margin) = (profile.source.as_ref().ok_or(ReportError::NoCode)?, Margin::new(profile, layout));
    let whole = |listing: &Listing| {
        let mut sum = Counts::new();
        listing.pieces.iter().for_each(|piece| add_counts(&mut sum, &piece.counts));
        sum
    };
    let mut listings: Vec<(&Listing, Counts)> = source.listings.iter().map(|it| (it, whole(it))).collect();
    listings.sort_by_key(|(_, counts)| Reverse(margin.lead(counts)));
    let shown = layout.top.unwrap_or(if layout.idle_rows { usize::MAX } else { SHOWN });
    let mut text = grid::heading(profile, layout);
    for (listing, counts) in listings.iter().take(shown) {
        text += &format!("\n{}{}", margin.heading(&listing.function), margin.line(Some(counts), "", "in all"));
        text += &lines(listing, source, &margin).unwrap_or_default();
        text += &disassembly(listing, &margin);
    }
    if listings.len() > shown {
        text += &format!("\n{} more functions ran; --all or --top lists them.\n", listings.len() - shown);
    }
    Ok(text)
}

fn place(instruction: &Instruction) -> Option<(&str, u32)> {
    let frame = instruction.frames.first()?;
    frame.file.as_deref().zip(frame.line)
}

/// The text of each file that could be read. Gives `None` if instructions of several lines were counted together.
fn lines(listing: &Listing, source: &Source, margin: &Margin) -> Option<String> {
    let mut files: BTreeMap<&str, BTreeMap<u32, Counts>> = BTreeMap::new();
    for piece in &listing.pieces {
        let first = place(piece.instructions.first()?);
        piece.instructions.iter().all(|instruction| place(instruction) == first).then_some(())?;
        if let Some((file, line)) = first {
            add_counts(files.entry(file).or_default().entry(line).or_default(), &piece.counts);
        }
    }
    let mut text = String::new();
    for (file, counts) in files {
        let Some(known) = source.files.get(file) else { continue };
        text += &format!("\n{}", margin.line(None, "", file));
        let span = *counts.first_key_value()?.0..=*counts.last_key_value()?.0;
        let is_near = |number: u32| counts.range(number.saturating_sub(3)..=number.saturating_add(3)).next().is_some();
        for (number, line) in known.range(span).filter(|(number, _)| is_near(**number)) {
            text += &margin.line(counts.get(number), "", &format!("{number:>5}  {line}"));
        }
    }
    Some(text)
}

/// A count stands by the first of the instructions that share it, and a `│` by the others.
fn disassembly(listing: &Listing, margin: &Margin) -> String {
    let (mut text, mut last) = (String::from("\n"), &[][..]);
    for piece in &listing.pieces {
        for (at, Instruction { address, text: code, frames, .. }) in piece.instructions.iter().enumerate() {
            let chain: Vec<String> = frames.iter().filter(|_| frames != last).map(Frame::to_string).collect();
            let line = format!("{address}  {code:<32} {}", chain.join(" in "));
            text += &margin.line((at == 0).then_some(&piece.counts), "│", &line);
            last = frames;
        }
    }
    text
}
