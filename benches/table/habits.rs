//! The rows for rules as people first write them. Each is set against a twin that is tuned by hand, a program in Rust, or
//! an earlier build.

use crate::cases::{Answer, Case, Side};
use crate::program::{EARLIER, Program};

/// The habit, the file, the query with `GAME` for the game, and the game with its arguments.
/// Twins are written apart, so where they agree on an answer, it is taken for right.
const TWINS: [(&str, &str, &str, &str, u64); 11] = [
    ("a function for a cell's peers", "habits", "census(GAME(6, 4)).nodes", "knights", 6_628_837),
    ("a function for a cell's peers", "sudoku", "census(GAME).nodes", "sudoku", 2_068_781),
    ("a list of stacks", "habits", "sum(layers(GAME(10)))", "towers", 1 << 20),
    ("a list of grids", "habits", "sum(layers(GAME, 6))", "floors", 6_775_513),
    ("a list of grids", "gobblers", "perft(GAME, 6)", "gobblers", 442_903_368),
    ("a graph for `flood`", "habits", "sum(layers(GAME, 7))", "doors", 421_624),
    ("a graph for `flood`", "quoridor", "sum(layers(GAME(5, 2), 7))", "quoridor", 1_207_031),
    ("a map that gains and loses keys", "habits", "sum(layers(GAME, 7))", "kings", 652_307),
    ("a comparison of fractions", "habits", "sum(grundy(GAME, n = 0..20_000))", "share", 49_998_171),
    ("a set of earlier boards", "habits", "sum(layers(GAME, 7))", "lamps", 995_241),
    ("a set of earlier boards", "superko", "sum(layers(GAME(2, 3), 12))", "go", 2_411_119),
];

/// Library games with no hint. The answers are those of separate solvers in C.
const SEARCHES: [(&str, &str, &str, u64); 3] = [
    ("breakthrough_5x4", "Breakthrough 5 x 4", "max(0, value(breakthrough(5, 4)))", 0),
    ("breakthrough_7x3", "Breakthrough 7 x 3", "max(0, value(breakthrough(7, 3)))", 0),
    ("dots", "Dots and Boxes 3 x 3", "0 - value(dots(3, 3))", 3),
];

pub fn all() -> Vec<Case> {
    let twins = TWINS.map(|(habit, file, query, name, answer)| {
        let program = |name: &str| Program::Game { file, expression: query.replace("GAME", name) };
        let work = format!("{habit}: `{}`", query.replace("GAME", name));
        case(format!("twin/{name}"), work, [program(name), program(&format!("{name}_tuned"))], answer)
    });
    let against_rust = |name, file, work: &str, query: &str, answer| {
        let hissho = Program::Game { file, expression: query.to_owned() };
        case(format!("rust/{name}"), work.to_owned(), [hissho, Program::Rust(name)], answer)
    };
    let mut cases = vec![
        against_rust("sudoku", "sudoku", "`census` of a Sudoku", "census(sudoku).nodes", 2_068_781),
        against_rust("cube", "pocket_cube", "`layers` of the pocket cube", "sum(layers(cube))", 3_674_160),
        against_rust("fifteen", "fifteen", "the shortest way in a 15-puzzle", "len(shortest(fifteen))", 55),
    ];
    cases.extend(SEARCHES.map(|(name, work, query, answer)| {
        case(format!("rust/{name}"), work.to_owned(), [Program::Query(query.to_owned()), Program::Rust(name)], answer)
    }));
    cases.extend(twins);
    cases.extend(std::env::var_os(EARLIER).map(|_| chess()));
    cases
}

/// OEIS A048987.
fn chess() -> Case {
    let expression = || "perft(opening, 5)".to_owned();
    let programs = [
        Program::Game { file: "chess", expression: expression() },
        Program::Earlier { file: "chess", expression: expression() },
    ];
    case("earlier/chess".to_owned(), "`perft` to depth 5".to_owned(), programs, 4_865_609)
}

fn case(name: String, work: String, programs: [Program; 2], answer: u64) -> Case {
    let [hissho, baseline] = programs.map(|program| Side { program, answer: Answer::Exactly(answer.to_string()) });
    Case { name, work, count: None, hissho, baseline }
}
