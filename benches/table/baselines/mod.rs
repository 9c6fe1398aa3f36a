//! Single-purpose solvers that do the work that the rules describe, as fast as we can make them.
//!
//! Each tries the same candidate moves by the same conditions as the library's game, and makes
//! every child. Layouts and constants are free to suit the one game. Short cuts that skip moves are
//! not: no periods, no counting the last ply in bulk, no leaving a position at its first win.
//! Moves are taken one at a time, not a range of them at once in a bit set or a vector register.
//!
//! `othello_six`, `breakthrough` and `dots` may do whatever finds the value soonest, and so may `database`. `fifteen` has the
//! puzzle's own estimate.

mod breakthrough;
mod connect_four;
mod cpu;
mod cube;
mod database;
mod digits;
mod dots;
mod fifteen;
mod kayles;
mod multiply;
mod octal;
mod othello;
mod othello_six;
mod othello_six_board;
mod queens;
mod subtraction;
mod sudoku;
mod wythoff;

use cpu::Cpu;

/// The answer of the baseline with this name, if there is one.
pub fn run(name: &str) -> Option<u64> {
    let solve = match name {
        "subtraction" => subtraction::count_losing,
        "multiply" => multiply::count_losing,
        "wythoff" => wythoff::sum_grundy,
        "kayles" => kayles::sum_grundy,
        "connect_four" => connect_four::perft,
        "othello" => othello::perft,
        "othello_six" => |cpu| u64::try_from(-othello_six::solve(cpu).0).unwrap_or(u64::MAX),
        "octal" => octal::period,
        "database" => database::tabulate,
        "digits" => digits::count_nodes,
        "queens" => queens::count_nodes,
        "sudoku" => sudoku::count_nodes,
        "cube" => cube::count_positions,
        "breakthrough_5x4" => breakthrough::first_player_wins::<5, 4>,
        "breakthrough_7x3" => breakthrough::first_player_wins::<7, 3>,
        "dots" => dots::margin,
        "fifteen" => fifteen::fewest_moves,
        _ => return None,
    };
    Some(solve(Cpu::detect()))
}
