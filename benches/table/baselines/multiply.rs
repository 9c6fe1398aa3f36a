//! The losing positions of Multiplying, as a bit set filled from the target down.

use std::hint::{black_box, cold_path};

use super::Cpu;

const TARGET: usize = 100_000_000;
const FACTORS: [usize; 8] = [2, 3, 4, 5, 6, 7, 8, 9];

pub fn count_losing(cpu: Cpu) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            let mut lost = vec![0u64; TARGET.div_ceil(64)];
            let mut count = 0;
            for n in (1..TARGET).rev() {
                // Knowing the range of `n`, the compiler would skip the larger factors' tests.
                let n = black_box(n);
                let mut wins = 0;
                for factor in FACTORS {
                    let child = n * factor;
                    if child >= TARGET {
                        wins = 1;
                    } else {
                        // Only one child in four is below the target.
                        cold_path();
                        wins |= lost[child / 64] >> (child % 64);
                    }
                }
                if wins & 1 == 0 {
                    lost[n / 64] |= 1 << (n % 64);
                    count += 1;
                }
            }
            count
        },
    )
}
