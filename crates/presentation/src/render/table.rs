//! The result of `table`: bands for one name, and matrices for more.

use std::fmt;

use hissho_base::{Result, mistake, watch};
use hissho_language::builtins::access;
use hissho_language::value::{List, Value, View};
use unicode_width::UnicodeWidthStr;

use super::layout::padding;

pub struct Table {
    /// What the values are.
    pub heading: String,
    pub axes: Vec<(String, Value)>,
    /// Nested lists, with `none` for the points that were left out.
    pub values: Value,
}

type Rows<'a> = Box<dyn Iterator<Item = Vec<String>> + 'a>;
/// A title, and rows of which the first is the head.
type Sheet = (Option<String>, Vec<Vec<String>>);
type SheetVisitor<'v> = &'v mut dyn for<'a> FnMut(Option<&str>, &dyn Fn() -> Rows<'a>) -> fmt::Result;

fn follows(last: &Value, next: &Value) -> bool {
    last.to_int().and_then(|last| last.checked_add(1)).is_some_and(|expected| next.to_int() == Some(expected))
}

/// Runs of equal rows, each with the swept values that it stands for.
fn bands<'a>(axis: &'a Value, rows: &'a Value) -> Box<dyn Iterator<Item = (String, Value)> + 'a> {
    if let (Value::List(axis), Value::List(rows)) = (axis, rows)
        && let (&List::Range { start, .. }, Some(runs)) = (&**axis, rows.runs())
    {
        return Box::new(runs.scan(start, |next, (value, count)| {
            let first = std::mem::replace(next, next.wrapping_add(count as i64));
            Some((
                if count == 1 { first.to_string() } else { format!("{first}..{}", next.wrapping_sub(1)) },
                value.clone(),
            ))
        }));
    }
    let mut rows = axis.items().into_iter().flatten().zip(rows.items().into_iter().flatten()).peekable();
    Box::new(std::iter::from_fn(move || {
        let (first, row) = rows.find(|(_, row)| !matches!(row, Value::None))?;
        let mut label = first.brief();
        let mut last = first.clone();

        let mut is_run = false;
        while let Some((next, _)) =
            rows.next_if(|(next, same)| *same == row && (follows(&last, next) || label.len() < 40))
        {
            if !follows(&last, &next) {
                label += &if is_run { format!("..{last}, {}", next.brief()) } else { format!(", {}", next.brief()) };
            }
            is_run = follows(&last, &next);
            last = next;
        }
        Some((if is_run { format!("{label}..{last}") } else { label }, row))
    }))
}

/// Goes through the rows twice, so that a long table is never held as cells.
fn write_aligned<I: Iterator<Item = Vec<String>>>(f: &mut fmt::Formatter, rows: impl Fn() -> I) -> fmt::Result {
    let mut widths = Vec::new();
    for row in rows() {
        widths.resize(row.len(), 0);
        widths.iter_mut().zip(&row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    let widest = widths.iter().skip(1).copied().max().unwrap_or(0);
    widths.iter_mut().skip(1).for_each(|width| *width = widest);
    for (at, row) in rows().enumerate() {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, &width)| padding(cell, width) + cell).collect();
        write!(f, "{}{} │ {}", if at == 0 { "" } else { "\n" }, cells[0], cells[1..].join(" ").trim_end())?;
        if at == 0 {
            write!(f, "\n{}─┼{}", "─".repeat(widths[0]), "─".repeat(widths[1..].iter().map(|width| width + 1).sum()))?;
        }
    }
    Ok(())
}

impl Table {
    /// Each point that was not left out, with its value.
    pub fn for_each(&self, visit: &mut dyn FnMut(&[Value], Value) -> Result<()>) -> Result<()> {
        self.visit_below(&mut Vec::new(), self.values.clone(), visit)
    }

    fn visit_below(
        &self,
        point: &mut Vec<Value>,
        values: Value,
        visit: &mut dyn FnMut(&[Value], Value) -> Result<()>,
    ) -> Result<()> {
        let Some((_, axis)) = self.axes.get(point.len()) else {
            return if matches!(values, Value::None) { Ok(()) } else { visit(point, values) };
        };
        for (coordinate, inner) in axis.items()?.zip(values.items()?) {
            watch::check()?;
            point.push(coordinate);
            self.visit_below(point, inner, visit)?;
            point.pop();
        }
        Ok(())
    }

    /// Each matrix with its title, and a way to go through its rows, of which the first is the head.
    pub fn for_each_sheet(&self, visit: SheetVisitor) -> fmt::Result {
        self.sheets(visit, &self.heading, &self.axes, &self.values)
    }

    /// The same as a list, unless they have more cells than this.
    pub fn sheets_within(&self, mut cells: usize) -> Option<Vec<Sheet>> {
        let mut sheets = Vec::new();
        let listed = self.for_each_sheet(&mut |title, rows| {
            let fitting = |row: Vec<String>| {
                cells = cells.checked_sub(row.len()).ok_or(fmt::Error)?;
                Ok(row)
            };
            sheets.push((title.map(str::to_owned), rows().map(fitting).collect::<Result<_, fmt::Error>>()?));
            Ok(())
        });
        listed.ok().map(|()| sheets)
    }

    fn sheets(&self, visit: SheetVisitor, title: &str, axes: &[(String, Value)], values: &Value) -> fmt::Result {
        let cell = |value: Value| {
            if matches!(value, Value::None) { String::new() } else { value.brief().lines().take(1).collect() }
        };
        match axes {
            [] => Ok(()),
            [(name, axis)] => visit(None, &|| {
                let head = vec![name.clone(), self.heading.clone()];
                Box::new(
                    [head].into_iter().chain(bands(axis, values).map(move |(label, value)| vec![label, cell(value)])),
                )
            }),
            [(down, rows), (across, columns)] => {
                let line = move |label: String, cells: &Value| {
                    [label].into_iter().chain(cells.items().into_iter().flatten().map(cell)).collect()
                };
                visit(Some(title), &|| {
                    let head = line(format!("{down} \\ {across}"), columns);
                    Box::new([head].into_iter().chain(bands(rows, values).map(move |(label, row)| line(label, &row))))
                })
            }
            [(name, axis), rest @ ..] => bands(axis, values)
                .try_for_each(|(label, inner)| self.sheets(visit, &format!("{title}, {name} = {label}"), rest, &inner)),
        }
    }

    fn entry(&self, key: &Value) -> Result<Value> {
        let point =
            if self.axes.len() == 1 { vec![key.clone()] } else { access::unpack(key, self.axes.len())?.collect() };
        let entry = self.axes.iter().zip(&point).try_fold(self.values.clone(), |values, ((name, axis), wanted)| {
            let index = match (axis, wanted) {
                (Value::List(list), Value::Int(number)) if let List::Range { start, .. } = **list => {
                    list.contains(wanted).then(|| number.abs_diff(start) as usize)
                }
                _ => axis.items()?.position(|value| value == *wanted),
            };
            access::item(
                &values,
                index.ok_or_else(|| mistake!("the table has no {name} = {}", wanted.brief()))? as i64 + 1,
            )
        })?;
        if matches!(entry, Value::None) {
            Err(mistake!("`only` left {} out of the table", key.brief()))
        } else {
            Ok(entry)
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut gap = "";
        self.for_each_sheet(&mut |title, rows| {
            f.write_str(std::mem::replace(&mut gap, "\n\n"))?;
            title.into_iter().try_for_each(|title| writeln!(f, "{title}"))?;
            write_aligned(f, rows)
        })
    }
}

impl View for Table {
    fn index(&self, key: &Value) -> Option<Result<Value>> {
        Some(self.entry(key))
    }

    fn details(&self) -> Vec<(&'static str, Value)> {
        vec![
            ("of", self.heading.as_str().into()),
            ("names", Value::list(self.axes.iter().map(|axis| axis.0.as_str()))),
            ("swept", Value::list(self.axes.iter().map(|axis| axis.1.clone()))),
            ("values", self.values.clone()),
        ]
    }
}
