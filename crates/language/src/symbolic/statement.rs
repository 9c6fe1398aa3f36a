//! What a theorem says: a position, the values of some of its names, and a claim.

use hissho_base::{Result, bail, memory};

use crate::check::{Bound, Power};
use crate::interp::{Host, Machine, member};
use crate::value::{Axis, Callable, Kind, Origin, Position, Value};

#[derive(Clone)]
pub struct Statement {
    /// With the names that get only one value.
    pub position: Position,
    pub axes: Vec<(String, Axis)>,
    pub claim: Option<Value>,
    pub only: Option<Value>,
}

/// Whether `given` is a collection of values for a name that holds `current`, and not one value.
fn is_swept(current: &Value, given: &Value) -> bool {
    let first_of = |collection: &Value| collection.items().ok()?.next();
    let is_alike = |value: &Value| value.kind().family() == current.kind().family();
    match current.to_size() {
        None => given.to_size().is_some() && (current.kind() != Kind::None || given.kind() != Kind::Tuple),
        Some(_) => {
            first_of(given).is_some_and(|it| is_alike(&it)) && !first_of(current).is_some_and(|it| is_alike(&it))
        }
    }
}

/// The variables that a function has copied, with their values.
pub fn captured<'a>(host: &'a dyn Host, function: &'a Value) -> Vec<(&'a str, &'a Value)> {
    let Value::Function(own) = function else { return Vec::new() };
    let Callable::Defined(id) = own.callable else { return Vec::new() };
    host.world().program.functions[id].captured_names.iter().map(String::as_str).zip(own.captures.iter()).collect()
}

/// An expression for a value, which for a function needs none of the variables around it.
pub fn closed_text(host: &dyn Host, value: &Value) -> String {
    let (names, values): (Vec<_>, Vec<_>) = captured(host, value).into_iter().unzip();
    if names.is_empty() {
        return format!("{value:?}");
    }
    let values: Vec<_> = values.iter().map(|it| memory::with_stack(|| closed_text(host, it))).collect();
    format!("(fn({}) = {value})({})", names.join(", "), values.join(", "))
}

/// Such as ` (where m = 7)`, or nothing.
pub fn remark_on_variables(host: &dyn Host, function: &Value) -> String {
    let equation = |(name, value)| format!("{name} = {}", closed_text(host, value));
    let equations: Vec<_> = captured(host, function).into_iter().map(equation).collect();
    if equations.is_empty() { String::new() } else { format!(" (where {})", equations.join(", ")) }
}

impl Statement {
    /// From the arguments of `theorem`.
    pub fn new(host: &dyn Host, arguments: &Bound<Value>) -> Result<Statement> {
        let subject = &arguments[0];
        if subject.as_position()?.as_single().is_none() {
            bail!("a theorem is about one game, and this is a sum"; hint: "claim the Grundy values of its parts");
        }
        let mut fixed = Vec::new();
        let mut axes = Vec::new();
        for (name, given) in &arguments.sweep {
            match (given.view::<Axis>(), member(subject, name)) {
                (Some(axis), Ok(_)) => axes.push((name.clone(), axis.clone())),
                (None, Ok(current)) if is_swept(&current, given) => {
                    axes.push((name.clone(), Axis::Values(given.clone())))
                }
                _ => fixed.push((Some(name.as_str()), given.clone())),
            }
        }
        let position = Machine::new(host, Power::Query).apply(subject, fixed)?.as_position()?.clone();
        if axes.is_empty() {
            bail!("`theorem` needs a name to sweep"; hint: "give a field or a parameter a range, as in `n = 0..inf`");
        }
        let given = |index| arguments.get(index).filter(|it| it.kind() != Kind::None).cloned();
        Ok(Statement { position, axes, claim: given(1), only: given(2) })
    }

    pub fn names(&self) -> Vec<&str> {
        self.axes.iter().map(|axis| axis.0.as_str()).collect()
    }

    /// A function of the swept names, as an expression over them.
    pub fn expression(&self, host: &dyn Host, function: &Value, may_reorder: bool) -> String {
        let names = self.names();
        let world = host.world();
        let has_the_names = world.parameter_names(function).is_some_and(|own| own == names);
        let body = match function {
            Value::Function(own) if has_the_names || may_reorder && world.takes_just(function, &names) => {
                match own.callable {
                    Callable::Defined(id) => Some(world.program.text(world.program.functions[id].code.body.span)),
                    _ => own.label.split_once(") = ").map(|it| it.1),
                }
            }
            _ => None,
        };
        let on_one_line = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let is_plain = |body: &&str| !body.contains('\n') || !body.contains(['#', '{']);
        let own = world.parameter_names(function).filter(|_| may_reorder && world.takes_just(function, &names));
        let arguments = own.map_or_else(|| names.join(", "), |own| own.join(", "));
        match (body.filter(is_plain), function.to_string()) {
            (Some(body), _) => on_one_line(body),
            (None, label) if label.contains(' ') => format!("({label})({arguments})"),
            (None, label) => format!("{label}({arguments})"),
        }
    }

    /// The position, without the fields that are swept.
    pub fn subject(&self) -> String {
        let part = &self.position.parts[0];
        let game = part.variant.game();
        let values = part.variant.settings.parameters.iter().chain(&part.state.fields);
        let is_given = |at: usize| match part.variant.settings.is_unusual.get(at) {
            Some(&is_unusual) => is_unusual,
            None => !matches!(self.position.origins.get(at), Some(Origin::Default)),
        };
        let named = game.parameters.iter().chain(&game.fields).zip(values).enumerate();
        let given = named.filter(|(at, (name, _))| is_given(*at) && !self.names().contains(&name.as_str()));
        let turn = part.mover().filter(|_| !self.names().contains(&"turn")).map(|it| format!("turn = {}", it.name()));
        let given: Vec<_> = given.map(|(_, (name, value))| format!("{name} = {value:?}")).chain(turn).collect();
        let call = if given.is_empty() { game.name.clone() } else { format!("{}({})", game.name, given.join(", ")) };
        if self.position.is_misere { format!("misere({call})") } else { call }
    }

    /// What is claimed, and of which positions. `claim` is an expression, or what stands for one.
    pub fn sentence(&self, host: &dyn Host, claim: &str, is_of_outcomes: bool) -> String {
        let range = |(name, axis): &(String, Axis)| match axis {
            Axis::From(first) => format!("{name} ≥ {first}"),
            _ => format!("{name} in {axis}"),
        };
        let ranges = self.axes.iter().map(range).collect::<Vec<_>>().join(", ");
        let condition =
            |only| format!(" with {}{}", self.expression(host, only, false), remark_on_variables(host, only));
        let only = self.only.as_ref().map(condition).unwrap_or_default();
        let remark = self.claim.as_ref().map(|claim| remark_on_variables(host, claim)).unwrap_or_default();
        let says = if is_of_outcomes { "is lost just when" } else { "has the Grundy value" };
        format!("for all {ranges}{only}, {} {says} {claim}{remark}", self.subject())
    }

    /// Such as `a = 0..inf, b = 0..inf`.
    pub fn sweep_text(&self) -> String {
        self.axes.iter().map(|(name, axis)| format!("{name} = {axis}")).collect::<Vec<_>>().join(", ")
    }
}
