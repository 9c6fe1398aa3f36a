//! The types of fractions and of strings, which are products in disguise.

use hissho_language::value::Value;

use super::{Shape, Type, codec};
use crate::ir::Interval;

impl Type {
    /// The range of an integer.
    pub fn integers(&self) -> Interval {
        if let Type::Int(range) = self.opened() { range } else { Interval::FULL }
    }

    pub fn fraction(numerator: Interval, denominator: Interval, is_reduced: bool) -> Type {
        Type::Product(Shape::Fraction { is_reduced }, [Type::Int(numerator), Type::Int(denominator)].into())
    }

    /// Of exact numbers: the ranges of numerators and denominators, and whether those are in lowest terms.
    pub fn as_fraction(&self) -> Option<(Interval, Interval, bool)> {
        match self {
            Type::Int(range) => Some((*range, Interval::point(1), true)),
            Type::Product(Shape::Fraction { is_reduced }, parts) => {
                Some((parts[0].integers(), parts[1].integers(), *is_reduced))
            }
            _ => {
                let parts = |value: &Value| {
                    let (numerator, denominator) = value.to_exact()?.into_raw();
                    Some((i64::try_from(numerator).ok()?, i64::try_from(denominator).ok()?))
                };
                let (above, below): (Vec<_>, Vec<_>) = self.constants().iter().map(parts).collect::<Option<_>>()?;
                Some((Interval::around(above)?, Interval::around(below)?, true))
            }
        }
    }

    pub fn text(characters: Type) -> Type {
        Type::Product(Shape::Text, [characters].into())
    }

    /// Of strings: the type of the lists of their characters.
    pub fn characters(&self) -> Option<Type> {
        const LONGEST: usize = 1 << 12;
        if let Type::Product(Shape::Text, list) = self {
            return Some(list[0].clone());
        }
        let list = |value: &Value| Some(codec::characters(value.as_str().ok().filter(|text| text.len() <= LONGEST)?));
        let lists = self.constants().iter().map(list).collect::<Option<Vec<_>>>()?;
        let length = Interval::around(lists.iter().filter_map(|list| Some(list.to_size()? as i64)))?;
        Some(Type::list(Type::holding(lists.iter().flat_map(|list| list.items().into_iter().flatten())), length))
    }
}
