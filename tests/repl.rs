//! The REPL and play, fed from a pipe.

use crate::support::{Ran, hissho, with_input};

fn repl(lines: &str) -> Ran {
    let ran = with_input(&[], lines);
    assert_eq!(ran.code, 0, "{}", ran.err);
    ran
}

/// What it printed, but for the lines that announce a position.
fn values(lines: &str) -> Vec<String> {
    let ran = repl(lines);
    ran.out.lines().filter(|line| !line.starts_with("here = ") && !line.starts_with("  ")).map(String::from).collect()
}

fn pile(takes: &str) -> String {
    format!("game pile {{ state n = 12; move take(k in {takes}) if k <= n {{ n -= k }} }}\n")
}

#[test]
fn a_pipe_gets_no_prompt_and_no_colour() {
    let ran = repl("1 + 1\nlet xs = [1,\n  2]\nxs\n_ + [3]\n\"\"\"a\nb\"\"\"\nf\"{(1 +\n2)}\"\n:quit\n7\n");
    assert_eq!((ran.out.as_str(), ran.err.as_str()), ("2\n[1, 2]\n[1, 2, 3]\na\nb\n3\n", ""));
}

#[test]
fn variables_and_constants_last_through_errors() {
    let lines = "var x = 1\nlet c = 5\nx += 1; 1 / 0\nlet c = 1 / 0\nvar y = 1 / 0\nlet c = c + 1\n(x, c)\ny\n\
                 fn spoil(inout A) { A[1] = 0; A[9] = 0 }\nvar xs = [1, 2]\nspoil(xs)\nxs\n";
    assert_eq!(values(lines), ["(2, 6)", "[1, 2]"]);
}

#[test]
fn a_game_that_is_defined_again_forgets_the_old_answers() {
    let lines = format!("{}outcome(here)\n{}outcome(here)\noutcome(pile)\n", pile("1..3"), pile("1..4"));
    assert_eq!(values(&lines), ["loss", "win", "win"]);
}

#[test]
fn what_uses_a_name_follows_its_new_meaning() {
    let lines = format!(
        "let most = 3\nmemo fn takes() = 1..most\n{}game more extends pile {{ state n = 8 }}\n:at pile(n = 4)\n\
         (outcome(here), outcome(more))\nlet most = 4\n(outcome(here), outcome(more), here.n)\n\
         fn takes() = [1]\n(outcome(here), outcome(more))\n",
        pile("takes()")
    );
    assert_eq!(values(&lines), ["(loss, loss)", "(win, win, 4)", "(loss, loss)"]);
}

#[test]
fn a_function_takes_the_place_of_a_built_in_and_a_constant_does_not() {
    assert_eq!(values("fn f() = abs(-1) + len([1])\nfn abs(x) = 9\nf()\nlet len = 3\nf()\n"), ["10", "10"]);
}

#[test]
fn a_long_list_that_never_halts_is_caught() {
    assert_eq!(values("trace(last_pivot, 1..40_000).halts\n"), ["false"]);
}

#[test]
fn an_unrelated_definition_keeps_what_was_learned() {
    let lines = "solve(tictactoe).nodes > 0\nlet n = 3\nfn board() = 1\nsolve(tictactoe).nodes\n";
    assert_eq!(values(lines), ["true", "0"]);
}

#[test]
fn a_definition_that_no_longer_fits_is_set_aside_and_comes_back() {
    let ran = repl("fn f(a) = a\nfn g() = f(1)\nfn f(a, b) = a + b\ng()\nfn f(a) = 10 * a\ng()\nfn f(a) = nope\ng()\n");
    assert_eq!(ran.out, "10\n10\n");
    assert!(ran.err.contains("`g` is set aside") && ran.err.contains("unknown name `g`"), "{}", ran.err);
}

#[test]
fn a_value_from_before_is_said_to_keep_the_old_rules() {
    let ran = repl(&format!("{}let p = pile(n = 4)\n{}", pile("1..3"), pile("1..4")));
    assert!(ran.err.contains("`p` keeps the old rules"), "{}", ran.err);
}

#[test]
fn a_false_symmetry_is_refused_each_time() {
    let game = "game g { state n = 9; move take(k in 1..2) if k <= n { n -= k }; symmetry { n = n // 2 } }\n";
    let ran = repl(&format!("{game}{}", "outcome(g)\n".repeat(300)));
    assert_eq!(ran.err.matches("not a symmetry").count(), 300);
}

#[test]
fn a_file_means_the_same_whatever_was_typed_before() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my pile.game");
    std::fs::write(&path, format!("{}len([1, 2])\nassert false\n", pile("1..3"))).unwrap();
    let ran = repl(&format!("let len = 7\n:load {}\nhere\n", path.display()));
    assert!(ran.out.starts_with("2\n") && ran.out.ends_with("\npile\n"), "{}", ran.out);
    assert!(with_input(&["repl", path.to_str().unwrap()], "outcome(here)\n").out.ends_with("loss\n"));
}

#[test]
fn no_input_ends_it_but_quit() {
    let bad = [
        "1 +",
        ")",
        "\"open",
        ":",
        ":nope",
        ":go",
        ":go 1",
        ":back",
        ":tree x",
        ":at 3",
        ":load",
        ":load -",
        ":load /",
        ":reload",
        ":trace",
        ":trace len [1]",
        ":step quicksort 3 x",
        ":help ???",
        ":why now",
        "assert false",
        "break",
        "fn f(n) = f(n); f(1)",
        "[0] * 10 ** 12",
        "while true { }",
        "outcome(connect_four)",
        "\u{1b}[2J]\0\u{7}",
        "(((\n:games",
        "game g { state n = 1 / 0 }",
    ];
    let mut lines = bad.map(|line| format!("{line}\n6 * 7\n")).concat().into_bytes();
    lines.extend(b"\xff\xfe\xfd\n6 * 7\n[1,");
    let ran = with_input(&["--timeout", "1", "--memory", "300M"], lines);
    assert_eq!((ran.code, ran.out.matches("42\n").count()), (0, bad.len() + 1), "{}", ran.err);
    assert_eq!(ran.err.matches("error:").count(), bad.len() + 2, "{}", ran.err);
    assert!(!ran.err.contains('\u{1b}'));
}

#[test]
fn a_move_is_given_by_its_number_its_text_or_its_arguments() {
    let lines = ":at tictactoe\n:go 5\n:go place(1,1)\n:go 3 3\n:go 1\n:back\nstr(here.board)\n";
    assert!(repl(lines).out.ends_with("grid(\"O../.X./..X\")\n"));
}

#[test]
fn with_json_every_line_is_json() {
    let ran =
        with_input(&["--json"], ":at counting(3)\n:moves\n:solve\n:tree\n:why\n:trace lomuto [2, 1]\n:help\n1 +\n");
    for line in ran.out.lines().chain(ran.err.lines()) {
        serde_json::from_str::<serde_json::Value>(line).unwrap_or_else(|_| panic!("{line}"));
    }
    assert_eq!((ran.out.lines().count(), ran.err.lines().count()), (7, 1));
}

/// A perfect player in a won position wins whatever the other does, and within the remoteness.
#[test]
fn hissho_wins_every_won_game() {
    let mut chance = fastrand::Rng::with_seed(1);
    for position in ["nim(heaps = [1, 2, 3])", "misere(nim(heaps = [2, 2]))", "othello(4)", "2 * kayles(n = 3)"] {
        for _ in 0..4 {
            let moves: String = (0..60).map(|_| format!("{}\n", chance.u32(1..4))).collect();
            let ran = with_input(&["play", position], moves + &"1\n".repeat(20));
            assert!(ran.code == 0 && ran.out.lines().last().unwrap().starts_with("Hissho wins"), "{}", ran.out);
        }
    }
}

#[test]
fn play_hints_undoes_and_survives_bad_moves() {
    let ran =
        with_input(&["play", "nim(heaps = [1, 3])"], "undo\nnonsense\n9\n2\nundo\n4\nundo\nhint\nmoves\n2 2\n1\n");
    insta::assert_snapshot!(ran.out + &ran.err);
    let ran = with_input(&["play", "nim(heaps = [1, 2])"], "switch\n1\n");
    assert!(ran.out.ends_with("Hissho wins.\n"));
    assert_eq!(hissho(&["play", "3"]).code, 2);
}

#[test]
fn play_in_a_large_game_says_that_it_guesses_and_still_blocks() {
    let ran = with_input(&["play", "after(connect_four, 1, 7, 1, 7)"], "drop(1)\nquit\n");
    assert!(ran.out.contains("Hissho plays drop(1) (not solved"), "{}", ran.out);
}

#[test]
fn thousands_of_names_stay_at_hand() {
    let lines: String = (1..=2_000).map(|k| format!("let a{k} = {k}\nvar b{k} = a{k}\nfn f{k}() = a{k}\n")).collect();
    assert_eq!(values(&(lines + "let a7 = 0\nb9 += 1\n(a2000, b9, f7(), f8())\n")), ["(2000, 10, 0, 8)"]);
}

#[test]
fn the_timeout_stops_the_printing_of_a_value_that_shares_its_parts() {
    let ran = with_input(&["--timeout", "1"], "var x = [1]\nfor _ in 1..60 { x = [x, x] }\nx\nlen(x)\n");
    assert!(ran.out == "2\n" && ran.err.contains("limit"), "{}", ran.err);
}
