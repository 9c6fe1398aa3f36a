//! Lowers statements, and the places that they assign to.

use hissho_base::limits;
use hissho_language::check::tree::{Expr, ExprKind, Pattern, Statement, StatementKind};
use hissho_language::interp::{Machine, fields};
use hissho_language::value::{FieldKind, Kind, Value};

use super::control::Label;
use super::iterate::conjuncts;
use super::val::Val;
use super::{Flow, Lowerer, Scope, Stop};
use crate::ir::{Interval, Op, TRUE};
use crate::types::{Domain, Shape, Type};

pub const SCORES: Interval = Interval::new(-limits::SCORE, limits::SCORE);

/// A place whose indices have been evaluated.
pub enum Place {
    Path { slot: usize, field: Option<usize>, keys: Vec<Val> },
    Tuple(Vec<Place>),
}

/// Whether a field could hold every value of this type.
fn is_storable(ty: &Type) -> bool {
    !ty.any_within(&|ty| match ty {
        Type::Const(value) => fields::admit(value).is_err(),
        Type::Choice(domain) => domain.iter().any(|value| fields::admit(&value).is_err()),
        _ => matches!(ty, Type::Boxed | Type::Float | Type::Product(Shape::Closure(_), _)),
    })
}

/// The condition without which a block does nothing.
fn only_guard(block: &Expr) -> Option<&Expr> {
    let ExprKind::Block(statements) = &block.kind else { return None };
    let [Statement { kind: StatementKind::Expr(Expr { kind: ExprKind::If(branches, None), .. }), .. }] =
        &statements[..]
    else {
        return None;
    };
    if let [(condition, _)] = &branches[..] { Some(condition) } else { None }
}

impl Lowerer<'_> {
    pub fn statement(&mut self, statement: &Statement) -> Flow {
        self.at(statement.span, |this| match &statement.kind {
            StatementKind::Expr(expr) => this.eval(expr),
            kind => this.perform(kind).map(|()| Val::NONE),
        })
    }

    /// The slot of the gain. That of `again` follows it.
    pub fn gain_slot(&self) -> usize {
        self.scope.state + self.game.fields.len()
    }

    pub fn go_to<T>(&mut self, label: Option<Label>, val: Val) -> Flow<T> {
        self.jump(label.ok_or(Stop::Diverged)?, val)
    }

    fn perform(&mut self, kind: &StatementKind) -> Flow<()> {
        match kind {
            StatementKind::Bind(pattern, value) => self.eval(value).and_then(|val| self.bind(pattern, val)),
            StatementKind::Assign(place, operator, value) => {
                let mut val = self.eval(value)?;
                let place = self.place(place)?;
                if let Some(operator) = operator {
                    val = self.read(&place).and_then(|current| self.binary(&current, *operator, &val))?;
                }
                self.write(&place, val)
            }
            StatementKind::Swap(first, second) => {
                let first = self.place(first)?;
                let second = self.place(second)?;
                let of_first = self.read(&first)?;
                let of_second = self.read(&second)?;
                self.write(&first, of_second).and_then(|()| self.write(&second, of_first))
            }
            StatementKind::For(pattern, collection, body) => self.for_loop(pattern, collection, body),
            StatementKind::While(condition, body, _) => self.skippable(|this, exit| {
                let round = &mut |this: &mut Self, _: &[_]| {
                    let holds = this.test(condition)?;
                    this.unless(holds, |this| this.jump(exit, Val::NONE))?;
                    this.round(body, exit).map(|()| (Default::default(), TRUE))
                };
                this.repeat(&[], (TRUE, i64::MAX.into()), round).map(drop)
            }),
            StatementKind::DoWhile(body, condition, _) => self.skippable(|this, exit| {
                let round = &mut |this: &mut Self, _: &[_]| {
                    this.round(body, exit)?;
                    Ok((Default::default(), this.test(condition)?))
                };
                this.repeat(&[], (TRUE, i64::MAX.into()), round).map(drop)
            }),
            StatementKind::Break => self.go_to(self.scope.on_break, Val::NONE),
            StatementKind::Continue => self.go_to(self.scope.on_continue, Val::NONE),
            StatementKind::Return(value) => {
                let val = value.as_ref().map_or(Ok(Val::NONE), |value| self.eval(value))?;
                self.go_to(self.scope.on_return, val)
            }
            StatementKind::Assert(claim, _) => self.test(claim).and_then(|holds| Ok(self.ir.fail_unless(holds)?)),
            StatementKind::Require(condition) => {
                let holds = self.test(condition)?;
                self.unless(holds, |this| this.go_to(this.scope.next_move, Val::NONE))
            }
            StatementKind::Again => {
                self.set(self.gain_slot() + 1, Val::of(true));
                Ok(())
            }
            StatementKind::Gain(points) => {
                let points = self.eval(points).and_then(|points| self.words_as(&points, &Type::Int(SCORES)))?[0];
                let so_far = self.get(self.gain_slot());
                let total =
                    self.int_word(&so_far).and_then(|so_far| Ok(self.ir.checked(Op::Add, so_far, points)?))?;
                let total = self.ir.require(total, SCORES)?;
                self.set(self.gain_slot(), self.int(total));
                Ok(())
            }
            StatementKind::Split(fields, parts) => self.split(fields, parts),
            StatementKind::Expr(expr) => self.eval(expr).map(drop),
        }
    }

    fn for_loop(&mut self, pattern: &Pattern, collection: &Expr, body: &Expr) -> Flow<()> {
        let mut source = self.source(collection)?;
        if let Some(guard) = only_guard(body).filter(|guard| self.uses_of(guard).is_pure())
            && self.uses_of(body).leaves_alone(&self.uses_of(guard))
        {
            source = self.narrowed(&source, pattern, &mut conjuncts(guard))?.unwrap_or(source);
        }
        self.skippable(|this, exit| {
            this.each(&source, &mut |this, item| this.bind(pattern, item).and_then(|()| this.round(body, exit)))
        })
    }

    fn round(&mut self, body: &Expr, exit: Label) -> Flow<()> {
        self.skippable(|this, next| {
            this.with_scope(Scope { on_break: Some(exit), on_continue: Some(next), ..this.scope }, |this| {
                this.eval(body).map(drop)
            })
        })
    }

    pub fn bind(&mut self, pattern: &Pattern, val: Val) -> Flow<()> {
        match pattern {
            Pattern::Ignore => Ok(()),
            Pattern::Local(slot) => {
                self.set(self.scope.frame + slot, val);
                Ok(())
            }
            Pattern::Global(_) => unreachable!("only a file's own statements bind its constants"),
            Pattern::Tuple(patterns, _) => {
                let items = self.unpack(&val, patterns.len())?;
                patterns.iter().zip(items).try_for_each(|(pattern, item)| self.bind(pattern, item))
            }
        }
    }

    pub fn place(&mut self, place: &Expr) -> Flow<Place> {
        Ok(match &place.kind {
            ExprKind::Local(slot) => Place::Path { slot: self.scope.frame + slot, field: None, keys: Vec::new() },
            ExprKind::Field(index) => self.field_place(*index),
            ExprKind::Tuple(places) => Place::Tuple(places.iter().map(|place| self.place(place)).collect::<Flow<_>>()?),
            ExprKind::Index(parts) => {
                let mut place = self.place(&parts[0])?;
                if let Place::Path { keys, .. } = &mut place {
                    keys.push(self.eval(&parts[1])?);
                }
                place
            }
            _ => unreachable!("the checker lets only places be assigned to"),
        })
    }

    pub fn field_place(&self, index: usize) -> Place {
        Place::Path { slot: self.scope.state + index, field: Some(index), keys: Vec::new() }
    }

    pub fn read(&mut self, place: &Place) -> Flow {
        match place {
            Place::Tuple(places) => {
                Ok(Val::product(Shape::Tuple, places.iter().map(|it| self.read(it)).collect::<Flow<_>>()?))
            }
            Place::Path { slot, keys, .. } if keys.is_empty() => Ok(self.get(*slot)),
            Place::Path { slot, keys, .. } => {
                let whole = self.peek(*slot);
                keys.iter().try_fold(whole, |container, key| self.index(&container, key))
            }
        }
    }

    pub fn write(&mut self, place: &Place, mut val: Val) -> Flow<()> {
        let (slot, field, keys) = match place {
            Place::Path { slot, field, keys } => (*slot, *field, keys),
            Place::Tuple(places) => {
                let items = self.unpack(&val, places.len())?;
                return places.iter().zip(items).try_for_each(|(place, item)| self.write(place, item));
            }
        };
        if let Some(index) = field {
            for part in keys.iter().chain([&val]).filter(|part| !is_storable(&part.ty)) {
                self.apply_plainly(std::slice::from_ref(part), Val::NONE.ty, |_, it| {
                    fields::admit(&it[0]).map(|()| Value::None)
                })?;
            }
            if keys.is_empty() {
                val = self.conformed(index, val)?;
            }
        }
        let whole = self.peek(slot);
        self.stored_at(&whole, keys, val).map(|whole| self.set(slot, whole))
    }

    /// The value as this field keeps it. Until the rules have given a field its kind, it takes only `none`.
    fn conformed(&mut self, index: usize, val: Val) -> Flow {
        let Some(&kind) = self.context.variant.kinds[index].get() else { return self.coerce(&val, &Val::NONE.ty) };
        let native = |this: &mut Self| match &val.ty {
            Type::Optional(_) => {
                this.choose(val.words[0], |this| this.conformed(index, this.payload(&val)), |_| Ok(Val::NONE)).map(Some)
            }
            _ => this.conformed_natively(kind, &val),
        };
        let likely = || match (kind.kind, kind.board) {
            (Kind::Integer, _) => Type::INTEGER.join(&Val::NONE.ty),
            _ => Type::Boxed,
        };
        let conform = move |_: &mut Machine, it: &[Value]| fields::conform("", kind, it[0].clone());
        self.apply(std::slice::from_ref(&val), conform, native, likely)
    }

    fn conformed_natively(&mut self, field: FieldKind, val: &Val) -> Flow<Option<Val>> {
        let board = super::sets::board_of(val);
        Ok(match (field.kind, field.board, val.ty.kind()) {
            _ if matches!(val.ty, Type::Choice(_) | Type::Const(_)) => None,
            (Kind::Cells, Some(own), Some(Kind::Set | Kind::Cells))
                if board.map_or(val.ty.is_plain(), |it| it == own) =>
            {
                let Some((words, has_others)) = self.bits_in(val, &Domain::Cells(own))? else { return Ok(None) };
                self.ir.fail_if(has_others)?;
                Some(self.cells_of(own, &words))
            }
            (Kind::Set, _, Some(Kind::Cells)) => {
                self.bits(val)?.map(|bits| self.set_of(bits.domain, &bits.words, 0.into()))
            }
            (Kind::Integer, _, Some(Kind::Fraction)) => Some(self.int_word(val).map(|whole| self.int(whole))?),
            (Kind::Fraction, _, Some(Kind::Integer)) => Some(val.clone()),
            (kind, own, given) => (Some(kind) == given && own == board).then(|| val.clone()),
        })
    }
}
