//! `flood` and `regions`, on boards and on graphs that are fixed or that change.

use std::collections::BTreeMap;

use hissho_language::check::table;
use hissho_language::value::{Kind, Value};

use super::bits::{constant, zeros};
use super::boards::{directions_in, times};
use super::iterate::Source;
use super::sets::{Bits, board_of};
use super::val::{Val, Words};
use super::{Flow, Lowerer};
use crate::ir::{Interval, Memory, Op, TRUE, Word};
use crate::types::{Domain, GraphType, Shape, Type};

/// With more, it is quicker to go node by node.
const MOST_SHIFTS: usize = 16;

/// How a flood spreads.
enum Steps {
    /// All nodes at once: for each distance, those whose bit may move so far.
    Shifts(BTreeMap<i64, Words>),
    /// For each word of a set, each node's neighbours.
    Table(Vec<Vec<Option<i64>>>),
    /// The address of each node's set of neighbours in turn.
    Rows(Word),
}

/// Pairs of indices.
type Links = Vec<(usize, usize)>;

impl Lowerer<'_> {
    /// `flood`, or without `from`, `regions`.
    pub fn connected(&mut self, from: Option<&Val>, through: &Val, steps: Option<&Val>) -> Flow<Option<Val>> {
        let Some(own) = self.bits(through)?.filter(|own| through.is(Kind::Set) && own.domain.len() > 0) else {
            return Ok(None);
        };
        let is_cells = self.cells(through)?.is_some();
        let sides = Val::of(table::constant("sides").unwrap_or_default());
        let Some(steps) = self.steps(steps.unwrap_or(&sides), &own.domain, is_cells, from.is_none())? else {
            return Ok(None);
        };
        let piece_of =
            |this: &mut Self, words: &[Word]| this.set_of(own.domain.clone(), words, i64::from(is_cells).into());
        if let Some(from) = from {
            let is_alike = board_of(from).is_none_or(|board| !is_cells || own.domain == Domain::Cells(board));
            let Some((seeds, _)) = self.bits_in(from, &own.domain)?.filter(|_| is_alike && from.is(Kind::Set)) else {
                return Ok(None);
            };
            let piece = self.flooded(&seeds, &own, &steps)?;
            return Ok(Some(piece_of(self, &piece)));
        }
        let pieces = self.push(Val::of(Vec::new()));
        self.while_any(&[&own.words], own.domain.len(), &mut |this, rest| {
            let others = this.without_lowest(rest[0]);
            let seed = this.without_bits(rest[0], &others);
            let piece = this.flooded(&seed, &Bits { domain: own.domain.clone(), words: rest[0].into() }, &steps)?;
            let so_far = this.get(pieces);
            let new = piece_of(this, &piece);
            this.appended(&so_far, new).map(|all| this.set(pieces, all))?;
            Ok(vec![this.without_bits(rest[0], &piece)])
        })?;
        Ok(Some(self.pop(pieces)))
    }

    fn flooded(&mut self, seeds: &[Word], through: &Bits, steps: &Steps) -> Flow<Words> {
        let count = seeds.len();
        let seeds = self.bitwise(seeds, Op::And, &through.words);
        let round = &mut |this: &mut Self, cursor: &[&[Word]]| {
            let node = this.end_bit(cursor[0], true);
            let near = match steps {
                Steps::Shifts(shifts) => shifts.iter().fold(zeros(count), |all, (&distance, moving)| {
                    let moving = this.bitwise(cursor[0], Op::And, moving);
                    let moved = this.moved_bits(&moving, distance, count);
                    this.bitwise(&all, Op::Or, &moved)
                }),
                Steps::Table(columns) => columns.iter().map(|column| this.ir.table(node, column)).collect(),
                Steps::Rows(start) => {
                    let row = this.row_at(*start, node, count);
                    (0..count).map(|at| this.ir.load(Memory::word(row, at), Interval::FULL)).collect()
                }
            };
            let waiting = if let Steps::Shifts(_) = steps { zeros(count) } else { this.without_lowest(cursor[0]) };
            let near = this.bitwise(&near, Op::And, &through.words);
            let fresh = this.without_bits(&near, cursor[1]);
            Ok(vec![this.bitwise(&waiting, Op::Or, &fresh), this.bitwise(cursor[1], Op::Or, &fresh)])
        };
        Ok(self.while_any(&[&seeds, &seeds], through.domain.len(), round)?.remove(1))
    }

    fn steps(&mut self, steps: &Val, nodes: &Domain, is_cells: bool, goes_both_ways: bool) -> Flow<Option<Steps>> {
        let shifts = match (&steps.ty, nodes) {
            (Type::Const(Value::Map(_)), _) => {
                return Ok(steps.constant().and_then(|graph| fixed_steps(graph, nodes, goes_both_ways)));
            }
            (Type::Const(directions), Domain::Cells(board))
                if is_cells && let Some(mut directions) = directions_in(directions) =>
            {
                directions.extend(directions.clone().into_iter().filter(|_| goes_both_ways).map(|it| times(it, -1)));
                let step = |(cell, way)| {
                    Some((board.index(cell)?, board.index(hissho_language::builtins::boards::step(cell, way))?))
                };
                let links =
                    board.cells().flat_map(|cell| directions.iter().map(move |&way| (cell, way))).filter_map(step);
                Some(shifts_of(&links.collect(), nodes))
            }
            (Type::Graph(graph), _) => self.shifts_in(steps, graph, nodes, goes_both_ways)?,
            _ => None,
        };
        match shifts {
            Some(shifts) => Ok(Some(Steps::Shifts(shifts))),
            None => Ok(self.rows_of(steps, nodes, goes_both_ways)?.map(Steps::Rows)),
        }
    }

    fn shifts_in(
        &mut self,
        graph: &Val,
        ty: &GraphType,
        nodes: &Domain,
        goes_both_ways: bool,
    ) -> Flow<Option<BTreeMap<i64, Words>>> {
        let links_of = |items: &Vec<Option<Value>>| -> Links {
            let link = |(node, item): (Value, &Option<Value>)| Some((nodes.find(&node)?, nodes.find(item.as_ref()?)?));
            ty.nodes.iter().zip(items).filter_map(link).collect()
        };
        let slots: Vec<_> = ty.slots.iter().map(links_of).collect();
        if shifts_of(&slots.concat(), nodes).len() > MOST_SHIFTS {
            return Ok(None);
        }
        let mut shifts = BTreeMap::new();
        let mut add = |this: &mut Self, distance: i64, moving: &[Word]| {
            let all: &mut Words = shifts.entry(distance).or_insert_with(|| zeros(moving.len()));
            *all = this.bitwise(all, Op::Or, moving);
        };
        for (links, plane) in slots.iter().zip(graph.words.chunks(ty.nodes.words())) {
            let (open, _) = self.rebased(plane, &ty.nodes, nodes)?;
            for (distance, mask) in shifts_of(links, nodes) {
                let moving = self.bitwise(&open, Op::And, &mask);
                add(self, distance, &moving);
                if goes_both_ways {
                    let returning = self.moved_bits(&moving, distance, moving.len());
                    add(self, -distance, &returning);
                }
            }
        }
        Ok(Some(shifts))
    }

    fn row_at(&mut self, start: Word, node: Word, count: usize) -> Word {
        let offset = self.ir.multiply(node, 8 * count as i64);
        self.ir.add(start, offset)
    }

    fn add_to_row(&mut self, start: Word, node: Word, near: &[Word]) {
        let row = self.row_at(start, node, near.len());
        let old: Words = (0..near.len()).map(|at| self.ir.load(Memory::word(row, at), Interval::FULL)).collect();
        let new = self.bitwise(&old, Op::Or, near);
        self.store(row, &new);
    }

    /// For any map whose values are surely collections.
    fn rows_of(&mut self, graph: &Val, nodes: &Domain, goes_both_ways: bool) -> Flow<Option<Word>> {
        let is_collection = |ty: &Type| {
            !ty.may_be_blank() && matches!(ty.kind(), Some(Kind::List | Kind::Tuple | Kind::Set | Kind::Cells))
        };
        let is_graph = match graph.ty.opened() {
            Type::Product(Shape::Map(_), items) => items.iter().all(is_collection),
            Type::PartialMap(map) => is_collection(&map.item),
            _ => false,
        };
        if !is_graph || nodes.len() * nodes.words() > 256 {
            return Ok(None);
        }
        let graph = self.open(graph)?;
        let blank = constant(vec![0; nodes.len() * nodes.words()]);
        let start = self.spill(&blank, (blank.len() as i64).into(), &Type::INTEGER)?;
        self.each_written_out(&graph, &mut |this, key, _| {
            let (node, is_node) = this.locate(&key, nodes)?;
            this.only_if(is_node, |this| {
                let near = this.index(&graph, &key).and_then(|near| this.among(&near, nodes))?;
                this.add_to_row(start, node, &near);
                if !goes_both_ways {
                    return Ok(());
                }
                let back = this.single_bit(node, TRUE, nodes.words());
                this.each_bit(&near, nodes.len(), &mut |this, other, _| {
                    this.add_to_row(start, other, &back);
                    Ok(())
                })
            })
        })?;
        Ok(Some(start))
    }

    /// Those of the nodes that a collection has.
    pub fn among(&mut self, collection: &Val, nodes: &Domain) -> Flow<Words> {
        if let Some(slots) = self.slots_in_any_order(collection) {
            return slots
                .iter()
                .try_fold(zeros(nodes.words()), |all, (is_there, item)| self.with_node(&all, *is_there, item, nodes));
        } else if collection.is(Kind::Set)
            && let Some((words, _)) = self.bits_in(collection, nodes)?
        {
            return Ok(words);
        }
        let all = self.fold(
            &Source::Collection(collection.clone()),
            Val::raw(&zeros(nodes.words())),
            &mut |this, all, item| {
                let all = this.raw_words(&all, nodes.words())?;
                Ok(Val::raw(&this.with_node(&all, TRUE, &item, nodes)?))
            },
        )?;
        self.raw_words(&all, nodes.words())
    }

    fn with_node(&mut self, set: &[Word], is_there: Word, item: &Val, nodes: &Domain) -> Flow<Words> {
        let (index, is_node) = self.locate(item, nodes)?;
        let is_new = self.ir.and(is_there, is_node);
        let bit = self.single_bit(index, is_new, nodes.words());
        Ok(self.bitwise(set, Op::Or, &bit))
    }
}

fn shifts_of(links: &Links, nodes: &Domain) -> BTreeMap<i64, Words> {
    let mut masks = BTreeMap::new();
    for &(from, to) in links {
        masks.entry(to as i64 - from as i64).or_insert_with(|| vec![0u64; nodes.words()])[from / 64] |=
            1 << (from % 64);
    }
    masks.into_iter().map(|(distance, mask)| (distance, constant(mask))).collect()
}

fn fixed_steps(graph: &Value, nodes: &Domain, goes_both_ways: bool) -> Option<Steps> {
    let Value::Map(graph) = graph else { return None };
    let mut links = Links::new();
    for (from, near) in graph.iter().filter_map(|(node, near)| Some((nodes.find(node)?, near))) {
        for to in near.items().ok()?.filter_map(|other| nodes.find(&other)) {
            links.push((from, to));
            links.extend(goes_both_ways.then_some((to, from)));
        }
    }
    // Few nodes are soon gone through one by one.
    let shifts = shifts_of(&links, nodes);
    if shifts.len() <= MOST_SHIFTS.min(nodes.len() / 4) {
        return Some(Steps::Shifts(shifts));
    }
    let mut columns = vec![vec![Some(0); nodes.len()]; nodes.words()];
    for (from, to) in links {
        columns[to / 64][from] = columns[to / 64][from].map(|it| it | 1 << (to % 64));
    }
    Some(Steps::Table(columns))
}
