//! The Grundy values of Kayles. They stay small, so the values seen fit in one word.

use super::Cpu;

const LAST: usize = 20_000;

pub fn sum_grundy(cpu: Cpu) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            let mut values = vec![0u32; LAST + 1];
            for n in 0..=LAST {
                let mut seen = 0;
                for knocked in 1..=n.min(2) {
                    seen |= split_values(&values[..=n - knocked]);
                }
                values[n] = seen.trailing_ones();
                assert!(values[n] < u64::BITS, "a Grundy value outgrew the word");
            }
            values.into_iter().map(u64::from).sum()
        },
    )
}

/// The set of values of the two rows that `values.len() - 1` pins can form, the shorter on the left.
#[inline(always)]
fn split_values(values: &[u32]) -> u64 {
    let lefts = &values[..values.len().div_ceil(2)];
    let rights = values.iter().rev();
    lefts.iter().zip(rights).fold(0, |seen, (left, right)| seen | 1 << (left ^ right))
}
