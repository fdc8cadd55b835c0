//! `statsmod report`, and the flags that shape any report.

use crate::terminal::{Terminal, offer};
use anyhow::{Result, anyhow, bail, ensure};
use indexmap::IndexSet;
use statsmod::files;
use statsmod::profile::Profile;
use statsmod::report::{self, Budget, Check, Deadlines, Format, Layout, Limit, ReportError, Table, quantity};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

const BUDGETS: &str = "Budgets, past which the exit status is 1";

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct ReportFlags {
    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// The event to rank or draw by, or `energy` [default: cycles]
    #[arg(long, value_name = "NAME")]
    rank_by: Option<String>,
    /// The table's columns: events, metrics, share, bar, cause, inclusive, calls and so on, or `all`
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
    /// List every row, even those in which nothing happened
    #[arg(long)]
    all: bool,
    /// Give each hart rows and call paths of its own, in place of their sums
    #[arg(long, hide_short_help = true)]
    each_hart: bool,
    /// List the N hottest rows [default: 20]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The table's width [default: $COLUMNS, the terminal's, or 120]
    #[arg(long, value_name = "COLUMNS", value_parser = clap::value_parser!(u16).range(30..))]
    width: Option<u16>,
    /// The energy, such as 2.5mJ
    #[arg(long, help_heading = BUDGETS, value_name = "JOULES", value_parser = |text: &str| quantity(text, 'J'))]
    max_energy: Option<f64>,
    /// Any reading of power, such as 800mW
    #[arg(long, help_heading = BUDGETS, value_name = "WATTS", value_parser = |text: &str| quantity(text, 'W'))]
    max_power: Option<f64>,
    /// The counted time, such as 20ms
    #[arg(long, help_heading = BUDGETS, value_name = "SECONDS", value_parser = |text: &str| quantity(text, 's'))]
    max_time: Option<f64>,
    /// The longest call with --inside, such as 5000 or 20us
    #[arg(long, help_heading = BUDGETS, value_name = "CLOCKS")]
    max_call: Option<Limit>,
    /// The wait of an interrupt for its handler
    #[arg(long, help_heading = BUDGETS, value_name = "[NAME=]CLOCKS", value_delimiter = ',', value_parser = named_limit)]
    max_latency: Vec<(Option<String>, Limit)>,
    /// The longest time with interrupts off
    #[arg(long, help_heading = BUDGETS, value_name = "CLOCKS")]
    max_interrupts_off: Option<Limit>,
    /// Write each budget's outcome here, as JUnit XML
    #[arg(long, help_heading = BUDGETS, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

fn named_limit(text: &str) -> Result<(Option<String>, Limit), String> {
    let (name, limit) = text.split_once('=').map_or((None, text), |(name, limit)| (Some(name.into()), limit));
    Ok((name, limit.parse()?))
}

/// The layout for `width` columns, or else for where the text is going.
pub fn layout(width: Option<u16>, to_stdout: bool) -> Layout {
    let terminal = console::Term::stdout().size_checked().filter(|_| to_stdout).map(|(_, columns)| columns);
    let width = width.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).or(terminal).filter(|width| *width > 0);
    Layout {
        width: width.map_or(Layout::default().width, usize::from),
        colour: to_stdout && console::colors_enabled(),
        ..Layout::default()
    }
}

impl ReportFlags {
    fn budget(&self) -> Budget {
        Budget { energy: self.max_energy, peak_power: self.max_power, time: self.max_time }
    }

    /// Whether it asks for what only readings of power can give.
    pub fn needs_power(&self) -> bool {
        self.budget().needs_power() || self.format == Format::Lynsyn
    }

    pub fn deadlines(&self) -> Deadlines {
        let mut deadlines = Deadlines::default();
        (deadlines.call, deadlines.interrupts_off) = (self.max_call, self.max_interrupts_off);
        deadlines.latencies.clone_from(&self.max_latency);
        deadlines
    }

    /// Whether it asks for a trace.
    pub fn needs_time(&self) -> bool {
        self.format == Format::Perfetto
    }

    /// Whether it asks for what only coverage can give.
    pub fn needs_coverage(&self) -> bool {
        self.format.needs_coverage()
    }

    /// `failure` is why the run did not come to its end.
    pub fn hold_to_budget(&self, profile: &Profile, failure: Option<anyhow::Error>) -> Result<()> {
        let budgets = [self.budget().checks(profile), self.deadlines().checks(profile)].concat();
        if let Some(path) = &self.junit {
            let run = Check::new("the run", failure.as_ref().map_or(Ok(()), |why| Err(why.to_string())));
            let (suite, checks) =
                (profile.origin.program.as_deref().unwrap_or("program"), [&[run], &budgets[..]].concat());
            files::write(path, report::junit(suite, &checks, &profile.warnings()).as_bytes())?;
        }
        let faults: IndexSet<String> = budgets.into_iter().filter_map(|check| check.fault).collect();
        let over = (!faults.is_empty()).then(|| anyhow!(Vec::from_iter(faults).join("; ")));
        failure.or(over).map_or(Ok(()), Err)
    }

    /// Refuses, before a run, what could not be printed after it.
    pub fn check(&self, has_code: bool, has_calls: bool) -> Result<()> {
        match self.format {
            format if format != Format::Table && !self.columns.is_empty() => {
                bail!("--columns has no meaning for any --format but table; leave one of them out")
            }
            Format::Annotate if !has_code => Err(ReportError::NoCode.into()),
            Format::Tree | Format::Callers if !has_calls => Err(ReportError::NoCalls.into()),
            Format::Pprof | Format::Afdo if console::Term::stdout().is_term() => {
                bail!("this format is binary; send it to a file")
            }
            _ => Ok(()),
        }
    }

    pub fn render(&self, profile: &Profile, to_stdout: bool) -> Result<Vec<u8>> {
        let profile = &*if self.each_hart && self.format != Format::Json {
            profile.side_by_side()
        } else {
            Cow::Borrowed(profile)
        };
        let event = self.rank_by.as_deref().map(|name| report::event(profile, name)).transpose()?;
        let layout = Layout { idle_rows: self.all, top: self.top, event, ..layout(self.width, to_stdout) };
        Ok(match self.format {
            Format::Table => Table::new(layout).columns(&self.columns).render(profile)?.into(),
            format => report::render(profile, format, layout)?,
        })
    }
}

const EXAMPLES: &str = "\
Examples:
  statsmod report app.json --columns cycles,icache_misses,dcache_misses
  statsmod report app.json --format html -o app.html
  statsmod report first.json second.json --format lcov -o app.info";

#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Arguments {
    /// A file from `statsmod profile -o`
    profile: PathBuf,
    /// Further runs to add, for the formats lcov, afdo and llvm
    more: Vec<PathBuf>,
    /// Write here, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show only this hart [default: the sum of all]
    #[arg(long, value_name = "N", conflicts_with = "each_hart")]
    hart: Option<u32>,
    #[command(flatten)]
    report: ReportFlags,
}

impl Arguments {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let inputs = || [&self.profile].into_iter().chain(&self.more);
        self.output.iter().chain(&self.report.junit).try_for_each(|output| refuse_to_overwrite(output, inputs()))?;
        let read = |path: &Path| -> Result<Profile> {
            let profile = Profile::read(path)?;
            Ok(self.hart.map(|number| report::hart(&profile, number)).transpose()?.unwrap_or(profile))
        };
        let mut profile = read(&self.profile)?;
        ensure!(
            self.more.is_empty()
                || self.report.needs_coverage()
                    && self.report.budget().checks(&profile).is_empty()
                    && self.report.deadlines().checks(&profile).is_empty(),
            "several profiles are added up only for --format lcov, afdo or llvm, with no budget; give one"
        );
        for path in &self.more {
            report::add_coverage(&mut profile, &read(path)?)
                .map_err(|why| anyhow!("cannot add {}: {why}", path.display()))?;
        }
        let bytes = self.report.render(&profile, self.output.is_none())?;
        // The terminal's own formats start with them.
        if self.output.is_some() || self.report.format.ending() != "txt" || self.report.format == Format::Gem5 {
            profile.warnings().iter().for_each(|warning| terminal.warn(warning));
        }
        if let Some(why) = profile.caveat().filter(|_| self.report.needs_coverage()) {
            terminal.warn(&format!("the counts are not exact: {why}"));
        }
        if let Some(output) = &self.output {
            files::write(output, &bytes)?;
        } else {
            self.report.check(true, true)?;
            offer(&bytes)?;
        }
        self.report.hold_to_budget(&profile, None)
    }
}

pub fn refuse_to_overwrite<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    if let Ok(target) = output.canonicalize()
        && inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == target))
    {
        bail!("{} is an input, and would be lost; give the output another name", output.display());
    }
    Ok(())
}
