//! Maps whose keys come and go, and graphs that a comprehension makes. Both are planes with a bit for each possible key.

use std::collections::BTreeMap;
use std::sync::Arc;

use hissho_language::check::Builtin;
use hissho_language::check::tree::{Callee, Collect, Expr, ExprKind};
use hissho_language::value::{Kind, Value};

use super::bits::{constant, zeros};
use super::expressions::is_inert;
use super::iterate::{Filter, Source};
use super::masks::{Ask, Members};
use super::sets::Bits;
use super::val::{Val, Words};
use super::{Flow, Lowerer, Stop};
use crate::ir::decision::Decision;
use crate::ir::{FALSE, Interval, Op, TRUE, Word};
use crate::types::{Domain, GraphType, MOST_BITS, PartialMapType, Shape, Type};

/// A comprehension over more constant keys is not written out.
const MOST_WRITTEN_OUT: usize = 64;

/// The type, the keys that are there, and the planes of the codes.
fn planes(map: &Val) -> (&PartialMapType, &[Word], Vec<&[Word]>) {
    let Type::PartialMap(ty) = &map.ty else { unreachable!("the caller has matched on the type") };
    let (keys, codes) = map.words.split_at(ty.keys.words());
    (ty, keys, codes.chunks(keys.len()).collect())
}

/// Whether each value of the first type that the second has too has the same code in both.
fn share_codes(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Int(a), Type::Int(b)) => a.bias() == b.bias() && (b.covers(*a) || b.count().is_power_of_two()),
        _ => a == b,
    }
}

impl<'a> Lowerer<'a> {
    /// As a set.
    pub fn keys_of(&mut self, map: &Val) -> Val {
        let (ty, keys, _) = planes(map);
        self.set_of(ty.keys.clone(), keys, FALSE)
    }

    pub fn find_key(&mut self, map: &Val, key: &Val) -> Flow<(Word, Word)> {
        let (ty, keys, _) = planes(map);
        let (index, is_possible) = self.locate(key, &ty.keys)?;
        let is_set = self.bit_at(keys, index);
        Ok((index, self.ir.and(is_possible, is_set)))
    }

    /// Where a grid or a map holds this value, if `list` asks for its values. No list is made.
    pub fn places_among(&mut self, list: &Expr, wanted: &Val) -> Flow<Option<Words>> {
        let ExprKind::Call(call) = &list.kind else { return Ok(None) };
        if !matches!(call.callee, Callee::Builtin(Builtin::Values)) || !is_inert(list) {
            return Ok(None);
        }
        self.attempt(|this| {
            let container = this.eval(&call.arguments[0].value)?;
            let (all, words) = match &container.ty {
                Type::Grid(..) => {
                    return this.holding(&container, wanted).and_then(|cells| Ok(this.cells(&cells)?.map(|it| it.1)));
                }
                Type::PartialMap(map) => (map.keys.clone(), planes(&container).1.into()),
                _ => return Ok(None),
            };
            let holds =
                &mut |this: &mut Self, key| this.index(&container, &key).and_then(|value| this.equal(&value, wanted));
            let sifted = if all.len() > 1 { this.sift(list.span, &Bits { domain: all, words }, holds)? } else { None };
            Ok(sifted.filter(|sifted| sifted.is_exact).map(|sifted| sifted.bits))
        })
    }

    /// At the index of a key that is there.
    pub fn value_at(&mut self, map: &Val, index: Word) -> Val {
        let (ty, _, planes) = planes(map);
        let code = self.code_at(&planes, index);
        self.decoded(&[code], &ty.item)
    }

    /// The values of a map that must have just these keys.
    pub fn items_at_all(&mut self, map: &Val, keys: &Domain) -> Flow<Vec<Val>> {
        let size = self.length(map)?.ok_or(Stop::Diverged)?;
        self.ir.require(size, Interval::point(keys.len() as i64))?;
        keys.iter().map(|key| self.index(map, &Val::of(key))).collect()
    }

    fn with_code(&mut self, ty: &PartialMapType, words: &[Word], key: &Val, val: &Val) -> Flow<Words> {
        let (index, is_possible) = self.locate(key, &ty.keys)?;
        self.ir.fail_unless(is_possible)?;
        let code = self.code_of(val, &ty.item, 1)?[0];
        let place = self.single_bit(index, TRUE, ty.keys.words());
        let (keys, codes) = words.split_at(place.len());
        let mut changed = self.bitwise(keys, Op::Or, &place);
        changed.extend(self.repainted(codes, &place, code).into_iter().flatten());
        Ok(changed)
    }

    fn partial_map(&mut self, ty: PartialMapType, words: &[Word]) -> Val {
        let ty = Type::from(ty);
        let words = words.iter().zip(ty.ranges()).map(|(&word, range)| self.ir.assume(word, range)).collect();
        self.make(ty, words)
    }

    /// An opened map with this value at a key that may be new.
    pub fn with_entry(&mut self, map: &Val, key: &Val, val: &Val) -> Flow<Option<Val>> {
        if let (Type::Product(Shape::Map(keys), _), Some(key)) = (&map.ty, key.constant().filter(|_| key.ty.is_plain()))
        {
            let entries = keys.iter().zip(self.parts(map)).chain([(key.clone(), val.clone())]);
            return Ok(Some(fixed_map(entries.collect())));
        }
        let Some(ty) = self.map_type_with(&map.ty, &key.ty, &val.ty) else { return Ok(None) };
        let words = self.words_as(map, &ty.clone().into())?;
        let words = self.with_code(&ty, &words, key, val)?;
        Ok(Some(self.partial_map(ty, &words)))
    }

    fn map_type_with(&self, map: &Type, key: &Type, val: &Type) -> Option<PartialMapType> {
        let (mut keys, mut item) = map.as_map()?;
        let is_settled = matches!(map, Type::PartialMap(map) if map.is_settled);
        if !is_settled || self.style.is_wary || matches!(key, Type::Const(_)) {
            keys = keys.union(&Domain::sorted(key.values(4 * MOST_BITS)?, MOST_BITS)?, MOST_BITS)?;
        }
        if !is_settled || !self.is_likely_to_fit(val, &item) {
            item = item.join(val);
        }
        Some(PartialMapType { is_settled, ..PartialMapType::new(keys, &item)? })
    }

    pub fn as_partial_map(&mut self, map: &Val, ty: &PartialMapType) -> Flow<Option<Words>> {
        let ranges = Type::from(ty.clone()).ranges();
        let words = match &map.ty {
            Type::PartialMap(own) if share_codes(&own.item, &ty.item) => self.with_other_planes(map, ty)?,
            Type::PartialMap(_) if let Some(recoded) = self.recoded(map, ty)? => {
                self.words_as(&recoded, &ty.clone().into())?
            }
            Type::PartialMap(_) | Type::Product(Shape::Map(_), _) => {
                let all = self.push(Val::raw(&zeros(ranges.len())));
                self.each_written_out(map, &mut |this, key, _| {
                    let val = this.index(map, &key)?;
                    let so_far = this.get(all);
                    let so_far = this.raw_words(&so_far, ranges.len())?;
                    this.with_code(ty, &so_far, &key, &val).map(|words| this.set(all, Val::raw(&words)))
                })?;
                let all = self.pop(all);
                self.raw_words(&all, ranges.len())?
            }
            _ => return Ok(None),
        };
        Ok(Some(words.into_iter().zip(ranges).map(|(word, range)| self.ir.assume(word, range)).collect()))
    }

    /// For other keys, and codes of another length.
    fn with_other_planes(&mut self, map: &Val, ty: &PartialMapType) -> Flow<Words> {
        let (own, keys, codes) = planes(map);
        let (mut words, has_others) = self.rebased(keys, &own.keys, &ty.keys)?;
        self.ir.fail_if(has_others)?;
        for plane in codes.iter().take(ty.item_bits) {
            words.extend(self.rebased(plane, &own.keys, &ty.keys)?.0);
        }
        let is_too_long = self.has_any(&codes.get(ty.item_bits..).unwrap_or_default().concat());
        self.ir.fail_if(is_too_long)?;
        words.resize((1 + ty.item_bits) * ty.keys.words(), 0.into());
        Ok(words)
    }

    fn recoded(&mut self, map: &Val, ty: &PartialMapType) -> Flow<Option<Val>> {
        let (own, keys, _) = planes(map);
        let keys = Bits { domain: own.keys.clone(), words: keys.into() };
        self.attempt(|this| {
            this.map_by_masks(&keys, &mut |this, key| {
                let val = this.index(map, &key)?;
                Ok(Val { words: this.words_as(&val, &ty.item)?, ty: ty.item.clone() })
            })
        })
    }

    /// The map from each of the keys to what `value` gives. It is for an attempt.
    fn map_by_masks(&mut self, keys: &Bits, value: Ask<'_, 'a, Val>) -> Flow<Option<Val>> {
        const MOST_PLANES: usize = 8;
        let mut found = None;
        let ask = &mut |this: &mut Self, key| {
            let val = value(this, key)?;
            found = PartialMapType::new(keys.domain.clone(), &val.ty).filter(|ty| ty.item_bits <= MOST_PLANES);
            let Some(ty) = &found else { return Ok(None) };
            let code = this.code_of(&val, &ty.item, 1)?;
            Ok(Some((0..ty.item_bits as i64).map(|at| this.bit_at(&code, at.into())).collect()))
        };
        let decisions = if keys.domain.len() > 1 { self.decisions(keys, ask)? } else { None };
        let Some((decisions, ty)) = decisions.zip(found) else { return Ok(None) };
        let Some(codes) = self.exact_masks(keys, &decisions)? else { return Ok(None) };
        let words: Words = keys.words.iter().copied().chain(codes.into_iter().flatten()).collect();
        Ok(Some(self.partial_map(ty, &words)))
    }

    pub fn map_comprehension(&mut self, source: &Source) -> Flow {
        if let Some(filter) = source.as_filter() {
            if let Some(graph) = self.attempt(|this| this.graph(&filter))? {
                return Ok(graph);
            } else if let Some(map) = self.attempt(|this| this.map_of_members(&filter))? {
                return Ok(map);
            } else if filter.tests.is_empty()
                && let Some(items) = self.known_items(filter.collection, MOST_WRITTEN_OUT)
            {
                let count = items.len();
                let pair = |this: &mut Self, item| {
                    this.scoped(|this| this.bind(filter.pattern, item).and_then(|()| this.eval(filter.item)))
                };
                let pairs = self.copied_out(count, |this| items.into_iter().map(|item| pair(this, item)).collect())?;
                return self.collect(Collect::Map, Val::product(Shape::List, pairs));
            }
        }
        let pairs = self.accumulate(source, Collect::List)?;
        self.collect(Collect::Map, pairs)
    }

    /// The value that a comprehension gives a member, and whether the key is that member.
    fn entry_of(&mut self, filter: &Filter, member: Val) -> Flow<(Val, Word)> {
        self.bind(filter.pattern, member.clone())?;
        let pair = self.eval(filter.item)?;
        let mut pair = self.unpack(&pair, 2)?;
        let is_key = if pair[0].ty.is_plain() { self.equal(&pair[0], &member)? } else { FALSE };
        Ok((pair.remove(1), is_key))
    }

    fn are_keys(&mut self, filter: &Filter, members: &Bits) -> Flow<bool> {
        let keys = self.sift(filter.item.span, members, &mut |this, member| Ok(this.entry_of(filter, member)?.1))?;
        Ok(keys.is_some_and(|keys| keys.is_exact && keys.bits == members.words))
    }

    fn map_of_members(&mut self, filter: &Filter) -> Flow<Option<Val>> {
        let Some(Members { mut bits, .. }) = self.sliceable(filter)? else { return Ok(None) };
        let mut tests = filter.tests.clone();
        self.narrow(&mut bits, filter.pattern, &mut tests)?;
        if !tests.is_empty() || !self.are_keys(filter, &bits)? {
            return Ok(None);
        }
        self.map_by_masks(&bits, &mut |this, member| Ok(this.entry_of(filter, member)?.0))
    }

    /// Where each of some constant keys gets some of a few items that depend on the key alone.
    fn graph(&mut self, filter: &Filter) -> Flow<Option<Val>> {
        let keys = filter.collection.constant().and_then(|keys| Domain::sorted(keys.items().ok()?, MOST_BITS));
        let Some(nodes) = keys.filter(|keys| keys.len() > 2 && filter.tests.is_empty()) else { return Ok(None) };
        let all = Bits { words: constant(nodes.mask(|_| true)), domain: nodes.clone() };
        if !self.are_keys(filter, &all)? {
            return Ok(None);
        }
        let mut collect = Collect::List;
        let mut candidates = Vec::new();
        let ask = &mut |this: &mut Self, node| {
            let (near, _) = this.entry_of(filter, node)?;
            if !matches!(near.ty.kind(), Some(Kind::List | Kind::Set)) || near.ty.may_be_blank() {
                return Ok(None);
            }
            collect = if near.is(Kind::Set) { Collect::Set } else { Collect::List };
            let Some(slots) = this.slots_in_any_order(&near) else { return Ok(None) };
            slots.into_iter().map(|(is_there, item)| this.numbered_slot(is_there, &item, &mut candidates)).collect()
        };
        let Some(decisions) = self.decisions(&all, ask)? else { return Ok(None) };
        let slots = decisions.results().iter().zip(&candidates);
        let slots = slots
            .map(|(slot, items)| slot.iter().map(|decision| only_item(decision, items)).collect::<Option<Vec<_>>>());
        let Some(slots) = slots.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let Some(planes) = self.exact_masks(&all, &decisions)? else { return Ok(None) };
        let ty = Type::Graph(Arc::new(GraphType { nodes, collect, slots }));
        let words =
            planes.into_iter().flatten().zip(ty.ranges()).map(|(word, range)| self.ir.assume(word, range)).collect();
        Ok(Some(self.make(ty, words)))
    }

    /// 0 without the item, and otherwise its number from 1 among its possible values, which are noted.
    fn numbered_slot(&mut self, is_there: Word, item: &Val, candidates: &mut Vec<Domain>) -> Flow<Option<Word>> {
        let Some(values) = item.ty.values(4 * MOST_BITS).and_then(|all| Domain::sorted(all, 4 * MOST_BITS)) else {
            return Ok(None);
        };
        let (index, _) = self.locate(item, &values)?;
        let number = self.ir.add(index, 1);
        candidates.push(values);
        Ok(Some(self.ir.select(is_there, number, FALSE)))
    }

    pub fn opened_graph(&mut self, graph: &Val, ty: &GraphType) -> Val {
        let mut words = Words::new();
        for node in 0..ty.nodes.len() {
            let planes =
                ty.slots.iter().zip(graph.words.chunks(ty.nodes.words())).filter(|(items, _)| items[node].is_some());
            words.extend(planes.map(|(_, plane)| self.bit_at(plane, (node as i64).into())));
        }
        Val { ty: ty.opened(), words }
    }

    /// Of a list of pairs.
    pub fn map_of(&mut self, pairs: &Val) -> Flow<Option<Val>> {
        if let Type::Product(Shape::List, _) = pairs.ty {
            let items = self.parts(pairs);
            let entry = |pair: Val| {
                let mut pair = self.unpack(&pair, 2)?;
                Ok(pair[0].constant().filter(|_| pair[0].ty.is_plain()).cloned().map(|key| (key, pair.remove(1))))
            };
            if let Some(entries) = items.into_iter().map(entry).collect::<Flow<_>>()? {
                return Ok(Some(fixed_map(entries)));
            }
        }
        let Type::Product(Shape::Tuple, pair) = pairs.ty.item().opened() else { return Ok(None) };
        let nothing = Type::Product(Shape::Map(Domain::listed(Vec::new())), [].into());
        let Some(ty) = self.map_type_with(&nothing, &pair[0], &pair[1]) else { return Ok(None) };
        let width = Type::from(ty.clone()).width();
        let all = self.push(Val::raw(&zeros(width)));
        self.each_written_out(pairs, &mut |this, pair, _| {
            let pair = this.unpack(&pair, 2)?;
            let so_far = this.get(all);
            let so_far = this.raw_words(&so_far, width)?;
            this.with_code(&ty, &so_far, &pair[0], &pair[1]).map(|words| this.set(all, Val::raw(&words)))
        })?;
        let all = self.pop(all);
        let words = self.raw_words(&all, width)?;
        Ok(Some(self.partial_map(ty, &words)))
    }
}

fn fixed_map(entries: BTreeMap<Value, Val>) -> Val {
    Val::product(Shape::Map(Domain::listed(entries.keys().cloned().collect())), entries.into_values().collect())
}

/// The one item that the decision can give, if it can give any. Nothing if it can give several.
fn only_item(decision: &Decision, items: &Domain) -> Option<Option<Value>> {
    let mut numbers = Vec::new();
    decision.map(&mut |leaf| {
        numbers.extend(if let Decision::Is(number @ 1..) = leaf { Some(*number) } else { None });
        leaf.clone()
    });
    numbers.dedup();
    (numbers.len() <= 1).then(|| items.get(*numbers.first()? as usize - 1))
}
