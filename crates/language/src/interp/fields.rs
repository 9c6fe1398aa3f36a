//! What a field may hold.

use hissho_base::{Result, bail, limits, mistake};

use crate::value::{Cells, FieldKind, Kind, Set, Value, Variant};

pub fn admit(value: &Value) -> Result<()> {
    let is_refused =
        |value: &Value| matches!(value.kind(), Kind::Float | Kind::Function | Kind::Position | Kind::Record);
    if value.any_within(&is_refused) {
        bail!("a field cannot hold {}", value.described();
            hint: "floats, functions, positions and records stay out of the state");
    }
    Ok(())
}

/// `value` as the rules store it in a field. A field that started as `none` gets its kind here.
#[inline]
pub fn stored(variant: &Variant, index: usize, value: Value) -> Result<Value> {
    let Some(kind) = FieldKind::of(&value) else { return Ok(value) };
    admit(&value)?;
    conform(&variant.game().fields[index], *variant.kinds[index].get_or_init(|| kind), value)
}

pub fn conform(name: &str, field: FieldKind, value: Value) -> Result<Value> {
    let Some(given) = FieldKind::of(&value).filter(|given| *given != field) else { return Ok(value) };
    match (field.kind, given.kind, field.board, given.board) {
        (Kind::Fraction, Kind::Integer, ..) => Ok(value),
        (Kind::Set, Kind::Cells, ..) => Ok(Set::of(&value)?.into()),
        (Kind::Cells, Kind::Set, Some(board), _) => Ok(Cells::of(board, &value)?.into()),
        (_, _, Some(board), Some(other)) if field.kind == given.kind => {
            bail!("the field `{name}` is on a {board} board, and this one is {other}";
                hint: "a field's board keeps the size of its initial value; make the size a parameter")
        }
        _ => {
            let error =
                mistake!("the field `{name}` holds {}, and cannot take {}", field.kind.noun(), value.described());
            Err(match (field.kind, given.kind) {
                (Kind::Integer, Kind::Fraction) => error.hint("use // to round down"),
                _ => error.hint("a field keeps its kind, though it may be `none`"),
            })
        }
    }
}

/// A gain, a score or a total of them.
pub fn score(points: i64) -> Result<i64> {
    if points.unsigned_abs() > limits::SCORE as u64 {
        return Err(limits::score_exceeded());
    }
    Ok(points)
}
