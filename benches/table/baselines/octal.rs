//! The period of the octal game 0.16, by the quadratic loop. It may take one counter that stands alone, or two from
//! anywhere in a longer row.

use super::Cpu;

const LAST: usize = 600_000;

pub fn period(cpu: Cpu) -> u64 {
    let values = cpu.run(
        #[inline(always)]
        || {
            // The values stay below 32, so those seen fit in a lane of a vector, and the mirror lets both run forward.
            let mut values = vec![0u32; LAST + 1];
            let mut mirror = vec![0u32; LAST + 1];
            for n in 1..=LAST {
                let lefts = &values[..if n > 2 { n / 2 } else { 0 }];
                let pairs = lefts.iter().zip(&mirror[(LAST + 2 - n).min(LAST)..]);
                values[n] =
                    pairs.fold(u32::from(n == 1), |seen, (left, right)| seen | 1 << (left ^ right)).trailing_ones();
                assert!(values[n] < u32::BITS, "a Grundy value outgrew the word");
                mirror[LAST - n] = values[n];
            }
            values
        },
    );
    let tail = &values[LAST / 2..];
    (1..=LAST / 3).find(|&length| tail.iter().zip(&values[LAST / 2 - length..]).all(|(a, b)| a == b)).unwrap_or(0)
        as u64
}
