//! The routines for a dense array. The rules are fused into their loops, so a move is a load, not a call.
//!
//! Their arguments are a table, a point and a last number. They keep the point up to date, and if a child lies outside the
//! region, write the child after it.

mod bits;
mod codes;

use hissho_base::Result;
use hissho_language::interp::Host;
use hissho_language::value::{Kind, Part};
use hissho_rules::lattice::{Measure, Region};

use super::val::{Val, Words};
use super::{Flow, Job, Lowerer, Precomputed, Scope, Stop, Style, compile_for};
use crate::ir::{DONE, Interval, Memory, TRUE, Word};
use crate::runtime::{Register, Routine};
use crate::types::Type;
pub use bits::{LOST_ENDING, NO_ROOM, WON_ENDING};
pub use codes::STAMPS;

const TABLE: Word = Word::Argument(1);
const POINT: Word = Word::Argument(2);
const LAST: Word = Word::Argument(3);

/// Steps for one entry. It is less than a position gets, since play may never reach the entry.
const FUEL: i64 = 1 << 22;

/// The status where a child is outside the region.
pub const OUTSIDE: i64 = 3;

#[derive(Clone, PartialEq)]
pub struct Task {
    pub region: Region,
    pub measure: Measure,
    /// Whether outcomes take a bit each, in the region's frame. Then it fails at a draw, or at a child that is not yet filled.
    pub has_bits: bool,
    /// Whether it fails at a child that is further along the last axis, so that threads can follow each other across the rows.
    pub is_wavefront: bool,
}

/// The position whose moves are being made.
struct Parent {
    task: Task,
    point: Words,
}

fn compile(
    host: &dyn Host,
    part: &Part,
    family: Option<&[Type]>,
    write: &dyn Fn(&mut Lowerer) -> Flow<()>,
) -> Result<Routine> {
    compile_for(Job { host, part, style: Style { is_wary: true }, precomputed: &Precomputed::default() }, family, write)
}

/// Fills a line, from the point to the last coordinate.
pub fn kernel(host: &dyn Host, part: &Part, family: Option<&[Type]>, task: &Task) -> Result<Routine> {
    let region = &task.region;
    let along = region.axes[region.axes.len() - 1];
    compile(host, part, family, &|lowerer| {
        let mut point = load_point(lowerer, region);
        let stamps = lowerer.register(Register::Result);
        let cursor = [(point[along.field], Interval::new(along.low, along.high))];
        lowerer.repeat(&cursor, (TRUE, 1.into()), &mut |lowerer, cursor| {
            lowerer.ir.store(Memory::word(POINT, along.field), cursor[0]);
            point[along.field] = cursor[0];
            let fill_entry = |lowerer: &mut Lowerer| {
                let parent = Parent { task: task.clone(), point: point.clone() };
                if task.has_bits {
                    bits::fill_entry(lowerer, parent)
                } else {
                    codes::fill_entry(lowerer, parent, stamps)
                }
            };
            let fill = |lowerer: &mut Lowerer| {
                (0..region.turns).try_for_each(|turn| at_point(lowerer, &point, turn, fill_entry))
            };
            lowerer.at_position(FUEL, stop_if_told, fill)?;
            let next = lowerer.ir.add(cursor[0], if along.fills_down { -1 } else { 1 });
            Ok((Words::from_elem(next, 1), lowerer.ir.not_equal(cursor[0], LAST)))
        })?;
        Err(lowerer.ir.finish(DONE.into()).into())
    })
}

/// Writes the index of each child by these declarations to the table, whose length is the last argument. `Register::Result`
/// counts them.
pub fn lister(host: &dyn Host, part: &Part, task: &Task, turn: usize, declarations: &[usize]) -> Result<Routine> {
    compile(host, part, None, &|lowerer| {
        let point = load_point(lowerer, &task.region);
        let list = |lowerer: &mut Lowerer| {
            bits::list_children(lowerer, Parent { task: task.clone(), point: point.clone() }, declarations)
        };
        lowerer.at_position(FUEL, stop_if_told, |lowerer| at_point(lowerer, &point, turn, list))?;
        Err(lowerer.ir.finish(DONE.into()).into())
    })
}

fn load_point(lowerer: &mut Lowerer, region: &Region) -> Words {
    let mut point = Words::from_elem(0.into(), region.axes.len());
    for axis in &region.axes {
        point[axis.field] = lowerer.ir.load(Memory::word(POINT, axis.field), Interval::new(axis.low, axis.high));
    }
    point
}

fn is_bool(lowerer: &Lowerer, field: usize) -> bool {
    lowerer.context.variant.kinds[field].get().is_some_and(|it| it.kind == Kind::Bool)
}

fn at_point(
    lowerer: &mut Lowerer,
    point: &[Word],
    turn: usize,
    lower: impl FnOnce(&mut Lowerer) -> Flow<()>,
) -> Flow<()> {
    let field = |(field, &word): (usize, &Word)| match is_bool(lowerer, field) {
        true => Val::bool(lowerer.ir.not_equal(word, 0)),
        false => lowerer.int(word),
    };
    let fields = point.iter().enumerate().map(field).collect();
    lowerer.with_scope(Scope { turn, ..lowerer.scope }, |lowerer| lowerer.on_copy(fields, lower))
}

fn stop_if_told(lowerer: &mut Lowerer) -> Flow<()> {
    let address = lowerer.register(Register::Signal);
    let reason = lowerer.ir.load(Memory::word(address, 0), Interval::FULL);
    Ok(lowerer.ir.fail_if(reason)?)
}

impl Parent {
    /// What `within` makes of the child's point, or outside the region, what `ended` makes of the value of its ending.
    fn of_child(
        &self,
        lowerer: &mut Lowerer,
        within: &dyn Fn(&mut Lowerer, &[Word]) -> Flow<Word>,
        ended: &dyn Fn(&mut Lowerer, Word) -> Flow<Word>,
    ) -> Flow<Word> {
        let fields = lowerer.fields();
        let coordinate = |(field, val): (usize, &Val)| {
            if is_bool(lowerer, field) { lowerer.bool_word(val) } else { lowerer.int_word(val) }
        };
        let point = fields.iter().enumerate().map(coordinate).collect::<Flow<Words>>()?;
        let axes = &self.task.region.axes;
        let result = lowerer.joined(|lowerer, end| {
            lowerer.skippable(|lowerer, outside| {
                for axis in axes {
                    let is_within = lowerer.ir.is_within(point[axis.field], Interval::new(axis.low, axis.high));
                    lowerer.unless(is_within, |lowerer| lowerer.jump(outside, Val::NONE))?;
                }
                if let Some(along) = axes.last().filter(|_| self.task.is_wavefront) {
                    let [own, child] = [self.point[along.field], point[along.field]];
                    let is_further =
                        if along.fills_down { lowerer.ir.less(child, own) } else { lowerer.ir.less(own, child) };
                    lowerer.ir.fail_if(is_further)?;
                }
                let result = within(lowerer, &point)?;
                lowerer.jump(end, lowerer.int(result))
            })?;
            lowerer.ending(&mut |lowerer, value| {
                let result = ended(lowerer, value)?;
                lowerer.jump(end, lowerer.int(result))
            })?;
            lowerer.ir.mark_cold();
            point.iter().zip(point.len()..).for_each(|(&word, at)| lowerer.ir.store(Memory::word(POINT, at), word));
            Err(Stop::from(lowerer.ir.finish(OUTSIDE.into())))
        })?;
        lowerer.int_word(&result)
    }
}
