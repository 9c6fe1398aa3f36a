//! Takes a picture of the list and the variables at each comparison, swap and write.

use std::collections::{HashMap, HashSet};

use hissho_base::text::is_letter;
use hissho_base::{Span, limits};

use super::Counts;
use super::frames::{self, Frame};
use crate::check::tree::{Expr, ExprKind, FunctionId, Slot};
use crate::check::walk::SyntaxNode;
use crate::interp::{Deed, mark_in};
use crate::value::{Mark, Value};

/// Each step holds a copy of the list, so a long list gets fewer.
const ITEMS_KEPT: usize = 2_000_000;

pub struct Step {
    /// The call in which it happens.
    pub call: String,
    pub is_first_in_call: bool,
    /// Where it happens, and the function that holds that place.
    pub place: Span,
    pub function: Span,
    /// What happened, as in `A[j] > x: 7 > 5, yes`.
    pub deed: String,
    pub list: Value,
    /// The indices of the items that took part.
    pub involved: Vec<i64>,
    /// The variables that point into the list, or hold one of its items, with that index.
    pub markers: Vec<(String, i64)>,
    /// The other variables that matter, as `key = 5`.
    pub held: Vec<String>,
    pub counts: Counts,
}

pub struct StepRecorder {
    steps: Vec<Step>,
    most: usize,
    /// With its marks.
    last_list: Value,
    /// The depth of the last step's call, unless a call has been made since.
    last_depth: Option<usize>,
    /// For each function, the pairs of a variable and one that is used in an index of it.
    indices: HashMap<FunctionId, HashSet<(Slot, Slot)>>,
}

impl StepRecorder {
    pub fn new(length: usize) -> StepRecorder {
        let most = limits::TRACE_STEPS.min(ITEMS_KEPT / length.max(1));
        StepRecorder { steps: Vec::new(), most, last_list: Value::None, last_depth: None, indices: HashMap::new() }
    }

    pub fn into_steps(self) -> Vec<Step> {
        self.steps
    }

    pub fn note_new_call(&mut self) {
        self.last_depth = None;
    }

    pub fn record(&mut self, deed: Deed, span: Span, frames: &[Frame], stack: &[Value], counts: Counts) {
        let Some(&frame) = frames.last().filter(|_| self.steps.len() < self.most) else { return };
        let list = frames::lists(frames, stack).next().cloned().unwrap_or(Vec::new().into());
        let (what, operands) = match deed {
            Deed::Compared { left, comparison, right, holds } => {
                let answer = if holds { "yes" } else { "no" };
                (format!(": {} {} {}, {answer}", left.brief(), comparison.spelling(), right.brief()), [left, right])
            }
            Deed::Swapped(first, second) => (String::new(), [first, second]),
            Deed::Wrote(value) => (format!(": writes {}", value.brief()), [value, value]),
        };
        let involved = self.involved(deed, operands, &list, mentions_list(frame, span, stack));
        let call = frame.call_text(stack);
        let is_first_in_call = self.last_depth.replace(frames.len()) != Some(frames.len())
            && self.steps.last().is_none_or(|last| last.call != call);
        let mut step = Step {
            call,
            is_first_in_call,
            place: span,
            function: frame.function.span.to(frame.function.code.body.span),
            deed: (frame.source_text(span) + &what).trim_start_matches(": ").to_owned(),
            involved,
            list: list.unmarked(),
            markers: Vec::new(),
            held: Vec::new(),
            counts,
        };
        self.add_variables(&mut step, &list, frame, span, stack);
        self.steps.push(step);
        self.last_list = list;
    }

    /// A write leaves an item in two places for a while, and the one that was just written is the one that changed.
    fn involved(&self, deed: Deed, operands: [&Value; 2], list: &Value, reads_list: bool) -> Vec<i64> {
        let is_new = |number, index: i64| places_of(number, &self.last_list).all(|before| before != index);
        let place = |number: u32| {
            let mut places = places_of(Some(number), list).peekable();
            let first = places.peek().copied();
            if let Deed::Wrote(_) = deed { places.find(|&index| is_new(Some(number), index)).or(first) } else { first }
        };
        // Items that are compared in a copy of the list may have left stale doubles in it.
        let is_elsewhere = !reads_list && !matches!(deed, Deed::Swapped(..));
        let numbers = operands.into_iter().filter_map(|operand| mark_in(operand)?.numbers()).flatten();
        let mut places: Vec<_> = if is_elsewhere { Vec::new() } else { numbers.filter_map(place).collect() };
        places.dedup();
        places
    }

    fn add_variables(&mut self, step: &mut Step, list: &Value, frame: Frame, span: Span, stack: &[Value]) {
        let indices = self.indices.entry(frame.id).or_insert_with(|| indices_in(&frame.function.code.body));
        let list_slot = frame.list_slot(stack);
        let length = list.to_size().unwrap_or(0) as i64;
        for local in frame.locals_at(span).filter(|local| Some(local.slot) != list_slot) {
            let value = &frame.slots(stack)[local.slot];
            let place = match value {
                Value::Int(index) if list_slot.is_some_and(|list| indices.contains(&(list, local.slot))) => {
                    (0..=length + 1).contains(index).then_some(*index)
                }
                _ if let Some(Mark::Itself(number)) = value.mark() => places_of(Some(number), list).next(),
                _ => None,
            };
            match place {
                Some(index) => step.markers.push((local.name.clone(), index)),
                None if value.holds_items() || indices.iter().any(|pair| pair.1 == local.slot) => {
                    step.held.push(format!("{} = {}", local.name, value.brief()));
                }
                None => {}
            }
        }
    }
}

/// A helper with no list of its own is taken to work on its caller's.
fn mentions_list(frame: Frame, span: Span, stack: &[Value]) -> bool {
    frame.list_slot(stack).is_none_or(|slot| {
        let name = &frame.function.signature.parameters[slot].name;
        frame.source_text(span).split(|it| !is_letter(it)).any(|word| word == name)
    })
}

fn places_of(number: Option<u32>, list: &Value) -> impl Iterator<Item = i64> {
    let items = list.items().into_iter().flatten().zip(1..);
    items.filter(move |(item, _)| number.is_some() && item.item_number() == number).map(|(_, index)| index)
}

fn indices_in(body: &Expr) -> HashSet<(Slot, Slot)> {
    let mut pairs = HashSet::new();
    SyntaxNode::Expr(body).walk(&mut |node| {
        let parts = match node {
            SyntaxNode::Expr(Expr { kind: ExprKind::Index(parts), .. }) => &parts[..],
            SyntaxNode::Expr(Expr { kind: ExprKind::Slice(parts), .. }) => &parts[..],
            _ => return,
        };
        let ExprKind::Local(container) = parts[0].kind else { return };
        for key in &parts[1..] {
            SyntaxNode::Expr(key).walk(&mut |node| {
                if let SyntaxNode::Expr(Expr { kind: ExprKind::Local(slot), .. }) = node {
                    pairs.insert((container, *slot));
                }
            });
        }
    });
    pairs
}
