//! Values as the bytes of a file, and back. The path's extension names the format. Nothing here touches the disk.

mod chart;
mod csv;
mod diagram;
mod escape;
mod figure;
mod pages;
mod raster;
mod reading;
mod sheet;

use std::path::Path;

use hissho_base::{Diagnostic, Result, bail, limits, mistake};
use hissho_language::value::Value;

use crate::render::{self, Plot, RecursionView, Table, TraceView, Tree};
pub use csv::Dialect;
use diagram::Diagram;

/// Gives the tree again, with up to so many nodes shown.
pub type Unfold<'a> = &'a dyn Fn(&Tree, usize) -> Result<Tree>;

/// Each extension, and what it is for.
const SAVED: [(&str, &str); 9] = [
    ("txt", "anything"),
    ("json", "anything"),
    ("csv", "tables and lists"),
    ("tex", "tables, lists and trees"),
    ("b", "sequences of integers"),
    ("svg", "plots and trees"),
    ("png", "plots"),
    ("dot", "trees"),
    ("html", "trees and traces"),
];

/// A name such as `b000045.txt`, which is how the OEIS names its b-files, counts as `.b`.
fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let sequence = name.strip_prefix('b').and_then(|rest| rest.strip_suffix(".txt"));
    if sequence.is_some_and(|digits| digits.len() >= 6 && digits.bytes().all(|digit| digit.is_ascii_digit())) {
        return "b".to_owned();
    }
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn unknown_format<'a>(path: &Path, query: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let known: Vec<_> = known.into_iter().map(|extension| format!(".{extension}")).collect();
    mistake!("the extension of `{}` names no format", path.display())
        .hint(format!("`{query}` knows {}", known.join(", ")))
}

pub fn save(value: &Value, path: &Path, unfold: Unfold) -> Result<Vec<u8>> {
    let extension = extension(path);
    let Some((_, served)) = SAVED.iter().find(|format| format.0 == extension) else {
        return Err(unknown_format(path, "save", SAVED.map(|format| format.0)));
    };
    let unsuited = || {
        let error = mistake!("a .{extension} file holds {served}, not {}", value.described());
        match extension.as_str() {
            "svg" | "png" if value.view::<Table>().is_some() || value.to_size().is_some() => {
                error.hint("save `plot(x)`")
            }
            _ => error.hint("`.txt` and `.json` take anything"),
        }
    };
    let diagram = |nodes| match (value.view::<Tree>(), value.view::<RecursionView>(), value.view::<TraceView>()) {
        (Some(tree), ..) => Ok(Diagram::of_tree(&unfold(tree, nodes)?)),
        (_, Some(calls), _) => Ok(Diagram::of_calls(calls, nodes)),
        (.., Some(view)) => Ok(Diagram::of_calls(&RecursionView(view.trace.clone()), nodes)),
        _ => Err(unsuited()),
    };
    let rows = || sheet::rows(value)?.ok_or_else(unsuited);
    let text = match (extension.as_str(), value.view::<Plot>(), value.view::<TraceView>()) {
        ("txt", ..) if value.any_within(&|it| matches!(it, Value::Form(_))) => value.to_text()? + "\n",
        ("txt", ..) => render::top_level(value)? + "\n",
        ("json", ..) => render::json(value)? + "\n",
        ("csv", ..) => csv::write(&rows()?),
        ("tex", ..) if let Some(rows) = sheet::rows(value)? => sheet::latex(&rows),
        ("tex", ..) => diagram(limits::TIKZ_NODES)?.tikz(),
        ("b", ..) => sheet::b_file(&rows()?)?,
        ("svg", Some(plot), _) => chart::figure(plot).svg(),
        ("svg", ..) => diagram(limits::SVG_NODES)?.figure().svg(),
        ("png", plot, _) => return Ok(raster::png(&chart::figure(plot.ok_or_else(unsuited)?))),
        ("dot", ..) => diagram(limits::SAVED_NODES)?.dot(),
        (.., Some(view)) => pages::stepping(view),
        _ => pages::folding(&diagram(limits::SAVED_NODES)?),
    };
    Ok(text.into_bytes())
}

pub fn load(path: &Path, dialect: Dialect, read: &dyn Fn() -> Result<Vec<u8>>) -> Result<Value> {
    let loaded = match extension(path).as_str() {
        "csv" => csv::read(&read()?, dialect),
        _ if dialect.is_given() => bail!("`decimal` and `separator` are for .csv files"),
        "json" => reading::json(&read()?),
        "b" => reading::b_file(&read()?),
        _ => return Err(unknown_format(path, "load", ["json", "csv", "b"])),
    };
    loaded.map_err(|error| error.note(format!("in `{}`", path.display())))
}
