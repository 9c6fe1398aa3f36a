//! Commands, flags and exit codes.

use serde_json::{Value, json};

use crate::support::{files_in, hissho, read, with_input};

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).expect("each line is JSON")).collect()
}

#[test]
fn values_go_to_standard_output() {
    let ran = with_input(&["run", "-"], "let x = 7 / 2\nx\nnone\nprint(\"a\", [\"b\"])\n");
    assert_eq!((ran.code, ran.out.as_str(), ran.err.as_str()), (0, "7/2\na [\"b\"]\n", ""));
}

#[test]
fn flags_go_before_or_after_the_command() {
    assert_eq!(hissho(&["--backend", "interpreter", "eval", "-grundy(nim)", "--threads", "1"]).out, "-2\n");
    assert_eq!(hissho(&["--seed", "1", "examples/nim.game"]).code, 0);
}

#[test]
fn a_wrong_command_line_is_exit_code_2() {
    let lines: [&[&str]; 9] = [
        &["repl", "no_such.game"],
        &["completions", "no_such"],
        &["run"],
        &["run", "no_such.game"],
        &["run", "examples"],
        &["eval", "1", "--memory", "lots"],
        &["eval", "1", "--timeout", "-1"],
        &["eval", "1", "--threads", "0"],
        &["examples", "no_such"],
    ];
    for arguments in lines {
        let ran = hissho(arguments);
        assert!(ran.code == 2 && ran.out.is_empty() && !ran.err.is_empty(), "{arguments:?}");
    }
}

#[test]
fn a_loaded_file_hides_the_library_and_runs_no_statement() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.game");
    std::fs::write(&path, "game nim { state n = 4; move take if n > 0 { n -= 1 } }\nassert false\n").unwrap();
    assert_eq!(hissho(&["eval", "(nim.n, kayles.n)", "--load", path.to_str().unwrap()]).out, "(4, 10)\n");
}

#[test]
fn eval_suggests_names_from_the_library() {
    assert!(hissho(&["eval", "outcome(wytoff)"]).err.contains("did you mean `wythoff`"));
}

#[test]
fn test_goes_on_after_a_failure_and_sums_up() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.game"), "for k in 1..3 { assert k != 2 }\nprint(1)\n").unwrap();
    std::fs::write(folder.path().join("b.game"), "assert true\n").unwrap();
    let ran = hissho(&["test", folder.path().to_str().unwrap()]);
    assert_eq!((ran.code, ran.out.lines().last()), (1, Some("3 passed, 1 failed")));
    std::fs::write(folder.path().join("a.game"), "1 +\n").unwrap();
    let ran = hissho(&["test", folder.path().to_str().unwrap()]);
    assert_eq!((ran.code, ran.out.lines().last()), (2, Some("1 passed, 1 failed")));
}

#[test]
fn test_keeps_its_exit_code_when_nobody_reads() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_hissho"));
    let output = command.args(["test", "tests/errors/failed_comparison.game"]).stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn check_runs_nothing() {
    assert_eq!(with_input(&["check", "-"], "while true { }\nassert false\n").code, 0);
    assert_eq!(with_input(&["check", "-"], "fn f() = missing\n").code, 2);
}

#[test]
fn the_library_is_the_examples_folder() {
    let listing = hissho(&["examples"]).out;
    let paths = files_in("examples", "game");
    assert_eq!(listing.lines().count(), paths.len());
    for path in paths {
        assert_eq!(hissho(&["examples", path.file_stem().unwrap().to_str().unwrap()]).out, read(&path));
    }
}

#[test]
fn json_has_one_value_to_a_line() {
    let script = "use nim\n[1, 1 / 2, none, win, \"a\\n\\\"\"]\n{\"k\": (1, 2)}\n{1: {3, 2}}\nprint(\"hi\")\nbest(nim)[1]\n2 ** 70\n";
    let ran = with_input(&["--json", "run", "-"], script);
    let values = json_lines(&ran.out);
    assert_eq!(
        values[..4],
        [json!([1, "1/2", null, "win", "a\n\""]), json!({"k": [1, 2]}), json!([[1, [2, 3]]]), json!("hi")]
    );
    assert_eq!(
        (&values[4]["args"], &values[4]["to"]["parts"][0]["fields"]),
        (&json!([1, 2]), &json!({"heaps": [1, 4, 5]}))
    );
    assert_eq!(ran.out.lines().last(), Some("1180591620717411303424"));
}

#[test]
fn json_diagnostics_name_their_place() {
    let ran = with_input(&["--json", "run", "-"], "\n  [1][0]\n");
    let error = &json_lines(&ran.err)[0];
    assert_eq!(
        (ran.code, &error["severity"], &error["line"], &error["column"]),
        (2, &json!("error"), &json!(2), &json!(3))
    );
}

#[test]
fn a_script_that_draws_names_a_seed_that_repeats_it() {
    let first = hissho(&["eval", "shuffle(1..30)"]);
    let again = hissho(&["eval", "shuffle(1..30)", "--seed", first.err.split_whitespace().last().unwrap()]);
    assert_eq!((again.out, again.err.as_str()), (first.out, ""));
}

#[test]
fn colour_follows_its_flag() {
    assert!(!hissho(&["eval", "1 +"]).err.contains('\u{1b}'));
    assert!(hissho(&["eval", "1 +", "--color", "always"]).err.contains('\u{1b}'));
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = hissho(&["completions", shell]).out;
        assert!(["examples", "play", "backend"].iter().all(|word| script.contains(word)), "{shell}");
    }
}

#[test]
fn test_holds_each_file_to_the_limits_and_gives_each_a_result() {
    let folder = crate::support::Folder::new();
    folder.write("a.game", "assert true; while true { }");
    folder.write("b.game", "var xs = []; while true { xs += [[len(xs)] * 1000] }");
    folder.write("c.game", "assert true; assert 1 == 1");
    folder.write("d.game", "assert false");
    let ran = folder.run(&["test", ".", "--timeout", "3", "--memory", "64M", "--json"]).fails(3, "time limit");
    let file =
        |name, result, passed, failed| json!({ "file": name, "result": result, "passed": passed, "failed": failed });
    let expected = [
        file("./a.game", "limit", 1, 1),
        file("./b.game", "limit", 0, 1),
        file("./c.game", "ok", 2, 0),
        file("./d.game", "failed", 0, 1),
        json!({ "passed": 3, "failed": 3 }),
    ];
    assert_eq!(json_lines(&ran.out), expected);
}

#[test]
fn json_passes_no_control_or_direction_character_raw() {
    let text = "a\u{9b}\u{7f}\u{202e}";
    let folder = crate::support::Folder::new();
    folder.write(
        "a.game",
        format!("game g(s = '') {{ state n = 0 }}\nlet s = '{text}'\ns\nprove(g(s), 'p')\nassert false, s"),
    );
    let ran = folder.run(&["a.game", "--json"]);
    let verified = folder.run(&["verify", "p", "--json", "--rules"]);
    assert_eq!(json_lines(&ran.out)[0], text);
    for said in [ran.out, ran.err, verified.out] {
        assert!(said.is_ascii() && said.contains("a\\u009b\\u007f\\u202e"), "{said}");
    }
}

#[test]
fn an_assumption_is_named_once_and_an_unused_hint_once_it_costs_time() {
    let pile = |hint| {
        format!("game pile {{ state n = 9; state s = ''; move take(k in 1..min(n, 3)) {{ n -= k }}; {hint} }}\n")
    };
    let assumed = pile("assume known n % 4 == 0 => turn loses");
    let ran = hissho(&["eval", &(assumed.clone() + "outcome(pile(n = 10 ** 15)); best(pile(n = 10 ** 9 + 1))")]);
    assert_eq!((ran.out.as_str(), ran.err.matches("rests on `assume known`").count()), ("loss\n[take(1)]\n", 1));
    let unaided = assumed + "assert refute(pile, fn(n) = n % 4 == 0, n = 0..99) == none; grundy(pile)";
    assert_eq!(hissho(&["eval", &unaided]).err, "");

    let stated = pile("known n * n % 16 == 0 => turn loses; move never if n * n < 0 { n = 0 }");
    assert_eq!(hissho(&["eval", &(stated.clone() + "outcome(pile)")]).err, "");
    let ran = hissho(&["eval", &(stated + "outcome(pile(n = 10 ** 15))"), "--memory", "64M"]);
    assert_eq!((ran.code, ran.err.matches("write `assume known`").count()), (3, 1), "{}", ran.err);
}

/// Without the proofs, neither would end in this much memory. Korf (1985) has the first length, and the second is one
/// jump for each peg but the last.
#[test]
fn what_a_puzzle_needs_is_proved_without_a_word() {
    let fifteen = "puzzle fifteen extends sliding {
      fn away(tile, r, c) = abs(tile // 4 + 1 - r) + abs(tile % 4 + 1 - c)
      estimate -sum(away(tiles[r, c], r, c) for (r, c) in cells(tiles) if tiles[r, c] > 0)
    }
    let sorted = grid([[4 * r + c for c in 0..3] for r in 0..3])
    len(shortest(fifteen(sorted, tiles = grid([[14, 1, 9, 6], [4, 8, 12, 5], [7, 2, 3, 0], [10, 11, 13, 15]]))))";
    let solitaire = "puzzle solitaire {
      let cross = where(grid('..111../..111../1111111/1111111/1111111/..111../..111..'), 1)
      state pegs = cross - {(4, 4)}
      move jump(c in pegs, d in sides) if c + d in pegs and c + 2 * d in cross - pegs { pegs xor= {c, c + d, c + 2 * d} }
      goal pegs == {(4, 4)}
    }
    len(shortest(solitaire))";
    for (script, moves) in [(fifteen, "45\n"), (solitaire, "31\n")] {
        let ran = hissho(&["eval", script, "--memory", "200M"]);
        assert_eq!((ran.out.as_str(), ran.err.as_str()), (moves, ""));
    }
}

const SLOW_GAME: &str = "game pile {
  state n = 9
  move take(k in 1..3) if len(partitions(n)) > 0 { n = 9 + (n + k) % 3 }
}
";

#[test]
fn a_profile_names_keys_methods_helpers_and_lines() {
    let script = format!("{SLOW_GAME}perft(pile, 40)");
    let ran = with_input(&["run", "-", "--profile", "--timeout", "1"], script.as_str());
    for wanted in
        ["positions, ", "`pile` has keys of 8 bytes", "a walk of every sequence", "a helper does `partitions("]
    {
        assert!(ran.err.contains(wanted), "{}", ran.err);
    }
    let ran = with_input(&["run", "-", "--profile", "--timeout", "1", "--json"], script.as_str());
    let profile = json_lines(&ran.err).pop().unwrap();
    let busiest = &profile["profile"]["lines"][0];
    assert_eq!((&busiest["runs_as"], &busiest["line"]), (&json!("helper"), &json!(3)), "{profile}");
}

#[test]
fn a_run_that_stays_in_a_helper_gets_one_note_at_its_line() {
    let ran = with_input(&["run", "-", "--timeout", "8"], format!("{SLOW_GAME}perft(pile, 40)"));
    assert_eq!(ran.err.matches("most of the time goes to the interpreter").count(), 1, "{}", ran.err);
    assert!(ran.err.contains(" 3 │"), "{}", ran.err);
}
