//! pprof's gzipped protocol buffer. The messages have only the fields that we fill.

use super::stacks::{Stack, chain};
use crate::profile::{Frame, Profile};
use flate2::{Compression, write::GzEncoder};
use indexmap::IndexSet;
use prost::Message;
use statsmod_spec::Address;
use std::io::Write;

#[derive(Message)]
struct Whole {
    #[prost(message, repeated, tag = "1")]
    kinds: Vec<Kind>,
    #[prost(message, repeated, tag = "2")]
    readings: Vec<Reading>,
    #[prost(message, repeated, tag = "3")]
    binaries: Vec<Binary>,
    #[prost(message, repeated, tag = "4")]
    places: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    routines: Vec<Routine>,
    #[prost(string, repeated, tag = "6")]
    strings: Vec<String>,
    #[prost(uint64, repeated, tag = "13")]
    comments: Vec<u64>,
    #[prost(uint64, tag = "14")]
    default_kind: u64,
}

/// A string, here and below, is a position in [`Whole::strings`].
#[derive(Message)]
struct Kind {
    #[prost(uint64, tag = "1")]
    name: u64,
    #[prost(uint64, tag = "2")]
    unit: u64,
}

#[derive(Message)]
struct Reading {
    /// The leaf first.
    #[prost(uint64, repeated, tag = "1")]
    places: Vec<u64>,
    #[prost(uint64, repeated, tag = "2")]
    counts: Vec<u64>,
    #[prost(message, repeated, tag = "3")]
    labels: Vec<Label>,
}

#[derive(Message)]
struct Label {
    #[prost(uint64, tag = "1")]
    key: u64,
    #[prost(uint64, tag = "2")]
    text: u64,
}

#[derive(Message)]
struct Binary {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "3")]
    end: u64,
    #[prost(uint64, tag = "5")]
    file: u64,
    /// It keeps pprof from looking for the program.
    #[prost(bool, tag = "7")]
    has_functions: bool,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    binary: u64,
    #[prost(uint64, tag = "3")]
    address: u64,
    /// The innermost first.
    #[prost(message, repeated, tag = "4")]
    lines: Vec<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = "1")]
    routine: u64,
    #[prost(uint64, tag = "2")]
    number: u64,
}

#[derive(Message)]
struct Routine {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    name: u64,
    #[prost(uint64, tag = "4")]
    file: u64,
}

pub(super) fn render(profile: &Profile, stacks: &[Stack], lead: &str) -> Vec<u8> {
    let mut strings = IndexSet::from([String::new()]);
    let mut string = |text: &str| strings.insert_full(text.into()).0 as u64;
    let program = string(profile.origin.program.as_deref().unwrap_or_default());
    let end = if stacks.iter().all(|stack| stack.address < Address::END) { Address::END } else { Address::TOP };
    let mut whole = Whole {
        kinds: profile
            .events
            .iter()
            .map(|event| Kind {
                name: string(event),
                unit: string(if event == super::energy::EVENT { "nanojoules" } else { "count" }),
            })
            .collect(),
        binaries: vec![Binary { id: 1, end: end.0, file: program, has_functions: true }],
        comments: vec![string(&super::verdict(profile))],
        default_kind: string(lead),
        ..Whole::default()
    };
    let mut routines = IndexSet::new();
    for (id, stack) in (1..).zip(stacks) {
        let line = |Frame { function, file, line }: &Frame| Line {
            routine: routines.insert_full((string(function), string(file.as_deref().unwrap_or_default()))).0 as u64 + 1,
            number: line.unwrap_or(0).into(),
        };
        whole.places.push(Location {
            id,
            binary: 1,
            address: stack.address.0,
            lines: stack.frames.iter().map(line).collect(),
        });
        let labels = Vec::from_iter(stack.task.map(|task| Label { key: string("task"), text: string(task) }));
        let counts = profile.events.iter().map(|event| stack.counts[event]).collect();
        whole.readings.push(Reading {
            places: chain(stacks, id as usize - 1).map(|at| at as u64 + 1).collect(),
            counts,
            labels,
        });
    }
    whole.routines = (1..).zip(routines).map(|(id, (name, file))| Routine { id, name, file }).collect();
    whole.strings = strings.into_iter().collect();
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(&whole.encode_to_vec()).and_then(|()| packer.finish()).expect("memory takes any bytes")
}
