//! Single-purpose solvers that do the work that the rules describe, as fast as we can make them.
//!
//! Each tries the same candidate moves by the same conditions as the library's game, and makes
//! every child. Layouts and constants are free to suit the one game. Short cuts that skip moves are
//! not: no periods, no counting the last ply in bulk, no leaving a position at its first win.
//! Moves are taken one at a time, not a range of them at once in a bit set or a vector register.
//!
//! `othello_six`, `breakthrough` and `dots` may do whatever finds the value soonest, and so may `database`. `fifteen` has the
//! puzzle's own estimate. In `plain_sweeps` an outcome stops at its first lost child, and `tricks` skips all the moves that it can.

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
mod plain_sweeps;
mod queens;
mod subtraction;
mod sudoku;
mod tricks;
mod wythoff;

use cpu::Cpu;

/// The answer of the baseline with this name, if there is one.
pub fn run(name: &str) -> Option<u64> {
    let solve = match name {
        "subtraction" => subtraction::count_losing,
        "multiply" => multiply::count_losing,
        "wythoff" => wythoff::sum_grundy,
        "kayles" => kayles::sum_grundy,
        "wythoff_lost" => plain_sweeps::wythoff_lost,
        "half" => plain_sweeps::at_most_half,
        "squares" => plain_sweeps::squares,
        "unequal" => plain_sweeps::unequal_heaps,
        "shared_bit" => plain_sweeps::shared_bit,
        "trick/wythoff" => tricks::wythoff,
        "trick/wythoff_lost" => tricks::wythoff_lost::<2_000>,
        "trick/wythoff_lost_large" => tricks::wythoff_lost::<20_000>,
        "trick/half" => tricks::at_most_half::<100_000>,
        "trick/half_large" => tricks::at_most_half::<10_000_000>,
        "trick/squares" => tricks::squares,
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
