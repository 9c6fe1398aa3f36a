//! Values as the bytes of a file, and back. The path's extension names the format. Nothing here touches the disk.

mod csv;
pub mod mathematics;
mod pages;
mod reading;
mod sheet;

use std::path::Path;

use hissho_base::{Diagnostic, Result, bail, limits, mistake};
use hissho_language::symbolic::Recogniser;
use hissho_language::value::Value;

pub use crate::figures::TreeStyle;
use crate::figures::{self, Chart, Diagram, Figure};
use crate::render::{self, Finding, Plot, RecursionView, Table, Theorem, TraceView, Tree};
pub use csv::Dialect;

/// Whoever made the value that is being saved.
pub trait Author {
    /// The tree again, with up to so many nodes shown.
    fn unfold(&self, tree: &Tree, nodes: usize, may_prune: bool) -> Result<Tree>;

    fn note(&self, note: &Diagnostic);
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Json,
    Csv,
    Latex,
    BFile,
    Svg,
    Png,
    Pdf,
    Dot,
    Html,
}

/// Each format, its extension, and what it is for.
const FORMATS: [(Format, &str, &str); 10] = [
    (Format::Text, "txt", "anything"),
    (Format::Json, "json", "anything"),
    (Format::Csv, "csv", "tables and lists"),
    (Format::Latex, "tex", "tables, lists, trees and theorems that hold"),
    (Format::BFile, "b", "sequences of integers"),
    (Format::Svg, "svg", "plots, trees, traces and automata"),
    (Format::Png, "png", "plots, trees, traces and automata"),
    (Format::Pdf, "pdf", "plots, trees, traces and automata"),
    (Format::Dot, "dot", "trees and automata"),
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

pub fn save(value: &Value, path: &Path, style: TreeStyle, author: &dyn Author) -> Result<Vec<u8>> {
    let Some((format, extension, served)) = row_for(path) else {
        return Err(unknown_format(path, "save", FORMATS.map(|row| row.1)));
    };
    let unsuited = || {
        let can_be_plotted = value.view::<Table>().is_some() || value.to_size().is_some();
        let is_picture = matches!(format, Format::Svg | Format::Png | Format::Pdf);
        let hint = if is_picture && can_be_plotted { "save `plot(x)`" } else { "`.txt` and `.json` take anything" };
        mistake!("a .{extension} file holds {served}, not {}", value.described()).hint(hint)
    };
    if style != TreeStyle::default()
        && (value.view::<Tree>().is_none() || matches!(format, Format::Text | Format::Json))
    {
        bail!("`style` and `blank` are for pictures of game trees");
    }
    let diagram = |nodes, style| diagram_of(value, nodes, style, author)?.ok_or_else(unsuited);
    let full = TreeStyle { is_full: true, ..style };
    let figure = || figure_of(value, style, author)?.ok_or_else(unsuited);
    let rows = || sheet::rows(value)?.ok_or_else(unsuited);
    let text = match format {
        Format::Text if value.any_within(&|it| matches!(it, Value::Form(_))) => value.to_text()? + "\n",
        Format::Text => render::top_level(value)? + "\n",
        Format::Json => render::json(value)? + "\n",
        Format::Csv => csv::write(&rows()?),
        Format::Latex if let Some(Theorem { finding: Finding::Proved { latex, .. }, .. }) = value.view() => {
            latex.clone()
        }
        Format::Latex if let Some(recogniser) = value.view() => figures::automaton::figure(recogniser)?.tikz(),
        Format::Dot if let Some(recogniser) = automaton_of(value) => figures::automaton::dot(recogniser),
        Format::Latex if let Some(rows) = sheet::rows(value)? => sheet::latex(&rows),
        Format::Latex => diagram(limits::TIKZ_NODES, style)?.figure().tikz(),
        Format::BFile => sheet::b_file(&rows()?)?,
        Format::Svg => figure()?.svg(),
        Format::Png | Format::Pdf => return picture(&figure()?, format, author),
        Format::Dot => diagram(limits::SAVED_NODES, full)?.dot(),
        Format::Html if let Some(trace) = value.view::<TraceView>() => pages::stepping(trace),
        Format::Html => pages::folding(&diagram(limits::SAVED_NODES, full)?),
    };
    Ok(text.into_bytes())
}

#[cfg(feature = "pictures")]
fn picture(figure: &Figure, format: Format, author: &dyn Author) -> Result<Vec<u8>> {
    let picture = figures::pictures::Picture::of(figure)?;
    let missing: String = picture.missing_letters().into_iter().take(20).collect();
    if !missing.is_empty() {
        let warning = Diagnostic::new(hissho_base::Severity::Warning, format!("no font on this machine has {missing}"));
        author.note(&warning.hint("install a font for that script, or save as .svg"));
    }
    if format == Format::Png { picture.png() } else { picture.pdf() }
}

#[cfg(not(feature = "pictures"))]
fn picture(_: &Figure, _: Format, _: &dyn Author) -> Result<Vec<u8>> {
    bail!("this build of Hissho has no fonts to draw a .png or a .pdf file with"; hint: "save it as .svg")
}

fn automaton_of(value: &Value) -> Option<&Recogniser> {
    match value.view() {
        Some(Theorem { finding: Finding::Proved { automaton, .. }, .. }) => automaton.view(),
        _ => value.view(),
    }
}

/// Of a plot, a tree, a trace or an automaton.
pub fn figure_of(value: &Value, style: TreeStyle, author: &dyn Author) -> Result<Option<Figure>> {
    if let Some(plot) = value.view::<Plot>() {
        return Ok(Some(Chart::new(plot).figure()));
    } else if let Some(trace) = value.view::<TraceView>() {
        return Ok(Some(figures::of_trace(trace)));
    } else if let Some(recogniser) = automaton_of(value) {
        return figures::automaton::figure(recogniser).map(Some);
    }
    Ok(diagram_of(value, limits::PICTURE_NODES, style, author)?.map(|diagram| diagram.figure()))
}

/// Of a game tree or of a sort's calls, with up to so many nodes.
pub fn diagram_of(value: &Value, nodes: usize, style: TreeStyle, author: &dyn Author) -> Result<Option<Diagram>> {
    if let Some(tree) = value.view::<Tree>() {
        let within = |nodes| author.unfold(tree, nodes, !style.is_blank).map(|tree| Diagram::of_tree(&tree, style));
        // Where positions repeat, a far larger tree may fit.
        let whole =
            (!style.is_full && tree.nodes <= limits::SHARED_NODES as u64).then(|| within(2 * limits::SHARED_NODES));
        return whole.transpose()?.filter(|whole| whole.len() <= nodes).map_or_else(|| within(nodes), Ok).map(Some);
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
        Some(Format::Text | Format::Latex | Format::Svg | Format::Png | Format::Pdf | Format::Dot | Format::Html)
        | None => {
            return Err(unknown_format(path, "load", ["json", "csv", "b"]));
        }
    };
    loaded.map_err(|error| error.note(format!("in `{}`", path.display())))
}
