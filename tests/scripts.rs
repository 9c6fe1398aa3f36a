//! The tests that are `.game` files.

use crate::support::{assert_fits, files_in, hissho, read};

fn passes(folder: &str, backend: &str) {
    let ran = hissho(&["test", folder, "--backend", backend]);
    assert!(ran.code == 0 && ran.out.ends_with(" passed, 0 failed\n"), "{}{}", ran.out, ran.err);
}

#[test]
fn the_library_passes_on_both_back_ends() {
    passes("examples", "native");
    passes("examples", "interpreter");
}

#[test]
fn the_language_passes_on_both_back_ends() {
    passes("tests/language", "native");
    passes("tests/language", "interpreter");
}

#[test]
fn periods_and_conjectures_match_the_literature() {
    passes("tests/discovery", "native");
}

#[test]
fn theorems_match_the_literature() {
    passes("tests/theorems", "auto");
}

#[test]
fn misere_loopy_and_other_values_match_the_literature() {
    passes("tests/values", "auto");
}

#[test]
fn long_sweeps_match_the_literature() {
    passes("tests/sweeps", "native");
}

#[test]
fn games_of_many_kinds_are_compiled() {
    passes("tests/games", "native");
}

#[test]
fn games_of_many_kinds_are_interpreted() {
    passes("tests/games", "interpreter");
}

#[test]
fn the_twins_of_the_benchmark_play_alike() {
    passes("benches/games", "native");
    passes("benches/games", "interpreter");
}

/// A helper would be a cliff. The profile names each, whether or not it was seen to run.
#[test]
fn rules_as_people_write_them_run_as_machine_code_alone() {
    let queries = [
        (
            "habits",
            "[perft(p, 7) for p in [knights, towers, lamps]] + [perft(p, 4) for p in [floors, doors, kings, share]]",
        ),
        ("sudoku", "perft(sudoku, 22)"),
        ("gobblers", "perft(gobblers, 4)"),
        ("quoridor", "perft(quoridor(5, 2), 4)"),
        ("superko", "[perft(go(2, 3), 10), perft(go(3), 6)]"),
    ];
    for (file, query) in queries {
        let ran = hissho(&["eval", query, "--load", &format!("benches/games/{file}.game"), "--profile"]);
        assert!(ran.code == 0 && ran.err.contains(" has keys of "), "{}", ran.err);
        assert!(!ran.err.contains("helper") && !ran.err.contains("kept whole"), "{}", ran.err);
    }
}

#[test]
fn a_field_beyond_64_bits_moves_to_the_interpreter_with_one_note() {
    for path in files_in("tests/fallback", "game") {
        let path = path.to_str().unwrap();
        let ran = hissho(&["run", path]);
        assert_eq!((ran.code, ran.err.matches("outgrows 64 bits").count()), (0, 1), "{}", ran.err);
        assert_eq!(hissho(&["run", path, "--backend", "interpreter"]).err, "");
        assert_eq!(hissho(&["run", path, "--backend", "native"]).code, 2);
    }
}

/// Each file's first line says how it must end.
#[test]
fn mistakes_and_limits_are_reported_at_their_place() {
    for path in files_in("tests/errors", "game") {
        let ran = hissho(&["run", path.to_str().unwrap(), "--memory", "256M", "--seed", "1"]);
        let line = ran.err.split_once(".game:").and_then(|it| it.1.split_once(':')).map_or("none", |it| it.0);
        let ending = format!("# exit {}, line {line}", ran.code);
        assert_eq!(read(&path).lines().next(), Some(ending.as_str()), "{}\n{}", path.display(), ran.err);
        // Where memory runs out depends on the machine.
        if !ran.err.contains("memory limit") {
            assert_fits(&ran.err);
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), ran.err);
        }
    }
}

#[test]
fn check_warns_of_slips_and_of_nothing_else() {
    for path in files_in("tests/slips", "game") {
        let ran = hissho(&["check", path.to_str().unwrap()]);
        assert_eq!(ran.code, 0);
        assert_fits(&ran.err);
        insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), ran.err + &ran.out);
    }
    for path in files_in("examples", "game").into_iter().chain(files_in("tests/games", "game")) {
        assert_eq!(hissho(&["check", path.to_str().unwrap()]).err, "");
    }
}

#[test]
fn the_library_prints_its_results_and_trees() {
    for name in ["multiply", "counting", "wythoff", "quicksort_costs"] {
        insta::assert_snapshot!(
            format!("example_{name}"),
            hissho(&[&format!("examples/{name}.game"), "--seed", "1"]).out
        );
    }
}

/// 1. e4, 1. d4 and 1. d3 lose (Watkins, "Losing Chess: 1. e3 wins for White", 2017).
#[test]
fn proof_numbers_refute_openings_of_losing_chess() {
    let query = "[outcome(opened((7, col), (row, col))) for (row, col) in [(5, 5), (5, 4), (6, 4)]]";
    let ran = hissho(&["eval", query, "--load", "benches/games/losing_chess.game"]);
    assert_eq!(ran.out, "[win, win, win]\n", "{}", ran.err);
}
