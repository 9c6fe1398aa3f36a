//! Moves that take a member of a set and then a few constants, such as a piece and a direction.
//!
//! For each choice of the constants, one mask has the members with which the move is legal. Members that are in no mask
//! are never visited, and the others keep their order.

use hissho_language::check::tree::{Expr, Pattern};
use hissho_language::value::Value;

use super::bits::zeros;
use super::iterate::Source;
use super::masks::Members;
use super::sets::Bits;
use super::val::{Val, Words};
use super::{Flow, Lowerer};
use crate::ir::{FALSE, Op};
use crate::types::Domain;

const MOST_CHOICES: usize = 16;

pub struct Choices {
    pub domain: Domain,
    /// The set of the members that have a move.
    pub movers: Val,
    /// The constants, and their mask.
    pub masks: Vec<(Vec<Value>, Words)>,
}

impl Lowerer<'_> {
    /// Only where the masks settle all the tests.
    pub fn choices(
        &mut self,
        source: &Source,
        first: &Pattern,
        later: &[(Pattern, Expr)],
        tests: &[&Expr],
    ) -> Flow<Option<Choices>> {
        let Source::Collection(collection) = source else { return Ok(None) };
        if later.is_empty() || tests.is_empty() || self.is_worth_unrolling(collection) {
            return Ok(None);
        }
        self.attempt(|this| {
            let Some(rows) = this.constant_rows(later)? else { return Ok(None) };
            let Some(Members { bits, are_in_order: true }) = this.members_of(collection)? else { return Ok(None) };
            let mut masks = Vec::new();
            let mut movers = zeros(bits.words.len());
            for row in rows {
                let mut legal = Bits { domain: bits.domain.clone(), words: bits.words.clone() };
                let mut unsettled = tests.to_vec();
                this.scoped(|this| {
                    later
                        .iter()
                        .zip(&row)
                        .try_for_each(|((pattern, _), it)| this.bind(pattern, Val::of(it.clone())))?;
                    this.narrow(&mut legal, first, &mut unsettled)
                })?;
                if !unsettled.is_empty() {
                    return Ok(None);
                }
                movers = this.bitwise(&movers, Op::Or, &legal.words);
                masks.push((row, legal.words));
            }
            let movers = this.set_of(bits.domain.clone(), &movers, FALSE);
            Ok(Some(Choices { domain: bits.domain, movers, masks }))
        })
    }

    /// All values of the arguments in order, if they are constants and few enough to write out.
    fn constant_rows(&mut self, arguments: &[(Pattern, Expr)]) -> Flow<Option<Vec<Vec<Value>>>> {
        let mut rows = vec![Vec::new()];
        for (_, collection) in arguments {
            let uses = self.uses_of(collection);
            if !uses.is_pure() || !uses.locals.is_empty() {
                return Ok(None);
            }
            let collection = self.eval(collection)?;
            let is_short = self.is_worth_unrolling(&collection);
            let Some(Ok(items)) = collection.constant().filter(|_| is_short).map(Value::to_vec) else {
                return Ok(None);
            };
            let longer =
                |row: Vec<Value>| items.iter().map(move |item| [&row[..], std::slice::from_ref(item)].concat());
            rows = rows.into_iter().flat_map(longer).collect();
            if rows.len() > MOST_CHOICES {
                return Ok(None);
            }
        }
        Ok(Some(rows))
    }
}
