//! Thermographs: the stops of a game when every move is taxed.

use std::rc::Rc;

use hashbrown::HashMap;
use hissho_base::{Result, memory, watch};
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use super::{Form, Forms, LEFT, RIGHT};

type Exact = BigRational;

/// Corners as temperature and value, from temperature 0 up, and the slope after the last.
#[derive(Clone)]
pub struct Wall {
    pub corners: Vec<(Exact, Exact)>,
    slope: i32,
}

pub struct Thermograph {
    /// Left's, then Right's. From `temperature` up, both are `mean`.
    pub walls: [Wall; 2],
    /// A number's is below 0.
    pub temperature: Exact,
    pub mean: Exact,
}

fn whole(number: i32) -> Exact {
    Exact::from_integer(number.into())
}

impl Wall {
    pub fn at(&self, temperature: &Exact) -> Exact {
        let at = self.corners.partition_point(|corner| corner.0 <= *temperature).max(1) - 1;
        let (from, value) = &self.corners[at];
        let slope = self.corners.get(at + 1).map_or(whole(self.slope), |next| (&next.1 - value).signum());
        value + slope * (temperature - from)
    }

    /// Times `sign`, less the tax.
    fn taxed(&self, sign: i32, tax: i32) -> Wall {
        let corners = self.corners.iter().map(|(at, value)| (at.clone(), value * whole(sign) - at * whole(tax)));
        Wall { corners: corners.collect(), slope: sign * self.slope - tax }
    }

    /// The temperatures where either has a corner or the two cross, ascending.
    fn turning_points(&self, other: &Wall) -> Vec<Exact> {
        let mut points: Vec<_> = self.corners.iter().chain(&other.corners).map(|corner| corner.0.clone()).collect();
        points.sort();
        points.dedup();
        let gap = |at: &Exact| self.at(at) - other.at(at);
        let crossing = |at: usize| {
            let from = &points[at];
            let next = points.get(at + 1);
            let to = next.cloned().unwrap_or(from + Exact::one());
            let closing = (gap(from) - gap(&to)) / (&to - from);
            let meeting = (!closing.is_zero()).then(|| from + gap(from) / closing)?;
            (meeting > *from && next.is_none_or(|next| meeting < *next)).then_some(meeting)
        };
        let crossings: Vec<_> = (0..points.len()).filter_map(crossing).collect();
        points.extend(crossings);
        points.sort();
        points
    }

    fn higher(self, other: Wall) -> Wall {
        let height = |at: &Exact| self.at(at).max(other.at(at));
        let mut corners: Vec<_> = self.turning_points(&other).into_iter().map(|at| (at.clone(), height(&at))).collect();
        let beyond = &corners[corners.len() - 1].0 + Exact::one();
        let slope = if self.at(&beyond) >= other.at(&beyond) { self.slope } else { other.slope };
        // A point within a straight stretch would be handed on to every form above this one.
        let slopes: Vec<_> =
            corners.windows(2).map(|it| (&it[1].1 - &it[0].1).signum()).chain([whole(slope)]).collect();
        let mut bends = [true].into_iter().chain(slopes.windows(2).map(|pair| pair[0] != pair[1]));
        corners.retain(|_| bends.next() == Some(true));
        Wall { corners, slope }
    }

    fn frozen(&self, temperature: &Exact) -> Wall {
        let below = self.corners.iter().filter(|corner| corner.0 < *temperature).cloned();
        Wall { corners: below.chain([(temperature.clone(), self.at(temperature))]).collect(), slope: 0 }
    }
}

impl Forms {
    pub fn thermograph(&self, form: Form) -> Result<Rc<Thermograph>> {
        self.thermograph_among(form, &mut HashMap::new())
    }

    pub(super) fn thermograph_among(
        &self,
        form: Form,
        known: &mut HashMap<Form, Rc<Thermograph>>,
    ) -> Result<Rc<Thermograph>> {
        if let Some(plain) = self.plain(form) {
            let mean = self.as_number(plain.number).map(super::Dyadic::exact).unwrap_or_default();
            let temperature =
                if plain.number == form { -Exact::new(1.into(), mean.denom().clone()) } else { Exact::zero() };
            let mast = Wall { corners: vec![(Exact::zero(), mean.clone())], slope: 0 };
            return Ok(Thermograph { walls: [mast.clone(), mast], temperature, mean }.into());
        } else if let Some(found) = known.get(&form) {
            return Ok(found.clone());
        }
        // Each in its own player's favour, so that the higher is the better.
        let mut scaffold = |side: usize, sign: i32| -> Result<Wall> {
            let mut highest: Option<Wall> = None;
            for &option in self.listed(form)[side] {
                let below = memory::with_stack(|| self.thermograph_among(option, known))?;
                // After the descent, since the work is done on the way back.
                watch::check()?;
                let wall = below.walls[1 - side].taxed(sign, 1);
                highest = Some(match highest {
                    Some(highest) => highest.higher(wall),
                    None => wall,
                });
            }
            Ok(highest.expect("only an integer leaves a player no move").taxed(sign, 0))
        };
        let left = scaffold(LEFT, 1)?;
        let right = scaffold(RIGHT, -1)?;
        let temperature = left.turning_points(&right).into_iter().find(|at| left.at(at) <= right.at(at));
        let temperature = temperature.expect("the scaffolds close in on each other");
        let walls = [left.frozen(&temperature), right.frozen(&temperature)];
        let found = Rc::new(Thermograph { walls, mean: left.at(&temperature), temperature });
        known.insert(form, found.clone());
        Ok(found)
    }
}
