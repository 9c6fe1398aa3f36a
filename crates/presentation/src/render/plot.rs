//! What a plot shows, apart from how it is drawn.

use hissho_base::{Result, bail, memory, text, watch};
use hissho_language::builtins::access;
use hissho_language::value::{Kind, Symbol, Value, View};
use hissho_theory::forms::Thermograph;
use num_rational::BigRational;
use num_traits::{One, Signed};

use super::Table;

pub struct Plot {
    pub title: String,
    pub across: Axis,
    pub up: Axis,
    /// With one, each point is a cell of a map, and otherwise a dot.
    pub shade: Option<Axis>,
    /// Across, up, and the shade.
    pub points: Vec<[f64; 3]>,
}

pub struct Axis {
    pub name: String,
    pub low: f64,
    pub high: f64,
    /// For what is not numbers: each stands at its index.
    pub labels: Vec<String>,
    pub is_whole: bool,
    /// Whether its values fall along it.
    is_reversed: bool,
}

/// From the darkest shade.
const OUTCOMES: [Symbol; 4] = [Symbol::LOSS, Symbol::UNKNOWN, Symbol::DRAW, Symbol::WIN];

impl Axis {
    /// With the place of each value. The cells of a map must lie side by side, so there only consecutive integers stand for
    /// themselves.
    fn of(name: &str, values: &[Value], is_for_cells: bool) -> Result<(Axis, Vec<f64>)> {
        let numbers = values.iter().map(|value| value.is_number().then(|| value.as_float().ok()).flatten());
        let mut places = numbers.collect::<Option<Vec<_>>>();
        let mut labels = Vec::new();
        if let Some(at) = places.iter().flatten().position(|place| place.abs() > 1e300) {
            bail!("{} is too large to plot", values[at].brief());
        }
        let is_whole = values.iter().all(|value| value.kind() == Kind::Integer);
        let mut distinct: Vec<_> = values.iter().filter(|_| places.is_none() || is_for_cells).collect();
        distinct.dedup();
        distinct.sort_by_key(|&value| (OUTCOMES.iter().position(|&it| *value == it.into()), value));
        distinct.dedup();
        let has_gaps =
            || distinct.windows(2).any(|it| it[0].to_int().is_none_or(|a| a.checked_add(1) != it[1].to_int()));
        if places.is_none() || is_for_cells && (!is_whole || has_gaps()) {
            let index: std::collections::BTreeMap<_, _> = distinct.iter().zip(0..).collect();
            places = Some(values.iter().map(|value| f64::from(index[&value])).collect());
            labels = distinct.iter().map(ToString::to_string).collect();
        }
        let places = places.unwrap_or_default();
        let (low, high) = places.iter().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        Ok((
            Axis {
                name: name.to_owned(),
                low,
                high,
                is_whole: is_whole || !labels.is_empty(),
                labels,
                is_reversed: false,
            },
            places,
        ))
    }

    /// Where a value lies between the ends, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let share = if self.low < self.high { (value - self.low) / (self.high - self.low) } else { 0.5 };
        if self.is_reversed { 1.0 - share } else { share }
    }

    /// How many cells lie along it.
    pub fn cells(&self) -> usize {
        ((self.high - self.low) as usize).saturating_add(1)
    }

    pub fn label(&self, value: f64) -> String {
        match self.labels.get(value as usize) {
            Some(label) => super::clipped(&text::visible(label).replace(['\n', '\t'], " "), 16),
            None if value.abs() >= 1e9 || value != 0.0 && value.abs() < 1e-4 => format!("{value:.2e}"),
            None => ((value * 1e9).round() / 1e9 + 0.0).to_string(),
        }
    }

    /// At most so many round values.
    pub fn ticks(&self, most: usize) -> Vec<f64> {
        let least_step =
            ((self.high - self.low) / (most.max(2) - 1) as f64).max(if self.is_whole { 1.0 } else { 1e-300 });
        let power = 10f64.powf(least_step.log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&it| it >= least_step).unwrap_or(10.0 * power);
        let ticks = (0..most).map(|count| ((self.low / step).ceil() + count as f64) * step);
        let ticks: Vec<_> = ticks.filter(|tick| (self.low..=self.high).contains(tick)).collect();
        if ticks.is_empty() { vec![self.low] } else { ticks }
    }
}

impl Plot {
    /// Two columns give dots, and three a map.
    fn new(title: String, columns: &[(&str, Vec<Value>)]) -> Result<Plot> {
        if columns[0].1.is_empty() {
            bail!("there is no point to plot");
        }
        let is_map = columns.len() == 3;
        let axis = |at: usize| Axis::of(columns[at].0, &columns[at].1, is_map && at < 2);
        let (across, xs) = axis(0)?;
        let (up, ys) = axis(1)?;
        let shade = is_map.then(|| axis(2)).transpose()?;
        let points = (0..xs.len()).map(|at| [xs[at], ys[at], shade.as_ref().map_or(0.0, |it| it.1[at])]).collect();
        Ok(Plot { title, across, up, shade: shade.map(|it| it.0), points })
    }

    pub fn of_table(table: &Table, position: Option<&Value>) -> Result<Plot> {
        if table.axes.len() > 2 {
            bail!("a plot has room for two swept names, not {}", table.axes.len(); hint: "give the others one value each");
        }
        let names = table.axes.iter().map(|axis| axis.0.as_str()).chain([table.heading.as_str()]);
        let mut columns: Vec<_> = names.map(|name| (name, Vec::new())).collect();
        table.for_each(&mut |point, value| push_row(&mut columns, point.iter().cloned().chain([value])))?;
        let noun = match table.heading.as_str() {
            "grundy" => "Grundy value",
            "outcome" => "Outcome",
            _ => "Value",
        };
        Plot::new(format!("{noun}s{}", position.map(|it| format!(" of {}", it.brief())).unwrap_or_default()), &columns)
    }

    /// As is the custom, Left's values lie to the left. The walls are rows of dots.
    pub fn of_thermograph(heat: &Thermograph, form: &Value) -> Result<Plot> {
        const DOTS: i32 = 512;
        let top = Some(&heat.temperature * BigRational::new(3.into(), 2.into()))
            .filter(Signed::is_positive)
            .unwrap_or_else(One::one);
        let mut columns = [("value", Vec::new()), ("temperature", Vec::new())];
        for (wall, step) in heat.walls.iter().flat_map(|wall| (0..=DOTS).map(move |step| (wall, step))) {
            let temperature = &top * BigRational::new(step.into(), DOTS.into());
            push_row(&mut columns, [wall.at(&temperature).into(), temperature.into()])?;
        }
        let mean = Value::from(heat.mean.clone());
        let temperature = Value::from(heat.temperature.clone());
        let mut plot = Plot::new(
            format!("{}: mean {mean}, temperature {temperature}", super::clipped(&form.brief(), 36)),
            &columns,
        )?;
        plot.across.is_reversed = true;
        Ok(plot)
    }

    pub fn of(data: &Value) -> Result<Plot> {
        if let Some(table) = data.view::<Table>() {
            return Plot::of_table(table, None);
        }
        let first =
            data.items().map_err(|_| data.mismatch("a position with names to sweep, a table or a collection"))?.next();
        let names: &[&str] = match (data, first.map(|first| first.kind())) {
            (Value::Map(_), _) => &["key", "value"],
            (_, Some(Kind::Tuple)) => &["x", "y"],
            (_, Some(Kind::List)) => &["row", "column", "value"],
            _ => &["index", "value"],
        };
        let mut columns: Vec<_> = names.iter().map(|&name| (name, Vec::new())).collect();
        for (index, item) in (1i64..).map(Value::from).zip(data.items()?) {
            watch::check()?;
            match names {
                ["key", _] => push_row(&mut columns, [item.clone(), access::index(data, &item)?])?,
                ["x", _] => push_row(&mut columns, access::unpack(&item, 2)?)?,
                [_, _] => push_row(&mut columns, [index, item])?,
                _ => (1i64..)
                    .zip(item.items()?)
                    .try_for_each(|(at, it)| push_row(&mut columns, [index.clone(), at.into(), it]))?,
            }
        }
        Plot::new(String::new(), &columns)
    }

    /// A map's shades in so many columns and rows, the top row first. Where cells share a place, numbers are averaged, and
    /// of outcomes the darkest shows, so that a thin line of losses survives.
    pub fn shades(&self, cols: usize, rows: usize) -> Vec<Option<f64>> {
        let is_named = self.shade.as_ref().is_some_and(|shade| !shade.labels.is_empty());
        let place = |axis: &Axis, value: f64, count: usize| (value - axis.low) as usize * count / axis.cells();
        let mut sums = vec![(0.0, 0u32); cols * rows];
        for &[x, y, shade] in &self.points {
            let sum = &mut sums[(rows - 1 - place(&self.up, y, rows)) * cols + place(&self.across, x, cols)];
            *sum = if is_named && sum.1 > 0 { (shade.min(sum.0), 1) } else { (sum.0 + shade, sum.1 + 1) };
        }
        sums.into_iter().map(|(sum, count)| (count > 0).then(|| sum / f64::from(count))).collect()
    }
}

/// A row that ends in `none` is a gap.
fn push_row(columns: &mut [(&str, Vec<Value>)], row: impl IntoIterator<Item = Value>) -> Result<()> {
    let row: smallvec::SmallVec<[Value; 3]> = row.into_iter().collect();
    if columns[0].1.len().is_power_of_two() {
        memory::ensure(columns[0].1.len(), 200)?;
    }
    if !matches!(row.last(), Some(Value::None)) {
        columns.iter_mut().zip(row).for_each(|(column, value)| column.1.push(value));
    }
    Ok(())
}

impl View for Plot {
    fn details(&self) -> Vec<(&'static str, Value)> {
        let axes: Vec<_> = [&self.across, &self.up].into_iter().chain(&self.shade).collect();
        let value = |axis: &Axis, place: f64| match axis.labels.get(place as usize) {
            Some(label) => label.as_str().into(),
            None if axis.is_whole && place.abs() < 9e15 => Value::Int(place as i64),
            None => Value::Float(place),
        };
        let point = |point: &[f64; 3]| Value::list(axes.iter().zip(point).map(|(axis, &place)| value(axis, place)));
        let names = Value::list(axes.iter().map(|axis| axis.name.as_str()));
        vec![
            ("title", self.title.as_str().into()),
            ("names", names),
            ("data", Value::list(self.points.iter().map(point))),
        ]
    }
}
