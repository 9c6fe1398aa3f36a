//! An automaton as a drawing: its states in columns by their distance from the start. The state that accepts nothing is left out.

use std::collections::BTreeMap;

use hissho_automata::{Numeration, Table};
use hissho_base::{Result, bail};
use hissho_language::symbolic::Recogniser;

use super::escape;
use super::figure::{Anchor, Area, FAINT, Figure, INK, MARGIN, PAPER, Pen, Point, Shape, Text};

const MOST_STATES: usize = 60;
const MOST_LETTERS: usize = 4;
const RADIUS: f64 = 17.0;
const SPACING: Point = [170.0, 120.0];
const TOP: f64 = 130.0;
const LABEL_SIZE: f64 = 12.0;

/// From, to, and the digits that lead there.
fn edges(table: &Table) -> BTreeMap<[usize; 2], Vec<String>> {
    let dead = table.dead_state();
    let separator = if table.system.numeration.radix() > 10 { "." } else { "" };
    let mut edges = BTreeMap::<_, Vec<_>>::new();
    for from in 0..table.states() {
        for (letter, &to) in table.row(from).iter().enumerate().filter(|(_, to)| Some(**to) != dead) {
            let digits: Vec<_> = table.system.spelt(letter, table.tracks.len()).map(|it| it.to_string()).collect();
            edges.entry([from, to as usize]).or_default().push(digits.join(separator));
        }
    }
    edges
}

/// Ascending. Their places in this list are their names.
fn live_states(table: &Table) -> Vec<usize> {
    let dead = table.dead_state();
    (0..table.states()).filter(|&state| state == 0 || Some(state as u32) != dead).collect()
}

fn captions(recogniser: &Recogniser) -> [String; 2] {
    let system = recogniser.automaton.table().system;
    let names = recogniser.track_names().join(", ");
    let padding = if system.numeration == Numeration::ZECKENDORF { " Each has one more 0 below." } else { "" };
    [format!("The automaton of {}", recogniser.subject), format!("It reads {names} in {system}.{padding}")]
}

pub fn dot(recogniser: &Recogniser) -> String {
    let table = recogniser.automaton.table();
    let label = escape::dot(&captions(recogniser).join(". "));
    let mut text = format!("digraph {{\n  rankdir=LR; label=\"{label}\";\n  start [shape=point]; start -> s0;\n");
    for (name, state) in live_states(table).into_iter().enumerate() {
        let shape = if table.is_accepting[state] { "doublecircle" } else { "circle" };
        text += &format!("  s{state} [shape={shape}, label=\"{name}\"];\n");
    }
    for ([from, to], letters) in edges(table) {
        text += &format!("  s{from} -> s{to} [label=\"{}\"];\n", letters.join(", "));
    }
    text + "}\n"
}

pub fn figure(recogniser: &Recogniser) -> Result<Figure> {
    let table = recogniser.automaton.table();
    let states = live_states(table);
    if states.len() > MOST_STATES {
        bail!("a picture has room for {MOST_STATES} states, and this automaton has {}", states.len();
            hint: "save it as .dot for Graphviz, or as .json");
    }
    let edges = edges(table);
    let mut columns = vec![vec![0]];
    loop {
        let is_new = |state: &usize| columns.iter().all(|column| !column.contains(state));
        let is_next =
            |&state: &usize| columns[columns.len() - 1].iter().any(|&from| edges.contains_key(&[from, state]));
        let column: Vec<_> = states.iter().copied().filter(is_new).filter(is_next).collect();
        if column.is_empty() {
            break;
        }
        columns.push(column);
    }
    let rows = columns.iter().map(Vec::len).max().unwrap_or(1) as f64;
    let mut places = BTreeMap::new();
    for (across, column) in columns.iter().enumerate() {
        for (down, &state) in column.iter().enumerate() {
            let y = TOP + SPACING[1] * (down as f64 + (rows - column.len() as f64) / 2.0);
            places.insert(state, [100.0 + SPACING[0] * across as f64, y]);
        }
    }
    let [title, caption] = captions(recogniser);
    let caption = Text { colour: FAINT, ..Text::new([MARGIN, MARGIN + 32.0], Anchor::Start, caption) };
    let heading = Text::heading(title.clone());
    let width = (SPACING[0] * columns.len() as f64 + 30.0).max(heading.width().max(caption.width()) + 2.0 * MARGIN);
    let mut shapes = vec![heading.into(), caption.into()];
    let mut labels = Vec::new();
    let [x, y] = places[&0];
    shapes.extend(arrow(vec![[x - 3.0 * RADIUS, y], [x - RADIUS, y]]));
    for ([from, to], letters) in &edges {
        let curve = curve(places[from], places[to]);
        labels.extend(label(curve[curve.len() * if from == to { 5 } else { 4 } / 10], letters));
        shapes.extend(arrow(curve));
    }
    for (name, state) in states.iter().enumerate() {
        let [x, y] = places[state];
        for radius in [RADIUS, RADIUS - 3.5].into_iter().take(1 + usize::from(table.is_accepting[*state])) {
            let area = Area { x: x - radius, y: y - radius, width: 2.0 * radius, height: 2.0 * radius };
            shapes.push(Shape::Frame(area, radius, PAPER, Pen::solid(INK, 1.3)));
        }
        shapes.push(Text::new([x, y], Anchor::Middle, name.to_string()).into());
    }
    shapes.extend(labels);
    Ok(Figure { title, width, height: TOP + SPACING[1] * (rows - 1.0) + 70.0, shapes })
}

/// From rim to rim. It bends to its left, so that the way back is another line.
fn curve(from: Point, to: Point) -> Vec<Point> {
    let way = [to[0] - from[0], to[1] - from[1]];
    let length = way[0].hypot(way[1]);
    let bend = (0.12 * length).clamp(18.0, 70.0);
    let control = |share: f64| match from == to {
        true => [from[0] + 250.0 * (share - 0.5), from[1] - 66.0],
        false => [from[0] + share * way[0] + bend * way[1] / length, from[1] + share * way[1] - bend * way[0] / length],
    };
    let controls = [from, control(0.33), control(0.67), to];
    let at = |t: f64| {
        let weights = [(1.0 - t).powi(3), 3.0 * t * (1.0 - t).powi(2), 3.0 * t * t * (1.0 - t), t.powi(3)];
        [0, 1].map(|axis| controls.iter().zip(weights).map(|(point, weight)| point[axis] * weight).sum())
    };
    let is_outside = |point: &Point| [from, to].iter().all(|it| (point[0] - it[0]).hypot(point[1] - it[1]) >= RADIUS);
    let steps = (length / 3.0).max(60.0) as u32;
    (0..=steps).map(|step| at(f64::from(step) / f64::from(steps))).filter(is_outside).collect()
}

fn arrow(line: Vec<Point>) -> [Shape; 2] {
    let [before, tip] = [line[line.len() - 2], line[line.len() - 1]];
    let angle = (before[1] - tip[1]).atan2(before[0] - tip[0]);
    let barb = |turn: f64| [tip[0] + 9.0 * (angle + turn).cos(), tip[1] + 9.0 * (angle + turn).sin()];
    [Shape::Line(line, Pen::solid(FAINT, 1.0)), Shape::Polygon(vec![tip, barb(-0.4), barb(0.4)], FAINT)]
}

fn label(at: Point, letters: &[String]) -> [Shape; 2] {
    let lines: Vec<_> = letters.iter().map(String::as_str).collect();
    let numbers = lines.iter().map(|it| it.parse::<usize>().ok().filter(|_| !it.starts_with('0') || it.len() == 1));
    let is_run = numbers.collect::<Option<Vec<_>>>().is_some_and(|all| all.is_sorted_by(|a, b| a + 1 == *b));
    let words = if is_run && lines.len() > MOST_LETTERS {
        format!("{}..{}", lines[0], lines[lines.len() - 1])
    } else {
        lines.join(" ")
    };
    let text = Text { size: LABEL_SIZE, ..Text::code(at, Anchor::Middle, words) };
    let area = Area { x: at[0] - text.width() / 2.0 - 1.0, y: at[1] - 7.0, width: text.width() + 2.0, height: 14.0 };
    [Shape::Block(area, PAPER), text.into()]
}
