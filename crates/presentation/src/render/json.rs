//! Values as JSON. `docs/command-line.md` describes the form of each kind.

use hissho_base::text::is_unsafe_to_show;
use hissho_base::{Result, memory, mistake, watch};
use hissho_language::value::{Map, Part, Record, Value};
use serde::ser::{Error as _, Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;

/// One line.
pub fn json(value: &Value) -> Result<String> {
    let mut line = Bounded { bytes: Vec::new(), status: Ok(()) };
    let written = serde_json::to_writer(&mut line, &Json(value));
    line.status?;
    written.map_err(|error| mistake!("this cannot be written as JSON: {error}"))?;
    Ok(safe_json(String::from_utf8(line.bytes).expect("JSON is UTF-8")))
}

/// The same JSON, with an escape for each character that a terminal would obey or that changes the order of text.
pub fn safe_json(json: String) -> String {
    let is_escaped = |it: char| is_unsafe_to_show(it) || "\u{61c}\u{200e}\u{200f}\u{2028}\u{2029}".contains(it);
    if !json.contains(is_escaped) {
        return json;
    }
    json.chars().map(|it| if is_escaped(it) { format!("\\u{:04x}", it as u32) } else { it.to_string() }).collect()
}

/// Stops at the limits of memory and time.
struct Bounded {
    bytes: Vec<u8>,
    status: Result<()>,
}

impl std::io::Write for Bounded {
    fn write(&mut self, more: &[u8]) -> std::io::Result<usize> {
        self.status = watch::check().and_then(|()| memory::reserve(&mut self.bytes, more.len()));
        self.status.as_ref().map_err(|_| std::io::ErrorKind::OutOfMemory)?;
        self.bytes.extend_from_slice(more);
        Ok(more.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

struct Json<V>(V);

impl<V: std::borrow::Borrow<Value>> Serialize for Json<V> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let value = self.0.borrow();
        memory::with_stack(|| match value {
            Value::None => out.serialize_none(),
            Value::Item(item) => Json(&item.value).serialize(out),
            Value::Bool(truth) => out.serialize_bool(*truth),
            Value::Int(number) => out.serialize_i64(*number),
            Value::Big(number) => RawValue::from_string(number.to_string()).map_err(S::Error::custom)?.serialize(out),
            Value::Float(number) if number.is_finite() => out.serialize_f64(*number),
            Value::Form(_) => out.serialize_str(&value.to_text().map_err(|error| S::Error::custom(&error.message))?),
            Value::Float(_) | Value::Fraction(_) | Value::Symbol(_) | Value::Str(_) | Value::Function(_) => {
                out.collect_str(value)
            }
            Value::Tuple(_) | Value::List(_) | Value::Set(_) | Value::Cells(_) => {
                out.collect_seq(value.items().into_iter().flatten().map(Json))
            }
            Value::Map(map) if map.keys().all(|key| key.as_str().is_ok()) => {
                out.collect_map(map.iter().map(|(k, v)| (Json(k), Json(v))))
            }
            Value::Map(map) => out.collect_seq(map.iter().map(|(key, value)| [Json(key), Json(value)])),
            Value::Grid(grid) => {
                let rows = grid.values().chunks(grid.board.cols.max(1) as usize);
                out.collect_seq(rows.map(|row| row.iter().map(Json).collect::<Vec<_>>()))
            }
            Value::Position(position) => {
                let mut object = out.serialize_map(None)?;
                object.serialize_entry("text", &value.to_text().map_err(|error| S::Error::custom(&error.message))?)?;
                object.serialize_entry("misere", &position.is_misere)?;
                object
                    .serialize_entry("parts", &position.parts.iter().map(part_object).map(Json).collect::<Vec<_>>())?;
                object.end()
            }
            Value::Record(record) => {
                let details = record.view.iter().flat_map(|view| view.details());
                out.collect_map(record.fields.iter().cloned().chain(details).map(|(name, value)| (name, Json(value))))
            }
        })
    }
}

fn part_object(part: &Part) -> Value {
    let object = |names: &[String], values: &[Value]| {
        Value::from(names.iter().map(|name| name.as_str().into()).zip(values.iter().cloned()).collect::<Map>())
    };
    let game = part.variant.game();
    let fields = vec![
        ("game", game.name.as_str().into()),
        ("parameters", object(&game.parameters, &part.variant.settings.parameters)),
        ("fields", object(&game.fields, &part.state.fields)),
        ("turn", part.mover().into()),
    ];
    let fields = fields.into_iter().chain(part.is_negated.then(|| ("negated", true.into()))).collect();
    Record { kind: "part", fields, view: None }.into()
}
