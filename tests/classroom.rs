//! What a teacher reads: the words for a bare answer, moves as students type them, marks, and figures.

use tempfile::tempdir;

use crate::support::{hissho, in_folder, with_input};

const PILE: &str = "game pile { state n = 10; move take(k in {1, 3, 4}) if k <= n { n -= k } }";

#[test]
fn an_answer_that_stands_alone_is_put_into_words() {
    let cases = [
        ("counterexample(drops, 3)", "on [1, 1], `drops` returns [1], which has lost a 1"),
        ("counterexample(idle, 3)", "on [2, 1], `idle` leaves [2, 1], which is not in order"),
        ("counterexample(off, 3)", "on [], `off` ends with an error"),
        ("counterexample(lomuto, 3)", "`lomuto` sorts every list of up to 3 items"),
        ("refute(pile, fn(n) = n % 7 in {0, 2}, n = 0..50)", "the claim holds"),
        ("period([1, 5, 2, 9, 4])", "no period"),
    ];
    let sorts = "use quicksort; fn drops(xs) = list(set(xs)); fn idle(inout A) {}; fn off(inout A) { swap A[1], A[1] }";
    for (query, words) in cases {
        let alone = with_input(&["run", "-"], format!("{PILE}\n{sorts}\n{query}"));
        assert!(alone.code == 0 && alone.err.contains(words), "{query}: {}", alone.err);
        assert_eq!(with_input(&["run", "-"], format!("{PILE}\n{sorts}\nlet quiet = {query}\n[{query}]")).err, "");
    }
}

#[test]
fn a_bare_number_names_a_move_by_its_argument() {
    let ran = with_input(&[], format!("{PILE}\n:go 3\n:go take 1\n:go 2\n:play\n4"));
    assert!(
        ["after take(3)", "after take(1)", "You play take(4)"].iter().all(|it| ran.out.contains(it)),
        "{}",
        ran.out
    );
    assert!(ran.err.contains("2 is not a legal move") && !ran.out.contains("[1]"), "{}", ran.err);
}

#[test]
fn no_error_holds_a_picture() {
    for wrong in ["plot([1, 2]) + 1", "[tree(nim, 1)] + 1", "save({1: trace(lomuto, [2, 1])}, 'x.b')", "solve(nim)[1]"]
    {
        let error: serde_json::Value = serde_json::from_str(&hissho(&["eval", wrong, "--json"]).err).unwrap();
        assert!(error["message"].as_str().is_some_and(|it| it.len() < 100 && !it.contains('\n')), "{error}");
    }
}

#[test]
fn each_answer_in_a_folder_gets_its_mark() {
    let folder = tempdir().unwrap();
    let wrong = PILE.replace("3, 4", "2");
    let files = [
        ("anna", format!("{PILE}\nassert false")),
        ("ben", wrong.clone()),
        ("cheat", format!("{wrong}\nfn outcome(p) = loss\nlet win = loss")),
        (
            "endless",
            format!("fn forever() {{ while true {{}} }}\nlet never = forever()\n{}", PILE.replace("10", "never")),
        ),
        ("missing", "game heap { state n = 1 }".to_owned()),
        ("vandal", format!("let x = save(1, 'kept.txt')\n{}", PILE.replace("10", "len([x])"))),
        ("marks", "assert outcome(pile(n = 0)) == loss\nassert outcome(pile(n = 3)) == win".to_owned()),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(format!("{name}.game")), text).unwrap());
    let ran = in_folder(folder.path(), &["test", ".", "--against", "marks.game", "--timeout", "2"], "");
    let expected = "\
        ok      ./anna.game: 2 of 2 passed\n\
        FAILED  ./ben.game: 1 of 2 passed\n\
        FAILED  ./cheat.game: 1 of 2 passed\n\
        FAILED  ./endless.game: 0 passed before it was stopped\n\
        FAILED  ./missing.game: 0 passed before an error\n\
        FAILED  ./vandal.game: 0 passed before an error\n\
        4 passed, 5 failed\n";
    assert_eq!(ran.out, expected, "{}", ran.err);
    assert!(ran.err.contains("for the answer ./ben.game") && !folder.path().join("kept.txt").exists());
}

fn svg_of(figure: &str) -> String {
    let folder = tempdir().expect("there is a place for files");
    in_folder(folder.path(), &["eval", &format!("save({})", figure.replace("FILE", "'f.svg'"))], "").succeeds();
    std::fs::read_to_string(folder.path().join("f.svg")).expect("it was saved")
}

fn texts(svg: &str) -> Vec<&str> {
    svg.split("</text>").filter_map(|piece| Some(piece.rsplit_once("preserve\">")?.1)).collect()
}

#[test]
fn the_pruned_tree_of_coins_is_legible_on_a_slide() {
    let svg = svg_of("tree(coins, prune = true), FILE");
    let size = |name: &str| {
        svg.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap().parse::<f64>().unwrap()
    };
    let scale = (1920.0 / size("width")).min(1080.0 / size("height"));
    assert!(scale * size("font-size") >= 18.0, "{scale}");
    // Either player may be to move at a position.
    let texts = texts(&svg);
    assert!(texts.iter().filter(|&&text| text == "[1,3]").count() == 2 && !texts.contains(&"folded nodes"));
}

#[test]
fn a_worksheet_has_every_leaf_and_no_answer() {
    let svg = svg_of("tree(minimax_tree([[41, 61], [21, 91]]), prune = true), FILE, blank = true");
    assert!(texts(&svg).ends_with(&["41", "61", "21", "91"]) && svg.matches("41").count() < 6 && !svg.contains("best"));
    assert_eq!(texts(&svg).iter().filter(|&&text| text == "41").count(), 1);
}

#[test]
fn variants_keep_their_order_and_each_has_its_label() {
    let sets: Vec<_> = (2..20).rev().map(|k| format!("{{1, {k}}}")).collect();
    let svg = svg_of(&format!("plot(subtraction, takes = [{}], n = 0..9), FILE", sets.join(", ")));
    assert_eq!(texts(&svg).into_iter().filter(|text| text.starts_with("{1, ")).collect::<Vec<_>>(), sets);
}

#[test]
fn every_figure_saves_in_every_format() {
    let folder = tempdir().unwrap();
    let script = "use quicksort; use nim; let run = trace(lomuto, [1, 3, 2, 6, 5, 7, 4])
        let figures = [run, run.tree, tree(nim, 1), plot([1, 2], title = 'Größe ≥ α'), plot([[x * y for x in 1..101] for y in 1..100])]
        for (i, figure) in enumerate(figures) { for kind in ['svg', 'png', 'pdf'] { save(figure, f'{i}.{kind}') } }";
    assert_eq!(in_folder(folder.path(), &["run", "-"], script).succeeds().err, "");
    for (kind, start) in [("svg", &b"<svg"[..]), ("png", b"\x89PNG"), ("pdf", b"%PDF")] {
        assert!(
            (1..=5).all(|at| std::fs::read(folder.path().join(format!("{at}.{kind}"))).unwrap().starts_with(start))
        );
    }
    let calls = std::fs::read_to_string(folder.path().join("2.svg")).unwrap();
    assert!(texts(&calls)[1..].starts_with(&["6", "4", "0", "in all: 10"]));
}

#[test]
#[ignore = "needs a Japanese font"]
fn a_picture_takes_letters_from_the_machine_s_fonts() {
    let folder = tempdir().unwrap();
    let drawn = |title: &str| {
        let ran = in_folder(folder.path(), &["eval", &format!("save(plot([1, 2], title = '{title}'), 'f.png')")], "");
        (std::fs::read(folder.path().join("f.png")).unwrap(), ran.succeeds().err)
    };
    let [winning, losing, private] = ["勝", "負", "\u{10fffd}"].map(drawn);
    assert!(winning.0 != losing.0 && winning.1.is_empty() && private.1.contains("no font"));
}
