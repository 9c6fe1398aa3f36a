//! The built-ins that boil a collection down, as loops. Over a comprehension they build no list.

use hissho_language::check::tree::{Binary, Collect};
use hissho_language::check::{Bound, Builtin};
use hissho_language::value::{Kind, Value};

use super::iterate::Source;
use super::val::Val;
use super::{Flow, Lowerer, Stop};
use crate::types::{Shape, Type};

pub fn is_reduction(builtin: Builtin) -> bool {
    use Builtin as B;
    matches!(builtin, B::Sum | B::Product | B::NimSum | B::Count | B::Len | B::Any | B::All | B::First | B::Last)
        || matches!(builtin, B::Min | B::Max | B::Union | B::Set | B::List)
}

impl<'a> Lowerer<'a> {
    fn fold(&mut self, source: &Source, start: Val, step: &mut dyn FnMut(&mut Self, Val, Val) -> Flow) -> Flow {
        let total = self.push(start);
        self.each(source, &mut |this, item| {
            let so_far = this.get(total);
            step(this, so_far, item).map(|next| this.set(total, next))
        })?;
        Ok(self.pop(total))
    }

    /// The items as a list or a set.
    pub fn accumulate(&mut self, source: &Source, collect: Collect) -> Flow {
        let (empty, shape, operator) = match collect {
            Collect::Set => (Value::set([]), Shape::Bag, Binary::Or),
            _ => (Vec::new().into(), Shape::List, Binary::Add),
        };
        self.fold(source, Val::of(empty), &mut |this, all, item| {
            this.binary(&all, operator, &Val::product(shape.clone(), vec![item]))
        })
    }

    /// The source stands for the first of the arguments.
    pub fn reduce(&mut self, builtin: Builtin, source: &Source, arguments: &Bound<Val>) -> Flow {
        let mut total = |start: i64, operator| {
            self.fold(source, Val::of(start), &mut |this, total, item| {
                // The interpreter starts from the first item, which differs for lists and tuples.
                let is_number = matches!(item.ty.kind(), Some(Kind::Integer | Kind::Fraction | Kind::Float));
                let item = if is_number {
                    item
                } else {
                    this.apply_plainly(&[item], Type::Boxed, |_, it| it[0].as_float().map(|_| it[0].clone()))?
                };
                this.binary(&total, operator, &item)
            })
        };
        match builtin {
            Builtin::Sum => total(0, Binary::Add),
            Builtin::Product => total(1, Binary::Multiply),
            Builtin::NimSum => total(0, Binary::Xor),
            Builtin::Count | Builtin::Len => self.fold(source, Val::of(0i64), &mut |this, total, item| {
                let counts = match arguments.get(1) {
                    _ if builtin == Builtin::Len => 1.into(),
                    Some(wanted) => this.equal(&item, wanted)?,
                    None => this.bool_word(&item)?,
                };
                this.binary(&total, Binary::Add, &this.int(counts))
            }),
            Builtin::Any | Builtin::All => self.quantify(source, builtin == Builtin::Any),
            Builtin::First => self.joined(|this, end| {
                this.each(source, &mut |this, item| this.jump(end, item))?;
                arguments.get(1).cloned().ok_or(Stop::Diverged)
            }),
            Builtin::Last => {
                let last = self
                    .fold(source, Val::NONE, &mut |_, _, item| Ok(Val::product(Shape::Tuple, vec![Val::NONE, item])))?;
                self.found_or(&last, arguments.get(1))
            }
            Builtin::Min | Builtin::Max => self.extreme(source, builtin == Builtin::Min, arguments),
            Builtin::Union => {
                self.fold(source, Val::of(Value::set([])), &mut |this, all, set| this.binary(&all, Binary::Or, &set))
            }
            Builtin::Set => self.accumulate(source, Collect::Set),
            _ => self.accumulate(source, Collect::List),
        }
    }

    fn quantify(&mut self, source: &Source, decisive: bool) -> Flow {
        self.joined(|this, end| {
            this.each(source, &mut |this, item| {
                let truth = this.bool_word(&item)?;
                let decides = if decisive { truth } else { this.ir.not(truth) };
                this.when(decides, |this| this.jump(end, Val::of(decisive)))
            })?;
            Ok(Val::of(!decisive))
        })
    }

    /// `best` is `none`, or a pair whose second item was found.
    fn found_or(&mut self, best: &Val, default: Option<&Val>) -> Flow {
        let is_missing = self.equal(best, &Val::NONE)?;
        self.choose(is_missing, |_| default.cloned().ok_or(Stop::Diverged), |this| Ok(this.unpack(best, 2)?.remove(1)))
    }

    fn extreme(&mut self, source: &Source, is_least: bool, arguments: &Bound<Val>) -> Flow {
        let by = arguments.get(1).filter(|by| **by != Val::NONE);
        let best = self.fold(source, Val::NONE, &mut |this, best, item| {
            let key = by.map_or(Ok(item.clone()), |by| this.call_on(by, item.clone()))?;
            let pair = Val::product(Shape::Tuple, vec![key.clone(), item]);
            let is_first = this.equal(&best, &Val::NONE)?;
            let compared = |this: &mut Self| {
                let kept = this.unpack(&best, 2)?;
                let is_better = if is_least { this.precedes(&key, &kept[0]) } else { this.precedes(&kept[0], &key) }?;
                this.select(is_better, &pair, &Val::product(Shape::Tuple, kept))
            };
            this.choose(is_first, |_| Ok(pair.clone()), compared)
        })?;
        self.found_or(&best, arguments.get(2))
    }

    pub fn index_of(&mut self, collection: &Val, wanted: &Val) -> Flow {
        self.joined(|this, end| {
            this.each_indexed(collection, &mut |this, item, index| {
                let is_equal = this.equal(&item, wanted)?;
                let number = this.ir.add(index, 1);
                this.when(is_equal, |this| this.jump(end, this.int(number)))
            })?;
            Ok(Val::of(0i64))
        })
    }
}
