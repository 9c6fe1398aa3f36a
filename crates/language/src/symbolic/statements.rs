//! Runs statements along one path.

use hissho_base::mistake;

use super::evaluator::Evaluator;
use super::values::{Flow, NONE, Stop, Symbolic, unreadable};
use crate::builtins::access;
use crate::check::tree::{Binary, Expr, ExprKind, Pattern, Statement, StatementKind};
use crate::interp::fields;
use crate::value::{Kind, Value};

enum Place {
    Local(usize),
    Field(usize),
    Item(Box<Place>, Value),
    Tuple(Vec<Place>),
}

impl Evaluator<'_> {
    pub fn statement(&mut self, statement: &Statement) -> Flow {
        if let StatementKind::Expr(expr) = &statement.kind {
            return self.eval(expr);
        }
        match self.perform(&statement.kind) {
            Err(Stop::Fault(error)) => Err(Stop::Fault(error.at(statement.span))),
            done => done.map(|()| NONE),
        }
    }

    fn perform(&mut self, statement: &StatementKind) -> Flow<()> {
        match statement {
            StatementKind::Expr(expr) => self.eval(expr).map(drop),
            StatementKind::Bind(pattern, value) => self.eval(value).and_then(|value| self.bind(pattern, value)),
            StatementKind::Assign(place, operator, value) => self.assign(place, *operator, value),
            StatementKind::Swap(first, second) => {
                let places = [self.locate(first)?, self.locate(second)?];
                let [first, second] = [self.read(&places[0])?, self.read(&places[1])?];
                self.write(&places[0], second)?;
                self.write(&places[1], first)
            }
            StatementKind::For(pattern, collection, body) => {
                let collection = self.eval(collection)?;
                for item in self.items(&collection)? {
                    self.bind(pattern, item)?;
                    if !self.round(body)? {
                        break;
                    }
                }
                Ok(())
            }
            StatementKind::While(condition, body, _) => {
                while self.test(condition)? && self.round(body)? {}
                Ok(())
            }
            StatementKind::DoWhile(body, condition, _) => {
                while self.round(body)? && self.test(condition)? {}
                Ok(())
            }
            StatementKind::Break => Err(Stop::Break),
            StatementKind::Continue => Err(Stop::Continue),
            StatementKind::Return(value) => {
                Err(Stop::Return(value.as_ref().map_or(Ok(NONE), |it| self.eval(it))?.into()))
            }
            StatementKind::Assert(claim, _) if self.test(claim)? => Ok(()),
            StatementKind::Assert(..) => Err(mistake!("this `assert` fails").into()),
            StatementKind::Require(condition) => self.test(condition)?.then_some(()).ok_or(Stop::Illegal),
            StatementKind::Again => {
                self.again = true;
                Ok(())
            }
            StatementKind::Gain(_) => Err(unreadable("a gain")),
            StatementKind::Split(fields, parts) => self.split(fields, parts),
        }
    }

    /// Says whether the loop goes on.
    fn round(&mut self, body: &Expr) -> Flow<bool> {
        match self.eval(body) {
            Ok(_) | Err(Stop::Continue) => Ok(true),
            Err(Stop::Break) => Ok(false),
            Err(stop) => Err(stop),
        }
    }

    fn unpack(&mut self, value: &Symbolic, length: usize) -> Flow<Vec<Symbolic>> {
        match value {
            Symbolic::Items(Kind::List | Kind::Tuple, items) if items.len() == length => Ok(items.clone()),
            _ => Ok(access::unpack(&self.known(value)?, length)?.map(Symbolic::Known).collect()),
        }
    }

    pub fn bind(&mut self, pattern: &Pattern, value: Symbolic) -> Flow<()> {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Local(slot) => self.frame[*slot] = value,
            Pattern::Global(_) => return Err(unreadable("the definition of a constant")),
            Pattern::Tuple(patterns, _) => {
                let items = self.unpack(&value, patterns.len())?;
                patterns.iter().zip(items).try_for_each(|(pattern, item)| self.bind(pattern, item))?;
            }
        }
        Ok(())
    }

    fn split(&mut self, indices: &[usize], parts: &Expr) -> Flow<()> {
        let parts = self.eval(parts)?;
        let mut pieces = Vec::new();
        for item in self.items(&parts)? {
            let values = if indices.len() == 1 { vec![item] } else { self.unpack(&item, indices.len())? };
            let mut fields = self.fields.clone();
            for (&index, value) in indices.iter().zip(values) {
                fields[index] = self.stored(index, value)?;
            }
            pieces.push(fields);
        }
        self.pieces = Some(pieces);
        Err(Stop::Return(NONE.into()))
    }

    fn assign(&mut self, place: &Expr, operator: Option<Binary>, value: &Expr) -> Flow<()> {
        let mut value = self.eval(value)?;
        let place = self.locate(place)?;
        if let Some(operator) = operator {
            let former = self.read(&place)?;
            value = self.binary(&former, operator, &value)?;
        }
        self.write(&place, value)
    }

    fn locate(&mut self, place: &Expr) -> Flow<Place> {
        Ok(match &place.kind {
            ExprKind::Local(slot) => Place::Local(*slot),
            ExprKind::Field(index) => Place::Field(*index),
            ExprKind::Tuple(places) => Place::Tuple(places.iter().map(|it| self.locate(it)).collect::<Flow<_>>()?),
            ExprKind::Index(parts) => {
                let container = self.locate(&parts[0])?;
                let key = self.eval(&parts[1])?;
                let held = self.read(&container)?;
                Place::Item(container.into(), self.key(&held, &key)?)
            }
            _ => return Err(unreadable("this place")),
        })
    }

    fn read(&mut self, place: &Place) -> Flow {
        Ok(match place {
            Place::Local(slot) => self.frame[*slot].clone(),
            Place::Field(index) => self.fields[*index].clone(),
            Place::Tuple(places) => {
                Symbolic::collection(Kind::Tuple, places.iter().map(|it| self.read(it)).collect::<Flow<_>>()?)
            }
            Place::Item(container, key) => {
                let container = self.read(container)?;
                self.index(&container, &Symbolic::Known(key.clone()))?
            }
        })
    }

    fn write(&mut self, place: &Place, value: Symbolic) -> Flow<()> {
        match place {
            Place::Local(slot) => self.frame[*slot] = value,
            Place::Field(index) => self.fields[*index] = self.stored(*index, value)?,
            Place::Tuple(places) => {
                let items = self.unpack(&value, places.len())?;
                places.iter().zip(items).try_for_each(|(place, item)| self.write(place, item))?;
            }
            Place::Item(place, key) => {
                let container = self.read(place)?;
                let changed = if let kind @ (Kind::List | Kind::Tuple) = container.kind() {
                    let mut items = self.items(&container)?;
                    let at =
                        access::offset(key, items.len())?.ok_or_else(|| mistake!("an index is outside its list"))?;
                    items[at] = value;
                    Symbolic::collection(kind, items)
                } else {
                    let mut container = self.known(&container)?;
                    access::store(&mut container, std::slice::from_ref(key), self.known(&value)?)?;
                    Symbolic::Known(container)
                };
                self.write(place, changed)?;
            }
        }
        Ok(())
    }

    fn stored(&mut self, index: usize, value: Symbolic) -> Flow {
        let variant = self.part().variant.clone();
        if value.as_known().is_none() && variant.kinds[index].get().is_some_and(|field| field.kind == value.kind()) {
            return Ok(value);
        }
        Ok(Symbolic::Known(fields::stored(&variant, index, self.known(&value)?)?))
    }
}
