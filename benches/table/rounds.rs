//! Times the two sides of a case. They take turns, so that a busy spell slows both, and the best
//! time of each counts, since noise only ever adds.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::Result;
use crate::cases::{Answer, Case};
use crate::child::{self, Usage};

const MIN_ROUNDS: u32 = 3;
const MAX_ROUNDS: u32 = 100;
/// Rounds go on until this has passed, which gives the short cases more of them.
const BUDGET: Duration = Duration::from_secs(6);

/// Hissho's usage and the baseline's: the least time and the most memory of any round.
pub fn measure(case: &Case) -> Result<(Usage, Usage)> {
    let mut hissho_command = case.hissho.program.command()?;
    let mut baseline_command = case.baseline.program.command()?;
    let mut round = || -> Result<(Usage, Usage)> {
        Ok((
            run_checked(&mut hissho_command, &case.hissho.answer)?,
            run_checked(&mut baseline_command, &case.baseline.answer)?,
        ))
    };

    let start = Instant::now();
    let mut kept = round()?;
    for done in 1..MAX_ROUNDS {
        if done >= MIN_ROUNDS && start.elapsed() >= BUDGET {
            break;
        }
        let (hissho, baseline) = round()?;
        kept = (merge(kept.0, hissho), merge(kept.1, baseline));
    }
    Ok(kept)
}

fn run_checked(command: &mut Command, answer: &Answer) -> Result<Usage> {
    let (output, usage) = child::run(command)?;
    let (right, expected) = match answer {
        Answer::Exactly(text) => (output == *text, format!("`{text}`")),
        Answer::Containing(text) => (output.contains(text), format!("text with `{text}`")),
    };
    if !right {
        return Err(format!("{command:?} printed `{output}`; expected {expected}").into());
    }
    Ok(usage)
}

fn merge(a: Usage, b: Usage) -> Usage {
    Usage { time: a.time.min(b.time), peak_bytes: a.peak_bytes.max(b.peak_bytes) }
}
