//! Keeps a walk over a value from going through a shared part again and again.
//!
//! `[[[1] * 1000] * 1000] * 1000` holds three lists, and a plain walk would meet a billion items.

use std::sync::Arc;

use hashbrown::HashSet;

use super::Value;

/// Most walks end sooner, and pay for no table.
const ITEMS_BEFORE_REMEMBERING: usize = 4_096;

/// For a walk that ends at its first find, so that whatever it meets again has nothing to find.
#[derive(Default)]
pub struct Visits {
    items: usize,
    seen: Option<HashSet<[usize; 2]>>,
}

/// Of a collection that is held more than once. Any other may be a temporary, whose address is used again.
fn shared_address(value: &Value) -> Option<usize> {
    fn address<T>(shared: &Arc<T>) -> Option<usize> {
        (Arc::strong_count(shared) > 1).then(|| Arc::as_ptr(shared).addr())
    }
    match value {
        Value::Tuple(items) => address(items),
        Value::List(list) => address(list),
        Value::Set(set) => address(set),
        Value::Map(map) => address(map),
        _ => None,
    }
}

impl Visits {
    /// A walk over one value gives it twice.
    #[inline]
    pub fn is_repeat(&mut self, left: &Value, right: &Value) -> bool {
        let Some(size) = left.to_size() else { return false };
        self.items = self.items.saturating_add(size);
        self.items > ITEMS_BEFORE_REMEMBERING && self.remember(left, right)
    }

    #[cold]
    fn remember(&mut self, left: &Value, right: &Value) -> bool {
        let Some(pair) = shared_address(left).zip(shared_address(right)) else { return false };
        !self.seen.get_or_insert_default().insert(pair.into())
    }
}
