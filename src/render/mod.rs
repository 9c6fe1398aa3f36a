//! Values and diagnostics as text for people and as JSON for programs. Nothing here prints.

mod diagnostic;
mod json;
mod table;
mod tree;

use unicode_width::UnicodeWidthStr;

use crate::value::{Position, Value};
pub use diagnostic::{diagnostic_json, diagnostic_text};
pub use json::json;
pub use table::Table;
pub use tree::{Tree, TreeNode};

/// What `solve` prints.
pub fn report(position: &Value, fields: &[(&'static str, Value)]) -> String {
    let line = |(name, value): &(&str, Value)| {
        let text = match value {
            Value::None => return None,
            Value::List(_) if value.size() == Ok(0) => return None,
            Value::List(items) => Value::from(crate::builtins::join(items.iter().take(100), ", ").ok()?)
                .brief()
                .trim_matches('"')
                .to_owned(),
            Value::Float(seconds) => format!("{seconds:.3}"),
            _ => value.to_string(),
        };
        Some(format!("\n  {name:<8} {text}"))
    };
    [position.brief()].into_iter().chain(fields.iter().filter_map(line)).collect()
}

/// A position on one line of a tree: what its game's `show` gave, or else its fields.
pub fn position_label(position: &Position, shown: Option<Value>) -> String {
    let compact = |value: &Value| {
        let text = value.brief();
        text.strip_prefix("grid(\"").and_then(|it| it.strip_suffix("\")")).unwrap_or(&text).to_owned()
    };
    match (shown, position.as_single()) {
        (Some(Value::Str(text)), _) => text.trim_matches('\n').replace('\n', "/").replace(char::is_control, " "),
        (Some(grid), _) => compact(&grid),
        (None, Some(part)) => match &part.state.fields[..] {
            [grid @ Value::Grid(_)] => compact(grid),
            fields => {
                let named = part
                    .variant
                    .game()
                    .fields
                    .iter()
                    .zip(fields)
                    .map(|(name, value)| format!("{name} = {}", compact(value)));
                named.collect::<Vec<_>>().join(", ")
            }
        },
        (None, None) => Value::from(position.clone()).brief(),
    }
}

/// The spaces that bring `text` to this width on a terminal.
fn padding(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width()))
}
