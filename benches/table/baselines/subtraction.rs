//! The losing positions of the subtraction game {1, 3, 4}, as a bit set.

use super::Cpu;

const LAST: usize = 100_000_000;
const TAKES: [usize; 3] = [1, 3, 4];

pub fn count_losing(cpu: Cpu) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            let mut lost = vec![0u64; LAST / 64 + 1];
            // `recent[k - 1]` is 1 if `n - k` is lost. Reading the table back instead would wait on
            // the store just made, which takes twice as long.
            let mut recent = [0; 4];
            for (index, word) in lost.iter_mut().enumerate() {
                for n in index * 64..(index * 64 + 64).min(LAST + 1) {
                    let mut wins = 0;
                    for take in TAKES {
                        if take <= n {
                            wins |= recent[take - 1];
                        }
                    }
                    recent = [wins ^ 1, recent[0], recent[1], recent[2]];
                    *word = *word * 2 + recent[0];
                }
            }
            lost.iter().map(|word| u64::from(word.count_ones())).sum()
        },
    )
}
