//! A layout as JSON, which a database keeps so that its keys outlive the guess that made it.

use hissho_language::value::{Board, Part, Value};
use hissho_stored::{Bytes, Hex, put_value};
use serde::{Deserialize, Serialize};

use super::ir::Interval;
use super::layout::{KEY_WORDS, Layout, bits_of};
use super::types::{Domain, MOST_BITS, Shape, Type};

/// The most values in a choice, and the most items in a list.
const MOST: usize = 1 << 16;
const MOST_VALUES: usize = 1 << 20;

/// `docs/formats.md` says how each is packed. Each [`Hex`] is an encoded value, and but for a constant a list.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    Nothing,
    Constant(Hex),
    Integer(i64, i64),
    Bool,
    Choice(Hex),
    Tuple(Vec<Form>),
    Row(Vec<Form>),
    Map(Hex, Vec<Form>),
    List(i64, i64, Box<Form>),
    Set(Hex),
    Cells(usize, usize, bool),
    Grid(usize, usize, Hex),
    Optional(Box<Form>),
}

impl Form {
    /// The most values that a field of this form is made of. Those that take no bits are bounded by nothing else.
    fn size(&self) -> usize {
        match self {
            Form::Tuple(items) | Form::Row(items) | Form::Map(_, items) => {
                items.iter().map(Form::size).fold(1, usize::saturating_add)
            }
            Form::List(_, longest, item) => item.size().saturating_mul(*longest as usize).saturating_add(1),
            Form::Grid(rows, cols, _) => rows.saturating_mul(*cols),
            Form::Optional(inner) => inner.size(),
            _ => 1,
        }
    }
}

fn hex(value: &Value) -> Option<Hex> {
    let mut bytes = Vec::new();
    put_value(&mut bytes, value).ok().map(|()| Hex(bytes))
}

fn form_of(ty: &Type) -> Option<Form> {
    let all = |types: &[Type]| types.iter().map(form_of).collect::<Option<Vec<_>>>();
    let members = |domain: &Domain| hex(&Value::list(domain.iter().take(MOST + 1)));
    Some(match ty {
        Type::Never => Form::Nothing,
        Type::Const(value) => Form::Constant(hex(value)?),
        Type::Int(range) => Form::Integer(range.low, range.high),
        Type::Bool => Form::Bool,
        Type::Choice(domain) => Form::Choice(members(domain)?),
        Type::Product(Shape::Tuple, items) => Form::Tuple(all(items)?),
        Type::Product(Shape::List, items) => Form::Row(all(items)?),
        Type::Product(Shape::Map(keys), items) => Form::Map(members(keys)?, all(items)?),
        Type::List(list) => Form::List(list.length.low, list.length.high, form_of(&list.item)?.into()),
        Type::Set(domain) => Form::Set(members(domain)?),
        Type::Cells { board, may_be_plain } => Form::Cells(board.rows as usize, board.cols as usize, *may_be_plain),
        Type::Grid(board, colours) => Form::Grid(board.rows as usize, board.cols as usize, members(colours)?),
        Type::Optional(inner) => Form::Optional(form_of(inner)?.into()),
        _ => return None,
    })
}

fn type_of(form: &Form) -> Option<Type> {
    let all = |forms: &[Form]| forms.iter().map(type_of).collect::<Option<_>>();
    let members = |bytes: &Hex| {
        let list = Bytes(&bytes.0).value().filter(|list| list.to_size().is_some_and(|size| size <= MOST))?;
        list.to_vec().ok().map(Domain::listed)
    };
    let board = |rows, cols| Board::new(rows, cols).ok().filter(|board| board.size() <= MOST_BITS);
    Some(match *form {
        Form::Nothing => Type::Never,
        Form::Constant(ref value) => Type::Const(Bytes(&value.0).value()?),
        Form::Integer(low, high) if low <= high => Type::Int(Interval::new(low, high)),
        Form::Bool => Type::Bool,
        Form::Choice(ref values) => Type::Choice(members(values).filter(|it| it.len() > 0)?),
        Form::Tuple(ref items) => Type::Product(Shape::Tuple, all(items)?),
        Form::Row(ref items) => Type::Product(Shape::List, all(items)?),
        Form::Map(ref keys, ref items) => {
            Type::Product(Shape::Map(members(keys).filter(|it| it.len() == items.len())?), all(items)?)
        }
        Form::List(low, high, ref item) if 0 <= low && low <= high && high <= MOST as i64 => {
            Type::list(type_of(item)?, Interval::new(low, high))
        }
        Form::Set(ref values) => Type::Set(members(values)?),
        Form::Cells(rows, cols, may_be_plain) => Type::Cells { board: board(rows, cols)?, may_be_plain },
        Form::Grid(rows, cols, ref colours) => Type::Grid(board(rows, cols)?, members(colours)?),
        Form::Optional(ref inner) => Type::Optional(type_of(inner)?.into()),
        Form::Integer(..) | Form::List(..) => return None,
    })
}

impl Layout {
    /// Gives nothing unless it reads back as itself. The numbers of a boxed or a pooled field last for one run, and the format has
    /// no form for fractions, text or maps whose keys change.
    pub fn to_json(&self, like: &Part) -> Option<serde_json::Value> {
        let json = serde_json::to_value(self.fields.iter().map(form_of).collect::<Option<Vec<_>>>()?).ok()?;
        Layout::from_json(&json, like).map(|_| json)
    }

    /// For the variant of `like`.
    pub fn from_json(json: &serde_json::Value, like: &Part) -> Option<Layout> {
        let forms =
            Vec::<Form>::deserialize(json).ok().filter(|forms| forms.iter().all(|form| form.size() <= MOST_VALUES))?;
        let fields: Vec<_> = forms.iter().map(type_of).collect::<Option<_>>()?;
        let turn_bits = usize::from(like.has_players());
        let bits = fields.iter().map(bits_of).fold(turn_bits, usize::saturating_add);
        let words = KEY_WORDS.into_iter().find(|words| 64 * words >= bits)?;
        (fields.len() == like.state.fields.len()).then(|| Layout::new(fields, turn_bits, words))
    }
}
