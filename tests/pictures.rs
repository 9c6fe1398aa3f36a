//! Trees, traces and explanations, as snapshots that fit 80 columns.

use crate::support::{assert_fits, hissho, with_input};

const PICKING: &str = "game picking(numbers = [[5, 9, 6], [3, 8, 1], [7, 6, 4]]) { state path = []; \
    move pick(i in 1..3) { path += [i] }; terminal len(path) == 2 => score numbers[path[1]][path[2]] }";
const WIDE: &str = "game 三目 { players 黒, 白; state 盤 = grid(\"黒白./.../白黒.\"); \
    move 置く(c in where(盤, empty)) { 盤[c] = turn }; terminal has_line(where(盤, previous), 3) => previous wins }";

#[test]
fn pictures_are_as_they_were_and_fit_the_screen() {
    let sessions = [
        ("tree_folded_along_its_best_line", ":at counting(14)\n:tree".to_owned()),
        ("tree_with_cuts", format!("{PICKING}\n:tree prune\n:why\n:moves")),
        ("tree_of_boards", ":at tictactoe(board = grid(\"XO./.X./.O.\"))\n:tree 2 prune\n:why".to_owned()),
        ("tree_by_estimates", ":at after(connect_four, 3, 3, 4, 4)\n:tree 2".to_owned()),
        (
            "tree_with_a_cycle",
            "game ring { state n = 1; move go(k in 1..2) { n = (n + k) % 3 } }\n:tree\n:why".to_owned(),
        ),
        ("tree_of_wide_characters", format!("{WIDE}\n:tree 1\n:moves")),
        ("why_of_a_sum_and_a_puzzle", ":at kayles(n = 1) + kayles(n = 4)\n:why\n:at queens(4)\n:why".to_owned()),
        (
            "boards",
            "tictactoe.board\nsliding\ngrid([[1, 20], [300, 4]])\nrow(grid(2, 3), 2)\n:at othello(4)".to_owned(),
        ),
        ("trace_of_quicksort", ":trace quicksort [3, 1, 4, 2]".to_owned()),
        ("trace_that_does_not_halt", ":trace last_pivot [2, 1, 3]".to_owned()),
        (
            "trace_of_a_loop_that_does_not_halt",
            "fn s(inout A) { var i = 1; while A[i] >= A[2] { swap A[i], A[2] } }\n:trace s 1 1".to_owned(),
        ),
        ("trace_of_wide_items", ":trace insertion_sort [\"b\", \"日本\", \"a\"]".to_owned()),
        ("trace_of_a_long_list", ":step quicksort [2..60, 1]\nn\nn\ne".to_owned()),
        ("trace_with_other_lists", ":trace merge_sort 2 3 1".to_owned()),
        ("cost", "cost(lomuto, 4)".to_owned()),
    ];
    for (name, lines) in sessions {
        let ran = with_input(&[], lines);
        assert!(ran.has_only_assumptions(), "{}", ran.err);
        assert_fits(&ran.out);
        insta::assert_snapshot!(name, ran.out);
    }
}

#[test]
fn a_grid_is_printed_as_a_board_that_reads_back() {
    for grid in ["othello.board", "grid([[1, 20], [-3, empty]])", "grid(2, 2, true)"] {
        let printed = hissho(&["eval", grid]).out;
        assert!(printed.lines().count() > 2);
        assert_eq!(hissho(&["eval", &format!("{} == {grid}", printed.trim_end())]).out, "true\n");
    }
}

/// The values are those of a plain minimax, written in the language itself.
#[test]
fn a_tree_that_cannot_be_solved_backs_up_its_estimates() {
    let script = "use connect_four\ngame plain extends connect_four { estimate -len(danger(previous)) }\n\
        let p = after(plain, 3, 3, 4, 4, 1)\n\
        fn look(p, d) = if is_over(p) { 1000 * value(p) } else if d == 0 { -len(p.danger(if p.turn == X { O } else { X })) } \
        else { max(-look(q, d - 1) for q in options(p)) }\n[-look(q, 1) for q in options(p)]\ntree(p, 2)";
    let ran = with_input(&["run", "-", "--json"], script);
    let lines: Vec<serde_json::Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let children = lines[1]["shown"].as_array().unwrap().iter().filter(|node| node["depth"] == 1);
    let results = children.map(|node| if node["result"] == "loss" { -1000 } else { node["result"].as_i64().unwrap() });
    assert_eq!(serde_json::json!(results.collect::<Vec<_>>()), lines[0]);
    assert_eq!((&lines[1]["nodes"], &lines[1]["shown"][0]["estimated"]), (&57.into(), &true.into()));
}

#[test]
fn plots_fit_the_terminal() {
    let plots = [
        "plot(kayles, n = 0..100)",
        "plot(misere(subtraction), n = 0..20)",
        "plot(wythoff, a = 0..20, b = 0..12)",
        "plot(misere(wythoff), a = 0..100, b = 0..100)",
        "plot([sqrt(x) for x in 1..500])",
        "plot([2 ** k for k in 55..66])",
        "thermograph(form(\"{6|2||-1|-3}\"))",
        "plot({\"勝\": 1, \"b\": 3})",
    ];
    let printed = plots.map(|plot| hissho(&["eval", plot]).out).join("\n");
    crate::support::assert_fits(&printed);
    insta::assert_snapshot!(printed);
}
