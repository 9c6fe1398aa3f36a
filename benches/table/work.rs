//! The questions that are asked, each with its right answer and the size of its work.

use crate::report::grouped;

pub struct Work {
    /// Also the name of its Rust baseline and of its Python script.
    pub name: &'static str,
    pub description: String,
    pub expression: String,
    pub answer: u64,
    /// How many moves or nodes the rules define, and which of the two.
    pub count: (u64, &'static str),
}

/// The heaps that leave 0 or 2 when divided by 7 are lost.
pub fn subtraction(last: u64) -> Work {
    Work {
        name: "subtraction",
        description: format!("losing positions of {{1, 3, 4}} to {}", grouped(last)),
        expression: format!("len(losing(subtraction({{1, 3, 4}}), n = 0..{last}))"),
        answer: (last + 1).div_ceil(7) + (last - 1).div_ceil(7),
        count: ([1, 3, 4].iter().map(|take| last + 1 - take).sum(), "moves"),
    }
}

/// Below a bound, whatever 9 can carry past it is won. Below that, whatever 2 must carry into the
/// won band is lost, and its start is the next bound. For 1000 this gives {4..6, 56..111}.
pub fn multiply(target: u64) -> Work {
    let mut bound = target;
    let mut lost = 0;
    while bound > 1 {
        let first_won = bound.div_ceil(9);
        bound = first_won.div_ceil(2);
        lost += first_won - bound;
    }
    Work {
        name: "multiply",
        description: format!("losing positions to {}", grouped(target)),
        expression: format!("len(losing(multiply({target}, {{2..9}}), n = 1..{}))", target - 1),
        answer: lost,
        count: (8 * (target - 1), "moves"),
    }
}

/// No formula for the values is known, so `sum` is what separate solvers agree on.
pub fn wythoff(last: u64, sum: u64) -> Work {
    let straight = last * (last + 1) * (last + 1);
    let diagonal = last * (last + 1) * (2 * last + 1) / 6;
    Work {
        name: "wythoff",
        description: format!("Grundy values to {0} x {0}", grouped(last)),
        expression: format!("sum(sum(row) for row in grundy(wythoff, a = 0..{last}, b = 0..{last}))"),
        answer: sum,
        count: (straight + diagonal, "moves"),
    }
}

/// The values have period 12 from 71 on (OEIS A002186). `last` must be at least 71.
pub fn kayles(last: u64) -> Work {
    const SUM_TO_71: u64 = 262;
    const FROM_72: [u64; 12] = [4, 1, 2, 8, 1, 4, 7, 2, 1, 8, 2, 7];
    Work {
        name: "kayles",
        description: format!("Grundy values to {}", grouped(last)),
        // With a second field no period is proved, so every value is computed.
        expression: format!("game row extends kayles {{ state spare = 0 }}; sum(grundy(row, n = 0..{last}))"),
        answer: SUM_TO_71 + (72..=last).zip(FROM_72.iter().cycle()).map(|(_, value)| value).sum::<u64>(),
        count: (last * (last + 1) / 2, "moves"),
    }
}

pub fn connect_four() -> Work {
    let by_depth = [7, 49, 343, 2401, 16_807, 117_649, 823_536, 5_673_234, 39_394_572];
    perft("connect_four", "connect_four", &by_depth)
}

/// OEIS A124004. Tables that give 24,571,284 also count the games that ended one move earlier.
pub fn othello() -> Work {
    let by_depth = [4, 12, 56, 244, 1396, 8200, 55_092, 390_216, 3_005_288, 24_571_056];
    perft("othello", "othello(8)", &by_depth)
}

/// The second player wins by 4 (Feinstein, 1993), and these moves start a perfect game.
pub fn othello_six() -> Work {
    let opening = "(2, 3), (4, 2), (5, 3), (2, 4), (4, 5), (3, 5), (1, 4), (1, 3)";
    Work {
        name: "othello_six",
        description: "the value of 6 x 6 after 8 moves".to_owned(),
        expression: format!("-value(after(othello(6, official = true), {opening}))"),
        answer: 4,
        count: (14_896_733, "nodes of the baseline"),
    }
}

/// The sum of 9! / k! for k from 0 to 9.
pub fn digits() -> Work {
    census("digits", "arrangements", "the digits 1..9", 986_410)
}

/// The total is what the Python script counts.
pub fn quicksort() -> Work {
    Work {
        name: "quicksort",
        description: "`cost(quicksort, 8)`".to_owned(),
        expression: "cost(quicksort, 8).mean * 40320".to_owned(),
        answer: 1_620_286,
        count: (1_620_286, "comparisons"),
    }
}

pub fn queens() -> Work {
    census("queens", "queens(12)", "12 queens", 856_189)
}

fn perft(name: &'static str, position: &str, by_depth: &[u64]) -> Work {
    let depth = by_depth.len();
    Work {
        name,
        description: format!("`perft` to depth {depth}"),
        expression: format!("perft({position}, {depth})"),
        answer: by_depth[depth - 1],
        count: (by_depth.iter().sum(), "moves"),
    }
}

fn census(name: &'static str, position: &str, puzzle: &str, nodes: u64) -> Work {
    Work {
        name,
        description: format!("`census` of {puzzle}"),
        expression: format!("census({position}).nodes"),
        answer: nodes,
        count: (nodes, "nodes"),
    }
}

/// The Python script finds the same number.
pub fn variants(target: u64) -> Work {
    Work {
        name: "variants",
        description: "`classes` of the 255 sets of factors".to_owned(),
        expression: format!(
            "len(classes([multiply({target}, s) for s in subsets(2..9) if len(s) > 0], n = 1..{target} - 1))"
        ),
        answer: 59,
        count: (8 * 128 * (target - 1), "moves"),
    }
}

/// Gangolli and Plambeck, 1989.
pub fn octal() -> Work {
    Work {
        name: "octal",
        description: "the period of 0.16, from 600,000 values".to_owned(),
        expression: "period(octal(\"0.16\"), n = 0..600_000).length".to_owned(),
        answer: 149_459,
        count: (600_000 * 600_000 / 4, "moves"),
    }
}

/// The positions are John Tromp's count, and the wins are what the baseline finds.
pub fn database() -> Work {
    Work {
        name: "database",
        description: "`tabulate` of Connect Four 5 x 5".to_owned(),
        expression: "let all = tabulate(connect_four(5, 5), \"db\"); all.wins * 10 ** 8 + all.positions".to_owned(),
        answer: 27_296_634 * 100_000_000 + 69_763_700,
        count: (69_763_700, "positions"),
    }
}
