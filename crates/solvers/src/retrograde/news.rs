//! The positions that one pass has decided, as a Bloom filter. The next pass need only look at their parents.
//!
//! It holds all their images, so a child is tested without its canonical key, and without leaving the cache.

use hissho_rules::{Key, Rules};

use crate::table::hash;

const KEYS_FOR_A_WORD: usize = 2;

pub struct News {
    /// Their number is a power of two.
    words: Vec<u64>,
}

impl News {
    /// Nothing if the rules cannot list images.
    pub fn of<K: Key>(rules: &dyn Rules<K>, decided: &[K]) -> Option<News> {
        let mut images = Vec::new();
        let mut news = None;
        for &key in decided {
            images.clear();
            rules.list_images(key, &mut images)?;
            let words = (decided.len() * images.len() / KEYS_FOR_A_WORD).next_power_of_two();
            let news = news.get_or_insert_with(|| News { words: vec![0; words] });
            for image in &images {
                let (word, bits) = news.place(image);
                news.words[word] |= bits;
            }
        }
        news
    }

    #[inline(always)]
    fn place<K: Key>(&self, key: &K) -> (usize, u64) {
        let hash = hash(key);
        let bits = 1 << (hash >> 58) | 1 << (hash >> 52 & 63) | 1 << (hash >> 46 & 63) | 1 << (hash >> 40 & 63);
        ((hash ^ hash >> 20) as usize & (self.words.len() - 1), bits)
    }

    #[inline(always)]
    pub fn may_hold<K: Key>(&self, key: &K) -> bool {
        let (word, bits) = self.place(key);
        self.words[word] & bits == bits
    }
}
