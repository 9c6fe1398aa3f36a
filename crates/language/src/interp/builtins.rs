//! The built-ins that need the machine or its host, and the way to the others.

use hissho_base::{Result, bail, memory, watch};
use num_bigint::{BigInt, Sign};

use super::{Deed, Machine, players};
use crate::builtins::{self, Caller};
use crate::check::tree::{Binary, Comparison};
use crate::check::{Bound, Builtin, Group, Primitive};
use crate::value::{Symbol, Value};

impl Machine<'_> {
    #[inline(never)]
    pub fn builtin(&mut self, builtin: Builtin, mut arguments: Bound<Value>) -> Result<Value> {
        if let Some(needed) = builtin.power().filter(|&needed| needed > self.power) {
            return Err(needed.refusal(builtin));
        }
        if self.watcher.is_some() {
            let mark = self.follow_into(builtin, &mut arguments)?;
            return Ok(self.run_builtin(builtin, arguments)?.marked(mark));
        }
        self.run_builtin(builtin, arguments)
    }

    fn run_builtin(&mut self, builtin: Builtin, arguments: Bound<Value>) -> Result<Value> {
        match builtin.entry().group {
            Group::Pure(function) => builtins::call(function, &arguments, self),
            Group::Primitive(primitive) => self.run_primitive(primitive, &arguments),
            Group::Query(query) => self.world.nested(&builtin.signature().name, || self.host.query(query, arguments)),
        }
    }

    fn run_primitive(&mut self, primitive: Primitive, arguments: &Bound<Value>) -> Result<Value> {
        match primitive {
            Primitive::Print if self.watcher.as_ref().is_some_and(|watcher| !watcher.hears_output()) => Ok(Value::None),
            Primitive::Print => {
                let texts = arguments
                    .rest
                    .iter()
                    .map(|value| value.to_screen_text().map(Value::from))
                    .collect::<Result<Vec<_>>>()?;
                self.host.print(&builtins::join(texts, " ")?).map(|()| Value::None)
            }
            Primitive::Random => {
                let least = arguments[0].as_big()?;
                let most = arguments[1].as_big()?;
                if most < least {
                    bail!("there is no integer in {least}..{most} to draw");
                }
                Ok((self.draw_below(&(most - &least + 1)) + least).into())
            }
            Primitive::Shuffle => {
                let mut items = arguments[0].to_vec()?;
                for last in (1..items.len()).rev() {
                    items.swap(last, usize::try_from(self.draw_below(&(last + 1).into())).unwrap_or(last));
                }
                Ok(items.into())
            }
            Primitive::Octal => self.octal(arguments),
            Primitive::MinimaxTree => {
                check_leaves(&arguments[0])?;
                self.built_in_game(Builtin::MinimaxTree, arguments)
            }
            Primitive::Other => self.other(&arguments[0]),
            Primitive::Misere => Ok(self.misere(arguments[0].as_position()?)?.into()),
            Primitive::Parts => Ok(super::sums::parts(arguments[0].as_position()?)),
        }
    }

    fn draw_below(&mut self, count: &BigInt) -> BigInt {
        self.world.draws.set(self.world.draws.get() + 1);
        if let Some(chosen) = self.watcher.as_mut().and_then(|watcher| watcher.draw(count)) {
            return chosen.into();
        }
        let words = count.bits().div_ceil(64);
        loop {
            let bytes: Vec<u8> = (0..words).flat_map(|_| self.host.draw().to_le_bytes()).collect();
            let drawn = BigInt::from_bytes_le(Sign::Plus, &bytes) >> (64 * words - count.bits());
            if drawn < *count {
                return drawn;
            }
        }
    }

    fn octal(&mut self, arguments: &Bound<Value>) -> Result<Value> {
        let code =
            arguments[0].as_str().map_err(|error| error.hint("a code is written in quotes: `octal(\"0.77\")`"))?;
        let is_code = |(whole, digits): (&str, &str)| {
            ["", "0", "4"].contains(&whole) && digits.bytes().all(|digit| (b'0'..=b'7').contains(&digit))
        };
        if !code.split_once('.').is_some_and(is_code) {
            bail!("{} is not an octal code", arguments[0].brief(); hint: "a code is `0.` or `4.` and then digits from 0 to 7");
        }
        self.built_in_game(Builtin::Octal, arguments)
    }

    fn built_in_game(&mut self, builtin: Builtin, arguments: &Bound<Value>) -> Result<Value> {
        let name = builtin.entry().name();
        let Some(&game) = self.program().built_in_games.get(name) else { bail!("`{name}` cannot be used here") };
        let named = arguments.sweep.iter().map(|(name, value)| (Some(name.as_str()), value.clone()));
        self.apply_game(game, [(None, arguments[0].clone())].into_iter().chain(named))
    }

    fn other(&self, player: &Value) -> Result<Value> {
        let Some(part) = &self.part else { bail!("`other` works only in a game's rules") };
        let players = players(part.variant.game()).map(Value::from);
        let index =
            players.iter().position(|it| it == player).ok_or_else(|| player.mismatch("one of the game's players"))?;
        Ok(players[1 - index].clone())
    }
}

fn check_leaves(tree: &Value) -> Result<()> {
    match tree {
        Value::Int(_) => Ok(()),
        Value::List(subtrees) if tree.to_size() != Some(0) => subtrees
            .iter()
            .try_for_each(|subtree| watch::check().and_then(|()| memory::with_stack(|| check_leaves(&subtree)))),
        _ => {
            Err(tree.mismatch("an integer, or a list that is not empty").hint("write `minimax_tree([[5, 9], [3, 8]])`"))
        }
    }
}

impl Caller for Machine<'_> {
    fn call(&mut self, function: &Value, arguments: &[Value]) -> Result<Value> {
        let span = self.call_span;
        let result = self.apply(function, arguments.iter().map(|argument| (None, argument.clone())))?;
        self.call_span = span;
        Ok(result)
    }

    fn operate(&mut self, left: &mut Value, operator: Binary, right: &Value) -> Result<()> {
        Machine::operate(self, left, operator, right)
    }

    fn compared(&mut self, left: &Value, comparison: Comparison, right: &Value, holds: bool) {
        if let Some(span) = self.call_span {
            self.tell(Deed::Compared { left, comparison, right, holds }, span);
        }
    }

    fn is_declared(&self, symbol: Symbol) -> bool {
        self.program().symbols.contains(&symbol)
    }
}
