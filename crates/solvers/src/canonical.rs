//! Canonical forms, depth first with a table. A position is asked for both players' moves, and a move that splits is worth
//! the sum of its parts.

use hissho_base::memory;
use hissho_rules::{AGAIN, Edge, Halt, Key, NO_PART, Nature, Rules, Step};
use hissho_theory::forms::{Form, LEFT, Options, RIGHT, with_forms};

use super::path::Path;
use super::table::Table;
use crate::Knowledge;

/// No such game has `again`, so its flag is free to mark Right's moves.
const BY_RIGHT: u64 = AGAIN;

/// Its keys have Left to move, and its edges keep the child's own turn.
struct BothSides<'a, K>(&'a mut dyn Rules<K>);

fn require_loss<K>(value: Option<i64>, key: K) -> Step<(), K> {
    if value.is_some_and(|value| value != -1) { Err(Halt::NotLost(key).into()) } else { Ok(()) }
}

impl<K: Key> Rules<K> for BothSides<'_, K> {
    fn nature(&self) -> Nature {
        self.0.nature()
    }

    fn ending(&mut self, key: K) -> Step<Option<i64>, K> {
        let passed = self.0.with_turn(key, RIGHT)?;
        require_loss(self.0.ending(passed)?, passed)?;
        self.0.ending(key).and_then(|value| require_loss(value, key).map(|()| value))
    }

    fn expand(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        let first = edges.len();
        let passed = self.0.with_turn(key, RIGHT)?;
        require_loss(self.0.expand(key, edges)?, key)?;
        let middle = edges.len();
        require_loss(self.0.expand(passed, edges)?, passed)?;
        edges[middle..].iter_mut().for_each(|edge| edge.flags |= BY_RIGHT);
        Ok((edges.len() == first).then_some(-1))
    }
}

struct FormFrame<K> {
    /// Where this node's options start among those of the whole path.
    first: usize,
    /// Of the parts so far of the current move.
    sum: Form,
    /// The key that was asked for, of which the frame's is the canonical key.
    asked: K,
}

struct Search<'a, K> {
    rules: BothSides<'a, K>,
    table: &'a mut Table<K, Form>,
    is_symmetric: bool,
    path: Path<K, FormFrame<K>>,
    options: Vec<(Form, usize)>,
}

pub fn solve<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    is_symmetric: bool,
) -> Step<Form, K> {
    search(rules, &mut knowledge.forms, root, is_symmetric)
}

/// `is_symmetric` says whether the symmetries do the same whoever is to move.
fn search<K: Key>(rules: &mut dyn Rules<K>, table: &mut Table<K, Form>, root: K, is_symmetric: bool) -> Step<Form, K> {
    let has_ended = rules.ending(root)?.is_some();
    let mut search = Search { rules: BothSides(rules), table, is_symmetric, path: Path::new(), options: Vec::new() };
    let mut returned = search.enter(root, has_ended)?;
    loop {
        if let Some(form) = returned {
            let Some((edge, node)) = search.path.current() else { return Ok(form) };
            node.sum = if node.sum == Form::ZERO { form } else { with_forms(|forms| forms.sum(node.sum, form))? };
            if edge.ends_move() {
                memory::push(
                    &mut search.options,
                    (std::mem::take(&mut node.sum), usize::from(edge.flags & BY_RIGHT != 0)),
                )?;
            }
        }
        returned = match search.path.advance() {
            Some((edge, _)) if edge.flags & NO_PART != 0 => Some(Form::ZERO),
            Some((edge, _)) => search.enter(edge.to, edge.ending().is_some())?,
            None => Some(search.leave()?),
        };
    }
}

impl<K: Key> Search<'_, K> {
    /// Gives the form if it needs no search.
    #[inline]
    fn enter(&mut self, key: K, has_ended: bool) -> Step<Option<Form>, K> {
        let asked = self.rules.0.with_turn(key, LEFT)?;
        if let Some(&form) = self.table.get(&asked) {
            return Ok(Some(form));
        }
        let key = if self.is_symmetric && !has_ended { self.rules.0.canonical_key(asked)? } else { asked };
        let node = FormFrame { first: self.options.len(), sum: Form::ZERO, asked };
        let form = match self.table.get(&key).copied() {
            Some(form) => Some(form),
            None if has_ended => self.rules.ending(key)?.map(|_| Form::ZERO),
            None => self.path.enter(&mut self.rules, key, || node)?.map(|_| Form::ZERO),
        };
        form.into_iter().try_for_each(|form| self.table.insert(asked, form).map(drop))?;
        Ok(form)
    }

    fn leave(&mut self) -> Step<Form, K> {
        let frame = self.path.leave().expect("the search ends when the root is left");
        let mut sides = [Options::new(), Options::new()];
        self.options.drain(frame.data.first..).for_each(|(form, side)| sides[side].push(form));
        let form = with_forms(|forms| forms.simplified(sides))?;
        self.table.insert(frame.key, form)?;
        self.table.insert(frame.data.asked, form)?;
        Ok(form)
    }
}
