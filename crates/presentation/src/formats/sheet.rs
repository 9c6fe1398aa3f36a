//! Tables and lists as rows of cells, and those as LaTeX and OEIS b-files.

use hissho_base::{Result, bail, memory, watch};
use hissho_language::value::{Kind, Value};

use crate::figures::escape;
use crate::render::Table;

/// What a cell may cost, with its text.
const CELL_BYTES: usize = 160;

#[derive(Default)]
pub struct Rows {
    head: Option<Vec<Value>>,
    body: Vec<Vec<Value>>,
}

impl Rows {
    pub fn all(&self) -> impl Iterator<Item = &Vec<Value>> {
        self.head.iter().chain(&self.body)
    }

    fn push(&mut self, row: Vec<Value>) -> Result<()> {
        watch::check()?;
        // A form can be far too long to write.
        row.iter().filter(|cell| cell.kind() == Kind::Form).try_for_each(|form| form.to_text().map(drop))?;
        memory::push(&mut self.body, row)
    }
}

/// Nothing for a value that has no rows.
pub fn rows(value: &Value) -> Result<Option<Rows>> {
    let mut rows = Rows::default();
    memory::ensure(value.to_size().unwrap_or(0), CELL_BYTES)?;
    match (value, value.view::<Table>()) {
        (_, Some(Table { axes, values, .. })) if let [(down, firsts), (across, seconds)] = &axes[..] => {
            rows.head = Some([format!("{down} \\ {across}").into()].into_iter().chain(seconds.items()?).collect());
            firsts
                .items()?
                .zip(values.items()?)
                .try_for_each(|(first, row)| rows.push([first].into_iter().chain(row.items()?).collect()))?;
        }
        (_, Some(table)) => {
            rows.head = Some(
                table
                    .axes
                    .iter()
                    .map(|axis| axis.0.as_str())
                    .chain([table.heading.as_str()])
                    .map(Value::from)
                    .collect(),
            );
            table.for_each(&mut |point, value| rows.push([point, &[value]].concat()))?;
        }
        (Value::Map(map), _) => map.iter().try_for_each(|(key, value)| rows.push(vec![key.clone(), value.clone()]))?,
        (Value::Grid(grid), _) => {
            grid.values().chunks(grid.board.cols.max(1) as usize).try_for_each(|row| rows.push(row.to_vec()))?
        }
        _ if let Ok(mut items) = value.items() => items.try_for_each(|item| match item.kind() {
            Kind::List | Kind::Tuple => rows.push(item.to_vec()?),
            _ => rows.push(vec![item]),
        })?,
        _ => return Ok(None),
    }
    Ok(Some(rows))
}

fn text(cell: &Value) -> String {
    if matches!(cell, Value::None) { String::new() } else { cell.to_string() }
}

/// A form in mathematics.
fn typeset(notation: &str) -> String {
    let characters: Vec<_> = notation.chars().collect();
    let piece = |piece: &[char]| match piece {
        ['{' | '}' | '&'] => format!("\\{}", piece[0]),
        ['^'] => "{\\uparrow}".to_owned(),
        ['*'] => "{*}".to_owned(),
        _ if piece.iter().all(|&it| it == 'v') => "{\\downarrow}".repeat(piece.len()),
        [first, ..] if first.is_alphabetic() => format!("\\mathrm{{{}}}", String::from_iter(piece)),
        _ => String::from_iter(piece),
    };
    let pieces = characters.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic());
    pieces.map(piece).collect::<String>().replace("+-", "\\pm ")
}

pub fn latex(rows: &Rows) -> String {
    let cell = |cell: &Value| match cell {
        Value::Form(_) => format!("${}$", typeset(&text(cell))),
        _ if cell.is_number() => format!("${}$", text(cell)),
        _ => escape::latex(&text(cell)),
    };
    let line = |row: &Vec<Value>| format!("  {} \\\\\n", row.iter().map(cell).collect::<Vec<_>>().join(" & "));
    let count = rows.all().map(Vec::len).max().unwrap_or(0).max(1);
    let (first, head) = rows.head.as_ref().map_or(("r", String::new()), |head| ("r|", line(head) + "  \\hline\n"));
    let body: String = rows.body.iter().map(line).collect();
    format!("\\begin{{tabular}}{{{first}{}}}\n{head}{body}\\end{{tabular}}\n", "r".repeat(count - 1))
}

/// A row is a term, which is then counted from 1, or an index and its term.
pub fn b_file(rows: &Rows) -> Result<String> {
    let mut text = String::new();
    let mut last = None;
    for (row, count) in rows.body.iter().zip(1i64..) {
        let (index, term) = match &row[..] {
            [term] if term.kind() == Kind::Integer => (count, term),
            [Value::Int(index), term] if term.kind() == Kind::Integer => (*index, term),
            _ => bail!("a b-file holds one integer for each index, not {}", Value::from(row.clone()).brief();
                hint: "save a list, a set, or a table of Grundy values along one name"),
        };
        if let Some(last) = last.replace(index).filter(|last| last.checked_add(1) != Some(index)) {
            bail!("the indices of a b-file must be consecutive, but {index} follows {last}");
        }
        text += &format!("{index} {term}\n");
    }
    Ok(text)
}
