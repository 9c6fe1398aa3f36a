//! The simplest form of a stopper. With no dominated or reversible option left and equal positions fused, it is unique.

use hissho_base::{Result, memory, watch};

use super::order::Order;
use super::{Graph, Node, Nodes, known, mapped, open};
use crate::components;
use crate::forms::{ENDLESS, Form, Forms, LEFT, NO_STOPS, Options, RIGHT, Shape, StoredForm, hash};

/// How far into a cycle its fingerprints look.
const FINGERPRINT_DEPTH: usize = 8;

impl Forms {
    /// The graph is a stopper, as are its known nodes.
    pub(super) fn simplest(&mut self, graph: &Graph) -> Result<Vec<Form>> {
        self.by_components(graph, |forms, component| {
            if let Some(sides) = known(&component[0]).filter(|it| it.iter().flatten().all(|&it| forms.is_short(it))) {
                return Ok(vec![forms.simplified(sides)?]);
            }
            let pruned = pruned(&mut Order::new(forms, component), component.clone())?;
            forms.by_components(&pruned, Forms::held)
        })
    }

    /// Gives `solve` each strongly connected component as a graph of its own, in which all that it leads to is known.
    pub(super) fn by_components(
        &mut self,
        graph: &Graph,
        mut solve: impl FnMut(&mut Forms, &Graph) -> Result<Vec<Form>>,
    ) -> Result<Vec<Form>> {
        let mut values = vec![Form::ZERO; graph.len()];
        for members in components::listed(graph.len(), |at| graph[at].iter().flat_map(|options| open(options)))? {
            let within = |node| match node {
                Node::Open(at) => members.binary_search(&at).map_or(Node::Known(values[at]), Node::Open),
                known => known,
            };
            let component = members.iter().map(|&member| mapped(&graph[member], within)).collect();
            members.iter().zip(solve(self, &component)?).for_each(|(&member, value)| values[member] = value);
        }
        Ok(values)
    }

    /// The forms of one component that has been pruned.
    pub(super) fn held(&mut self, component: &Graph) -> Result<Vec<Form>> {
        if let Some(sides) = known(&component[0]) {
            let is_short = sides.iter().flatten().all(|&option| self.is_short(option));
            return Ok(vec![if is_short { self.simplified(sides) } else { self.of_unsorted(sides) }?]);
        }
        let outlines: Vec<_> = component.iter().map(|sides| self.outline(sides)).collect();
        let mut order = Order::new(self, component);
        // A cycle has been held either whole or not at all.
        let mut equals = Vec::new();
        for (at, outline) in outlines.iter().enumerate() {
            let held = order.forms.cycles.get(outline).cloned().unwrap_or_default().into_iter().map(Node::Known);
            let earlier = (0..=at).filter(|&other| outlines[other] == *outline).map(Node::Open);
            for rival in held.chain(earlier) {
                if order.are_equal(Node::Open(at), rival)? {
                    equals.push(rival);
                    break;
                }
            }
        }
        let distinct: Vec<_> = (0..equals.len()).filter(|&at| equals[at] == Node::Open(at)).collect();
        let fused = |node| match node {
            Node::Open(at) if let Node::Open(first) = equals[at] => {
                Node::Open(distinct.partition_point(|&it| it < first))
            }
            Node::Open(at) => equals[at],
            known => known,
        };
        let cycle = self.hold_cycle(&distinct.iter().map(|&at| mapped(&component[at], fused)).collect())?;
        Ok((0..equals.len()).map(|at| form_of(fused(Node::Open(at)), &cycle)).collect())
    }

    /// Equal positions have the same.
    fn outline(&self, sides: &[Nodes; 2]) -> u64 {
        let mark = |node: &Node| match *node {
            Node::Known(form) if self.is_short(form) => hash(form),
            _ => 1,
        };
        hash(sides.each_ref().map(|options| options.iter().map(mark).fold(0, u64::wrapping_add)))
    }

    fn hold_cycle(&mut self, cycle: &Graph) -> Result<Vec<Form>> {
        let mut fingerprints = vec![0u32; cycle.len()];
        for _ in 0..FINGERPRINT_DEPTH {
            let of_node = |node: &Node| match *node {
                Node::Open(at) => fingerprints[at],
                Node::Known(form) => self.node(form).fingerprint,
            };
            let of_side = |options: &Nodes| options.iter().map(of_node).fold(0, u32::wrapping_add);
            fingerprints = cycle.iter().map(|sides| hash(sides.each_ref().map(of_side)) as u32).collect();
        }
        // It is written out along every path that does not repeat.
        let once = |node: &Node| if let Node::Known(form) = *node { self.length(form) } else { 5.0 };
        let forks = |(at, sides): (usize, &[Nodes; 2])| open(&sides.concat()).filter(|&to| to != at).count().max(1);
        let paths: f32 = cycle.iter().enumerate().map(|it| forks(it) as f32).product();
        let length = paths * cycle.iter().flatten().flatten().map(once).sum::<f32>();

        // Nothing may fail once some of the nodes are there.
        memory::reserve(&mut self.nodes, cycle.len())?;
        memory::reserve(&mut self.stops, cycle.len())?;
        memory::reserve(&mut self.options, cycle.iter().flatten().map(Nodes::len).sum())?;
        let forms: Vec<_> = (self.nodes.len()..).take(cycle.len()).map(|number| Form(number as u32)).collect();
        for (sides, fingerprint) in cycle.iter().zip(fingerprints) {
            let mut options = sides.each_ref().map(|it| it.iter().map(|&it| form_of(it, &forms)).collect::<Options>());
            options.iter_mut().for_each(|side| side.sort_unstable());
            let outline = self.outline(sides);
            let shape = Shape::Options(self.options.len(), options.each_ref().map(|side| side.len() as u32));
            let form = self.add_node(StoredForm { shape, fingerprint, depth: ENDLESS, length }, NO_STOPS)?;
            self.list_options(form, [&options[LEFT], &options[RIGHT]]);
            self.cycles.entry(outline).or_default().push(form);
            self.on_cycles.insert(form);
        }
        Ok(forms)
    }

    /// Whether play can come back to it.
    pub(in crate::forms) fn is_on_a_cycle(&self, form: Form) -> bool {
        self.on_cycles.contains(&form)
    }
}

fn form_of(node: Node, open: &[Form]) -> Form {
    match node {
        Node::Open(at) => open[at],
        Node::Known(form) => form,
    }
}

/// Without dominated and reversible options. No value changes, so one order serves throughout.
fn pruned(order: &mut Order, mut graph: Graph) -> Result<Graph> {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (at, side) in (0..graph.len()).flat_map(|at| [(at, LEFT), (at, RIGHT)]) {
            graph[at][side] = undominated(order, &graph[at][side], side)?;
            while let Some(bypassed) = bypassed(order, &graph, at, side)? {
                graph[at][side] = undominated(order, &bypassed, side)?;
                has_changed = true;
            }
        }
    }
    Ok(graph)
}

fn undominated(order: &mut Order, options: &[Node], side: usize) -> Result<Nodes> {
    let mut kept = Nodes::new();
    'options: for &option in options {
        watch::check()?;
        for at in (0..kept.len()).rev() {
            if order.is_no_better(side, option, kept[at])? {
                continue 'options;
            } else if order.is_no_better(side, kept[at], option)? {
                kept.remove(at);
            }
        }
        kept.push(option);
    }
    Ok(kept)
}

/// A side's options with the first reversible one bypassed, if there is one.
fn bypassed(order: &mut Order, graph: &Graph, at: usize, side: usize) -> Result<Option<Nodes>> {
    let options_of = |forms: &mut Forms, node, side: usize| match node {
        Node::Open(at) => Ok(graph[at][side].clone()),
        Node::Known(form) => forms.options_of(form, side).map(|all| all.into_iter().map(Node::Known).collect()),
    };
    for &option in &graph[at][side] {
        for reply in options_of(order.forms, option, 1 - side)? {
            if order.is_no_better(side, reply, Node::Open(at))? {
                let others = graph[at][side].iter().copied().filter(|&other| other != option);
                return Ok(Some(others.chain(options_of(order.forms, reply, side)?).collect()));
            }
        }
    }
    Ok(None)
}
