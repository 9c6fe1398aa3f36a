//! The records that print as a list of their fields: what `solve` and `cost` give.

use hissho_language::value::Value;

use super::layout::{WIDTH, columns, widest, wrapped};

fn field(name: &str, width: usize, text: &str) -> String {
    format!("\n{}", wrapped(&format!("  {name:<width$} {text}"), width + 3))
}

pub fn report(position: &Value, fields: &[(&'static str, Value)]) -> String {
    let line = |(name, value): &(&str, Value)| {
        let text = match value {
            Value::None => return None,
            Value::List(_) if value.size() == Ok(0) => return None,
            Value::List(items) => Value::from(hissho_language::builtins::join(items.iter().take(100), ", ").ok()?)
                .brief()
                .trim_matches('"')
                .to_owned(),
            Value::Float(seconds) => format!("{seconds:.3}"),
            _ => value.to_string(),
        };
        Some(field(name, 8, &text))
    };
    [position.brief()].into_iter().chain(fields.iter().filter_map(line)).collect()
}

pub fn cost(heading: &str, fields: &[(&'static str, Value)]) -> String {
    let line = |(name, value): &(&str, Value)| match (*name, value) {
        (_, Value::None) => String::new(),
        ("compared", _) => match matrix(value).filter(|table| widest(table.lines()) <= WIDTH - 4) {
            Some(table) => {
                field(name, 11, "the chance that two ranks meet") + &format!("\n{table}").replace('\n', "\n    ")
            }
            None => field(name, 11, "the chance that two ranks meet, as `.compared[i][j]`"),
        },
        (_, Value::Fraction(_)) => field(name, 11, &format!("{value} ≈ {:.3}", value.as_float().unwrap_or(0.0))),
        _ => field(name, 11, &value.brief()),
    };
    [wrapped(heading, 2)].into_iter().chain(fields.iter().map(line)).collect()
}

fn matrix(rows: &Value) -> Option<String> {
    let size = rows.to_size().filter(|size| (1..WIDTH / 3).contains(size))?;
    let text = |value| if let Value::Float(number) = value { format!("{number:.2}") } else { value.to_string() };
    let head = [String::new()].into_iter().chain((1..=size).map(|rank| rank.to_string())).collect();
    let row = |(row, rank): (Value, usize)| {
        [rank.to_string()].into_iter().chain(row.items().into_iter().flatten().map(text)).collect()
    };
    let rows: Vec<Vec<String>> = [head].into_iter().chain(rows.items().ok()?.zip(1..).map(row)).collect();
    Some(columns(&">".repeat(size + 1), &rows))
}

/// `period` is its start and its length.
pub fn quotient(
    order: usize,
    presentation: &str,
    lost: &[String],
    heaps: &[(Value, String)],
    period: Option<[i64; 2]>,
) -> String {
    let is_shown = |heap: &Value| period.zip(heap.to_int()).is_none_or(|([start, length], heap)| heap < start + length);
    // A space that does not break keeps each heap with its element.
    let heaps = heaps.iter().filter(|heap| is_shown(&heap.0)).map(|(heap, word)| format!("{heap}:\u{a0}{word}"));
    let proved = period.map_or("for the heaps that were swept".to_owned(), |[start, length]| {
        format!("for all heaps, which repeat from {start} with the period {length}")
    });
    let lines = [
        ("monoid", presentation.replace(" = ", "\u{a0}=\u{a0}")),
        ("lost", lost.join(", ")),
        ("heaps", heaps.collect::<Vec<_>>().join(", ")),
        ("holds", proved),
    ];
    let lines: String = lines.iter().map(|(name, text)| field(name, 8, text)).collect();
    format!("a misère quotient of order {order}{}", lines.replace('\u{a0}', " "))
}
