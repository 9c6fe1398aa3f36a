//! One axis of a plot: numbers, on a plain or a logarithmic scale, or labels.

use std::collections::BTreeMap;

use hissho_base::{Result, bail, text};
use hissho_language::value::{Kind, Symbol, Value};

pub struct Axis {
    pub name: String,
    pub low: f64,
    pub high: f64,
    /// For what is not numbers: each stands at its index.
    pub labels: Vec<String>,
    pub is_whole: bool,
    /// Whether its values fall along it.
    pub(super) is_reversed: bool,
    pub is_logarithmic: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// What was found. Its labels stand in sort order.
    Result,
    /// What was asked for. Its labels keep the order in which they come.
    Given,
    /// The same for the cells of a map. They must lie side by side, so only consecutive integers stand for themselves.
    Cells,
}

/// From the darkest shade.
const OUTCOMES: [Symbol; 4] = [Symbol::LOSS, Symbol::UNKNOWN, Symbol::DRAW, Symbol::WIN];
const LONGEST_LABEL: usize = 32;

impl Axis {
    /// With the place of each value.
    pub(super) fn of(name: &str, values: &[Value], role: Role) -> Result<(Axis, Vec<f64>)> {
        let numbers = values.iter().map(|value| value.is_number().then(|| value.as_float().ok()).flatten());
        let mut places = numbers.collect::<Option<Vec<_>>>();
        if let Some(at) = places.iter().flatten().position(|place| place.abs() > 1e300) {
            bail!("{} is too large to plot", values[at].brief());
        }
        let is_whole = values.iter().all(|value| value.kind() == Kind::Integer);
        let mut index = BTreeMap::new();
        let mut distinct = Vec::new();
        for run in values.chunk_by(Value::eq).take_while(|_| places.is_none() || role == Role::Cells) {
            distinct.extend(index.insert(&run[0], 0.0).is_none().then_some(&run[0]));
        }
        if places.is_some() || role == Role::Result {
            distinct.sort_by_key(|&value| (OUTCOMES.iter().position(|&it| *value == it.into()), value));
        }
        let has_gaps =
            || distinct.windows(2).any(|it| it[0].to_int().is_none_or(|a| a.checked_add(1) != it[1].to_int()));
        let mut labels = Vec::new();
        if places.is_none() || role == Role::Cells && (!is_whole || has_gaps()) {
            index.extend(distinct.iter().zip(0..).map(|(&value, place)| (value, f64::from(place))));
            places = Some(values.iter().map(|value| index[value]).collect());
            labels =
                distinct.iter().map(|value| value.as_str().map_or_else(|_| value.brief(), str::to_owned)).collect();
        }
        let places = places.unwrap_or_default();
        let (low, high) = places.iter().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        let is_whole = is_whole || !labels.is_empty();
        Ok((
            Axis { name: name.to_owned(), low, high, is_whole, labels, is_reversed: false, is_logarithmic: false },
            places,
        ))
    }

    fn scaled(&self, value: f64) -> f64 {
        if self.is_logarithmic { value.log10() } else { value }
    }

    /// Where a value lies between the ends, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high, value] = [self.low, self.high, value].map(|it| self.scaled(it));
        let share = if low < high { (value - low) / (high - low) } else { 0.5 };
        if self.is_reversed { 1.0 - share } else { share }
    }

    /// The value so far from the low end to the high one.
    pub(super) fn at(&self, share: f64) -> f64 {
        let scaled = self.scaled(self.low) * (1.0 - share) + self.scaled(self.high) * share;
        let value = if self.is_logarithmic { 10f64.powf(scaled) } else { scaled };
        if self.is_whole { value.round() } else { value }.clamp(self.low, self.high)
    }

    /// How many cells lie along it.
    pub fn cells(&self) -> usize {
        ((self.high - self.low) as usize).saturating_add(1)
    }

    /// What stands at this place.
    pub fn value(&self, place: f64) -> Value {
        match self.labels.get(place as usize) {
            Some(label) => label.as_str().into(),
            None if self.is_whole && place.abs() < 9e15 => Value::Int(place as i64),
            None => Value::Float(place),
        }
    }

    pub fn label(&self, value: f64) -> String {
        match self.labels.get(value as usize) {
            Some(label) => super::clipped(&text::visible(label), LONGEST_LABEL),
            None if value.abs() >= 1e9 || value != 0.0 && value.abs() < 1e-4 => format!("{value:.2e}"),
            None => ((value * 1e9).round() / 1e9 + 0.0).to_string(),
        }
    }

    /// At most so many round values.
    pub fn ticks(&self, most: usize) -> Vec<f64> {
        let is_within = |tick: &f64| (self.low * (1.0 - 1e-12)..=self.high * (1.0 + 1e-12)).contains(tick);
        if self.is_logarithmic && self.high >= 5.0 * self.low {
            let powers = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
            let of_powers = |factors: &[f64]| {
                let ticks = powers.clone().flat_map(|power| factors.iter().map(move |it| it * 10f64.powi(power)));
                ticks.filter(is_within).collect::<Vec<_>>()
            };
            let ticks = Some(of_powers(&[1.0, 2.0, 5.0])).filter(|all| all.len() <= most).unwrap_or(of_powers(&[1.0]));
            return ticks.iter().copied().step_by(ticks.len().div_ceil(most.max(1)).max(1)).collect();
        }
        let least_step =
            ((self.high - self.low) / (most.max(2) - 1) as f64).max(if self.is_whole { 1.0 } else { 1e-300 });
        let power = 10f64.powf(least_step.log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&it| it >= least_step).unwrap_or(10.0 * power);
        let ticks = (0..most).map(|count| ((self.low / step).ceil() + count as f64) * step);
        let ticks: Vec<_> = ticks.filter(|tick| (self.low..=self.high).contains(tick)).collect();
        if ticks.is_empty() { vec![self.low] } else { ticks }
    }

    /// Whether it has things that no number would tell apart, and few enough for each to get its label.
    pub fn names_each(&self, most: usize) -> bool {
        self.labels.len() <= most && self.labels.iter().any(|label| label.parse::<i64>().is_err())
    }
}
