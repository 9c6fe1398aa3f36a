//! Words measurements as rows of a Markdown table.

use std::time::Duration;

use crate::cases::Case;
use crate::child::Usage;

const MEGABYTE: u64 = 1_000_000;

pub const HEADER: &str = "\
| case | work | Hissho | baseline | ratio | count | Hissho memory | baseline memory |
|---|---|--:|--:|--:|--:|--:|--:|";

pub const LEGEND: &str = "\
Times are processor time, user and system, of the whole process: the best of several rounds.
The ratio is Hissho's time over the baseline's. Memory is the peak resident size.
The count is the moves or nodes that the rules define for the work.";

pub fn row(case: &Case, hissho: Usage, baseline: Usage) -> String {
    let ratio = match hissho.time.div_duration_f64(baseline.time) {
        ratio @ ..0.05 => format!("1/{:.0}", ratio.recip()),
        ratio => format!("{ratio:.2}"),
    };
    let count = case.count.map(|(count, unit)| format!("{} {unit}", grouped(count))).unwrap_or_default();
    let cells = [
        case.name.clone(),
        case.work.clone(),
        time(hissho.time),
        time(baseline.time),
        ratio,
        count,
        memory(hissho.peak_bytes),
        memory(baseline.peak_bytes),
    ];
    format!("| {} |", cells.join(" | "))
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
