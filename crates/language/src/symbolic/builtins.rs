//! The built-ins on values that may be unknown. Any other is taken value by value, where its arguments have few.

use std::cmp::Ordering;

use hissho_automata::{Function, Linear, Numeration};
use hissho_base::mistake;
use num_traits::{Signed, ToPrimitive};

use super::calls::Arguments;
use super::collections::end_of_digits;
use super::evaluator::Evaluator;
use super::values::{Flow, NONE, Range, Symbolic, unreadable};
use crate::check::tree::{Binary, Collect, Comparison};
use crate::check::{Bound, Builtin};
use crate::value::{Kind, Value};

fn number(value: i64) -> Symbolic {
    Symbolic::Known(value.into())
}

impl Evaluator<'_> {
    pub fn builtin(&mut self, builtin: Builtin, arguments: Arguments) -> Flow {
        if arguments.iter().any(|argument| argument.1.as_known().is_none()) {
            if let Some(result) = self.opaque_builtin(builtin, &arguments)? {
                return Ok(result);
            }
            let bound = builtin.signature().bind(arguments.clone())?;
            let result = match bound.get(0) {
                Some(Symbolic::Digits(numeration, of)) if arguments.len() == 1 => of_digits(builtin, *numeration, of),
                Some(first) if first.kind().family() == Kind::Integer && bound.rest.is_empty() => {
                    self.of_number(builtin, &bound)?
                }
                Some(_) => self.of_collection(builtin, &bound)?,
                None => None,
            };
            if let Some(result) = result {
                return Ok(result);
            }
        }
        let mut known = Vec::new();
        for (name, argument) in &arguments {
            let value = self.known_if_bounded(argument)?;
            known.push((*name, value.ok_or_else(|| unreadable(&format!("this use of `{}`", builtin.entry().name())))?));
        }
        Ok(Symbolic::Known(self.machine().builtin(builtin, builtin.signature().bind(known)?)?))
    }

    fn of_number(&mut self, builtin: Builtin, arguments: &Bound<Symbolic>) -> Flow<Option<Symbolic>> {
        let x = &arguments[0];
        let base = |usual: u8| arguments.get(1).map_or(Some(usual), |it| it.as_number()?.to_u8().filter(|&it| it >= 2));
        Ok(Some(match (builtin, x) {
            (Builtin::Abs, _) if self.compare(x, Comparison::Less, &number(0))? => {
                self.binary(&number(0), Binary::Subtract, x)?
            }
            (Builtin::Abs, _) => x.clone(),
            (Builtin::Sign, _) if self.are_equal(x, &number(0))? => number(0),
            (Builtin::Sign, _) => number(if self.compare(x, Comparison::Less, &number(0))? { -1 } else { 1 }),
            (Builtin::Floor, Symbolic::Ratio(above, below)) => above.quotient(below).into(),
            (Builtin::Ceil, Symbolic::Ratio(above, below)) => {
                (above.clone() + Linear::number(below - 1)).quotient(below).into()
            }
            (Builtin::Floor | Builtin::Ceil, _) => x.clone(),
            (Builtin::Isqrt, Symbolic::Square(factor, root)) => {
                return Ok(self.multiple_of_root(factor, root.clone())?.map(Into::into));
            }
            (Builtin::Popcount | Builtin::Valuation, _)
                if arguments.get(1).is_none()
                    && let Some(x) = self.known_if_few(x)? =>
            {
                self.builtin(builtin, vec![(None, x)])?
            }
            (Builtin::Popcount, Symbolic::Integer(x)) => Symbolic::DigitSum(Numeration::BINARY, self.natural(x)?),
            (Builtin::Digits, Symbolic::Integer(x)) if let Some(base) = base(10) => match self.is_zero(x)? {
                true => Symbolic::Known(Value::list([0i64])),
                false => Symbolic::Digits(Numeration::Base(base), self.natural(x)?),
            },
            (Builtin::Zeckendorf, Symbolic::Integer(x)) => match self.is_zero(x)? {
                true => Symbolic::Known(Vec::new().into()),
                false => Symbolic::Digits(Numeration::ZECKENDORF, self.natural(x)?),
            },
            (Builtin::Valuation, Symbolic::Integer(x)) if let Some(base) = base(2) => {
                if self.is_zero(x)? {
                    return Err(mistake!("0 has no valuation").into());
                }
                let power = Linear::image(Function::LowestPlace, Numeration::Base(base), &[self.size_of(x.clone())?]);
                Symbolic::Logarithm { base, power, offset: 0.into() }
            }
            (Builtin::Range, _) => {
                let step = arguments.get(2).map_or(Some(1.into()), Symbolic::as_number).filter(Signed::is_positive);
                let Some(step) = step else { return Ok(None) };
                Symbolic::Range(Range {
                    kind: Kind::List,
                    first: self.integer(x)?,
                    last: self.integer(&arguments[1])?,
                    step,
                })
            }
            _ => return Ok(None),
        }))
    }

    fn is_zero(&mut self, x: &Linear) -> Flow<bool> {
        self.path.equal(x, &Linear::default())
    }

    fn natural(&mut self, x: &Linear) -> Flow<Linear> {
        if self.path.is_negative(x)? {
            Err(mistake!("expected an integer of at least 0").into())
        } else {
            Ok(x.clone())
        }
    }

    fn of_collection(&mut self, builtin: Builtin, arguments: &Bound<Symbolic>) -> Flow<Option<Symbolic>> {
        let first = &arguments[0];
        let given = |index: usize| arguments.get(index).filter(|it| it.kind() != Kind::None);
        let list = |items| Symbolic::collection(Kind::List, items);
        let pair = |(a, b)| Symbolic::collection(Kind::Tuple, vec![a, b]);
        let or_default = |found: Option<Symbolic>, default: usize| {
            found
                .or(arguments.get(default).cloned())
                .ok_or_else(|| mistake!("`{}` finds no item", builtin.entry().name()))
        };
        Ok(Some(match (builtin, first) {
            (Builtin::Set | Builtin::List, Symbolic::Range(range)) => Symbolic::Range(Range {
                kind: if builtin == Builtin::Set { Kind::Set } else { Kind::List },
                ..range.clone()
            }),
            (Builtin::Len, Symbolic::Range(Range { first, last, step, .. })) => match self.path.at_most(first, last)? {
                true => ((last.clone() - first.clone()).quotient(step) + 1).into(),
                false => number(0),
            },
            (Builtin::Get, Symbolic::Known(Value::Map(map))) => {
                self.look_up(map, &arguments[1])?.or(arguments.get(2).cloned()).unwrap_or(NONE)
            }
            (Builtin::Get, _)
                if matches!(first.kind(), Kind::List | Kind::Tuple) && arguments[1].kind() == Kind::Integer =>
            {
                let length = Symbolic::Known(self.items(first)?.len().into());
                let indices = self.range(&number(1), &length)?;
                match self.contains(&indices, &arguments[1])? {
                    true => self.index(first, &arguments[1])?,
                    false => arguments.get(2).cloned().unwrap_or(NONE),
                }
            }
            (Builtin::Min | Builtin::Max, _) => {
                let gathered = [std::slice::from_ref(first), &arguments.rest].concat();
                let items = if arguments.rest.is_empty() { self.items(first)? } else { gathered };
                let better = if builtin == Builtin::Min { Comparison::Less } else { Comparison::Greater };
                or_default(self.extreme(items, given(1), better)?, 2)?
            }
            (Builtin::First, _) => or_default(self.items(first)?.into_iter().next(), 1)?,
            (Builtin::Last, _) => or_default(self.items(first)?.pop(), 1)?,
            (Builtin::Len, _) => Symbolic::Known(self.items(first)?.len().into()),
            (Builtin::Sum, _) => self.folded(first, Binary::Add, 0)?,
            (Builtin::Product, _) => self.folded(first, Binary::Multiply, 1)?,
            (Builtin::NimSum, _) => self.folded(first, Binary::Xor, 0)?,
            (Builtin::Count | Builtin::IndexOf, _) if let Some(wanted) = arguments.get(1) => {
                let are_equal =
                    self.items(first)?.iter().map(|it| self.are_equal(it, wanted)).collect::<Flow<Vec<_>>>()?;
                let index = are_equal.iter().position(|&is| is).map_or(0, |at| at + 1);
                let count = are_equal.iter().filter(|&&is| is).count();
                Symbolic::Known(if builtin == Builtin::Count { count } else { index }.into())
            }
            (Builtin::Mex, _) => {
                let mut least = 0;
                while self.contains(first, &number(least))? {
                    least += 1;
                }
                number(least)
            }
            (Builtin::List, _) => list(self.items(first)?),
            (Builtin::Set, _) => self.items(first).and_then(|items| self.collected(Collect::Set, items))?,
            (Builtin::Sort, _) if given(1).is_none() => list(self.items(first).and_then(|items| self.sorted(items))?),
            (Builtin::Reverse, _) => list(self.items(first)?.into_iter().rev().collect()),
            (Builtin::Zip, _) => {
                list(self.items(first)?.into_iter().zip(self.items(&arguments[1])?).map(pair).collect())
            }
            (Builtin::Enumerate, _) => list((1..).map(number).zip(self.items(first)?).map(pair).collect()),
            (Builtin::Without | Builtin::Insert, _) => {
                let index = self.known(&arguments[1])?;
                let mut items = self.items(first)?;
                let spliced = [Value::list(0..items.len()), index]
                    .into_iter()
                    .chain(arguments.get(2).map(|_| items.len().into()));
                let indices =
                    self.machine().builtin(builtin, builtin.signature().bind(spliced.map(|it| (None, it)))?)?;
                items.extend(arguments.get(2).cloned());
                self.rearranged(&list(items), |_| Ok(indices))?
            }
            _ => return Ok(None),
        }))
    }

    fn extreme(&mut self, items: Vec<Symbolic>, by: Option<&Symbolic>, better: Comparison) -> Flow<Option<Symbolic>> {
        let mut best: Option<[Symbolic; 2]> = None;
        for item in items {
            let key = by.map_or(Ok(item.clone()), |by| self.apply(by, vec![(None, item.clone())]))?;
            if key.kind().family() == Kind::Set {
                return Err(unreadable("the order of sets"));
            } else if best.as_ref().map_or(Ok(true), |[best, _]| self.compare(&key, better, best))? {
                best = Some([key, item]);
            }
        }
        Ok(best.map(|[_, item]| item))
    }

    fn folded(&mut self, collection: &Symbolic, operator: Binary, of_none: i64) -> Flow {
        let mut items = self.items(collection)?.into_iter();
        let first = items.next().unwrap_or(number(of_none));
        items.try_fold(first, |total, item| self.binary(&total, operator, &item))
    }
}

fn of_digits(builtin: Builtin, numeration: Numeration, of: &Linear) -> Option<Symbolic> {
    let Numeration::Base(base) = numeration else {
        return Some(match builtin {
            Builtin::First | Builtin::Max => end_of_digits(numeration, of, Ordering::Greater),
            Builtin::Last | Builtin::Min => end_of_digits(numeration, of, Ordering::Less),
            Builtin::Len => Symbolic::DigitSum(numeration, of.clone()),
            _ => return None,
        });
    };
    let power = Linear::image(Function::HighestPlace, numeration, std::slice::from_ref(of));
    Some(match builtin {
        Builtin::First => end_of_digits(numeration, of, Ordering::Greater),
        Builtin::Last => end_of_digits(numeration, of, Ordering::Less),
        Builtin::Len => Symbolic::Logarithm { base, power, offset: 1.into() },
        Builtin::Sum => Symbolic::DigitSum(numeration, of.clone()),
        _ => return None,
    })
}
