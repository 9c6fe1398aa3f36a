//! Solves the parts of a game on a graph once for each shape.

use std::collections::HashSet;

use hissho_base::{Result, activity, limits, memory, watch};
use hissho_language::interp::Machine;
use hissho_language::value::{Exact, Part, Position, State, Value};
use hissho_prover::anonymity::Sort;
use hissho_rules::{Halt, Step};
use hissho_theory::forms::{Form, LEFT, Options, RIGHT, with_forms};
use hissho_theory::graphs::{Graph, Neighbours};

use crate::Engine;
use crate::cache::shapes::{OnGraph, Shape, Table};

struct Search<'a> {
    engine: &'a Engine,
    part: &'a Part,
    on_graph: &'a OnGraph,
    table: &'a mut Table,
    path: HashSet<Shape>,
}

/// Shapes spare positions, but cost the interpreter and a canonical labelling for each. So they take turns with the usual way.
pub fn form_or<T>(
    engine: &Engine,
    part: &Part,
    of_form: impl Fn(Form) -> T,
    usual: impl Fn() -> Step<T, Position>,
) -> Step<T, Position> {
    let Some(on_graph) = engine.cache.shapes.reading(engine, part) else { return usual() };
    let by_shapes = || {
        let search = |table: &mut Table| {
            Search { engine, part, on_graph: &on_graph, table, path: HashSet::new() }.form(part.state.clone())
        };
        let form = engine.cache.shapes.with_table(&on_graph, search)?;
        form.inspect(|_| activity::note_choice(|| "isomorphic parts solved once".to_owned()));
        Ok(form.map(|form| Ok(of_form(form))))
    };
    let usual = || match usual().map_err(|halt| *halt) {
        Err(Halt::Error(error)) => Err(error),
        found => Ok(found.map_err(Box::new)),
    };
    engine.in_turns(by_shapes, usual)?
}

impl Search<'_> {
    /// Nothing at a cycle, or an ending that is not lost.
    fn form(&mut self, mut state: State) -> Result<Option<Form>> {
        state.turn = LEFT;
        let Some(shape) = self.shape(&state) else { return Ok(None) };
        if let Some(&known) = self.table.get(&shape) {
            return Ok(Some(known));
        }
        let canonical = (shape.0.canonical(&|work| self.engine.budget.spend(work))?, shape.1.clone());
        let form = match self.table.get(&canonical) {
            Some(&known) => known,
            None if !self.path.insert(canonical.clone()) => return Ok(None),
            None => {
                let Some(form) = memory::with_stack(|| self.by_moves(state))? else { return Ok(None) };
                self.path.remove(&canonical);
                self.table.insert(canonical, form);
                form
            }
        };
        self.table.insert(shape, form);
        Ok(Some(form))
    }

    fn by_moves(&mut self, state: State) -> Result<Option<Form>> {
        watch::count_position()?;
        let Some(lefts) = self.options(state.clone())? else { return Ok(None) };
        let rights =
            if self.part.has_players() { self.options(State { turn: RIGHT, ..state })? } else { Some(lefts.clone()) };
        rights.map(|rights| with_forms(|forms| forms.simplified([lefts, rights]))).transpose()
    }

    fn options(&mut self, state: State) -> Result<Option<Options>> {
        let size: usize = state.fields.iter().map(|field| field.to_size().unwrap_or(1)).sum();
        let mut machine = Machine::at(self.engine, self.part.with(state));
        let ending = machine.ending()?;
        let moves = if ending.is_none() { machine.legal_moves(usize::MAX)? } else { Vec::new() };
        if moves.is_empty() && ending.map_or_else(|| machine.stuck(), Ok)? != -1 {
            return Ok(None);
        }
        self.engine.budget.spend(moves.len() * size * limits::INTERPRETED_NODE)?;
        let mut options = Options::new();
        for played in moves {
            let mut sum = Form::ZERO;
            for state in played.to.into_states() {
                let Some(part) = self.form(state)? else { return Ok(None) };
                sum = with_forms(|forms| forms.sum(sum, part))?;
            }
            options.push(sum);
        }
        Ok(Some(options))
    }

    /// With its nodes in their order. Nothing where a value is not of the sort that the proof took it for.
    fn shape(&self, state: &State) -> Option<Shape> {
        let OnGraph { graph: Value::Map(graph), reading, .. } = self.on_graph else { return None };
        let mut others: Vec<_> =
            reading.parameters.iter().map(|&at| self.part.variant.settings.parameters[at].clone()).collect();
        let mut members = Vec::new();
        let mut colour = 1;
        for (field, sort) in state.fields.iter().zip(&reading.fields) {
            match (sort, field) {
                (Sort::Plain, _) => others.push(field.clone()),
                (Sort::Nodes, Value::Set(set)) => members.extend(set.iter().map(|node| (node, colour))),
                (Sort::Node, Value::None) => {}
                (Sort::Node, node) => members.push((node.clone(), colour)),
                _ => return None,
            }
            colour <<= u32::from(*sort != Sort::Plain);
        }
        members.sort();
        let mut nodes = Vec::new();
        let mut shape = Graph::default();
        for same in members.chunk_by(|a, b| a.0 == b.0) {
            nodes.push(&same[0].0);
            shape.colours.push(same.iter().map(|member| member.1).sum());
        }
        for node in &nodes {
            let near @ (Value::List(_) | Value::Set(_)) = graph.get(node)? else { return None };
            let mut arcs: Neighbours =
                near.items().ok()?.filter_map(|it| Some(nodes.binary_search(&&it).ok()? as u32)).collect();
            arcs.sort_unstable();
            if matches!(node, Value::None)
                || node.to_size() == Some(0)
                || arcs.windows(2).any(|pair| pair[0] == pair[1])
            {
                return None;
            }
            shape.arcs.push(arcs);
        }
        Some((shape, Exact(others)))
    }
}
