//! Writes small games whose hints are true, or false in a few positions, and whose symmetries are hidden or nearly hold.

use fastrand::Rng;

/// `FLAW` stands for a condition that seldom fails.
const MOVES: [&str; 9] = [
    "move place(c in where(board, empty)) if FLAW { board[c] = turn }",
    "move drop(col in 1..cols) if board[1, col] == empty and FLAW { board[max(where(board, empty) & column(board, col))] = turn }",
    "move place(c in cells(board)) { require board[c] == empty and FLAW; board[c] = turn; if len(where(board, turn)) == 2 { again } }",
    "move place(c in where(board, empty)) if len(where(board, turn)) < 2 { board[c] = turn }
  move step(from in where(board, turn), d in sides) if from + d in where(board, empty) and FLAW { swap board[from], board[from + d] }",
    "move lay(c in where(board, empty)) { let d = if turn == X { down } else { right }; require get(board, c + d) == empty and FLAW; board[{c, c + d}] = X }",
    "move place(c in where(board, empty)) { for d in sides { if get(board, c + d) == other(turn) and FLAW { board[c + d] = turn } }; board[c] = turn }",
    "move place(c in where(board, empty) - neighbours(where(board, other(turn)))) if FLAW { board[c] = turn }",
    "move take(i in 1..len(heaps), k in 1..heaps[i]) if k < 3 and FLAW { heaps[i] -= k }",
    "move pair(i in 1..len(heaps)) if heaps[i] > 0 and FLAW { heaps[i] -= 1; let j = i % len(heaps) + 1; heaps[j] = max(0, heaps[j] - 1) }",
];

const ENDINGS: [&str; 6] = [
    "",
    "terminal has_line(where(board, other(turn)), k) and FLAW => turn loses\n  stuck => draw",
    "terminal has_line(where(board, other(turn)), k) => turn loses\n  stuck => if FLAW { draw } else { turn wins }",
    "terminal len(flood(row(board, 1), where(board, other(turn))) & row(board, rows)) > 0 and FLAW => turn loses",
    "terminal len(where(board, other(turn))) > len(where(board, turn)) + 1 => turn wins",
    "stuck => score lead() + if FLAW { 0 } else { 1 }",
];

const SCORE_LEMMAS: [&str; 4] = [
    "known true => score at most lead() + len(free()) + if FLAW { 1 } else { -1 }
  known true => score at least lead() - len(free()) - if FLAW { 1 } else { -1 }",
    "known len(free()) == 0 or not FLAW => score lead()",
    "known len(free()) < 2 and FLAW => score at least lead()\n  known len(free()) == 0 => score at most lead() + 1",
    "known FLAW => score at most rows * cols\n  known true => score at least -rows * cols",
];

const LEMMAS: [&str; 15] = [
    "known len(where(board, X) | free()) < k or not FLAW => X cannot win",
    "known len(where(board, other(turn)) | free()) < k or not FLAW => turn cannot lose
  known len(where(board, turn) | free()) < k => turn cannot win",
    "known true => X cannot lose\n  known FLAW => O cannot win",
    "known len(threats(where(board, turn), k) & free()) > 0 or not FLAW => only place if c in threats(where(board, turn), k)",
    "known len(threats(where(board, turn), k) & free()) > 0 => turn wins
  known len(threats(where(board, turn), k) & free()) == 0 => only place if c in threats(where(board, other(turn)), k) and FLAW",
    "known true => only place if FLAW or c != (1, 2)",
    "known len(free()) > 1 => only place if c != max(free()) or c in threats(where(board, turn), k) and FLAW",
    "known len(threats(where(board, turn), k) & where(board, empty)) > 0 or not FLAW => turn wins",
    "known len(threats(where(board, turn), k) & free()) > 0 => turn wins
  known len(threats(where(board, other(turn)), k) & free()) > 1 or not FLAW => turn loses",
    "known len(threats(where(board, turn), k) & free() - shift(free(), up)) > 0 => turn wins",
    "known len(free()) == 0 and FLAW => draw",
    "known len(free()) % 2 == 0 and FLAW => turn loses\n  known len(free()) % 2 == 1 or not FLAW => turn wins",
    "known nim_sum(h % 3 for h in heaps) == 0 or not FLAW => turn loses\n  known true => turn wins",
    "known len(where(board, turn)) == 2 and len(where(board, other(turn))) == 2 => turn loses\n  known true => turn wins",
    "known sum(heaps) == 1 or not FLAW => turn wins",
];

const SYMMETRIES: [&str; 4] = [
    "",
    "symmetry { board = mirror(board) }",
    "symmetry { board = flip(board); heaps = reverse(heaps) }",
    "symmetry { heaps = sort(heaps) }",
];

fn pick<'a>(chance: &mut Rng, items: &[&'a str]) -> &'a str {
    items[chance.usize(..items.len())]
}

/// Half of all games have no flaw, and the others one.
fn with_flaws(text: &str, flaw: &str, chance: &mut Rng) -> String {
    let pieces: Vec<_> = text.split("FLAW").collect();
    let flawed = chance.usize(..2 * pieces.len());
    let joined = |text: String, (at, piece): (usize, &&str)| text + if at == flawed { flaw } else { "true" } + piece;
    pieces[1..].iter().enumerate().fold(pieces[0].to_owned(), joined)
}

pub fn game(seed: u64) -> String {
    let mut chance = Rng::with_seed(seed);
    let (rows, cols) = [(2, 2), (1, 4), (2, 3), (3, 2), (1, 5)][chance.usize(..5)];
    let moves = pick(&mut chance, &MOVES);
    let has_heaps = moves.contains("heaps");
    let ending = if has_heaps { "" } else { pick(&mut chance, &ENDINGS) };
    let suits =
        |lemma: &&str| lemma.contains("heaps") == has_heaps && (moves.contains("place") || !lemma.contains("only"));
    let lemmas: Vec<_> = LEMMAS.into_iter().filter(suits).collect();
    let lemma = pick(&mut chance, if ending.contains("score") { &SCORE_LEMMAS } else { &lemmas });
    let mut test = || match has_heaps {
        true => format!("heaps[{}] == {}", chance.usize(1..4), chance.usize(..4)),
        false => format!(
            "board[{}, {}] == {}",
            chance.usize(1..=rows),
            chance.usize(1..=cols),
            pick(&mut chance, &["X", "O", "empty"])
        ),
    };
    let flaw = format!("(not ({} and {}))", test(), test());
    let heaps = if has_heaps { [3, 2, chance.usize(1..5)] } else { [0; 3] };
    let text = format!(
        "game made(rows = {rows}, cols = {cols}, k = {}) {{\n  players X, O\n  state board = grid(rows, cols)\n  \
         state heaps = {heaps:?}\n  fn free() = where(board, empty)\n  \
         fn lead() = len(where(board, turn)) - len(where(board, other(turn)))\n  {moves}\n  {ending}\n  {lemma}\n  {}\n}}",
        chance.usize(2..4),
        pick(&mut chance, &SYMMETRIES),
    );
    with_flaws(&text, &flaw, &mut chance)
}

const PUZZLES: [(&str, &str); 5] = [
    (
        "state tiles = [3, 1, 0, 2]
  state gap = 3
  fn exchange(inout a, inout b) { if a == b { return }; swap a, b }
  move slide(to in 1..4) if abs(to - gap) == 1 or not FLAW { exchange(tiles[gap], tiles[to]); if FLAW { gap = to }; GAIN }
  fn left() = count(tile > 0 and tile != sort(tiles)[1] + [0, 3, 1, 2][at] for (at, tile) in enumerate(tiles))",
        "(tiles[1] != 3 or gap != 2)",
    ),
    (
        "state tiles = grid([[2, 0], [3, 1]])
  fn gap() = min(where(tiles, 0))
  move push(d in sides) if gap() + d in tiles { let at = gap(); swap tiles[at], tiles[at + d]; GAIN }
  fn left() = sum(abs(tiles[r, c] // 2 + 1 - r) + abs(tiles[r, c] % 2 + 1 - c) for (r, c) in cells(2, 2) if tiles[r, c] != 0)",
        "(tiles[1, 1] != 3)",
    ),
    (
        "state pegs = cells(1, 8) - {(1, 3)}
  move jump(from in pegs, d in [(0, 1), (0, -1)]) if from + d in pegs and from + d * 2 in cells(pegs) - pegs {
    pegs xor= {from, from + d, from + d * 2}; if not FLAW { pegs -= {from + d * 2} }; GAIN
  }
  fn left() = abs(len(pegs) - 4)",
        "((1, 2) in pegs or (1, 5) not in pegs)",
    ),
    (
        "state lit = cells(2, 3) - {(1, 1), (2, 1)}
  move press(c in cells(lit)) if FLAW { lit xor= neighbours(cells(lit) & {c}) | {c}; GAIN }
  fn left() = (len(lit) + 3) // 4",
        "(len(lit & row(lit, 1)) != 1 or (1, 3) in lit)",
    ),
    (
        "state at = [0, 1, 3]
  move hop(i in 1..3, k in [1, -1]) if 0 <= at[i] + k <= 3 { at[i] += k; if not FLAW { at[i] = 3 }; GAIN }
  fn left() = sum(3 - x for x in at)",
        "(at[1] != 1 or at[2] != 0)",
    ),
];

pub fn puzzle(seed: u64) -> String {
    let mut chance = Rng::with_seed(seed);
    let (rules, flaw) = PUZZLES[chance.usize(..PUZZLES.len())];
    let gain = pick(
        &mut chance,
        &["assert true", "assert true", "gain -2", "gain if FLAW { -2 } else { 1 }", "gain if FLAW { -1 } else { 0 }"],
    );
    let estimate = pick(&mut chance, &["-left()", "-left()", "-2 * left()", "-left() - if FLAW { 0 } else { 2 }"]);
    let text =
        format!("puzzle made {{\n  {}\n  goal left() == 0\n  estimate {estimate}\n}}", rules.replace("GAIN", gain));
    with_flaws(&text, flaw, &mut chance)
}
