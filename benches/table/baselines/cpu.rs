//! Gives the baselines the bit instructions that Hissho's generated code takes from the host.

/// Whether the processor has POPCNT, LZCNT, BMI1 and BMI2.
#[derive(Clone, Copy)]
pub struct Cpu {
    #[cfg(target_arch = "x86_64")]
    bit_instructions: bool,
}

impl Cpu {
    pub fn detect() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            bit_instructions: is_x86_feature_detected!("popcnt")
                && is_x86_feature_detected!("lzcnt")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2"),
        }
    }

    /// Calls `work`, compiled for this processor. Only what is inlined gets the instructions, so
    /// mark the closure and its callees `#[inline(always)]`, and recurse through here.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self.bit_instructions {
            // SAFETY: only `detect` sets the flag, after finding each of the features.
            return unsafe { with_bit_instructions(work) };
        }
        portable(work)
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "popcnt,lzcnt,bmi1,bmi2")]
fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(never)]
fn portable<T>(work: impl FnOnce() -> T) -> T {
    work()
}
