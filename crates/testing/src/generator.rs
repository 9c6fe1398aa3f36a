//! Writes random games.

use fastrand::Rng;

use super::grammar::{CONSTANTS, FIELDS, PRELUDE, SCRAMBLED, SORTS, STATEMENTS};

/// Of one word and of several, with rows that do and do not end at a word's end.
const BOARDS: [(u8, u8); 7] = [(2, 2), (3, 3), (4, 3), (3, 5), (8, 8), (5, 13), (2, 67)];

struct Writer {
    chance: Rng,
    /// The names in scope, with their sorts.
    names: Vec<(String, char)>,
    changes: Vec<&'static str>,
    declared: usize,
}

impl Writer {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.chance.usize(..items.len())]
    }

    fn phrase(&mut self, sort: char, depth: usize) -> String {
        let (_, plain, compound) = SORTS.iter().find(|row| row.0 == sort).expect("every hole has a sort");
        let names: Vec<_> = self.names.iter().filter(|name| name.1 == sort).map(|name| name.0.clone()).collect();
        if depth > 0 && self.chance.u8(..10) < 7 {
            let template = self.pick(compound);
            self.fill(template, depth - 1)
        } else if let Some(name) = self.chance.choice(names).filter(|_| self.chance.u8(..10) < 8) {
            name
        } else {
            self.pick(plain).to_owned()
        }
    }

    fn statements(&mut self, depth: usize) -> String {
        let count = self.chance.usize(1..3);
        let statement = |_| {
            let template =
                if depth > 0 && self.chance.bool() { self.pick(STATEMENTS) } else { self.pick(&self.changes.clone()) };
            self.fill(template, depth.max(1) - usize::from(template.contains(['!', '%']) && depth > 0))
        };
        (0..count).map(statement).collect::<Vec<_>>().join("; ")
    }

    fn fill(&mut self, template: &str, depth: usize) -> String {
        self.declared += 1;
        let variable = template
            .split_once('@')
            .and_then(|it| it.1.chars().next())
            .map(|sort| (format!("v{}", self.declared), sort));
        let name = variable.as_ref().map_or(String::new(), |variable| variable.0.clone());
        let mut text = String::new();
        let mut rest = template.chars().peekable();
        while let Some(character) = rest.next() {
            let ends_statement = rest.peek().is_none()
                || rest.clone().take(2).eq(" }".chars())
                || rest.clone().take(3).eq(" el".chars());
            let sees_variable = character != '$' || rest.peek().is_some_and(char::is_ascii_lowercase);
            let outer = self.names.len();
            self.names.extend(variable.clone().filter(|_| sees_variable));
            text += &match character {
                '$' => self.phrase(rest.next().unwrap_or('I').to_ascii_uppercase(), depth),
                '@' => rest.next().map(|_| name.clone()).unwrap_or_default(),
                '#' => name.clone(),
                '!' if ends_statement => format!("{{ {} }}", self.statements(depth)),
                '%' if ends_statement => self.statements(depth),
                _ => character.to_string(),
            };
            self.names.truncate(outer);
        }
        text
    }

    fn move_rule(&mut self, number: usize, extras: &[&str]) -> String {
        let outer = self.names.len();
        let count = [0, 1, 1, 2, 2][number % 5];
        let is_step = number % 5 == 3;
        let argument = |at: usize| {
            let any = [("$R", 'I'), ("$L", 'I'), ("$S", 'I'), ("$C", 'P'), ("diagonals", 'V'), ("[A, B]", 'Y')];
            let (collection, sort) = if is_step { [("$C", 'P'), ("around", 'V')][at] } else { self.pick(&any) };
            let collection = self.fill(collection, 1);
            self.names.push((format!("arg{at}"), sort));
            format!("arg{at} in {collection}")
        };
        let arguments: Vec<_> = (0..count).map(argument).collect();
        let condition = self.pick(&["", "", "if $B or $B", "if $B and $B"]);
        let condition = self.fill(condition, 2);
        let condition =
            if is_step { self.fill("if arg0 + arg1 in $C and get($G, arg0 - arg1) != $Y", 0) } else { condition };
        let body = self.statements(2);
        let extra = self.pick(extras);
        let extra = self.fill(extra, 1);
        let word = self.pick(&["move", "move", "move", "fallback move"]);
        self.names.truncate(outer);
        format!("{word} move{number}({}) {condition} {{ {body}; {extra} }}", arguments.join(", "))
    }
}

/// A game that may use anything: every kind of field, `again`, scores, `split`, cycles, errors and overflow.
pub fn any_game(seed: u64) -> String {
    let mut writer = Writer { chance: Rng::with_seed(seed), names: Vec::new(), changes: Vec::new(), declared: 0 };
    let (rows, cols) = writer.pick(&BOARDS);
    let mut lines = vec![CONSTANTS.to_owned()];
    let count = writer.chance.usize(1..4);
    let mut splits = vec![String::new()];
    for (name, sort, initial, changes) in writer.chance.choose_multiple(FIELDS, count) {
        lines.push(format!("state {name} = {initial}"));
        writer.names.push(((*name).to_owned(), *sort));
        writer.changes.extend(*changes);
        splits.extend([
            format!("split {name} = [${sort}, {name}]"),
            format!("split {name} = [{name} for @I in $R if $b]"),
        ]);
    }
    let splits: Vec<_> = splits.iter().map(String::as_str).collect();
    let (word, extras, endings): (_, &[&str], &[&str]) = match writer.chance.u8(..6) {
        0 => (
            "game",
            &[""],
            &[
                "terminal $B and $B => previous wins",
                "terminal $I == 4 => draw",
                "stuck => if $B { turn wins } else { draw }",
            ],
        ),
        1 => (
            "game",
            &["", "if $B { again }"],
            &["players X, O", "terminal $I == 3 => (if $B { X } else { other(turn) }) wins"],
        ),
        2 => (
            "game",
            &["gain $I % 5", "if $B { gain 2; again }"],
            &["terminal $I == 2 => if $B { score $I } else { draw }", "stuck => score $I"],
        ),
        3 => ("game", &splits, &["terminal $I == 5 => previous wins"]),
        4 => (
            "game",
            &["if turn == X { require $B }", ""],
            &["players X, O", "terminal $I == 1 => previous loses", "stuck => draw"],
        ),
        _ => ("puzzle", &[""], &["goal $I == 2 and $B"]),
    };
    lines.extend(
        (0..writer.chance.usize(1..4)).map(|at| writer.move_rule(seed as usize % 5 + at, extras)).collect::<Vec<_>>(),
    );
    lines.extend(endings.iter().map(|ending| writer.fill(ending, 2)));
    let change = writer.pick(&writer.changes.clone());
    let hints = [writer.fill("estimate $I", 2), format!("symmetry {{ {} }}", writer.fill(change, 1))];
    format!(
        "{PRELUDE}\n{word} made(rows = {rows}, cols = {cols}, size = 4) {{\n  {}\n  {}\n}}",
        lines.join("\n  "),
        hints.join("\n  ")
    )
}

/// A game whose one move writes down the value of a phrase, and as its only constant some scrambled positions.
/// In a whole game, a wrong value too seldom makes it into a field.
pub fn phrase_game(phrase: &str, seed: u64) -> String {
    let names = FIELDS.iter().map(|field| (field.0.to_owned(), field.1)).collect();
    let mut writer = Writer { chance: Rng::with_seed(seed), names, changes: Vec::new(), declared: 0 };
    let (rows, cols) = BOARDS[seed as usize % BOARDS.len()];
    let fields: Vec<_> = FIELDS.iter().map(|(name, _, initial, _)| format!("state {name} = {initial}")).collect();
    let fields = fields.join("; ");
    let phrase = writer.fill(phrase, 0);
    format!(
        "{PRELUDE}\ngame made(rows = {rows}, cols = {cols}, size = 4) {{\n  {CONSTANTS}\n  {fields}\n  \
         move write {{ trail = str({phrase}) }}\n  symmetry {{ }}\n}}\n{SCRAMBLED}"
    )
}

/// A walk on a random graph, twice over with a symmetry between the copies. Most have cycles or splits.
pub fn graph_game(seed: u64) -> String {
    let mut chance = Rng::with_seed(seed);
    let size = chance.usize(3..40);
    let style = chance.u8(..7);
    let has_cycles = chance.u8(..3) == 0;
    let size = if style == 3 { size.min(7) } else { size };
    let edges = (1..=size).map(|from| {
        let count = if from == 1 && !has_cycles { 0 } else { chance.usize(..5) };
        let ends = if has_cycles { 1..size + 1 } else { from.saturating_sub(6).max(1)..from };
        let edges: Vec<_> =
            (0..count).map(|_| format!("({}, {})", chance.usize(ends.clone()), chance.i8(-3..4))).collect();
        format!("[{}]", edges.join(", "))
    });
    let edges = edges.collect::<Vec<_>>().join(", ");
    let (word, effect, endings) = [
        ("game", "", ""),
        ("game", "", "terminal at % 7 == 0 => draw; terminal at % 11 == 0 => turn wins"),
        (
            "game",
            "if k > 1 { again }",
            "players X, O; terminal at % 9 == 0 => X wins; stuck => (if at % 2 == 0 { turn } else { O }) loses",
        ),
        ("game", "if k > 0 and to < from { split at = [to, to // 2, 1][1..k] }", ""),
        ("game", "gain k; if k == 2 { again }", "terminal at % 8 == 0 => score at - 20; stuck => score at % 3"),
        ("puzzle", "", "goal at % 6 == 1"),
        ("game", "require k != 0 or turn == X", "players X, O; stuck => draw; terminal at % 5 == 0 => previous wins"),
    ][usize::from(style)];
    let hints = ["", "estimate at * 7 % 5", "assume symmetry { side = -side }", "assume symmetry { side = abs(side) }"]
        [chance.usize(..4)];
    format!(
        "{word} made(edges = [{edges}]) {{\n  state at = {size}\n  state side = 1\n  {endings}\n  {hints}\n  \
         move go((to, k) in edges[at]) {{ let from = at; at = to; if k < 0 {{ side = -side }}; {effect} }}\n}}"
    )
}

/// A game on two integers, for dense arrays. Some have moves that leave any box, go back, or fail.
pub fn integer_game(seed: u64) -> String {
    let mut chance = Rng::with_seed(seed);
    let (extra, endings) = [
        ("", ""),
        ("", "terminal a + b < 3 => turn wins; terminal (a * b) % 23 == 7 => draw"),
        ("; if b % 3 == 0 { again }", "players X, O; terminal a == 5 => X wins; stuck => turn loses"),
        ("; require turn == X or a % 2 == 0", "players X, O; stuck => draw"),
        ("; if a > 3 and b % 2 == 0 { split a = [a // 2, a - 2] }", ""),
    ][chance.usize(..5)];
    let moves = [
        "move one(k in {1, 3, 4}) if k <= a { a -= k",
        "move both(k in 1..min(a, b, 5)) { a -= k; b -= k",
        "move shift if b > 0 and a < 45 { b -= 1; a += 0",
        "move trade(k in 1..2) if a >= k { a -= k; b = (b + k) % 37",
        "move halve if a > 0 { a //= 2; b += 1",
        "move sink if a > -6 { a -= 2",
        "move digit(d in digits(abs(a))) if d > 0 and a > 0 { a -= d",
        "fallback move drop if b > 0 { b //= 3",
        "move risky if b > 0 { b -= 1 + 0 * (1 // (a - 50))",
        "move circle if a == 7 and b < 9 { b = (b + 1) % 9",
    ];
    let count = chance.usize(1..4);
    let moves: Vec<_> =
        chance.choose_multiple(moves, count).into_iter().map(|rule| format!("{rule}{extra} }}")).collect();
    let text = format!("game made {{\n  state a = 9\n  state b = 9\n  {}\n  {endings}\n}}", moves.join("\n  "));
    // The same game with moves that go up.
    if chance.bool() { text.replace("b -= k", "b += k").replace("min(a, b, 5)", "min(a, 44 - b, 5)") } else { text }
}

/// The hints of [`any_game`] are random, so they may be false or fail.
pub fn game_without_hints(seed: u64) -> String {
    let is_hint = |line: &&str| line.starts_with("  symmetry") || line.starts_with("  estimate");
    any_game(seed).lines().filter(|line| !is_hint(line)).collect::<Vec<_>>().join("\n")
}
