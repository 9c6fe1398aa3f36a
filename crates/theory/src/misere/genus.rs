//! Conway's genus: a game's Grundy value, and its misère Grundy values beside 0, 1, 2, ... Nim heaps of size 2.

use std::fmt;

use crate::nimbers::mex;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Genus {
    normal: u32,
    /// The last two alternate for ever.
    misere: Vec<u32>,
}

impl Genus {
    pub fn of_options(options: &[&Genus]) -> Genus {
        let first = if options.is_empty() { 1 } else { mex(options.iter().map(|option| option.beside(0))) };
        let mut misere = vec![first];
        let settled = options.iter().map(|option| option.misere.len()).max().unwrap_or(2);
        while misere.len() <= settled || misere[misere.len() - 1] != misere[misere.len() - 3] {
            let heaps = misere.len();
            // A move in a heap of 2 leaves one heap fewer, and maybe a heap of 1.
            let fewer = misere[heaps - 1];
            misere.push(mex(options.iter().map(|option| option.beside(heaps)).chain([fewer, fewer ^ 1])));
        }
        while matches!(misere[..], [.., earlier, _, last] if earlier == last) {
            misere.pop();
        }
        Genus { normal: mex(options.iter().map(|option| option.normal)), misere }
    }

    /// The misère Grundy value beside so many heaps of 2.
    pub fn beside(&self, heaps: usize) -> u32 {
        let last = self.misere.len() - 1;
        self.misere[if heaps <= last { heaps } else { last - (heaps - last) % 2 }]
    }
}

impl fmt::Display for Genus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let values: Vec<_> = self.misere.iter().map(u32::to_string).collect();
        match values.iter().all(|value| value.len() == 1) {
            true => write!(f, "{}^{}", self.normal, values.concat()),
            false => write!(f, "{}^({})", self.normal, values.join(",")),
        }
    }
}
