//! A position as a statement about all values of its integers.

use hissho_automata::games::WIDEST;
use hissho_base::{Diagnostic, Severity};
use hissho_language::symbolic::Statement;
use hissho_language::value::{Axis, Kind, Part, Position, Value};

/// An error that means only that there is no theorem.
pub fn is_no_theorem(error: &Diagnostic) -> bool {
    error.severity < Severity::Interrupted && !error.is_out_of_resources()
}

/// For an integer, or a short list of them.
fn open_axis(value: &Value) -> Option<Axis> {
    let from = |value: &Value| value.as_big().ok().map(|number| Axis::From(number.min(1.into())));
    match value.kind() {
        Kind::Integer => from(value),
        Kind::List if (1..=WIDEST).contains(&value.to_size()?) => {
            let factors = value.items().ok()?.map(|item| (item.kind() == Kind::Integer).then(|| from(&item))?);
            factors.collect::<Option<_>>().map(Axis::Product)
        }
        _ => None,
    }
}

pub fn is_of_integers(part: &Part) -> bool {
    let fields = &part.state.fields;
    fields.iter().any(|it| open_axis(it).is_some())
        && fields.iter().all(|it| !it.owns_memory() || open_axis(it).is_some())
}

/// It sweeps all positive values. The prover goes on to 0 where play does.
pub fn open_statement(part: &Part, is_misere: bool) -> Statement {
    let named = part.variant.game().fields.iter().zip(&part.state.fields);
    let axes = named.filter_map(|(name, value)| Some((name.clone(), open_axis(value)?))).collect();
    Statement { position: Position::single(part.clone(), is_misere), axes, claim: None, only: None }
}
