//! The databases that `tabulate` has opened, and the answers that they give.

use std::sync::Arc;

use hissho_base::Result;
use hissho_database::Database;
use hissho_language::value::Position;

use crate::Engine;
use crate::cache::stored_keys::StoredKeys;

pub struct Tabulated {
    keys: StoredKeys,
    database: Database,
}

pub fn keep_database(engine: &Engine, keys: StoredKeys, database: Database) {
    let mut databases = engine.cache.databases.borrow_mut();
    databases.retain(|known| known.keys.root != keys.root);
    databases.push(Arc::new(Tabulated { keys, database }));
}

/// The value and the remoteness of a position, if a database has it.
pub fn tabulated(engine: &Engine, position: &Position) -> Result<Option<(i64, Option<u64>)>> {
    let databases = engine.cache.databases.borrow().clone();
    for Tabulated { keys, database } in databases.iter().map(|it| &**it) {
        let is_root = keys.root == *position && keys.key(position)?.is_some();
        let Some(stored) = (if is_root { Some(database.totals.root) } else { keys.find(database, position)? }) else {
            continue;
        };
        let game = engine.features(position);
        return Ok(Some(match stored {
            _ if game.scores.is_some() => (stored, None),
            ..=0 if game.is_puzzle => (-1, None),
            _ => (stored.signum(), stored.unsigned_abs().checked_sub(1)),
        }));
    }
    Ok(None)
}
