//! The phrases that generated games are made of, by the kind of their value.
//!
//! `$I` is a hole for an integer, and so on for the letters below. `@I` declares an integer variable, whose name
//! `#` repeats; it can be used in the holes that are written in lower case. `!` is a block of statements.

/// The letter, the phrases that have no hole, and those that have.
pub type Sort = (char, &'static [&'static str], &'static [&'static str]);

#[rustfmt::skip]
pub const SORTS: &[Sort] = &[
    ('I', &["0", "1", "2", "3", "-1", "5", "rows", "size"], &[
        "($I + $I)", "($I - $I)", "($I * $I)", "($I // 2)", "($I // -3)", "($I % 3)", "($I % 4)", "($I % -5)",
        "($I // ($I xor 64))", "($I % (abs($I) + 1))", "($I & $I)", "($I | $I)", "($I xor $I)", "($I << abs($I) % 70)",
        "($I >> abs($I))", "($I ** 2)", "(2 ** (abs($I) % 9))", "(-$I)", "abs($I)", "sign($I)", "gcd($I, $I)",
        "min($I, $I)", "max($I, $I, $I)", "isqrt(abs($I))", "popcount(abs($I))", "floor($I / 3)",
        "($I * 4611686018427387904 // 4611686018427387903)", "(($I + 9223372036854775805) % 7)", "len($L)", "len($S)",
        "len($C)", "len($N)", "sum($L)", "sum($S)", "nim_sum($L)", "mex($L)", "count($L, $I)", "index_of($L, $I)",
        "get($L, $I, 7)", "($L + [4])[1]", "$L[$I % 2 + 1]", "last($L, default = 2)", "first($S, default = 1)",
        "max($L, default = 0)", "min($S, default = 9)", "max($S | {0})", "min($L + [3], by = fn(@I) = $i)",
        "sum($i for @I in $L)", "sum($i for @I in $S if $b)", "count($b for @P in $C)", "count($b for @I in $R)",
        "first($i for @I in 1..20 if $b or # == 20)", "max([$i for @P in $C], default = $I)",
        "product(# % 3 for @I in $L)", "$P[1]", "$P[2]", "(4, $I, 6)[$I % 3 + 1]", "(if $B { $I } else { $I })",
        "get($D, $P, 0)", "$D[$Q]", "sum(values($D))", "$M[$Y]", "sum(values($M))", "get({1: 5, 3: 6}, $I, 0)",
        "or_zero($O)", "twice(fn(@I) = $i, $I)", "steps(abs($I) % 6)", "scaled($I)", "scaled($I, by = $I)",
        "remembered($I % 5)", "len($T)", "len(regions($C))", "len(regions($S, graph))",
        "sum(at * # for (at, @I) in enumerate($L))", "sum(a - b for (a, b) in zip($L, $S))",
        "floor($F)", "ceil($F)", "round($F)", "sign($F)", "($F // 2)", "($I * 2 / 2 + [1][2 / 2])", "floor($X)",
        "ceil($X)", "round($X)", "sign($X)", "len($K)", "count(values($K), $Y)", "len($E)", "len(get($H, $Q, []))",
        "count($G[#] == $Y for @P in $C)", "count($D[#] < $I for @P in $C if # not in $C)", "height($Q)",
        "len([# for @P in $C if # + $V in $C])", "max([$i for @I in 1..3 if $b], default = $I)",
        "min([# for @I in [$I, $I] if $b] + [8])", "last($N[1], default = 5)", "sum($i for @P in peers($Q))",
        "len(regions(set($C), $H))", "len(regions($S, {#: $l for @I in 0..5}))", "size_of($C)",
        "len({$I, $I, $I})", "len({$P, $P})", "sum(divisors($I * 997))", "$U[$I % 10]",
        "count($W, $G)", "len($W)", "(3 ** $I % 7)", "len([# for @I in 0..11 if # not in $L and $b])", "count(# == $G for @G in $W)",
    ]),
    ('B', &["true", "false"], &[
        "($I < $I)", "($I <= $I)", "($I == $I)", "($I != $I)", "($I > $I)", "($I <= $I < $I)", "($B and $B)",
        "($B or $B)", "(not $B)", "($B == $B)", "($I in $L)", "($I in $S)", "($I not in $R)", "($P in $C)",
        "($P in $G)", "($S <= $S)", "($S < $S)", "($S == $S)", "($C >= $C)", "($C == $C)", "($C == {$P})", "($L == $L)",
        "($L < $L)", "($N != $N)", "($P == $P)", "($P < $P)", "($P >= $P)", "($Y == $Y)", "($Y < $Y)", "($G == $G)",
        "($G[$Q] == $Y)", "($O == none)", "($O == $I)", "($O != $O)", "($O in $S)", "($T == $T)", "($M == $M)",
        "has_line($C, 2)", "has_line($C, 3)", "has_line($C, $I % 4 + 1)", "any($b for @I in $L)",
        "all($b for @P in $C)", "is_prime($I)", "is_prime($I * 3001 + $I)", "($U == $U)", "($P in [$P, $P])", "($I / 2 > $I)", "(($I / 2.0, 1) in $C)",
        "($G[$Q] == $G[$Q])", "(get($D, $P, empty) == $I)", "($S in [{1, 2}, {}, {3}])",
        "($F < $F)", "($F == $F)", "($F >= $I)", "($F in [1 / 2, 2])", "($X < $X)", "($X == $I)", "($X >= 1 / 2)",
        "($X != $X)", "($P in $K)", "($K == $K)", "(get($K, $P) == $Y)", "($G in $E)", "($T in $T)", "($T != \"ab\")",
        "all($G[#] != $Y for @P in peers($Q))", "any($D[#] == $I for @P in $C)", "any(# == $P for @P in $C if $b)",
        "all($G[# + $V] == $Y for @P in $C)", "any(line <= $C for line in lines)", "all(pieces_at($K, #) for @P in $C)",
        "any(all(get($G, # + k * down) == $Y for k in 0..1) for @P in everywhere)", "any(# < $Q for @P in $C)",
        "any($Q in ray({#}, $V, $C) for @P in $C)", "any(# in $C or $b for @P in [(2, 1), (1, 1), (2, 1), (9, 9), (1, 2)])",
        "(($P, $Y) in {((1, 1), A), ((2, 1), B), ((2, 2), A)})", "($L in {[1], [1, 2], []})", "any(# % 3 == $I for @I in $S)",
        "($Y in values($G))", "($G in $W)", "($W == $W)", "(sum(# for @P in $C) == (2, 2))", "($I not in values($D))", "($Y in values($K))", "any(abs(#[1] - $Q[1]) + #[2] < 3 for @P in $C)",
        "any(shape <= set($C) for shape in [orientations({(1, 1), (1, 2)}), [{(2, 2)}]][$I % 2 + 1])",
    ]),
    ('R', &["(1..3)", "(0..11)"], &["($I % 4..$I % 7)", "(1..len($L))"]),
    ('L', &["[]", "[2, 0, 1]", "[1..10]"], &[
        "[$I]", "[$I, $I]", "($L + $L)", "($L + [$I])", "[$R, $I][2..2]", "[1..$I % 4, $I]", "$R", "list($S)",
        "sort($L)", "reverse($L)", "sort($L, by = fn(@I) = $i)", "[$i for @I in $L]", "[# for @I in $L if $b]",
        "[$i for @I in $R]", "[#[1] for @P in $C]", "without($L + [1], 1)", "insert($L, 1, $I)",
        "without([5, $I, 7], $I % 3 + 1)", "($L + [1, 2])[1..$I % 3]", "$L[2..$I % 4]", "([$I] * ($I % 3))",
        "digits(abs($I))", "(if $B { $L } else { $L })", "get($N, $I, [])", "($N + [[6]])[1]", "bumped($L)",
        "down_from($I % 4)", "keys({$I: 1, $I: 2})",
        "[$i for @I in 1..4 if $b]", "values({#: $i for @I in $S})", "keys({$i % 5: # for @I in $L})", "([$I % 4] + $L)",
        "[#[2] for @P in get($H, $Q, [])]", "[#[1] for @P in keys($K)]", "$L[$I % 3 + 1..len($L)]",
        "range($I % 9, $I % 7, -2)", "range($I % 99, 9, 3)", "digits($I, 3)", "values($D)",
        "[# for @I in 1..12 if all(each != # and abs(each - #) != at for (at, each) in enumerate($L))]",
        "[# for @I in $S if not any(each // (# + 1) == $I % 3 for each in $L)]", "[len(#) for @L in sort($N)]",
        "[sum(#) for @S in subsets($S, $I % 4)]", "[len(#) + sum(#) for @S in subsets($S - {0..3})]",
        "[sum(r * c for (r, c) in pair) for pair in subsets($C & (row(everywhere, 1) | row(everywhere, rows)), 2)]",
        "divisors(abs($I) + 1)", "[$i for @I in {$I, $I, $I}]", "[#[2] for @P in sort([$P, $P, $P])]", "values($U)",
        "sort([$I, 3, $I, $I] + [$I, 0, $I] * 2)", "[#[2] for @P in sort([(#, $i) for @I in $L])]",
    ]),
    ('N', &["[[1], []]"], &["[$L, $L]", "($N + [$L])", "[$l for @I in $R]", "reverse($N)", "[# for @L in $N if $b]"]),
    ('S', &["{}", "{1, 3}", "{0..6}", "{2, 70}"], &[
        "{$I % 8}", "{$I % 5, $I % 9}", "{$I}", "($S | $S)", "($S & $S)", "($S - $S)", "($S xor $S)", "set($L)",
        "{$i % 7 for @I in $S}", "{# for @I in $S if $b}", "(if $B { $S } else { $S })", "union($s for @I in $L)",
        "flood($S, $S, graph)", "set(get(graph, $I, []))",
        "{$i % 6 for @I in 1..3 if $b}", "{# for @I in $S if # + 1 in $S}", "flood($S, $S, {#: $s for @I in 0..4})",
        "flood($S, $S, {#: [# + k for k in [-1, 2] if # + k in $S] for @I in 0..9})", "flood($S, $S, put({1: [2]}, $I % 6, [$I % 6]))",
    ]),
    ('Q', &["(1, 1)", "(rows, cols)", "(2, 1)"], &[
        "($I % rows + 1, $I % cols + 1)", "min($C, default = (1, 2))", "max($C | {(1, 1)})",
    ]),
    ('P', &["(0, 1)", "(2, 2)"], &[
        "$Q", "$Q", "($P + $V)", "($P - $P)", "($I, $I)", "(2 * $V)", "(if $B { $P } else { $P })",
    ]),
    ('V', &["up", "down", "left", "right", "(1, 1)", "(1, -1)", "(0, 2)", "(0, 0)"], &["around[$I % 8 + 1]", "(-$V)"]),
    ('C', &["everywhere", "row(everywhere, 1)", "(everywhere & {(1, 1), (2, 2), (1, 2)})"], &[
        "where($G, $Y)", "where($G, empty)", "where($D, $I)", "($C | $C)", "($C & $C)", "($C - $C)", "($C xor $C)",
        "($C - {$P})", "($C | {$Q})", "($C & {$P, $P})", "shift($C, $V)", "slide($C, $V, $C)", "slide({$Q}, $V, $C)",
        "flood($C, $C)", "flood({$P}, $C, around)", "flood($C, $C, [down, right])", "trim($C)", "threats($C, 3)",
        "threats($C, 2)", "mirror($C)", "flip($C)", "transpose(transpose($C))", "rotate(rotate($C))",
        "column($G, $I % cols + 1)", "row($C, $I % rows + 1)", "cells($G)", "(if $B { $C } else { $C })",
        "(everywhere & union(shift($C, #) for @V in sides if $b))", "first(regions($C), default = everywhere)",
        "last(regions($C, [right]), default = everywhere)", "(everywhere & {# + $v for @P in $C if $b})",
        "neighbours($C)", "neighbours($C, [down, (1, 2)])", "ray($C, $V, $C)", "ray({$Q}, $V, $C)", "flood($C, $C, $H)",
        "(everywhere & {# for @P in $C if $G[#] == $Y or # - $V in $C})", "(everywhere & set($K))",
        "(everywhere & {(r, c) for (r, c) in everywhere if height((r, c)) > $I % 3})", "(everywhere & set(peers($Q)))",
        "(everywhere & {# for @P in $C if count(# + way in $C for way in around) == 2})",
    ]),
    ('Y', &["A", "B"], &["(if $B { $Y } else { $Y })", "[A, B][$I % 2 + 1]"]),
    ('G', &["grid(rows, cols)", "grid(rows, cols, A)"], &[
        "mirror($G)", "flip($G)", "put($G, $Q, $Y)", "put($G, $C, $Y)", "put($G, $Q, empty)", "last($W)", "$W[$I % 2 + 1]",
    ]),
    ('D', &["grid(rows, cols, 0)"], &["put($D, $Q, $I % 5)", "put($D, $C, $I)", "grid([[$D[r, c] % 2 for c in 1..cols] for r in 1..rows])", "rotate(rotate($D))"]),
    ('M', &["{A: 1, B: 2}"], &["{A: $I, B: $I}", "{#: $i for @Y in [B, A]}", "put($M, $Y, $I)"]),
    ('U', &["{key: key % 2 for key in 0..9}"], &["put($U, $I % 10, $I % 3)", "put($U, $I % 12, $I)", "{#: $i % 2 for @I in $U}"]),
    ('O', &["none"], &["$I", "(if $B { $I })", "get($L, $I)"]),
    ('T', &["\"a\"", "\"\"", "\"bé\""], &[
        "str($I % 3)", "labelled($Y, 1)", "($T + $T)", "($T + \"ab\")[$I % 2 + 1]", "$T[2..len($T)]", "join(reverse(list($T)))",
        "labelled($T, $I % 2)", "(if $B { $T } else { $T })",
    ]),
    ('F', &["(1 / 2)", "(-7 / 3)", "2"], &[
        "($I / 3)", "($I / $I)", "($F + $F)", "($F - $I)", "($F * $F)", "($F / $F)", "($F % $F)", "($F ** 2)", "(-$F)",
        "abs($F)", "max($F, $F)", "sum($i / 2 for @I in $L)", "(if $B { $F } else { $I })",
    ]),
    ('X', &["0.5", "-2.5", "0.0"], &[
        "float($F)", "($X + $I)", "($F - $X)", "($X * $X)", "($X / $X)", "($X ** $I)", "(-$X)", "abs($X)", "sqrt($I)",
        "sqrt($X)", "log($F)", "sum($x for @I in $L + [1])", "product([$X, $X])", "min($X, $X)", "(if $B { $X } else { $X })",
    ]),
    ('K', &["{:}", "{(1, 1): A, (2, 1): B}"], &[
        "put($K, $Q, $Y)", "keep($K, $P)", "{#: $Y for @P in $C}", "{#: $y for @P in $C if $b}", "(if $B { $K } else { $K })",
        "{# + $V: A for @P in $C if #[1] < 3 and #[2] < 3}", "{#: if # in $C { A } else { B } for @P in $K}",
    ]),
    ('H', &["{(1, 1): [(1, 2)]}"], &[
        "{#: [# + way for way in sides if # + way in $C] for @P in everywhere}",
        "{#: {# + way for way in [right, down] if $G[#] == $Y} for @P in everywhere}",
        "{#: [other_cell for other_cell in beside(#) if other_cell in $C] for @P in everywhere}",
    ]),
    ('E', &["{grid(rows, cols)}"], &["($E | {$G})", "{$G}", "(if $B { $E } else { $E })"]),
    ('W', &["[grid(rows, cols)]"], &["($W + [$G])", "([$G] + $W)", "$W[1..$I % 3]", "put($W, 1, $G)", "(if $B { $W } else { [$G] })"]),
];

/// Each field's name, sort, initial value, and the ways to change it.
#[rustfmt::skip]
pub const FIELDS: &[(&str, char, &str, &[&str])] = &[
    ("n", 'I', "3", &["n = $I % 9", "n -= 1", "n += $I % 3", "n = $I", "n *= 65537", "raise(n, $I % 3)"]),
    ("m", 'I', "-2", &["m = $I % 5 - 2", "m xor= 1", "(m, m) = $P"]),
    ("flag", 'B', "false", &["flag = $B", "flag = not flag"]),
    ("xs", 'L', "[1, 2, 3]", &[
        "xs = ($L + [0, 1, 2])[1..3]", "xs = [# % 4 for @I in $L + [0]][1..1] + [2]", "xs[1] = $I % 6",
        "xs[$I % len(xs) + 1] += 1", "if len(xs) < 12 { xs += [$I % 5] }", "swap xs[1], xs[len(xs)]", "xs = sort(xs)",
        "raise(xs[1], 1)",
    ]),
    ("pits", 'L', "[2] * 11", &[
        "pits[$I % 11 + 1] = $I % 4", "for at in 1..$I % 5 { pits[at] = pits[at + 1] }", "pits = reverse(pits)",
    ]),
    ("pegs", 'N', "[[2, 1], []]", &[
        "pegs[2] += [$I % 3]", "pegs[$I % 2 + 1] = []", "swap pegs[1], pegs[2]", "pegs = $N + [[], []]",
    ]),
    ("s", 'S', "{1..4}", &["s = $S", "s -= {$I}", "s |= {$I % 6}", "s xor= $S"]),
    ("at_cell", 'P', "(1, 1)", &["at_cell = $Q", "at_cell += $V"]),
    ("free", 'C', "everywhere", &["free = $C", "free -= {$P}", "free = {$Q}", "free xor= $C"]),
    ("held", 'Y', "A", &["held = $Y"]),
    ("board", 'G', "grid(rows, cols)", &[
        "board[$Q] = $Y", "board[$C] = $Y", "swap board[$Q], board[$Q]", "board = $G", "board[$P] = empty",
    ]),
    ("piles", 'D', "grid(rows, cols, 1)", &[
        "piles[$Q] += 1", "piles[$C] = $I % 3", "for @P in $C { piles[#] = $i % 4 }",
    ]),
    ("hands", 'M', "{A: 0, B: 1}", &["hands[$Y] = $I % 4", "hands[$Y] += 1", "hands = $M"]),
    ("marks", 'U', "{key: 0 for key in 0..9}", &["marks[$I % 10] = $I % 2", "marks[$I % 10] += 1", "marks = $U"]),
    ("maybe", 'O', "none", &["maybe = $O", "maybe = none", "maybe = $I % 3"]),
    ("trail", 'T', "\"\"", &["trail = $T", "if len(trail) < 9 { trail += $T }"]),
    ("word", 'T', "\"abba\"", &["word = word[2..4] + $T[1..1]", "word = join(reverse(list(word)))"]),
    ("share", 'F', "1 / 2", &["share = $F", "share /= 2", "share = $F % 1", "share += $I % 3"]),
    ("pieces", 'K', "{(1, 1): A}", &["pieces[$Q] = $Y", "pieces = keep(pieces, $P)", "pieces = $K", "swap pieces[$Q], pieces[$Q]"]),
    ("past", 'W', "[grid(rows, cols)] * 11", &["past += [$G]", "past = past + [last(past), $G]", "if $B { past = $W }"]),
    ("seen", 'E', "{grid(rows, cols)}", &["seen |= {$G}", "seen = $E", "if $G not in seen { seen |= {$G} }"]),
];

/// Statements that declare a variable for the statements after them.
#[rustfmt::skip]
pub const STATEMENTS: &[&str] = &[
    "if $B ! else !", "if $B !", "for @I in $L !", "for @P in $C !", "for @V in sides !",
    "for @I in $R { if $b { continue }; if $b { break }; % }", "let @I = $I; %", "let @L = $L; %", "let @C = $C; %",
    "var @I = $I; while # > 0 and # < 40 { # -= 1 + abs($i) }; %", "var @I = 0; for each in $L { # += each * $i }; %",
    "var @L = $L + [0]; let before = #; #[1] = $i; #[len(#)] += before[1]; %",
    "var @L = [1..9]; for each in 1..$I % 6 { #[each] = #[each + 1] + 1; if $b { # += [each] } }; %",
    "var @L = []; var other_list = #; for each in $S { other_list = # + [1]; # += [each] }; # += other_list; %",
    "var @S = {}; for each in $L { if $b { # |= {each % 9} } }; %",
    "var @P = $Q; while # in everywhere { # += (1, 1) }; %", "var @O = none; for each in $L { if $b { # = each } }; %",
    "var @C = $C; for way in around { # |= shift(#, way) & $c }; %", "var @L = $L; shuffle_down(#, $I % 4); %",
    "var @I = $I % 9; do { # -= 2; if $b { continue }; if $b { break }; % } while # > 0",
    "for @P in $C { if $G[#] == $Y { % } }", "var @C = $C; for each in $C { if each + up in # { # |= {each} } }; %",
    "var tally = {:}; for each in $L { tally[each % 4] = get(tally, each % 4, 0) + 1 }; let @L = values(tally); %",
    "var @T = \"\"; for each in $L { # += str(each % 2) }; %", "var @F = 0; for each in $L { # += 1 / (abs(each) + 1) }; %",
    "for each in $L { let @I = size_of($C) + each; % }", "var @X = 0.5; for each in $L { # *= $x }; require # < 3 or $B",
    "require $B", "require $B or $B", "if $B { return }", "assert $I != 12", "demand($I % 4)",
];

/// The functions that the phrases call.
pub const PRELUDE: &str = "
symbols A, B
fn or_zero(x) = if x == none { 0 } else { x }
fn twice(f, x) = f(f(x) % 10)
fn steps(k) = if k <= 1 { k } else { steps(k - 1) + steps(k - 2) }
fn scaled(x, by = x + 1) = x * by
memo fn remembered(k) = k * k - 3
fn down_from(k) { if k <= 0 { return [] }; [k] + down_from(k - 1) }
fn raise(inout x, amount) { x += amount }
fn keep(map, gone) = {key: map[key] for key in map if key != gone}
fn labelled(a, b) = f\"{a}!{b}\"
fn pieces_at(map, key) = key in map and map[key] == A
fn size_of(set_of_cells) { var total = 0; for (r, _) in set_of_cells { total += r }; total }
fn put(container, key, item) { var copy = container; copy[key] = item; copy }
fn bumped(items) { var copy = items; for at in 1..len(copy) { copy[at] += at }; copy }
fn shuffle_down(inout items, k) {
  if k > 0 and k < len(items) { swap items[k], items[k + 1]; shuffle_down(items, k - 1) }
}
";

/// The members that the phrases name.
pub const CONSTANTS: &str = "let everywhere = cells(rows, cols)
  let graph = {0: [1], 1: [2, 5], 2: [1], 3: [70], 5: [6, 9], 6: []}
  let lines = [everywhere & {c, c + way} for c in everywhere for way in [right, down] if c + way in everywhere]
  fn peers((r, c)) = [(i, j) for (i, j) in everywhere if (i == r or j == c) and abs(i + j - r - c) < 4]
  fn beside(c) = [c + way for way in sides if c + way in everywhere]
  fn height(c) = max([k for k in 1..3 if c + k * right in everywhere], default = 0)
  fn demand(k) { if k > 0 { require k != 3; demand(k - 2) } }";

/// Positions with a random value in each of the fields. Boards range from nearly empty to nearly full.
pub const SCRAMBLED: &str = "
fn pick(items) = shuffle(items)[1]
fn some(items, tenths) = [item for item in items if random(1, 10) <= tenths]
fn digits_to(most) = [random(0, 7) for _ in 1..random(0, most)]
fn filled(choose) = grid([[choose() for _ in 1..made.cols] for _ in 1..made.rows])
let scrambled = [
  made(n = random(-9, 70), m = pick([-1, 0, 1, 2, 3, -2 ** 63, 2 ** 63 - 1]), flag = pick([true, false]),
       xs = digits_to(5), pits = [random(0, 3) for _ in 1..11], pegs = [digits_to(2), digits_to(3)],
       s = set(some(0..9, tenths)), at_cell = (random(0, made.rows + 1), random(0, made.cols + 1)),
       free = set(some(made.everywhere, tenths)), held = pick([A, B]),
       board = filled(fn() = if random(1, 10) <= tenths { pick([A, A, B]) } else { empty }),
       piles = filled(fn() = random(0, 5)), hands = {A: random(0, 2), B: 1}, maybe = pick([none, 0, 3]),
    marks = {key: random(0, 2) for key in 0..9},
    word = join([pick(list(\"abé\")) for _ in 1..random(0, 5)]), share = random(-9, 9) / random(1, 6),
    past = made.past + [filled(fn() = pick([A, empty])) for _ in 1..random(0, 2)],
    pieces = {c: pick([A, B]) for c in some(made.everywhere, tenths)},
    seen = {filled(fn() = if random(1, 10) <= tenths { A } else { empty }) for _ in 1..random(0, 3)})
  for tenths in [0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 9, 10]
]
";
