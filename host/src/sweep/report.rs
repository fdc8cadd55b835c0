//! A sweep's results as a table, CSV and a plot.

use super::file::text;
use super::{Figures, Outcome, Sweep};
use crate::report::grid::{self, Column};
use crate::report::{Layout, csv, grouped, printable, scaled};
use plotters::prelude::*;

const SIMULATED: &str = "The power is simulated.";
const FRONT: RGBColor = RGBColor(0, 114, 178);
const BEATEN: RGBColor = RGBColor(150, 156, 166);

/// The points that have ended, in order.
pub struct Results<'a> {
    sweep: &'a Sweep,
    /// See [`Outcome`].
    pub outcomes: Vec<Outcome>,
    /// For each, whether no other is at least as good in every objective and better in one.
    pub on_front: Vec<bool>,
}

fn shown(name: &str, value: f64) -> String {
    match name {
        "seconds" => scaled(value, "s"),
        "energy_j" => scaled(value, "J"),
        "fmax_mhz" => format!("{value:.1}"),
        _ => grouped(value as u64),
    }
}

impl<'a> Results<'a> {
    pub(super) fn new(sweep: &'a Sweep, outcomes: Vec<Outcome>) -> Self {
        let objectives = sweep.objectives();
        let costs = |figures: &Figures| -> Vec<f64> {
            objectives.iter().map(|name| figures.values[name] * if name == "fmax_mhz" { -1.0 } else { 1.0 }).collect()
        };
        let costs: Vec<Option<Vec<f64>>> =
            outcomes.iter().map(|outcome| outcome.result.as_ref().ok().map(costs)).collect();
        let beats = |a: &Vec<f64>, b: &Vec<f64>| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        let is_best = |own: &Vec<f64>| !costs.iter().flatten().any(|other| beats(other, own));
        Self { sweep, on_front: costs.iter().map(|own| own.as_ref().is_some_and(is_best)).collect(), outcomes }
    }

    fn figures(&self) -> impl Iterator<Item = Option<&Figures>> {
        self.outcomes.iter().map(|outcome| outcome.result.as_ref().ok())
    }

    fn is_simulated(&self) -> bool {
        self.figures().flatten().any(|figures| figures.simulated)
    }

    /// For a terminal.
    pub fn to_table(&self, layout: Layout) -> String {
        let numbers =
            (1..).zip(&self.on_front).map(|(number, best)| format!("{number}{}", if *best { " *" } else { "" }));
        let choice = |(at, (key, values)): (usize, (&String, &Vec<toml::Value>))| {
            let cells = self.outcomes.iter().map(|outcome| text(&values[outcome.choices[at]]));
            Column::labels(&key.replace('_', " "), cells, layout.width / 4)
        };
        let figure = |name: &String| {
            let margin = |it: &Figures| {
                it.energy_margin_j
                    .filter(|_| name == "energy_j")
                    .map(|j| format!(" ±{:.1}%", 100.0 * j / it.values[name]))
            };
            let cell = |it: &Figures| shown(name, it.values[name]) + &margin(it).unwrap_or_default();
            Column::right(name.trim_end_matches("_j"), self.figures().map(|figures| figures.map_or("-".into(), cell)))
        };
        let names = self.sweep.columns();
        let columns = self.sweep.axes.iter().enumerate().map(choice).chain(names.iter().map(figure)).collect();
        let mut table = grid::panels_with(&Column::labels("point", numbers, 12), columns, layout, None).concat();
        table += &format!("\n* On the Pareto front of {}.", self.sweep.objectives().join(", "));
        table += &if self.is_simulated() { format!(" {SIMULATED}\n") } else { "\n".into() };
        for (number, outcome) in (1..).zip(&self.outcomes) {
            table.extend(
                outcome.result.as_ref().err().map(|why| format!("Point {number} failed: {}\n", printable(why))),
            );
        }
        table.trim_start_matches('\n').into()
    }

    /// For a spreadsheet.
    pub fn to_csv(&self) -> String {
        let names = self.sweep.columns();
        let last = ["energy_margin_j", "power_source", "pareto", "profile", "error"].map(String::from);
        let heading = ["point".into()]
            .into_iter()
            .chain(self.sweep.axes.keys().chain(&names).map(|name| csv::as_text(name)))
            .chain(last);
        let record = |((number, outcome), best): ((usize, &Outcome), &bool)| -> Vec<String> {
            let cell =
                |of: &dyn Fn(&Figures) -> Option<String>| outcome.result.as_ref().ok().and_then(of).unwrap_or_default();
            let choices = self
                .sweep
                .values(&outcome.choices)
                .map(|(_, value)| if value.is_integer() { text(value) } else { csv::as_text(&text(value)) });
            let figures = names.iter().map(|name| cell(&|it| Some(it.values[name].to_string())));
            let last = [
                cell(&|it| Some(it.energy_margin_j?.to_string())),
                cell(&|it| it.energy_margin_j.map(|_| if it.simulated { "simulated" } else { "measured" }.into())),
                best.to_string(),
                cell(&|it| Some(it.profile.file_name()?.to_string_lossy().into())),
                outcome.result.as_ref().err().map(|why| csv::as_text(why)).unwrap_or_default(),
            ];
            [number.to_string()].into_iter().chain(choices).chain(figures).chain(last).collect()
        };
        csv::write([heading.collect()].into_iter().chain((1..).zip(&self.outcomes).zip(&self.on_front).map(record)))
    }

    /// The first two objectives against each other, with each point's number.
    pub fn to_svg(&self) -> String {
        let mut svg = String::new();
        self.plot(&SVGBackend::with_string(&mut svg, (860, 540)).into_drawing_area())
            .expect("memory takes any drawing");
        svg
    }

    fn plot(&self, page: &DrawingArea<SVGBackend, plotters::coord::Shift>) -> anyhow::Result<()> {
        let objectives = self.sweep.objectives();
        let (across, up) = (&objectives[1], &objectives[0]);
        let place =
            |(at, figures): (usize, Option<&Figures>)| Some((at, (figures?.values[across], figures?.values[up])));
        let points: Vec<(usize, (f64, f64))> = self.figures().enumerate().filter_map(place).collect();
        let span = |of: fn(&(f64, f64)) -> f64| {
            let (low, high) = points
                .iter()
                .map(|(_, place)| of(place))
                .fold((f64::MAX, 0.0), |(low, high), it| (it.min(low), it.max(high)));
            let margin = 0.08 * if high > low { high - low } else { high.max(1e-9) };
            (low.min(high) - margin).max(0.0)..high + margin
        };
        page.fill(&WHITE)?;
        let title = format!(
            "Blue: the Pareto front of {}. {}",
            objectives.join(", "),
            if self.is_simulated() { SIMULATED } else { "" }
        );
        let mut chart = ChartBuilder::on(page);
        chart
            .caption(printable(title.trim_end()), ("sans-serif", 20))
            .margin(20)
            .x_label_area_size(48)
            .y_label_area_size(110);
        let mut chart = chart.build_cartesian_2d(span(|place| place.0), span(|place| place.1))?;
        let (x_text, y_text) = (|x: &f64| shown(across, *x), |y: &f64| shown(up, *y));
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).x_labels(7).label_style(("sans-serif", 16)).bold_line_style(BEATEN.mix(0.25));
        mesh.x_desc(printable(across))
            .y_desc(printable(up))
            .x_label_formatter(&x_text)
            .y_label_formatter(&y_text)
            .draw()?;
        // With more objectives than axes, the front is no line in this plane.
        let mut front: Vec<_> =
            points.iter().filter(|(at, _)| self.on_front[*at] && objectives.len() == 2).map(|it| it.1).collect();
        front.sort_by(|a, b| a.0.total_cmp(&b.0));
        chart.draw_series(LineSeries::new(front, FRONT.stroke_width(2)))?;
        chart.draw_series(points.iter().map(|(at, place)| {
            let colour = if self.on_front[*at] { FRONT } else { BEATEN };
            let number = Text::new(
                (at + 1).to_string(),
                (if at % 2 == 0 { 9 } else { -20 }, -7),
                ("sans-serif", 17).into_font().color(&colour),
            );
            EmptyElement::at(*place) + Circle::new((0, 0), 5, colour.filled()) + number
        }))?;
        Ok(page.present()?)
    }
}
