//! Generated programs on a list: the interpreter's shortcuts against its plain walk, and marked items against bare ones.

use fastrand::Rng;
use hissho_language::interp::Machine;
use hissho_language::interp::shortcuts::ARE_OFF;
use hissho_language::trace::Sort;
use hissho_language::value::Value;
use hissho_testing::{Interpreter, for_each_seed, shrinking, values_of_script};

const LISTS: [&str; 6] = [
    "[3, 1, 2, 3]",
    "[2, 2, 1, 4, 3]",
    "1..4",
    "[1.5, 2, 1, 3 / 2]",
    "[2, 2 ** 63 - 1, 1, 3]",
    "[(2, 1), (1, 2), (2, 1)]",
];

/// `I` is an index, `V` any value, `C` a condition and `S` a statement.
const PHRASES: [(char, &[&str]); 4] = [
    ('I', &["i", "j", "i", "j", "1", "2", "i + 1", "j - 1", "(i + j) // 2", "i * j % 3 + 1", "len(xs)", "1 + V - V"]),
    (
        'V',
        &[
            "xs[I]",
            "xs[I]",
            "ys[I]",
            "x",
            "x",
            "I",
            "min(V, V)",
            "max(xs)",
            "last(xs)",
            "first(reverse(ys))",
            "-V",
            "V * 2",
            "get(xs, I, V)",
            "(V, V)[1]",
            "{1: V}[1]",
            "first({V, V})",
            "sum([V])",
            "(fn() = x)()",
            "min(xs[1..I])",
            "len(str(V))",
            "index_of(xs, V)",
            "zip(xs, ys)[I][2]",
            "without(xs, 1)[1]",
            "same(V)",
        ],
    ),
    (
        'C',
        &[
            "V < V",
            "V >= V",
            "V == V",
            "xs[I] > x",
            "i < j",
            "I <= I < I",
            "V in xs",
            "V in {1..2000}",
            "not C",
            "true",
        ],
    ),
    (
        'S',
        &[
            "swap xs[I], xs[I]",
            "swap xs[I], ys[I]",
            "swap i, j",
            "xs[I] = V",
            "xs[I] = ys[I]",
            "ys[I] = x",
            "x = V",
            "i += 1",
            "j -= 1",
            "x += 1",
            "i *= I",
            "ys = xs",
            "if C { S } else { S }",
            "if C { S; S }",
            "for k in 1..2 { S }",
            "while C and rounds < 5 { rounds += 1; S }",
            "var (i, j) = (j, I)",
            "let (a, b) = (V, V); x = b",
            "turned(xs, I, V)",
            "turned(ys, i, xs[j])",
            "x = turned(xs, 1, turned(xs, 2, x))",
            "(xs[I], xs[I]) = (V, V)",
            "both(xs, ys)",
            "both(xs, xs)",
            "if C { return V }",
        ],
    ),
];

fn phrase(kind: char, depth: usize, chance: &mut Rng) -> String {
    let Some((_, choices)) = PHRASES.iter().find(|row| row.0 == kind) else { return kind.into() };
    let choices = if depth == 0 { &choices[..2] } else { choices };
    chance
        .choice(choices)
        .into_iter()
        .flat_map(|it| it.chars())
        .map(|it| phrase(it, depth.saturating_sub(1), chance))
        .collect()
}

fn program(chance: &mut Rng) -> String {
    let body: Vec<_> = (0..chance.usize(1..6)).map(|_| phrase('S', 3, chance)).collect();
    format!(
        "fn same(v) = v\nfn turned(inout xs, k, v) {{ let old = xs[k]; xs[k] = v; old }}\n\
         fn both(inout a, inout b) {{ swap a[1], b[2] }}\nlet input = {}\n\
         fn f(inout xs) {{\n  var (i, j, rounds) = (1, 3, 0); var x = xs[2]; var ys = reverse(xs)\n  {}\n  (i, j, x, ys)\n}}\n",
        LISTS[chance.usize(..LISTS.len())],
        body.join("\n  ")
    )
}

/// The list and the result after a plain call.
fn called(text: &str, has_shortcuts: bool) -> Result<String, String> {
    ARE_OFF.set(!has_shortcuts);
    let host =
        Interpreter::new(&format!("{text}fn run() {{ var xs = input; let result = f(xs); (xs, result) }}\nrun()"));
    let last = Machine::last_value(&host, &mut Vec::new());
    last.map(|value| value.to_string()).map_err(|error| error.message.clone())
}

/// The same after a traced call, and all that the trace counted and saw.
fn traced(text: &str, has_shortcuts: bool) -> Result<(Result<String, String>, String), String> {
    ARE_OFF.set(!has_shortcuts);
    let host = Interpreter::new(&format!("{text}f\ninput"));
    let trace = values_of_script(&host).and_then(|values| {
        let [.., function, input] = &values[..] else { panic!("the script ends in two values") };
        Sort::new(&host, function, Vec::new())?.trace(input)
    });
    let trace = trace.map_err(|error| error.message.clone())?;
    let counts = [trace.counts.comparisons, trace.counts.swaps, trace.counts.writes];
    let steps: Vec<_> =
        trace.steps.iter().map(|it| (&it.call, &it.deed, &it.list, &it.involved, &it.markers, &it.held)).collect();
    let work = format!("{counts:?} {:?} {} {:?} {steps:?}", trace.calls, trace.is_stable, trace.endless);
    let ending = Value::tuple([trace.items.clone(), trace.result.clone()]).to_string();
    Ok((trace.error.map_or(Ok(ending), |error| Err(error.message.clone())), work))
}

#[test]
fn shortcuts_and_marks_change_nothing() {
    let mut runs = 0;
    let mut successes = 0;
    for_each_seed(1_500, |seed| {
        shrinking(&program(&mut Rng::with_seed(seed)), |text| {
            let plain = called(text, false);
            let plain_trace = traced(text, false);
            assert_eq!(called(text, true), plain);
            assert_eq!(traced(text, true), plain_trace);
            let is_refused = plain_trace.as_ref().is_err_and(|message| message.contains("cannot be right"));
            if !is_refused {
                assert_eq!(plain_trace.and_then(|(ending, _)| ending), plain);
            }
            runs += 1;
            successes += usize::from(plain.is_ok() && !is_refused);
        });
    });
    assert!(3 * successes > runs, "only {successes} of {runs} programs ran to their end");
}
