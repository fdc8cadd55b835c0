//! Cuts functions into pieces to count, and folds the pieces' counts into rows.

use super::body::Body;
use super::debug::{Debug, Sections};
use super::graph::Graph;
use super::image::Image;
use super::loops::Nest;
use super::trips::Extent;
use super::{paths, text};
use crate::isa::Disassembler;
use crate::profile::{By, Counts, Instruction, Profile, Row, Source, add_counts, is_busy};
use crate::program::{Function, Program};
use statsmod_spec::Address;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// The counts of each piece, by its range.
type Readings<'a> = HashMap<(Address, Address), &'a Counts>;

fn readings(counted: &Profile) -> Readings<'_> {
    counted.rows.iter().filter_map(|row| Some((*row.ranges.first()?, &row.counts))).collect()
}

/// Whether `program` has line numbers that can be read.
pub(crate) fn has_lines(program: &Program) -> bool {
    Cut::new(program, &[], By::Line, program.instruction_align).is_ok()
}

/// A function's pieces do not add up to what an earlier pass counted in it.
pub(crate) struct Mismatch {
    pub what: String,
    pub expected: u64,
    pub found: u64,
}

/// Functions, and where to cut them. It touches no device: have [`Cut::pieces`] counted, and give
/// the result to [`Cut::fold`].
pub(crate) struct Cut {
    by: By,
    bodies: Vec<Body>,
    /// Those whose code the program does not hold. Each is one piece.
    whole: Vec<Function>,
    /// The source files that share a name, each with the end of its path that tells it apart.
    namesakes: BTreeMap<String, String>,
    warnings: Vec<String>,
}

impl Cut {
    /// Analyses `functions`, for a board whose PCs are multiples of `pc_align`. An error says why there are no lines.
    pub fn new(program: &Program, functions: &[Function], by: By, pc_align: u64) -> Result<Self, String> {
        let mut cut =
            Self { by, bodies: Vec::new(), whole: Vec::new(), namesakes: BTreeMap::new(), warnings: Vec::new() };
        let needs_lines = matches!(by, By::Line | By::Inlined);
        let absent = || "has no line numbers; build it with -g, or give a copy that has them with --symbols".to_owned();
        let sections = program.debug_elf().map_or(Ok(None), Sections::of_program);
        let debug = sections.as_ref().map_err(String::clone).map(Option::as_ref);
        let (mut debug, mut trouble) = match debug.and_then(|it| it.map(|it| Debug::new(program, it)).transpose()) {
            Ok(None) if needs_lines => (None, Some(absent())),
            Ok(debug) => (debug, None),
            Err(why) => (None, Some(why)),
        };
        let (image, disassembler) = (Image::new(program, pc_align), Disassembler::new(program.isa));
        for function in functions {
            let Some(code) = image.decode(&function.range) else {
                let (file, name) = (&program.name, &function.name);
                let warning = || format!("{file} does not hold all the code of `{name}`, so that stays one row");
                cut.warnings.extend((!program.is_in_its_kernel(function)).then(warning));
                cut.whole.push(function.clone());
                continue;
            };
            let graph = Graph::new(&image, code);
            let addresses = graph.code.iter().map(|decoded| decoded.address);
            let frames = debug.as_mut().map(|debug| debug.frames(function, addresses)).transpose();
            let mut frames = frames.map_err(|why| trouble = Some(why)).ok().flatten().unwrap_or_default().into_iter();
            let instructions = graph.code.iter().enumerate().map(|(at, decoded)| Instruction {
                address: decoded.address,
                text: disassembler.text(decoded),
                frames: frames.next().unwrap_or_default(),
                calls: graph.calls.get(&at).cloned(),
            });
            let instructions = instructions.collect();
            if by == By::Loop && graph.may_hide_loops() {
                cut.warnings.push(format!(
                    "`{}` has a jump whose targets are not known, so a loop through it has no row; \
                     --by block shows its counts",
                    function.name
                ));
            }
            let nest = Nest::new(&graph);
            cut.bodies.push(Body { function: function.clone(), graph, nest, instructions, fine: false });
        }
        if let Some(debug) = debug.filter(|_| !functions.is_empty()) {
            cut.namesakes = paths::namesakes(&debug.files());
            cut.warnings.extend(debug.warnings());
        }
        match trouble.map(|why| format!("{} {why}", program.name)) {
            Some(trouble) if needs_lines => return Err(trouble),
            trouble => cut.warnings.extend(trouble),
        }
        Ok(cut)
    }

    /// What limits the rows or their names, and leaves the counts right.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The ranges to count. Each has its function's name.
    pub fn pieces(&self) -> Vec<Function> {
        let pieces = self.bodies.iter().flat_map(|body| {
            let piece = |span| Function { name: body.function.name.clone(), symbol: None, range: body.range(&span) };
            body.spans(self.by).into_iter().map(piece)
        });
        pieces.chain(self.whole.iter().cloned()).collect()
    }

    /// Cuts as many functions into single instructions as `affordable` allows, in the order given.
    /// With `deepest_first`, that order is by how deep their loops go.
    pub fn sharpen(&mut self, deepest_first: bool, affordable: impl Fn(Vec<Function>) -> bool) {
        if deepest_first {
            self.bodies.sort_by_key(|body| std::cmp::Reverse(body.nest.loops.iter().map(|cycle| cycle.depth).max()));
        }
        let set = |cut: &mut Self, count: usize| {
            cut.bodies.iter_mut().enumerate().for_each(|(position, body)| body.fine = position < count);
        };
        let counts: Vec<usize> = (1..=self.bodies.len()).collect();
        let most = counts.partition_point(|count| {
            set(self, *count);
            affordable(self.pieces())
        });
        set(self, most);
    }

    /// Gives `None` if a run that was cut short did not count them all.
    fn counts_of<'a>(&self, body: &Body, readings: &Readings<'a>) -> Option<Vec<(Range<usize>, &'a Counts)>> {
        let read = |span: Range<usize>| {
            let range = body.range(&span);
            Some((span, *readings.get(&(range.start, range.end))?))
        };
        body.spans(self.by).into_iter().map(read).collect()
    }

    /// Turns a profile of the pieces into a profile of the functions.
    pub fn by_function(&self, counted: &Profile) -> Profile {
        let (readings, mut profile) = (readings(counted), Profile { rows: Vec::new(), ..counted.clone() });
        for body in &self.bodies {
            let (ranges, mut counts) = (body.spans(self.by).into_iter().map(|span| body.range(&span)), Counts::new());
            ranges
                .filter_map(|range| readings.get(&(range.start, range.end)))
                .for_each(|more| add_counts(&mut counts, more));
            match self.counts_of(body, &readings) {
                Some(_) => profile.rows.push(Row { counts, ..(&body.function).into() }),
                None => add_counts(&mut profile.other, &counts),
            }
        }
        profile.rows.extend(self.whole.iter().filter_map(|function| {
            let counts = *readings.get(&(function.range.start, function.range.end))?;
            Some(Row { counts: counts.clone(), ..function.into() })
        }));
        profile.rows.sort_by_key(|row| row.ranges[0]);
        profile.rows.extend(counted.rows.iter().filter(|row| row.mode.is_some()).cloned());
        profile
    }

    /// Replaces the rows of `functions` with finer ones from `counted`, the profile of the pieces.
    /// A function in which nothing happened keeps its row, as does one with a piece missing.
    pub fn fold(&self, mut functions: Profile, counted: &Profile, extent: Extent) -> Result<Profile, Mismatch> {
        let readings = readings(counted);
        let bodies: HashMap<_, _> = self.bodies.iter().map(|body| (&body.function.name, body)).collect();
        let mut source = Source { by: self.by, ..Source::default() };
        for row in std::mem::take(&mut functions.rows) {
            let body = bodies.get(&row.name).filter(|_| is_busy(&row.counts));
            let Some((body, pieces)) = body.and_then(|body| Some((body, self.counts_of(body, &readings)?))) else {
                functions.rows.push(row);
                continue;
            };
            for (event, &expected) in row.counts.iter().filter(|(event, _)| !functions.overflowed.contains(event)) {
                let found = pieces.iter().filter_map(|(_, counts)| counts.get(event)).sum();
                if found != expected {
                    return Err(Mismatch { what: format!("the {event} of `{}`", row.name), expected, found });
                }
            }
            let wrapped = functions.overflowed.iter().any(|event| event == "instructions" || event == "branches_taken");
            let untangled = (self.by == By::Loop && !wrapped).then(|| body.untangled(&pieces, extent)).flatten();
            functions.rows.extend(untangled.as_ref().unwrap_or(body).rows(
                self.by,
                &pieces,
                (!wrapped).then_some(extent),
                &self.namesakes,
            ));
            source.listings.push(body.listing(&pieces));
        }
        source.listings.sort_by_key(|listing| listing.pieces[0].instructions[0].address);
        text::note_namesakes(&mut source, self.namesakes.keys());
        tell_apart(&mut functions.rows);
        Ok(Profile { source: Some(source), ..functions })
    }
}

/// Adds its address to each name that several rows share, as two loops on one line do.
fn tell_apart(rows: &mut [Row]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    rows.iter().for_each(|row| *uses.entry(row.name.clone()).or_default() += 1);
    for row in rows.iter_mut().filter(|row| uses[&row.name] > 1) {
        let address = row.as_loop.as_ref().map(|it| it.header).or(row.ranges.first().map(|range| range.0));
        row.name += &address.map(|address| format!("@{address}")).unwrap_or_default();
    }
}
