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

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Json,
    Csv,
    Latex,
    BFile,
    Svg,
    Png,
    Dot,
    Html,
}

/// Each format, its extension, and what it is for.
const FORMATS: [(Format, &str, &str); 9] = [
    (Format::Text, "txt", "anything"),
    (Format::Json, "json", "anything"),
    (Format::Csv, "csv", "tables and lists"),
    (Format::Latex, "tex", "tables, lists and trees"),
    (Format::BFile, "b", "sequences of integers"),
    (Format::Svg, "svg", "plots and trees"),
    (Format::Png, "png", "plots"),
    (Format::Dot, "dot", "trees"),
    (Format::Html, "html", "trees and traces"),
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

fn row_for(path: &Path) -> Option<(Format, &'static str, &'static str)> {
    let extension = extension(path);
    FORMATS.into_iter().find(|row| row.1 == extension)
}

fn unknown_format<'a>(path: &Path, query: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let known: Vec<_> = known.into_iter().map(|extension| format!(".{extension}")).collect();
    mistake!("the extension of `{}` names no format", path.display())
        .hint(format!("`{query}` knows {}", known.join(", ")))
}

pub fn save(value: &Value, path: &Path, unfold: Unfold) -> Result<Vec<u8>> {
    let Some((format, extension, served)) = row_for(path) else {
        return Err(unknown_format(path, "save", FORMATS.map(|row| row.1)));
    };
    let unsuited = || {
        let can_be_plotted = value.view::<Table>().is_some() || value.to_size().is_some();
        let is_picture = matches!(format, Format::Svg | Format::Png);
        let hint = if is_picture && can_be_plotted { "save `plot(x)`" } else { "`.txt` and `.json` take anything" };
        mistake!("a .{extension} file holds {served}, not {}", value.described()).hint(hint)
    };
    let diagram = |nodes| diagram_of(value, nodes, unfold)?.ok_or_else(unsuited);
    let rows = || sheet::rows(value)?.ok_or_else(unsuited);
    let plot = value.view::<Plot>();
    let text = match format {
        Format::Text if value.any_within(&|it| matches!(it, Value::Form(_))) => value.to_text()? + "\n",
        Format::Text => render::top_level(value)? + "\n",
        Format::Json => render::json(value)? + "\n",
        Format::Csv => csv::write(&rows()?),
        Format::Latex if let Some(rows) = sheet::rows(value)? => sheet::latex(&rows),
        Format::Latex => diagram(limits::TIKZ_NODES)?.tikz(),
        Format::BFile => sheet::b_file(&rows()?)?,
        Format::Svg if let Some(plot) = plot => chart::figure(plot).svg(),
        Format::Svg => diagram(limits::SVG_NODES)?.figure().svg(),
        Format::Png => return Ok(raster::png(&chart::figure(plot.ok_or_else(unsuited)?))),
        Format::Dot => diagram(limits::SAVED_NODES)?.dot(),
        Format::Html if let Some(trace) = value.view::<TraceView>() => pages::stepping(trace),
        Format::Html => pages::folding(&diagram(limits::SAVED_NODES)?),
    };
    Ok(text.into_bytes())
}

/// Of a game tree or of a sort's calls, with up to so many nodes.
fn diagram_of(value: &Value, nodes: usize, unfold: Unfold) -> Result<Option<Diagram>> {
    if let Some(tree) = value.view::<Tree>() {
        return Ok(Some(Diagram::of_tree(&unfold(tree, nodes)?)));
    }
    if let Some(calls) = value.view::<RecursionView>() {
        return Ok(Some(Diagram::of_calls(calls, nodes)));
    }
    Ok(value.view::<TraceView>().map(|view| Diagram::of_calls(&RecursionView(view.trace.clone()), nodes)))
}

pub fn load(path: &Path, dialect: Dialect, read: &dyn Fn() -> Result<Vec<u8>>) -> Result<Value> {
    let loaded = match row_for(path).map(|row| row.0) {
        Some(Format::Csv) => csv::read(&read()?, dialect),
        _ if dialect.is_given() => bail!("`decimal` and `separator` are for .csv files"),
        Some(Format::Json) => reading::json(&read()?),
        Some(Format::BFile) => reading::b_file(&read()?),
        Some(Format::Text | Format::Latex | Format::Svg | Format::Png | Format::Dot | Format::Html) | None => {
            return Err(unknown_format(path, "load", ["json", "csv", "b"]));
        }
    };
    loaded.map_err(|error| error.note(format!("in `{}`", path.display())))
}
