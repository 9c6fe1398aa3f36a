//! What a plot shows, apart from how it is drawn.

use hissho_base::{Result, bail, memory, watch};
use hissho_language::builtins::access;
use hissho_language::value::{Kind, Value, View};
use hissho_theory::forms::Thermograph;
use num_rational::BigRational;
use num_traits::{One, Signed};

use super::axis::Role;
use super::{Axis, Table};

pub struct Plot {
    pub title: String,
    pub across: Axis,
    pub up: Axis,
    /// With one, each point is a cell of a map, and otherwise a dot.
    pub shade: Option<Axis>,
    /// Across, up, and the shade or the index of the series.
    pub points: Vec<[f64; 3]>,
    /// Their names, where the dots are of several.
    pub series: Vec<String>,
    pub curves: Vec<Curve>,
}

#[derive(Default)]
pub struct Curve {
    pub name: String,
    /// Each is one stroke.
    pub pieces: Vec<Vec<[f64; 2]>>,
}

type Columns<'a> = Vec<(&'a str, Vec<Value>)>;

/// So many can be told apart without colour.
pub const MOST_SERIES: usize = 8;

impl Plot {
    /// Two columns give dots, and three a map.
    fn new(title: String, columns: &[(&str, Vec<Value>)]) -> Result<Plot> {
        if columns[0].1.is_empty() {
            bail!("there is no point to plot");
        }
        let is_map = columns.len() == 3;
        let roles =
            if is_map { [Role::Cells, Role::Cells, Role::Result] } else { [Role::Given, Role::Result, Role::Result] };
        let axis = |at: usize| Axis::of(columns[at].0, &columns[at].1, roles[at]);
        let (across, xs) = axis(0)?;
        let (up, ys) = axis(1)?;
        let shade = is_map.then(|| axis(2)).transpose()?;
        let points = (0..xs.len()).map(|at| [xs[at], ys[at], shade.as_ref().map_or(0.0, |it| it.1[at])]).collect();
        Ok(Plot { title, across, up, shade: shade.map(|it| it.0), points, series: Vec::new(), curves: Vec::new() })
    }

    pub fn of_table(table: &Table, position: Option<&Value>) -> Result<Plot> {
        if table.axes.len() > 2 {
            bail!("a plot has room for two swept names, not {}", table.axes.len(); hint: "give the others one value each");
        }
        let columns = columns_of_table(table)?;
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
        match (data.view::<Table>(), named_series(data)) {
            (Some(table), _) => Plot::of_table(table, None),
            (_, Some(series)) => Plot::of_series(&series),
            _ => Plot::new(String::new(), &columns_of(data)?),
        }
    }

    fn of_series(series: &[(String, Value)]) -> Result<Plot> {
        if series.len() > MOST_SERIES {
            bail!("a plot has room for {MOST_SERIES} series, not {}", series.len());
        }
        let mut all = Columns::new();
        let mut owners = Vec::new();
        for ((name, data), index) in series.iter().zip(0..) {
            let columns = data.view::<Table>().map_or_else(|| columns_of(data), columns_of_table)?;
            if columns.len() != 2 {
                bail!("the series `{name}` is a map, and needs a plot of its own");
            }
            owners.resize(owners.len() + columns[0].1.len(), f64::from(index));
            for (at, column) in columns.into_iter().enumerate() {
                match all.get_mut(at) {
                    Some(earlier) => earlier.1.extend(column.1),
                    None => all.push(column),
                }
            }
        }
        let mut plot = Plot::new(String::new(), &all)?;
        plot.points.iter_mut().zip(owners).for_each(|(point, owner)| point[2] = owner);
        plot.series = series.iter().map(|(name, _)| name.clone()).collect();
        Ok(plot)
    }

    /// `which` is `"x"`, `"y"` or `"xy"`.
    pub fn set_logarithmic(&mut self, which: &Value) -> Result<()> {
        let Some(which) = which.as_str().ok().filter(|which| ["x", "y", "xy"].contains(which)) else {
            bail!("`log` is \"x\", \"y\" or \"xy\", not {}", which.described());
        };
        for (letter, axis) in [('x', &mut self.across), ('y', &mut self.up)] {
            axis.is_logarithmic = which.contains(letter);
            if axis.is_logarithmic && (self.shade.is_some() || !axis.labels.is_empty()) {
                bail!("a logarithmic axis is for dots at numbers");
            } else if axis.is_logarithmic && axis.low <= 0.0 {
                bail!("a logarithmic axis has no place for {letter} = {}", axis.label(axis.low);
                    hint: "leave out the points that are not above 0");
            }
        }
        Ok(())
    }

    /// Where the function gives `none`, or what the axis has no place for, the curve has a gap.
    pub fn add_curve(&mut self, name: String, function: &dyn Fn(&Value) -> Result<Value>) -> Result<()> {
        const STEPS: u32 = 240;
        if self.shade.is_some() || !self.across.labels.is_empty() || !self.up.labels.is_empty() {
            bail!("a curve is for a plot of dots at numbers");
        }
        let mut places: Vec<_> = (0..=STEPS).map(|step| self.across.at(f64::from(step) / f64::from(STEPS))).collect();
        places.dedup();
        let mut pieces = vec![Vec::new()];
        for x in places {
            let y = Some(function(&self.across.value(x))?)
                .filter(|y| *y != Value::None)
                .map(|y| y.as_float())
                .transpose()?;
            match (y.filter(|&y| y.abs() <= 1e300 && (y > 0.0 || !self.up.is_logarithmic)), pieces.last_mut()) {
                (Some(y), Some(piece)) => piece.push([x, y]),
                _ => pieces.push(Vec::new()),
            }
        }
        pieces.retain(|piece| !piece.is_empty());
        for &[_, y] in pieces.iter().flatten() {
            self.up.low = self.up.low.min(y);
            self.up.high = self.up.high.max(y);
        }
        self.curves.push(Curve { name, pieces });
        Ok(())
    }

    /// Each axis with its value at one point, and the series if there are several.
    pub fn reading(&self, point: &[f64; 3]) -> Vec<(&str, Value)> {
        let axes = [&self.across, &self.up].into_iter().chain(&self.shade);
        let series = self.series.get(point[2] as usize).map(|name| ("series", name.as_str().into()));
        axes.zip(point).map(|(axis, &place)| (axis.name.as_str(), axis.value(place))).chain(series).collect()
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

/// Of a map from names to data, or of a list of such pairs.
fn named_series(data: &Value) -> Option<Vec<(String, Value)>> {
    let named = |item: Value| {
        let [name, points] = match data {
            Value::Map(map) => [item.clone(), map.get(&item)?.clone()],
            _ => item.to_size().filter(|&size| size == 2).and_then(|_| item.to_vec().ok()?.try_into().ok())?,
        };
        let is_data = matches!(points, Value::List(_) | Value::Map(_)) || points.view::<Table>().is_some();
        is_data.then(|| (name.as_str().map_or_else(|_| name.brief(), str::to_owned), points))
    };
    data.items().ok()?.map(named).collect::<Option<Vec<_>>>().filter(|series| !series.is_empty())
}

fn columns_of_table(table: &Table) -> Result<Columns<'_>> {
    let names = table.axes.iter().map(|axis| axis.0.as_str()).chain([table.heading.as_str()]);
    let mut columns: Vec<_> = names.map(|name| (name, Vec::new())).collect();
    table.for_each(&mut |point, value| push_row(&mut columns, point.iter().cloned().chain([value])))?;
    Ok(columns)
}

fn columns_of(data: &Value) -> Result<Columns<'static>> {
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
    Ok(columns)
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
        let point = |point| Value::list(self.reading(point).into_iter().map(|(_, value)| value));
        let names = Value::list(self.reading(&self.points[0]).into_iter().map(|(name, _)| name));
        vec![
            ("title", self.title.as_str().into()),
            ("names", names),
            ("data", Value::list(self.points.iter().map(point))),
        ]
    }
}
