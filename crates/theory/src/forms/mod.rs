//! Canonical forms of partizan games (Conway, 1976; Siegel, 2013). They are short, unless they come of [`loopy`].
//!
//! Each form is held once in its session, so a [`Form`] is one small number and equality is one comparison.
//! A number, plus ups, plus a nimber is held as those three, and its options are made only when they are asked for.

mod arithmetic;
mod atoms;
mod dyadic;
mod heat;
mod loopy;
mod operators;
mod printing;
#[cfg(test)]
mod properties;
mod reading;
mod simplify;
mod uptimals;

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashSet, HashTable};
use hissho_base::session::{self, Table};
use hissho_base::{Diagnostic, Result, memory};
use smallvec::{SmallVec, smallvec};

pub use dyadic::Dyadic;
pub use heat::Thermograph;
pub use loopy::Refusal;
pub use reading::wrong_notation;

/// The order of these numbers means nothing. [`Forms::order`] is one that is the same in every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Form(u32);

pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// The depth of a loopy form.
const ENDLESS: u32 = u32::MAX;
/// Its stops, which settle no comparison.
const NO_STOPS: [f32; 2] = [f32::NAN; 2];

pub type Options = SmallVec<[Form; 12]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Plain {
    number: Form,
    ups: i64,
    star: u32,
}

enum Shape {
    Number(Box<Dyadic>),
    /// It has ups or a star.
    Plain(Plain),
    /// Where its options start among all, and how many each player has.
    Options(usize, [u32; 2]),
    /// Its onside and its offside, which differ.
    Sided([Form; 2]),
}

struct StoredForm {
    shape: Shape,
    /// Of its structure, and so the same in every run.
    fingerprint: u32,
    depth: u32,
    /// About how many characters it takes to print.
    length: f32,
}

impl StoredForm {
    fn of_number(number: &Dyadic) -> StoredForm {
        StoredForm {
            fingerprint: hash(number) as u32,
            shape: Shape::Number(number.clone().into()),
            depth: 0,
            length: 3.0,
        }
    }
}

pub struct Forms {
    nodes: Vec<StoredForm>,
    /// Left's and Right's, roughly. They settle most comparisons, so they lie close together.
    stops: Vec<[f32; 2]>,
    options: Vec<Form>,
    numbers: HashMap<Dyadic, Form>,
    plains: HashMap<Plain, Form>,
    by_options: HashTable<Form>,
    /// The stoppers that play can come back to, and the same by their outlines.
    on_cycles: HashSet<Form>,
    cycles: HashMap<u64, Vec<Form>>,
    sided: HashMap<[Form; 2], Form>,
    comparisons: Cache<(Form, Form), bool>,
    sums: Cache<(Form, Form), Form>,
    negatives: Cache<Form, Form>,
}

/// It starts afresh where it would grow beyond its share of the memory.
struct Cache<K, V>(HashMap<K, V>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(HashMap::new())
    }
}

impl<K: Hash + Eq, V: Copy> Cache<K, V> {
    fn keep(&mut self, key: K, value: V) -> V {
        if self.0.len() == self.0.capacity() && 8 * self.0.allocation_size() > memory::available() {
            self.0.clear();
        }
        self.0.insert(key, value);
        value
    }
}

/// Lends the forms of the session. The work must not ask for them again, as a user's code could.
#[inline]
pub fn with_forms<T>(work: impl FnOnce(&mut Forms) -> T) -> T {
    let lend = |forms: &Mutex<Forms>| work(&mut forms.lock().unwrap_or_else(PoisonError::into_inner));
    session::with_table(Table::Forms, || Mutex::new(Forms::new()), lend)
}

fn hash(of: impl Hash) -> u64 {
    FixedState::default().hash_one(of)
}

fn too_many(what: &str) -> Diagnostic {
    Diagnostic::limit(format!("this is past the limit of {what}"))
}

impl Form {
    pub const ZERO: Form = Form(0);
}

impl Forms {
    /// With only [`Form::ZERO`]. That asks for no room, so it cannot fail.
    fn new() -> Forms {
        let zero = Dyadic::default();
        Forms {
            nodes: vec![StoredForm::of_number(&zero)],
            stops: vec![[zero.roughly(); 2]],
            numbers: [(zero, Form::ZERO)].into(),
            options: Vec::new(),
            plains: HashMap::new(),
            by_options: HashTable::new(),
            on_cycles: HashSet::new(),
            cycles: HashMap::new(),
            sided: HashMap::new(),
            comparisons: Cache::default(),
            sums: Cache::default(),
            negatives: Cache::default(),
        }
    }

    fn node(&self, form: Form) -> &StoredForm {
        &self.nodes[form.0 as usize]
    }

    fn add_node(&mut self, node: StoredForm, stops: [f32; 2]) -> Result<Form> {
        let form = u32::try_from(self.nodes.len()).map(Form).map_err(|_| too_many("2 ** 32 forms"))?;
        memory::reserve(&mut self.stops, 1)?;
        memory::push(&mut self.nodes, node)?;
        self.stops.push(stops);
        Ok(form)
    }

    pub fn number(&mut self, number: Dyadic) -> Result<Form> {
        if let Some(&form) = self.numbers.get(&number) {
            return Ok(form);
        }
        let form = self.add_node(StoredForm::of_number(&number), [number.roughly(); 2])?;
        self.numbers.insert(number, form);
        Ok(form)
    }

    pub fn nimber(&mut self, star: u32) -> Result<Form> {
        self.of_plain(Plain { number: Form::ZERO, ups: 0, star })
    }

    fn of_plain(&mut self, plain: Plain) -> Result<Form> {
        if (plain.ups, plain.star) == (0, 0) {
            return Ok(plain.number);
        } else if let Some(&form) = self.plains.get(&plain) {
            return Ok(form);
        }
        let fingerprint = hash((self.node(plain.number).fingerprint, plain.ups, plain.star)) as u32;
        let node = StoredForm { shape: Shape::Plain(plain), fingerprint, depth: 0, length: 3.0 };
        let form = self.add_node(node, self.stops[plain.number.0 as usize])?;
        self.plains.insert(plain, form);
        Ok(form)
    }

    /// The form with just these options, each list ascending, if it has been made.
    fn with_options(&self, sides: [&[Form]; 2]) -> Option<Form> {
        self.by_options.find(hash(sides), |&form| self.listed(form) == sides).copied()
    }

    /// The lists are ascending and canonical, and are not those of a plain form.
    fn of_options(&mut self, sides: [&[Form]; 2]) -> Result<Form> {
        if let Some(form) = self.with_options(sides) {
            return Ok(form);
        }
        let stops_of = |side: usize| sides[side].iter().map(|option| self.stops[option.0 as usize]);
        let stops = [
            stops_of(LEFT).fold(f32::NEG_INFINITY, |best, stops| best.max(stops[RIGHT])),
            stops_of(RIGHT).fold(f32::INFINITY, |best, stops| best.min(stops[LEFT])),
        ];
        let all = || sides.into_iter().flatten().map(|&option| self.node(option));
        let node = StoredForm {
            shape: Shape::Options(self.options.len(), sides.map(|side| side.len() as u32)),
            fingerprint: hash(
                sides.map(|side| side.iter().fold(0u32, |sum, &it| sum.wrapping_add(self.node(it).fingerprint))),
            ) as u32,
            depth: all().map(|node| node.depth).max().unwrap_or(0).saturating_add(1),
            length: all().map(|node| node.length).sum::<f32>() + 2.0,
        };
        memory::reserve(&mut self.options, sides[LEFT].len() + sides[RIGHT].len())?;
        if self.by_options.len() == self.by_options.capacity() {
            memory::ensure(2, self.by_options.allocation_size())?;
        }
        let stops = if node.depth == ENDLESS { NO_STOPS } else { stops };
        let form = self.add_node(node, stops)?;
        self.list_options(form, sides);
        Ok(form)
    }

    /// For the form that has just been added.
    fn list_options(&mut self, form: Form, sides: [&[Form]; 2]) {
        let mut table = std::mem::take(&mut self.by_options);
        sides.into_iter().for_each(|side| self.options.extend_from_slice(side));
        table.insert_unique(hash(sides), form, |&form| hash(self.listed(form)));
        self.by_options = table;
    }

    /// Whether all play in it ends.
    #[inline]
    pub fn is_short(&self, form: Form) -> bool {
        self.node(form).depth != ENDLESS
    }

    pub fn as_number(&self, form: Form) -> Option<&Dyadic> {
        if let Shape::Number(number) = &self.node(form).shape { Some(number) } else { None }
    }

    /// The size of the nimber in a plain form.
    pub fn nimber_part(&self, form: Form) -> u32 {
        self.plain(form).map_or(0, |plain| plain.star)
    }

    fn plain(&self, form: Form) -> Option<Plain> {
        match self.node(form).shape {
            Shape::Number(_) => Some(Plain { number: form, ups: 0, star: 0 }),
            Shape::Plain(plain) => Some(plain),
            Shape::Options(..) | Shape::Sided(_) => None,
        }
    }

    /// Nothing for a plain form.
    fn listed(&self, form: Form) -> [&[Form]; 2] {
        let Shape::Options(first, [lefts, rights]) = self.node(form).shape else { return [&[]; 2] };
        self.options[first..][..(lefts + rights) as usize].split_at(lefts as usize).into()
    }

    /// The form is short or a stopper.
    pub fn options_of(&mut self, form: Form, side: usize) -> Result<Options> {
        let Some(plain @ Plain { number, ups, star }) = self.plain(form) else {
            return Ok(self.listed(form)[side].into());
        };
        if let Some(number) = self.as_number(form) {
            return number.option(if side == LEFT { -1 } else { 1 }).into_iter().map(|it| self.number(it)).collect();
        }
        Ok(match (if side == LEFT { ups } else { -ups }, star) {
            (0, _) => {
                memory::ensure(star as usize, 4 * size_of::<StoredForm>())?;
                (0..star).map(|star| self.of_plain(Plain { star, ..plain })).collect::<Result<_>>()?
            }
            (1, 1) => smallvec![number, self.of_plain(Plain { ups: 0, ..plain })?],
            (1.., _) => smallvec![number],
            _ => smallvec![self.of_plain(Plain { number, ups: ups - ups.signum(), star: star ^ 1 })?],
        })
    }

    /// For sorting and printing: plain forms first, and then the shallower ones. It is not the order of games.
    pub fn order(&self, a: Form, b: Form) -> Ordering {
        let of_plain = |it: Plain| (self.as_number(it.number), it.ups.unsigned_abs(), it.ups < 0, it.star);
        let [a_left, a_right] = self.stops[a.0 as usize];
        let [b_left, b_right] = self.stops[b.0 as usize];
        match (self.plain(a), self.plain(b)) {
            (Some(a), Some(b)) => of_plain(a).cmp(&of_plain(b)),
            _ => (self.node(a).depth.cmp(&self.node(b).depth))
                .then(b_left.total_cmp(&a_left).then(b_right.total_cmp(&a_right)))
                .then((self.node(a).fingerprint, a).cmp(&(self.node(b).fingerprint, b))),
        }
    }

    /// About how many characters it takes to print.
    pub fn length(&self, form: Form) -> f32 {
        self.node(form).length
    }

    /// Halfway between its stops.
    pub fn rough_value(&self, form: Form) -> f32 {
        self.stops[form.0 as usize].iter().sum::<f32>() / 2.0
    }
}
