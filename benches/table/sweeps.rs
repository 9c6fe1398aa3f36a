//! Sweeps whose moves need not all be tried, and one whose moves must.

use crate::report::grouped;
use crate::work::{self, Work};

const HALF: &str = "game half { state n = 0; move take(k in 1..n // 2) { n -= k } }";

/// The pairs are the floors of `k` times the golden ratio and its square (Wythoff, 1907).
pub fn wythoff_lost(name: &'static str, last: u64) -> Work {
    let pairs = (1u64..).take_while(|k| (3 * k + (5 * k * k).isqrt()) / 2 <= last).count() as u64;
    Work {
        name,
        description: format!("losing positions to {0} x {0}", grouped(last)),
        expression: format!("len(losing(wythoff, a = 0..{last}, b = 0..{last}))"),
        answer: 2 * pairs + 1,
        count: work::wythoff(last, 0).count,
    }
}

/// An even heap has half its size, and an odd one the value of its half (Levine, 2006).
pub fn at_most_half(name: &'static str, last: u64) -> Work {
    Work {
        name,
        description: format!("Grundy values of taking at most half, to {}", grouped(last)),
        expression: format!("{HALF}; sum(grundy(half, n = 0..{last}))"),
        answer: (0..=last).map(|heap| heap >> heap.trailing_ones() >> 1).sum(),
        count: (last * last / 4, "moves"),
    }
}

/// This and the next two answers are those of the baselines.
pub fn squares() -> Work {
    let last = 10_000_000u64;
    Work {
        name: "squares",
        description: "losing positions of subtract a square, to 10,000,000".to_owned(),
        expression: format!(
            "game squares {{ state n = 0; move take(k in 1..isqrt(n)) {{ n -= k * k }} }}; len(losing(squares, n = 0..{last}))"
        ),
        answer: 69_489,
        count: ((1..=last.isqrt()).map(|root| last + 1 - root * root).sum(), "moves"),
    }
}

pub fn unequal_heaps() -> Work {
    Work {
        name: "unequal",
        description: "Grundy's game to 30,000".to_owned(),
        expression: "game unequal { state n = 0; move cut(k in 1..(n - 1) // 2) { split n = [k, n - k] } }; \
            sum(grundy(unequal, n = 0..30_000))"
            .to_owned(),
        answer: 1_466_458,
        count: (29_999 * 29_999 / 4, "moves"),
    }
}

pub fn shared_bit() -> Work {
    Work {
        name: "shared_bit",
        description: "Grundy values where the amount shares a bit with the heap, to 30,000".to_owned(),
        expression: "game bit { state n = 0; move take(k in 1..n) if k & n != 0 { n -= k } }; \
            sum(grundy(bit, n = 0..30_000))"
            .to_owned(),
        answer: 64_773_634,
        count: (30_000 * 30_001 / 2, "moves"),
    }
}

/// The lost heaps are the Fibonacci numbers (Whinihan, 1963).
pub fn fibonacci(name: &'static str, heaps: &str) -> Work {
    Work {
        name,
        description: "Fibonacci Nim to 3,000, against the same downward".to_owned(),
        expression: format!(
            "game fib {{ state n = 2; state limit = n - 1; move take(k in 1..min(n, limit)) {{ n -= k; limit = min(2 * k, n) }} }}; \
            len(losing(fib, n = {heaps}))"
        ),
        answer: 16,
        count: (3_000 * 3_000 * 3_000 / 6, "moves"),
    }
}

/// They lie in 10..18, 163..324 and 2917..5832.
pub fn targets(name: &'static str, expression: &str) -> Work {
    Work {
        name,
        description: format!("`{expression}`"),
        expression: expression.to_owned(),
        answer: 9 + 162 + 2_916,
        count: (9_999, "variants"),
    }
}

pub fn heaps_one_by_one() -> Work {
    let expression = "count(outcome(subtraction(n = n)) == loss for n in 0..5_000_000)".to_owned();
    Work { name: "one_by_one", description: format!("`{expression}`"), expression, ..work::subtraction(5_000_000) }
}
