//! Grids, cells and positions as pictures.

use hissho_base::Result;
use hissho_base::text::visible;
use hissho_language::value::{Board, Cells, Grid, Part, Position, Value};

use super::layout::{WIDTH, clipped, left, right, widest, wrapped};

/// A larger board is left as its one line of text.
const LONGEST_SIDE: usize = 100;

/// What stands for a position in trees and in play.
#[derive(Clone, Default)]
pub struct Picture {
    /// Rows of cells, or the lines that `show` gave, as one cell each.
    rows: Vec<Vec<String>>,
    is_board: bool,
    /// The fields that are not in the drawing.
    pub caption: String,
}

fn is_drawn(board: Board) -> bool {
    board.size() > 0 && (board.rows.max(board.cols) as usize) <= LONGEST_SIDE
}

fn rows_of(board: Board, cell: impl Fn(usize) -> String) -> Vec<Vec<String>> {
    let cols = board.cols as usize;
    (0..board.rows as usize).map(|row| (0..cols).map(|col| cell(row * cols + col)).collect()).collect()
}

fn grid_rows(grid: &Grid) -> Vec<Vec<String>> {
    rows_of(grid.board, |at| match &grid.values()[at] {
        Value::Bool(truth) => if *truth { "#" } else { "." }.to_owned(),
        value if *value == Value::EMPTY => ".".to_owned(),
        value => clipped(&value.brief(), 12),
    })
}

/// Sets of cells on one board, each by its mark. `*` stands for more than one.
fn cells_rows(layers: &[(String, &Cells)]) -> Vec<Vec<String>> {
    rows_of(layers[0].1.board, |at| match &layers.iter().filter(|layer| layer.1.has(at)).collect::<Vec<_>>()[..] {
        [] => ".".to_owned(),
        [only] => only.0.clone(),
        _ => "*".to_owned(),
    })
}

impl Picture {
    /// `shown` is what the game's `show` gave.
    pub fn of_position(position: &Position, shown: Option<Value>) -> Picture {
        let picture = Picture::unsigned(position, shown);
        if position.as_single().is_none_or(|part| !part.is_negated) {
            return picture;
        }
        Picture { caption: format!("negated {}", picture.caption).trim_end().to_owned(), ..picture }
    }

    fn unsigned(position: &Position, shown: Option<Value>) -> Picture {
        let caption = |caption| Picture { caption, ..Picture::default() };
        match (shown, position.as_single()) {
            (Some(Value::Str(text)), _) => match &visible(&text).trim_matches('\n').lines().collect::<Vec<_>>()[..] {
                lines @ [_, _, ..] => {
                    let rows = lines.iter().take(LONGEST_SIDE).map(|line| vec![clipped(line, WIDTH)]).collect();
                    Picture { rows, ..Picture::default() }
                }
                line => caption(line.concat()),
            },
            (Some(grid), _) => Picture::of_board(&grid).unwrap_or_else(|| caption(grid.brief())),
            (None, Some(part)) => Picture::of_fields(part),
            (None, None) => caption(Value::from(position.clone()).brief()),
        }
    }

    pub fn of_board(value: &Value) -> Option<Picture> {
        let rows = match value {
            Value::Grid(grid) if is_drawn(grid.board) => grid_rows(grid),
            Value::Cells(cells) if is_drawn(cells.board) => cells_rows(&[("#".to_owned(), cells)]),
            _ => return None,
        };
        Some(Picture { rows, is_board: true, caption: String::new() })
    }

    /// The first grid; or else all the cells that share the first board, if their names start differently.
    fn of_fields(part: &Part) -> Picture {
        let fields: Vec<_> = part.variant.game().fields.iter().zip(&part.state.fields).collect();
        let mut layers: Vec<(usize, String, &Cells)> = Vec::new();
        for (at, (name, value)) in fields.iter().enumerate() {
            let mark: String = name.chars().take(1).collect();
            if let Value::Cells(cells) = value
                && is_drawn(cells.board)
                && layers.iter().all(|layer| layer.2.board == cells.board && layer.1 != mark)
            {
                layers.push((at, mark, cells));
            }
        }
        let grid = fields.iter().position(|(_, value)| matches!(value, Value::Grid(grid) if is_drawn(grid.board)));
        let (picture, drawn) = match (grid, &layers[..]) {
            (Some(at), _) | (None, &[(at, ..)]) => (Picture::of_board(fields[at].1), vec![at]),
            (None, []) => (None, Vec::new()),
            (None, _) => {
                let rows = cells_rows(&layers.iter().map(|layer| (layer.1.clone(), layer.2)).collect::<Vec<_>>());
                (Some(Picture { rows, is_board: true, caption: String::new() }), layers.iter().map(|it| it.0).collect())
            }
        };
        let others = fields.iter().enumerate().filter(|(at, _)| !drawn.contains(at));
        let others: Vec<_> = others.map(|(_, (name, value))| format!("{name} = {}", value.brief())).collect();
        Picture { caption: others.join(", "), ..picture.unwrap_or_default() }
    }

    /// Row by row, with `.` for an empty one, if it is a board.
    pub fn cells(&self) -> Option<&[Vec<String>]> {
        self.is_board.then_some(&self.rows)
    }

    pub fn has_drawing(&self) -> bool {
        !self.rows.is_empty()
    }

    /// All of one width.
    pub fn lines(&self) -> Vec<String> {
        let width = widest(self.rows.iter().flatten());
        let align = if self.is_board { right } else { left };
        let line = |row: &Vec<String>| row.iter().map(|cell| align(cell, width)).collect::<Vec<_>>().join(" ");
        self.rows.iter().map(line).collect()
    }

    /// The same, but a wide board of single characters loses its spaces, so that more fit side by side.
    pub fn narrow_lines(&self) -> Vec<String> {
        let is_wide = self.is_board && self.rows[0].len() > 5 && widest(self.rows.iter().flatten()) == 1;
        if is_wide { self.rows.iter().map(|row| row.concat()).collect() } else { self.lines() }
    }

    /// On its own, with the rows and columns of a board numbered.
    pub fn numbered(&self) -> String {
        let mut picture = self.clone();
        if self.is_board {
            picture.rows.insert(0, (1..=self.rows[0].len()).map(|col| col.to_string()).collect());
        }
        let mut lines = picture.lines();
        let margin = self.rows.len().to_string().len();
        if self.is_board {
            let rule = format!("{:margin$} ┌{}", "", "─".repeat(widest(&lines) + 1));
            lines[0] = format!("{:margin$}   {}", "", lines[0]);
            lines.iter_mut().enumerate().skip(1).for_each(|(row, line)| *line = format!("{row:margin$} │ {line}"));
            lines.insert(1, rule);
        }
        let lines = lines.into_iter().map(|line| format!("  {line}").trim_end().to_owned());
        let caption = (!self.caption.is_empty()).then(|| wrapped(&format!("  {}", self.caption), 4));
        lines.chain(caption).collect::<Vec<_>>().join("\n")
    }
}

/// A value of the top level. A grid takes a line for each row, and still reads back as itself. Conjectures
/// take a line each.
pub fn top_level(value: &Value) -> Result<String> {
    let text = value.to_screen_text()?;
    if let Value::List(list) = value
        && matches!(list.get(0), Some(Value::Record(first)) if first.kind == "conjecture")
    {
        return Ok(list.iter().map(|it| it.to_string()).collect::<Vec<_>>().join("\n"));
    }
    let Value::Grid(grid) = value else { return Ok(text) };
    if grid.board.rows < 2 || !is_drawn(grid.board) {
        return Ok(text);
    }
    if text.starts_with("grid(\"") {
        let picture = Picture { rows: grid_rows(grid), is_board: true, caption: String::new() };
        return Ok(format!("grid(\"\"\"\n  {}\n\"\"\")", picture.lines().join("\n  ")));
    }
    let rows = rows_of(grid.board, |at| grid.values()[at].to_string());
    let width = widest(rows.iter().flatten());
    let line = |row: &Vec<String>| row.iter().map(|cell| right(cell, width)).collect::<Vec<_>>().join(", ");
    Ok(format!("grid([\n{}])", rows.iter().map(|row| format!("  [{}],\n", line(row))).collect::<String>()))
}

/// A position on one line, for JSON: what its game's `show` gave, or else its fields.
pub fn position_label(position: &Position, shown: Option<Value>) -> String {
    let compact = |value: &Value| {
        let text = value.brief();
        text.strip_prefix("grid(\"").and_then(|it| it.strip_suffix("\")")).unwrap_or(&text).to_owned()
    };
    let sign = if position.as_single().is_some_and(|part| part.is_negated) { "negated " } else { "" };
    sign.to_owned()
        + &match (shown, position.as_single()) {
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
