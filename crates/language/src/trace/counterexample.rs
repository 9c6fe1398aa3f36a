//! Tries a sort on every short list, with every sequence of draws.

use hissho_base::{Diagnostic, Result, limits};

use super::{Draws, Ending, Sort, too_many_runs};
use crate::value::Value;

pub fn counterexample(sort: &Sort, longest: usize) -> Result<Option<Value>> {
    let mut observer = sort.observer(Draws::every());
    let mut runs = 0u64;
    // A wrong call is the caller's mistake, and would otherwise pass for a failure on the empty list.
    sort.host.world().program.functions[sort.id].signature.bind([(None, ())])?;
    for length in 0..=longest {
        let refusal = || {
            let hint = format!("it sorts every list of fewer than {length} items");
            too_many_runs(format!("trying `{}` on lists of {length} items", sort.name())).hint(hint)
        };
        if (length as u64).saturating_pow(length as u32).saturating_add(runs) > limits::SORT_RUNS {
            return Err(refusal());
        }
        let mut ranks = vec![0; length];
        loop {
            let input = || Value::list(ranks.iter().map(|rank| rank + 1));
            let mut sorted = ranks.clone();
            sorted.sort_unstable();
            let sorted = Value::list(sorted.into_iter().map(|rank| rank + 1));
            loop {
                // Nothing is counted, so the items need no marks.
                let ending = sort.run(&mut observer, input().to_vec()?)?;
                runs += 1;
                if !matches!(ending, Ending::Returned { items, .. } if items == sorted) {
                    return Ok(Some(input()));
                } else if observer.draws.odds().is_none() {
                    return Err(endless_draws(sort, &input()));
                } else if runs > limits::SORT_RUNS {
                    return Err(refusal());
                } else if !observer.draws.advance() {
                    break;
                }
            }
            let Some(at) = ranks.iter().rposition(|&rank| rank + 1 < length) else { break };
            ranks[at] += 1;
            ranks[at + 1..].fill(0);
        }
    }
    Ok(None)
}

fn endless_draws(sort: &Sort, input: &Value) -> Diagnostic {
    too_many_runs(format!("following every draw of `{}` on {}", sort.name(), input.brief()))
        .hint("it may go on drawing for any length of time, so no finite number of runs covers it")
}
