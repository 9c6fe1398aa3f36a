//! Smith's values: an integer, or a record that prints as `inf{1, 2}`.

use hissho_theory::smith::Smith;

use super::{Record, Value};

const KIND: &str = "Grundy value";

impl From<Smith> for Value {
    fn from(value: Smith) -> Value {
        let exits = match value {
            Smith::Finite(value) => return Value::Int(value.into()),
            Smith::Infinite(exits) => exits,
        };
        let text = format!("inf{{{}}}", exits.iter().map(u32::to_string).collect::<Vec<_>>().join(", "));
        let exits = Value::set(exits.into_iter().map(|exit| Value::Int(exit.into())));
        Record { kind: KIND, fields: vec![("exits", exits)], view: Some(Box::new(text)) }.into()
    }
}

impl Value {
    pub fn to_smith(&self) -> Option<Smith> {
        let natural = |value: &Value| u32::try_from(value.to_int()?).ok();
        match self {
            Value::Record(record) if record.kind == KIND => {
                record.fields[0].1.items().ok()?.map(|exit| natural(&exit)).collect::<Option<_>>().map(Smith::Infinite)
            }
            _ => natural(self).map(Smith::Finite),
        }
    }
}
