//! The CSV files of Lynsyn, the TULIPP project's power meter.

use super::Z;
use super::trace::Trace;
use crate::files::FileError;
use crate::profile::{Counts, Energy, FORMAT, MOST_JOULES, Origin, Point, Profile, Row, Sampled};
use crate::program::Function;
use csv::ByteRecord;
use statsmod_spec::Address;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{Cursor, Read, Take};
use std::path::Path;

const CORES: usize = 4;
const SENSORS: usize = 7;
/// A line has about 200 bytes.
const LONGEST_LINE: u64 = 1 << 20;
/// The format has no place for a remark, so ours is a third cell of the first line.
const SIMULATED: &str = "simulated power";
const NOT_UTF_8: &str =
    "it has a byte that is not UTF-8, such as another encoding's no-break space; save the file as UTF-8";

/// Why a file could not be imported.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// It could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// It does not start as Lynsyn's files do.
    #[error("{0} has no line `Sensors;Cores` at its start; give a CSV file of Lynsyn's, with its first three lines")]
    NotLynsyn(String),
    /// A line of it is wrong.
    #[error("{0}, line {1}: {2}")]
    BadLine(String, u64, String),
}

/// Which columns to take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Columns {
    /// The core whose PC gets the energy, from 0.
    pub core: usize,
    /// One sensor, from 0. The default is the sum of all that the file has.
    pub sensor: Option<usize>,
}

/// The lines of a file that are not blank.
struct Lines<R> {
    name: String,
    reader: csv::Reader<Take<R>>,
    record: ByteRecord,
    /// Where each of [`column_names`] is, as a spreadsheet's user may have moved columns or added some.
    places: Vec<usize>,
    /// How many columns have a heading.
    width: usize,
    is_by_commas: bool,
    cores: usize,
}

impl<R: Read> Lines<R> {
    fn fault(&self, why: impl ToString) -> ImportError {
        ImportError::BadLine(self.name.clone(), self.record.position().map_or(1, csv::Position::line), why.to_string())
    }

    /// A byte that is not UTF-8 may be a no-break space, so it is the likelier cause than `why`.
    fn fault_in(&self, text: &str, why: impl ToString) -> ImportError {
        if text.contains(char::REPLACEMENT_CHARACTER) { self.fault(NOT_UTF_8) } else { self.fault(why) }
    }

    fn advance(&mut self) -> Result<bool, ImportError> {
        loop {
            self.reader.get_mut().set_limit(LONGEST_LINE);
            let found = self.reader.read_byte_record(&mut self.record).map_err(|error| self.fault(error))?;
            if self.reader.get_ref().limit() == 0 {
                return Err(self.fault("it is longer than 1 MiB, or has a quotation mark that is never closed"));
            }
            if !found || self.cells().any(|cell| !cell.is_empty()) {
                return Ok(found);
            }
        }
    }

    /// The reader trims only ASCII's spaces.
    fn cell(&self, column: usize) -> Cow<'_, str> {
        match String::from_utf8_lossy(self.record.get(column).unwrap_or_default()) {
            Cow::Borrowed(text) => text.trim().into(),
            garbled => garbled,
        }
    }

    fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.record.len()).map(|column| self.cell(column))
    }

    /// A comma is a decimal point. With a point beside it, or with two, it separates thousands, and is refused.
    fn number(&self, column: usize, what: &str) -> Result<f64, ImportError> {
        let cell = self.cell(column);
        let value = cell.replace(',', ".").parse().ok().filter(|value: &f64| value.abs() < 1e15);
        value.ok_or_else(|| self.bad_number(&cell, what, "; write a number, or delete the row"))
    }

    /// A spreadsheet may have rounded a long address, or given it decimals that are all 0.
    fn whole(&self, column: usize, what: &str) -> Result<u64, ImportError> {
        let cell = self.cell(column);
        let digits =
            cell.split_once(['.', ',']).filter(|(_, zeros)| zeros.len() != 3 && zeros.bytes().all(|it| it == b'0'));
        let value = digits.map_or(&*cell, |(digits, _)| digits).parse().ok();
        value.ok_or_else(|| {
            self.bad_number(&cell, what, ", not a whole number with all its digits; format that column as text")
        })
    }

    fn bad_number(&self, cell: &str, what: &str, otherwise: &str) -> ImportError {
        let is_mark = |letter: char| letter.is_whitespace() || ".,'’".contains(letter);
        let is_grouped = cell.split(is_mark).skip(1).any(|group| group.len() == 3)
            && cell.trim_start_matches('-').chars().all(|letter| letter.is_ascii_digit() || is_mark(letter));
        let why =
            if is_grouped { ", with separators for thousands; format that column without them" } else { otherwise };
        self.fault_in(cell, format!("{what} is `{cell:.40}`{why}"))
    }

    /// Reads the first three lines. Gives the sensors to add up, and whether the power is simulated.
    fn heading(&mut self, columns: Columns) -> Result<(std::ops::Range<usize>, bool), ImportError> {
        let first = loop {
            let says = |column: usize, word: &str| self.cell(column).eq_ignore_ascii_case(word);
            if let Some(first) = (0..self.record.len()).find(|at| says(*at, "sensors") && says(at + 1, "cores")) {
                break first;
            }
            let line: String = self.cells().collect();
            if line.contains(char::REPLACEMENT_CHARACTER) && plain(&line).contains("sensorscores") {
                return Err(self.fault(NOT_UTF_8));
            }
            if !self.advance()? {
                return Err(ImportError::NotLynsyn(self.name.clone()));
            }
        };
        let simulated = self.cells().any(|cell| plain(&cell) == plain(SIMULATED));
        self.advance()?;
        let sensors = self.whole(first, "the number of sensors")? as usize;
        self.cores =
            self.whole(first + 1, "the number of cores").map_or(1, |cores| cores.clamp(1, CORES as u64) as usize);
        if !(1..=SENSORS).contains(&sensors) || columns.sensor >= Some(sensors) || columns.core >= CORES {
            return Err(
                self.fault(format!("it has {sensors} sensors and {CORES} columns of PCs, each numbered from 0"))
            );
        }
        self.advance()?;
        let headings: Vec<String> = self.cells().map(|cell| plain(&cell)).collect();
        let place = |name: String| {
            let wanted = plain(&name);
            let mut found = (0..headings.len()).filter(|at| headings[*at] == wanted);
            match (found.next(), found.next()) {
                (Some(place), None) => Ok(place),
                (Some(_), Some(_)) => Err(self.fault(format!("two columns are called `{name}`; rename one"))),
                (None, _) => Err(self.fault(format!(
                    "no column is called `{name}`; this line must name Time, pc 0 to 3, current 0 to 6 and voltage 0 to 6"
                ))),
            }
        };
        self.places = column_names().map(place).collect::<Result<_, _>>()?;
        self.width = (1..=self.record.len()).rfind(|count| !self.cell(count - 1).is_empty()).unwrap_or(0);
        Ok((columns.sensor.map_or(0..sensors, |sensor| sensor..sensor + 1), simulated))
    }

    /// A cell too few or too many may have moved the others, so neither is let through.
    fn check_width(&self) -> Result<(), ImportError> {
        let (cells, width) = (self.record.len(), self.width);
        if self.places.iter().any(|place| *place >= cells) {
            let why = format!("it has {cells} of the heading's {width} cells; complete the line, or delete it");
            return Err(self.fault_in(&self.cell(0), why));
        }
        let Some(extra) = (width..cells).find(|column| !self.cell(*column).is_empty()) else { return Ok(()) };
        let commas = if self.is_by_commas { ", or with decimal commas, separate cells with `;`" } else { "" };
        let (cell, column) = (self.cell(extra), extra + 1);
        Err(self.fault(format!(
            "it has `{cell:.40}` in column {column}, which has no heading; name it in the line of headings, or delete it{commas}"
        )))
    }

    /// The seconds and the watts of this line.
    fn sample(&self, sensors: std::ops::Range<usize>) -> Result<(f64, f64), ImportError> {
        self.check_width()?;
        let number = |column: usize, what: &str| self.number(self.places[column], what);
        let power =
            |at: usize| Ok(number(1 + CORES + at, "a current")? * number(1 + CORES + SENSORS + at, "a voltage")?);
        let watts = sensors.map(power).sum::<Result<f64, ImportError>>()?;
        Ok((number(0, "the time")?, watts))
    }
}

/// A heading without what may differ between its spellings: letter case, and whatever stands between its words.
fn plain(heading: &str) -> String {
    let is_between = |letter: char| letter.is_whitespace() || ['_', '"', char::REPLACEMENT_CHARACTER].contains(&letter);
    heading.replace(is_between, "").to_lowercase()
}

fn column_names() -> impl Iterator<Item = String> {
    let numbered = |(name, count): (&'static str, usize)| (0..count).map(move |at| format!("{name} {at}"));
    ["Time".into()]
        .into_iter()
        .chain([("pc", CORES), ("current", SENSORS), ("voltage", SENSORS)].into_iter().flat_map(numbered))
}

/// What fell in one row.
#[derive(Clone, Copy, Default)]
struct Sums {
    samples: u64,
    seconds: f64,
    joules: f64,
    squares: f64,
}

impl Sums {
    fn add(&mut self, seconds: f64, watts: f64) {
        let (samples, joules) = (self.samples + 1, seconds * watts);
        *self = Self {
            samples,
            seconds: self.seconds + seconds,
            joules: self.joules + joules,
            squares: self.squares + joules * joules,
        };
    }

    /// The margin takes each of `all` samples for an independent draw, which gives this row its joules or none.
    fn energy(self, all: u64) -> Energy {
        Energy {
            samples: Some(self.samples),
            energy_j: Some(self.joules),
            energy_margin_j: Some(Z * (self.squares - self.joules.powi(2) / all as f64).max(0.0).sqrt()),
            power_w: (self.seconds > 0.0).then(|| self.joules / self.seconds),
        }
    }

    fn counts(self) -> Counts {
        [("samples".into(), self.samples)].into()
    }
}

fn open(path: &Path) -> Result<Lines<impl Read>, ImportError> {
    let (name, failed) = (path.display().to_string(), |error| FileError::Read(path.into(), error));
    let mut text = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(std::fs::File::open(path).map_err(failed)?);
    let mut head = Vec::new();
    text.by_ref().take(4096).read_to_end(&mut head).map_err(failed)?;
    // The separator is whatever stands between the format's first two words.
    let head_text = String::from_utf8_lossy(&head);
    let separates = |mark: &char| {
        let cells: Vec<String> = head_text.split(*mark).map(plain).collect();
        cells.windows(2).any(|pair| pair[0].ends_with("sensors") && pair[1].starts_with("cores"))
    };
    let delimiter = [';', ',', '\t', '|'].into_iter().find(separates);
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter.ok_or(ImportError::NotLynsyn(name.clone()))? as u8);
    reader.has_headers(false).flexible(true).trim(csv::Trim::All);
    let reader = reader.from_reader(Cursor::new(head).chain(text).take(0));
    Ok(Lines {
        name,
        reader,
        record: ByteRecord::new(),
        places: Vec::new(),
        width: 0,
        cores: 1,
        is_by_commas: delimiter == Some(','),
    })
}

/// Reads a file of any length. A sample's power, times the time since the sample before, goes to the
/// one of `functions` that holds its PC. They are in order of address, and do not overlap.
pub fn import(path: &Path, functions: &[Function], columns: Columns) -> Result<Profile, ImportError> {
    Ok(read(path, columns, |_| Ok(vec![Core::new(columns.core, functions)]))?.remove(0))
}

/// As [`import`], with each of the file's cores as a hart. Those in `own` run programs of their own. The sensors cannot tell the
/// harts apart, so each gets an equal share of every sample.
pub fn import_harts(
    path: &Path,
    functions: &[Function],
    own: &BTreeMap<usize, Vec<Function>>,
    sensor: Option<usize>,
) -> Result<Profile, ImportError> {
    let cores = |count: usize| match own.range(count..).next() {
        Some((hart, _)) => Err(format!("it has {count} cores, and so no hart {hart}")),
        None => Ok((0..count).map(|at| Core::new(at, own.get(&at).map_or(functions, Vec::as_slice))).collect()),
    };
    let parts = read(path, Columns { core: 0, sensor }, cores)?;
    Ok(Profile::of_harts(parts.into_iter().zip(0..).map(|(part, hart)| part.of_hart(hart)).collect()))
}

/// What the PCs of one column have been given.
struct Core<'a> {
    column: usize,
    functions: &'a [Function],
    rows: Vec<Sums>,
    other: Sums,
}

impl<'a> Core<'a> {
    fn new(column: usize, functions: &'a [Function]) -> Self {
        Self { column, functions, rows: vec![Sums::default(); functions.len()], other: Sums::default() }
    }

    fn holder(&mut self, pc: Address) -> &mut Sums {
        let before = self.functions.partition_point(|function| function.range.start <= pc).checked_sub(1);
        before.filter(|at| pc < self.functions[*at].range.end).map_or(&mut self.other, |at| &mut self.rows[at])
    }

    /// `origin` and `sampled` are what all cores have in common.
    fn profile(self, total: Sums, mut origin: Origin, sampled: Sampled) -> Profile {
        let row = |(function, sums): (&Function, Sums)| Row {
            counts: sums.counts(),
            energy: sums.energy(total.samples),
            ..function.into()
        };
        if self.other.samples == total.samples {
            origin.warnings.insert(0, "no PC is in any function; check --symbols and --core".into());
        }
        Profile {
            format: FORMAT,
            passes: 1,
            origin,
            events: vec!["samples".into()],
            total: total.counts(),
            other: self.other.counts(),
            rows: self.functions.iter().zip(self.rows).map(row).collect(),
            sampled: Some(Sampled { other: self.other.energy(total.samples), ..sampled }),
            ..Profile::default()
        }
    }
}

/// Gives a profile for each core that `choose` makes of the number that the file has. The file may be a pipe.
fn read<'a>(
    path: &Path,
    columns: Columns,
    choose: impl FnOnce(usize) -> Result<Vec<Core<'a>>, String>,
) -> Result<Vec<Profile>, ImportError> {
    let mut lines = open(path)?;
    let (sensors, simulated) = lines.heading(columns)?;
    let mut cores = choose(lines.cores).map_err(|why| lines.fault(why))?;
    let (mut total, mut trace, mut last, mut repeats) = (Sums::default(), Trace::default(), None, 0);
    while lines.advance()? {
        let (time, watts) = lines.sample(sensors.clone())?;
        let (seconds, share) = (time - last.unwrap_or(time), watts / cores.len() as f64);
        for core in &mut cores {
            core.holder(Address(lines.whole(lines.places[1 + core.column], "the PC")?)).add(seconds, share);
        }
        repeats += u64::from(last == Some(time));
        if total.joules.abs() + (seconds * watts).abs() > MOST_JOULES / 4.0 {
            return Err(lines.fault("the energy is beyond belief; check the columns' decimal marks"));
        }
        if seconds < 0.0 || repeats > total.samples / 2 {
            return Err(
                lines.fault("the time does not go forward; keep the rows in order, and all the decimals of each time")
            );
        }
        total.add(seconds, share);
        trace.add(time, watts);
        last = Some(time);
    }
    if total.samples < 2 {
        return Err(lines.fault("the file ends with fewer than two samples"));
    }
    let repeated = (repeats > 0)
        .then(|| format!("{repeats} samples have the time of the one before, and so no energy; was the time rounded?"));
    let program = path.file_name().map(|name| name.to_string_lossy().into());
    let origin = Origin { program, warnings: repeated.into_iter().collect(), ..Origin::default() };
    let sampled = Sampled {
        simulated,
        readings: total.samples,
        seconds: total.seconds,
        total: total.energy(total.samples),
        peak_w: trace.peak,
        trace: trace.points(),
        ..Sampled::default()
    };
    Ok(cores.into_iter().map(|core| core.profile(total, origin.clone(), sampled.clone())).collect())
}

/// The text of a file with one sensor and one core.
pub(crate) fn write(points: &[Point], simulated: bool) -> String {
    let remark = if simulated { format!(";{SIMULATED}") } else { String::new() };
    let (no_pcs, no_sensors) = (";0".repeat(CORES - 1), ";0.000000000".repeat(SENSORS - 1));
    let line = |(seconds, pc, volts, amperes): &Point| {
        format!("{seconds:.9};{}{no_pcs};{amperes:.9}{no_sensors};{volts:.9}{no_sensors}\n", pc.0)
    };
    let heading = format!("Sensors;Cores{remark}\n1;1\n{}\n", column_names().collect::<Vec<_>>().join(";"));
    heading + &points.iter().map(line).collect::<String>()
}
