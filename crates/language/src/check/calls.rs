//! Resolves calls, and holds their arguments to the signature where the callee is known.

use hissho_base::{Diagnostic, Locate, Result, Span, bail};

use super::resolver::{Resolver, no_repeats};
use super::table::TABLE;
use super::tree::{Argument, Call, Callee, Collect, Expr, ExprKind, Source, Stop};
use super::{Builtin, Signature};
use crate::syntax::ast::{self, ExprKind as Written};
use crate::value::{Callable, Value};

impl Resolver<'_> {
    pub fn call(&mut self, callee: &ast::Expr, written: &[ast::Argument], span: Span) -> Result<Call> {
        let mut method = None;
        let mut arguments = Vec::new();
        let callee = match &callee.kind {
            Written::Name(name) => self.named_callee(name, callee.span)?,
            Written::Dot(receiver, name) => {
                arguments.push(self.argument(None, receiver)?);
                method = self.checker.method_names.get(&name.text).map(|name| name.as_str().into());
                match self.named_callee(&name.text, name.span) {
                    Err(error) if method.is_some() => Callee::Value(Expr { kind: ExprKind::Fail(error), span }),
                    // The fields of records that can be called.
                    Err(_) if ["test", "automaton"].contains(&name.text.as_str()) => {
                        let record = arguments.remove(0).value;
                        Callee::Value(Expr {
                            kind: ExprKind::Dot(record.into(), name.text.as_str().into()),
                            span: callee.span,
                        })
                    }
                    callee => callee?,
                }
            }
            _ => Callee::Value(self.value(callee)?),
        };
        no_repeats(written.iter().filter_map(|argument| argument.name.as_ref()))?;
        for argument in written {
            if argument.name.is_none() && arguments.last().is_some_and(|last| last.name.is_some()) {
                bail!(argument.value.span, "an argument without a name cannot follow a named one");
            }
            let asks_for_board = match callee {
                Callee::Builtin(Builtin::Row | Builtin::Column) => arguments.is_empty(),
                Callee::Builtin(Builtin::Cells) => arguments.is_empty() && written.len() == 1,
                _ => false,
            };
            arguments.push(if asks_for_board && argument.name.is_none() {
                Argument { name: None, value: self.board(&argument.value)?, source: Source::Temporary }
            } else {
                self.argument(argument.name.as_ref(), &argument.value)?
            });
        }
        // Which function a method call means is known only once the receiver is.
        match callee {
            Callee::Builtin(builtin) if method.is_none() => {
                let explain = |error: Diagnostic| match builtin {
                    Builtin::Range => error.hint("a range is written `1..n`, and holds both ends"),
                    _ => builtin.entry().explain(error),
                };
                admit(builtin.signature(), &arguments).map_err(explain).at(span)?;
                self.frame().effects.note_builtin(builtin, span);
            }
            Callee::Function(id) if method.is_none() => {
                admit(&self.checker.functions[id].signature, &arguments).at(span)?
            }
            _ => {}
        }
        match callee {
            Callee::Builtin(builtin) => stop_early(builtin, &mut arguments),
            Callee::Function(id) => {
                self.frame().effects.calls.push((id, span));
                let inout = inout_arguments(&self.checker.functions[id].signature, &arguments).unwrap_or_default();
                inout.into_iter().for_each(|argument| self.note_store(&argument.value));
            }
            Callee::Game(_) | Callee::Value(_) => {}
        }
        let may_act = matches!(
            callee,
            Callee::Function(_)
                | Callee::Value(_)
                | Callee::Builtin(Builtin::Print | Builtin::Save | Builtin::Prove | Builtin::Tabulate)
        );
        self.deeds += usize::from(may_act || method.is_some());
        Ok(Call { callee, method, arguments })
    }

    fn named_callee(&mut self, name: &str, span: Span) -> Result<Callee> {
        Ok(match self.name(name, span)? {
            ExprKind::Function(id, _) => Callee::Function(id),
            ExprKind::Game(id) => Callee::Game(id),
            ExprKind::Literal(Value::Function(function)) if let Callable::Builtin(index) = function.callable => {
                Callee::Builtin(TABLE[index].builtin)
            }
            kind => Callee::Value(Expr { kind, span }),
        })
    }

    fn argument(&mut self, name: Option<&ast::Name>, value: &ast::Expr) -> Result<Argument> {
        let name = name.map(|name| name.text.as_str().into());
        let source = self.source(value);
        Ok(Argument { name, value: self.value(value)?, source })
    }
}

fn inout_arguments<'a>(signature: &Signature, arguments: &'a [Argument]) -> Result<Vec<&'a Argument>> {
    let bound = signature.bind(arguments.iter().map(|argument| (argument.name.as_deref(), argument)))?;
    let inout = signature.parameters.iter().zip(bound.slots).filter(|(formal, _)| formal.is_inout);
    Ok(inout.filter_map(|(_, argument)| argument).collect())
}

fn admit(signature: &Signature, arguments: &[Argument]) -> Result<()> {
    inout_arguments(signature, arguments)?.into_iter().try_for_each(|it| it.source.admit_inout().at(it.value.span))
}

fn stop_early(builtin: Builtin, arguments: &mut [Argument]) {
    if let Some(ExprKind::Comprehension(comprehension)) = arguments.first_mut().map(|first| &mut first.value.kind)
        && comprehension.collect == Collect::List
    {
        comprehension.stop = match builtin {
            Builtin::Any => Some(Stop::At(true)),
            Builtin::All => Some(Stop::At(false)),
            Builtin::First => Some(Stop::AtFirst),
            _ => None,
        };
    }
}
