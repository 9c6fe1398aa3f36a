//! `plot`: tells its options from the names to sweep.

use hissho_base::{Result, bail, mistake};
use hissho_language::check::Power;
use hissho_language::interp::{Machine, member};
use hissho_language::value::{Record, Value};
use hissho_presentation::render::Plot;

use super::sweep::Sweep;
use crate::Engine;

/// A game's own field or parameter of such a name comes first.
const OPTIONS: [&str; 5] = ["title", "x_label", "y_label", "log", "curve"];

pub fn plot(engine: &Engine, subject: &Value, named: &[(String, Value)], only: Option<&Value>) -> Result<Value> {
    let is_option = |name: &str| OPTIONS.contains(&name) && member(subject, name).is_err();
    let (mut options, swept): (Vec<_>, Vec<_>) = named.iter().cloned().partition(|(name, _)| is_option(name));
    let mut plot = match (subject, swept.first()) {
        (Value::Position(position), _) => {
            let sweep = Sweep::new(engine, position, &swept, only)?.with_an_axis("plot")?;
            Plot::of_table(&sweep.table()?, Some(&sweep.position(&[]).map_or(subject.clone(), Value::from)))?
        }
        (_, None) => Plot::of(subject)?,
        (_, Some((name, _))) => {
            let known = format!("its options are {}", OPTIONS.join(", "));
            return Err(mistake!("`plot` has no option `{name}`").hint(known).suggest(name, OPTIONS));
        }
    };
    // A curve is sampled evenly along the axis, so that must be settled first.
    options.sort_by_key(|(name, _)| OPTIONS.iter().position(|option| option == name));
    for (name, value) in options.iter().filter(|(_, value)| *value != Value::None) {
        match name.as_str() {
            "title" => plot.title = value.as_str()?.to_owned(),
            "x_label" => plot.across.name = value.as_str()?.to_owned(),
            "y_label" => plot.up.name = value.as_str()?.to_owned(),
            "log" => plot.set_logarithmic(value)?,
            _ => add_curves(engine, &mut plot, value)?,
        }
    }
    Ok(Record { kind: "plot", fields: vec![("points", plot.points.len().into())], view: Some(Box::new(plot)) }.into())
}

fn add_curves(engine: &Engine, plot: &mut Plot, curves: &Value) -> Result<()> {
    let named: Vec<_> = match curves {
        Value::Function(function) => {
            let body = function.label.strip_prefix("fn").and_then(|label| label.split_once(") = "));
            vec![(body.map_or(&*function.label, |(_, body)| body).to_owned(), curves)]
        }
        Value::Map(map) => map.iter().map(|(name, function)| (name.to_string(), function)).collect(),
        _ => bail!("a curve is a function, not {}", curves.described();
            hint: "write `curve = fn(n) = n * n`, or a map from names to functions"),
    };
    named.into_iter().try_for_each(|(name, function)| {
        plot.add_curve(name, &|x| {
            let y = Machine::new(engine, Power::Print).apply(function, [(None, x.clone())]);
            y.map_err(|error| error.note(format!("while drawing the curve at {}", x.brief())))
        })
    })
}
