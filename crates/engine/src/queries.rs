//! Reads each query's arguments, and makes a value of its answer.

use hissho_base::{Result, bail};
use hissho_language::builtins::given;
use hissho_language::check::table::Section;
use hissho_language::check::{Bound, Builtin};
use hissho_language::interp::Host;
use hissho_language::value::{Position, Record, Value};
use hissho_rules::Trust;
use num_bigint::BigInt;

use super::Engine;
use super::moves::record_of;
use super::questions::{Census, EstimateSize, Layers, Perft, Reachable, Solutions};
use super::sweep::{Quantity, Sweep};

impl Engine<'_> {
    pub(super) fn answer(&self, builtin: Builtin, arguments: &Bound<Value>) -> Result<Value> {
        use Builtin as B;
        match builtin.entry().section {
            Section::Sorts => return self.study_sort(builtin, arguments),
            Section::Discovery => return self.discover(builtin, arguments),
            Section::Forms => return self.study_form(builtin, arguments),
            Section::Files => return self.use_file(builtin, arguments),
            _ => {}
        }
        let position = arguments[0].as_position()?;
        let flag = |index| arguments.get(index).map_or(Ok(false), Value::as_bool);
        let limit = |index| given(arguments, index).map_or(Ok(usize::MAX), Value::as_count);
        let sweep = || Sweep::new(self, position, &arguments.sweep, given(arguments, 1));
        if matches!(builtin, B::Solutions | B::Shortest | B::Lines) && !self.features(position).is_puzzle {
            bail!("`{}` is for puzzles", builtin.entry().name();
                hint: "for a game, there are `best_line` and `reachable`");
        }
        Ok(match builtin {
            B::Moves => Value::list(self.moves(position)?.into_iter().map(record_of)),
            B::Options => self.options(position)?,
            B::After => self.after(position, &arguments.rest)?.into(),
            B::IsOver => self.ending(position)?.is_some().into(),
            B::Outcome => sweep()?.values(Quantity::Outcome)?,
            B::Value => sweep()?.values(Quantity::Value)?,
            B::Grundy => sweep()?.values(Quantity::Grundy)?,
            B::Remoteness => sweep()?.values(Quantity::Remoteness)?,
            B::Losing => {
                let sweep = sweep()?;
                sweep.require_axis("losing")?;
                sweep.losing().inspect(|_| self.note_unknowns(sweep.unknowns.get()))?
            }
            B::Table => {
                let mut sweep = sweep()?;
                sweep.require_axis("table")?;
                let table = match &arguments.rest[..] {
                    [] => sweep.table()?,
                    [function @ Value::Function(_)] => {
                        sweep.plan.function = Some(function);
                        sweep.table_of(Quantity::Applied)?
                    }
                    _ => {
                        bail!("after the position, `table` takes one function"; hint: "name what to set or sweep, as in `n = 1..10`")
                    }
                };
                Record { kind: "table", fields: Vec::new(), view: Some(Box::new(table)) }.into()
            }
            B::Best => Value::list(self.best(position, flag(1)?, usize::MAX)?.into_iter().map(record_of)),
            B::BestLine => self.best_line(position)?,
            B::Solve => self.report(position)?,
            B::Reachable => {
                let is_symmetric = flag(1)?;
                self.counting(is_symmetric, || self.ask(position, &Reachable { is_symmetric }))?.into()
            }
            B::Layers => self.layers(position, limit(1)?, flag(2)?)?,
            B::Perft => self.ask(position, &Perft { depth: arguments[1].as_count()? })?.into(),
            B::Census => self.census(position)?,
            B::EstimateSize => {
                self.estimate_size(position, arguments.get(1).map_or(Ok(100_000), Value::as_count)?, limit(2)?)?
            }
            B::Solutions => {
                let mut goals = self.ask(position, &Solutions {})?;
                goals.sort();
                goals.into()
            }
            B::Shortest => self.shortest(position)?.into(),
            B::Lines => self.lines(position, limit(1)?)?,
            B::Tree => self.tree(position, limit(1)?, flag(2)?)?,
            _ => unreachable!("the interpreter answers the other built-ins itself"),
        })
    }

    /// `symmetric = true` asks for the classes that the declared symmetries make, assumed or not.
    fn counting<T>(&self, is_symmetric: bool, count: impl FnOnce() -> T) -> T {
        if is_symmetric { self.trusting(Trust::Everything, count) } else { count() }
    }

    fn layers(&self, position: &Position, depth: usize, is_symmetric: bool) -> Result<Value> {
        self.counting(is_symmetric, || match self.console.cluster() {
            Some(cluster) => self.layers_on(cluster, position, depth, is_symmetric),
            None => self.ask(position, &Layers { depth, is_symmetric }).map(Value::list),
        })
    }

    fn estimate_size(&self, position: &Position, samples: usize, depth: usize) -> Result<Value> {
        if samples == 0 {
            bail!("`samples` must be at least 1");
        }
        let size = self.ask(position, &EstimateSize { samples, depth, seed: self.draw() })?;
        let fields = [("nodes", size.nodes), ("leaves", size.leaves), ("error", size.error)];
        Ok(Record { kind: "estimate", fields: fields.map(|(name, it)| (name, Value::Float(it))).into(), view: None }
            .into())
    }

    fn census(&self, position: &Position) -> Result<Value> {
        let (census, unknown) = match self.has_unknown(position) {
            false => (self.ask(position, &Census {})?, None),
            true => {
                let [mut against, favoured] = self.both_ways(position, &Census {})?;
                let unknown = &against.leaves[0] - &favoured.leaves[0];
                against.leaves[0] -= &unknown;
                (against, Some(unknown))
            }
        };
        let [losses, draws, wins] = census.leaves;
        let leaves = &wins + &losses + &draws + unknown.clone().unwrap_or_default();
        let counts =
            [("nodes", census.nodes), ("leaves", leaves), ("wins", wins), ("losses", losses), ("draws", draws)];
        let fields = counts
            .into_iter()
            .chain(unknown.map(|count| ("unknown", count)))
            .map(|(name, count)| (name, BigInt::from(count).into()))
            .collect();
        Ok(Record { kind: "census", fields, view: None }.into())
    }
}
