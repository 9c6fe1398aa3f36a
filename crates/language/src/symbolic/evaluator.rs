//! Evaluates expressions along one path.

use std::cell::Cell;
use std::rc::Rc;

use hissho_base::{memory, watch};

use super::opaque::Opaques;
use super::paths::{Path, too_intricate};
use super::values::{Flow, NONE, Range, Stop, Symbolic, unreadable};
use crate::builtins::{self, operators};
use crate::check::Power;
use crate::check::tree::{Binary, Code, Collect, Comparison, Expr, ExprKind, Game, Item, Logic};
use crate::interp::{Host, Machine, member};
use crate::value::{Kind, Part};

/// Expressions that one evaluator and its copies may take, and steps of the interpreter for one known call.
const STEPS: u64 = 3_000_000;

#[derive(Clone)]
pub struct Evaluator<'a> {
    pub host: &'a dyn Host,
    /// Whose rules are running. It has no fields, so whatever reads them in the interpreter fails.
    pub part: Option<Part>,
    pub parameters: Vec<Parameter>,
    pub fields: Vec<Symbolic>,
    pub frame: Vec<Symbolic>,
    pub calls: usize,
    /// Of the move that is being made.
    pub arguments: Vec<Symbolic>,
    pub again: bool,
    /// The fields of each part that a `split` has left.
    pub pieces: Option<Vec<Vec<Symbolic>>>,
    pub path: Path,
    pub steps: Rc<Cell<u64>>,
    /// Without these, what cannot be read is a fault.
    pub opaques: Option<Opaques>,
}

#[derive(Clone)]
pub enum Parameter {
    /// As in the part.
    Known,
    Unknown(Symbolic),
    /// From its default, which reads an unknown one.
    Derived,
}

impl<'a> Evaluator<'a> {
    pub fn new(host: &'a dyn Host) -> Evaluator<'a> {
        Evaluator {
            host,
            part: None,
            parameters: Vec::new(),
            fields: Vec::new(),
            frame: Vec::new(),
            calls: 0,
            arguments: Vec::new(),
            again: false,
            pieces: None,
            path: Path::default(),
            steps: Rc::new(STEPS.into()),
            opaques: None,
        }
    }

    pub fn at(self, part: &Part) -> Evaluator<'a> {
        let mut part = part.clone();
        let fields = part.state.fields.drain(..).map(Symbolic::Known).collect();
        let parameters = vec![Parameter::Known; part.variant.settings.parameters.len()];
        Evaluator { part: Some(part), parameters, fields, ..self }
    }

    pub fn part(&self) -> &Part {
        self.part.as_ref().expect("the checker lets only a game's own code name its members")
    }

    pub fn game(&self) -> &'a Game {
        self.host.world().game(&self.part().variant)
    }

    pub fn machine(&self) -> Machine<'a> {
        let outside = || Machine::new(self.host, Power::Pure);
        self.part.clone().map_or_else(outside, |part| Machine::at(self.host, part)).with_steps(STEPS)
    }

    /// In a new frame, whose first slots get these values.
    pub fn in_frame<T>(&mut self, mut frame: Vec<Symbolic>, slots: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        frame.resize(slots, NONE);
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = work(self);
        self.frame = outer;
        result
    }

    pub fn run(&mut self, code: &Code) -> Flow {
        self.in_frame(Vec::new(), code.slots, |this| this.eval(&code.body))
    }

    pub fn test(&mut self, condition: &Expr) -> Flow<bool> {
        let value = self.eval(condition)?;
        self.truth(&value).map_err(|stop| stop.at(condition))
    }

    pub fn truth(&mut self, value: &Symbolic) -> Flow<bool> {
        Ok(self.known(value)?.as_bool()?)
    }

    pub fn step(&self) -> Flow<()> {
        self.steps.set(self.steps.get().checked_sub(1).ok_or_else(too_intricate)?);
        Ok(watch::check()?)
    }

    pub fn eval(&mut self, expr: &Expr) -> Flow {
        self.step().and_then(|()| memory::with_stack(|| self.eval_kind(expr))).map_err(|stop| stop.at(expr))
    }

    pub fn eval_all(&mut self, exprs: &[Expr]) -> Flow<Vec<Symbolic>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    fn eval_kind(&mut self, expr: &Expr) -> Flow {
        use ExprKind as E;
        let is_unknown = |parameter: &Parameter| !matches!(parameter, Parameter::Known);
        Ok(match &expr.kind {
            E::Local(slot) => self.frame[*slot].clone(),
            E::Field(index) => self.fields.get(*index).cloned().ok_or_else(|| unreadable("a field without a value"))?,
            E::Parameter(index) => self.parameter(*index)?,
            E::Constant(index) if self.parameters.iter().any(is_unknown) => self.constant(*index)?,
            E::Literal(value) => Symbolic::Known(value.clone()),
            E::Global(_) | E::Constant(_) | E::Turn | E::Previous | E::Game(_) | E::Fail(_) => {
                Symbolic::Known(self.machine().evaluate(expr)?)
            }
            E::Function(id, slots) => self.closure(*id, slots),
            E::Format(pieces) => {
                let pieces = self.eval_all(pieces)?;
                Symbolic::Known(builtins::join(self.all_known(&pieces)?, "")?.into())
            }
            E::Tuple(items) => Symbolic::collection(Kind::Tuple, self.eval_all(items)?),
            E::Collection(collect, items) => self.collection(*collect, items)?,
            E::Comprehension(whole) => self.comprehension(whole)?,
            E::Negate(operand) => match self.eval(operand)? {
                Symbolic::Known(value) => Symbolic::Known(operators::negate(&value)?),
                value => self.binary(&Symbolic::Known((-1i64).into()), Binary::Multiply, &value)?,
            },
            E::Not(operand) => (!self.test(operand)?).into(),
            E::Range(ends) => {
                let ends = self.eval_all(&ends[..])?;
                self.range(&ends[0], &ends[1])?
            }
            E::Binary(first, rest) => {
                let mut left = self.eval(first)?;
                for (operator, right) in rest {
                    let right = self.eval(right)?;
                    left = self.binary(&left, *operator, &right)?;
                }
                left
            }
            E::Compare(first, rest) => self.chain(first, rest)?.into(),
            E::Logic(logic, operands) => {
                let decisive = *logic == Logic::Or;
                for operand in operands {
                    if self.test(operand)? == decisive {
                        return Ok(decisive.into());
                    }
                }
                (!decisive).into()
            }
            E::Call(call) => self.call(call)?,
            E::Index(parts) => {
                let parts = self.eval_all(&parts[..])?;
                self.index(&parts[0], &parts[1])?
            }
            E::Slice(parts) => {
                let parts = self.eval_all(&parts[..])?;
                self.slice(&parts[0], &parts[1..])?
            }
            E::Dot(base, name) => {
                let base = self.eval(base)?;
                Symbolic::Known(member(&self.known(&base)?, name)?)
            }
            E::If(branches, otherwise) => {
                for (condition, block) in branches {
                    if self.test(condition)? {
                        return self.eval(block);
                    }
                }
                otherwise.as_ref().map_or(Ok(NONE), |block| self.eval(block))?
            }
            E::Block(statements) => statements.iter().try_fold(NONE, |_, statement| self.statement(statement))?,
        })
    }

    fn parameter(&mut self, index: usize) -> Flow {
        match &self.parameters[index] {
            Parameter::Known => Ok(Symbolic::Known(self.part().variant.settings.parameters[index].clone())),
            Parameter::Unknown(value) => Ok(value.clone()),
            Parameter::Derived => {
                let earlier = (0..index).map(|at| self.parameter(at)).collect::<Flow<_>>()?;
                let code = &self.game().defaults[index].code;
                self.in_frame(earlier, code.slots, |this| this.eval(&code.body))
            }
        }
    }

    /// It was computed before play, when there were no fields.
    fn constant(&mut self, index: usize) -> Flow {
        let fields = std::mem::take(&mut self.fields);
        let value = self.nested(|this| this.run(&this.game().constants[index]));
        self.fields = fields;
        value
    }

    fn collection(&mut self, collect: Collect, written: &[Item]) -> Flow {
        let mut items = Vec::new();
        for item in written {
            match self.eval(&item.value)? {
                Symbolic::Range(range) if item.spreads && written.len() == 1 && collect != Collect::Map => {
                    let kind = if collect == Collect::Set { Kind::Set } else { Kind::List };
                    return Ok(Symbolic::Range(Range { kind, ..range }));
                }
                Symbolic::Known(value) if item.spreads && written.len() == 1 => {
                    return Ok(Symbolic::Known(operators::collect(collect, value)?));
                }
                value if item.spreads => items.extend(self.items(&value)?),
                value => items.push(value),
            }
        }
        self.collected(collect, items)
    }

    fn chain(&mut self, first: &Expr, rest: &[(Comparison, Expr)]) -> Flow<bool> {
        let mut left = self.eval(first)?;
        for (comparison, right) in rest {
            let right = self.eval(right)?;
            if !self.compare(&left, *comparison, &right)? {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }
}

impl Stop {
    pub fn at(self, expr: &Expr) -> Stop {
        if let Stop::Fault(error) = self { Stop::Fault(error.at(expr.span)) } else { self }
    }
}
