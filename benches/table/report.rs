//! Judges measurements against their bars, and words them as rows of a Markdown table.

use std::time::Duration;

use crate::cases::{Bar, Case};
use crate::child::Usage;

const MEGABYTE: u64 = 1_000_000;

pub const HEADER: &str = "\
| case | work | Hissho | baseline | ratio | at most | bar | count | Hissho memory | baseline memory |
|---|---|--:|--:|--:|--:|---|--:|--:|--:|";

pub const LEGEND: &str = "\
Times are processor time, user and system, of the whole process: the best of several rounds.
The ratio is Hissho's time over the baseline's. Memory is the peak resident size.
The count is the moves or nodes that the rules define for the work.";

/// The case's row for time, and one more for memory if it has a bar for that.
pub fn rows(case: &Case, hissho: Usage, baseline: Usage) -> String {
    let ratio = hissho.time.div_duration_f64(baseline.time);
    let (limit, bar) = match case.bar {
        Bar::Times(factor) => (baseline.time * factor, factor.to_string()),
        Bar::Fraction(divisor) => (baseline.time / divisor, format!("1/{divisor}")),
        Bar::Plus(extra) => (baseline.time + extra, time(baseline.time + extra)),
    };
    let ratio = match case.bar {
        Bar::Fraction(_) => format!("1/{:.1}", ratio.recip()),
        Bar::Times(_) | Bar::Plus(_) => format!("{ratio:.2}"),
    };
    let count = match case.count {
        Some((count, unit)) => format!("{} {unit}", grouped(count)),
        None => String::new(),
    };
    let time_row = row([
        &case.name,
        &case.work,
        &time(hissho.time),
        &time(baseline.time),
        &ratio,
        &bar,
        verdict(hissho.time <= limit),
        &count,
        &memory(hissho.peak_bytes),
        &memory(baseline.peak_bytes),
    ]);
    match case.max_megabytes {
        Some(most) => format!("{time_row}\n{}", memory_row(case, hissho, most * MEGABYTE)),
        None => time_row,
    }
}

fn memory_row(case: &Case, hissho: Usage, limit: u64) -> String {
    let peak = memory(hissho.peak_bytes);
    let bar = memory(limit);
    let met = verdict(hissho.peak_bytes < limit);
    let work = "its memory";
    row([&case.name, work, "", "", "", &bar, met, "", &peak, ""])
}

fn row(cells: [&str; 10]) -> String {
    format!("| {} |", cells.join(" | "))
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "**missed**" }
}

fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ ..0.1 => format!("{:.1} ms", seconds * 1e3),
        seconds @ ..1.0 => format!("{:.0} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

fn memory(bytes: u64) -> String {
    format!("{} MB", bytes.div_ceil(MEGABYTE))
}

pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
