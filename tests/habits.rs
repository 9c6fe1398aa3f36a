//! Lines from other languages get the hint that mends them.

use crate::support::with_input;

#[test]
fn each_habit_gets_its_hint() {
    let habits = [
        ("def f(x):\n  return x", "`fn`"),
        ("if x > 1:\n  x", "braces"),
        ("if x > 1 { 1 } elif x > 0 { 2 }", "else if"),
        ("if x > 1 { 1 }\nelif (x > 0) { 2 }", "else if"),
        ("True", "`true`"),
        ("x == None", "`none`"),
        ("x is none", "`==`"),
        ("sort(xs, by = lambda v: v)", "fn(x) ="),
        ("1 if x > 0 else 2", "if c { a } else { b }"),
        ("xs[0]", "start at 1"),
        ("xs[-1]", "last(xs)"),
        ("xs[1:2]", "xs[i..j]"),
        ("xs.append(3)", "+= [x]"),
        ("for i in range(3) { }", "1..n"),
        ("import math", "`use"),
        ("print \"a\"", "print(...)"),
        ("x > 0 && x < 5", "`and`"),
        ("x > 0 || x < 5", "`or`"),
        ("!(x > 0)", "`not c`"),
        ("x++", "+= 1"),
        ("x--\n", "-= 1"),
        ("++x", "+= 1"),
        ("int y = 3", "let x"),
        ("for (i = 0; i < 3; i++) { }", "for i in 1..n"),
        ("x > 0 ? 1 : 2", "if c { a } else { b }"),
        ("// a comment", "`#`"),
        ("// don't", "`#`"),
        ("/* a comment */", "`#`"),
        ("if x = 1 { }", "`==`"),
        ("x === 1", "`==`"),
        ("x ^ 2", "`**`"),
        ("Mod[x, 2]", "a % b"),
        ("f[n_] := n + 1", "fn f(x)"),
        ("Table[i, {i, 1, 3}]", "for x in xs"),
        ("Length[xs]", "len(xs)"),
        ("Max[xs]", "`max`"),
        ("max[xs]", "parentheses"),
        ("xs[[1]]", "xs[i]"),
        ("(* a comment *)", "`#`"),
        ("game g { state n = 1; terminal n == 0 -> draw }", "`=>`"),
        ("game g { stat n = 1 }", "`state`"),
        ("xs[1], xs[2] = xs[2], xs[1]", "swap A[i], A[j]"),
        ("swap(xs[1], xs[2])", "swap A[i], A[j]"),
        ("for i = 1 to 3 { }", "for i in 1..n"),
        ("for i, v in enumerate(xs) { }", "for (i, x) in"),
        ("fn f(n: int) = n", "no type"),
        ("let n = 10 // half of it", "`#`"),
        ("1e6", "1.0e6"),
        ("x = .5", "0.5"),
        ("2 x", "`*`"),
        ("x => 1", "`>=`"),
        ("use nim.game", "path.game"),
        ("fn f(n) = { let y = n; y }", "drop the `=`"),
        ("1…3", "two dots"),
        ("5 ー 3", "minus"),
        ("quit()", ":quit"),
        ("whlie x > 0 { }", "`while`"),
    ];
    let missed = habits.iter().filter_map(|(line, hint)| {
        let ran = with_input(&["run", "-", "--json"], format!("var x = 1\nvar xs = [1, 2]\n{line}"));
        let error: serde_json::Value = serde_json::from_str(&ran.err).unwrap_or_default();
        let is_right = ran.code == 2 && error["hint"].as_str().is_some_and(|it| it.contains(hint));
        (!is_right).then(|| format!("{line}\n{}", ran.err))
    });
    assert_eq!(missed.collect::<String>(), "");
}
