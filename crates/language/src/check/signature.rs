//! What a function takes, and how arguments find their parameters.

use hissho_base::{Diagnostic, Result, bail, mistake, plural};
use smallvec::SmallVec;

use super::tree::Source;

#[derive(Clone, Default)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Formal>,
    /// After this many positional arguments, any number more are taken.
    pub rest_after: Option<usize>,
    /// Whether other names are taken, as fields and parameters to set or sweep.
    pub takes_sweep: bool,
    /// How many parameters stand before those.
    pub before_sweep: usize,
    /// Whether other names are taken, to be passed on.
    pub takes_names: bool,
}

#[derive(Clone)]
pub struct Formal {
    pub name: String,
    pub is_optional: bool,
    pub is_inout: bool,
}

/// Arguments in the order of the parameters.
pub struct Bound<T> {
    pub slots: SmallVec<[Option<T>; 4]>,
    pub rest: Vec<T>,
    pub sweep: Vec<(String, T)>,
}

impl<T> Bound<T> {
    pub fn get(&self, index: usize) -> Option<&T> {
        self.slots.get(index)?.as_ref()
    }
}

/// Reads a parameter that is not optional.
impl<T> std::ops::Index<usize> for Bound<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        self.get(index).expect("binding fills every required parameter")
    }
}

impl Signature {
    /// Reads a built-in's, such as `min(xs, ..., by = none)` or `count(xs, v?)`.
    pub(super) fn parse(text: &str) -> Signature {
        let (name, parameters) = text.trim_end_matches(')').split_once('(').expect("a signature has parentheses");
        let mut signature = Signature { name: name.to_owned(), ..Signature::default() };
        for parameter in parameters.split(", ") {
            match parameter {
                "..." => signature.rest_after = Some(signature.parameters.len()),
                "SWEEP" => {
                    signature.takes_sweep = true;
                    signature.before_sweep = signature.parameters.len();
                }
                "NAMED" => signature.takes_names = true,
                _ => signature.parameters.push(Formal {
                    name: parameter.split([' ', '?']).next().unwrap_or(parameter).to_owned(),
                    is_optional: parameter.contains(['=', '?']),
                    is_inout: false,
                }),
            }
        }
        signature
    }

    pub fn has_inout(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.is_inout)
    }

    /// Positional arguments come first; the checker sees to that.
    pub fn bind<'a, T>(&self, arguments: impl IntoIterator<Item = (Option<&'a str>, T)>) -> Result<Bound<T>> {
        let slots = self.parameters.iter().map(|_| None).collect();
        let mut bound = Bound { slots, rest: Vec::new(), sweep: Vec::new() };
        // A game may well have a field that is named like the position's parameter.
        let unnamed = usize::from(self.takes_sweep);
        let positional =
            if self.takes_sweep { self.before_sweep } else { self.rest_after.unwrap_or(self.parameters.len()) };
        for (at, (name, argument)) in arguments.into_iter().enumerate() {
            let Some(name) = name else {
                match self.rest_after {
                    _ if at < positional => bound.slots[at] = Some(argument),
                    Some(_) => bound.rest.push(argument),
                    None => return Err(self.too_many(positional)),
                }
                continue;
            };
            match self.names().skip(unnamed).position(|parameter| parameter == name) {
                Some(index) if bound.slots[index + unnamed].is_some() => bail!("`{name}` is given twice"),
                Some(index) => bound.slots[index + unnamed] = Some(argument),
                None if self.takes_sweep || self.takes_names => bound.sweep.push((name.to_owned(), argument)),
                None => return Err(mistake!("`{}` has no parameter `{name}`", self.name).suggest(name, self.names())),
            }
        }
        match self.parameters.iter().zip(&bound.slots).find(|(formal, slot)| slot.is_none() && !formal.is_optional) {
            Some((missing, _)) => bail!("`{}` needs a value for `{}`", self.name, missing.name),
            None => Ok(bound),
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }

    fn too_many(&self, positional: usize) -> Diagnostic {
        let error = mistake!("too many arguments: `{}` takes {positional}", self.name);
        match positional {
            _ if self.takes_sweep => error.hint("name what to set or sweep, as in `n = 1..10`"),
            0 => error,
            _ => error.hint(format!(
                "it has {}: {}",
                plural(positional, "parameter"),
                self.names().collect::<Vec<_>>().join(", ")
            )),
        }
    }
}

impl Source {
    /// Refuses what would lose the changes made to an `inout` parameter.
    pub fn admit_inout(self) -> Result<()> {
        match self {
            Source::Constant => bail!("a constant cannot be passed as `inout`"; hint: "copy it into a `var` first"),
            Source::Slice => bail!("a slice cannot be passed as `inout`, since it is a copy";
                hint: "pass the whole list and the two indices"),
            Source::Place | Source::Temporary => Ok(()),
        }
    }
}
