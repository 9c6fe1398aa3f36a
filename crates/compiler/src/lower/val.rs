//! A value while it is being compiled: its type, and the words that hold the rest of it.

use hissho_language::value::{Kind, Value};
use smallvec::smallvec;

use super::{Flow, Lowerer};
use crate::ir::Word;
use crate::types::{Shape, Type, codec};

pub type Words = smallvec::SmallVec<[Word; 2]>;

#[derive(Clone, PartialEq)]
pub struct Val {
    pub ty: Type,
    pub words: Words,
}

impl Val {
    pub const NONE: Val = Val { ty: Type::Const(Value::None), words: Words::new_const() };

    pub fn of(value: impl Into<Value>) -> Val {
        Val { ty: Type::Const(value.into()), words: Words::new() }
    }

    pub fn bool(truth: Word) -> Val {
        truth.known().map_or(Val { ty: Type::Bool, words: smallvec![truth] }, |truth| Val::of(truth != 0))
    }

    pub fn product(shape: Shape, items: Vec<Val>) -> Val {
        let constants = items.iter().map(|item| item.constant().cloned()).collect::<Option<Vec<_>>>();
        if let Some(constant) = constants.and_then(|constants| shape.assemble(constants)) {
            return Val::of(constant);
        }
        let types = items.iter().map(|item| item.ty.shared()).collect();
        Val { ty: Type::Product(shape, types), words: items.into_iter().flat_map(|item| item.words).collect() }
    }

    /// Bare words, to carry through a join.
    pub fn raw(words: &[Word]) -> Val {
        Val { ty: Type::Product(Shape::Tuple, vec![Type::INTEGER; words.len()].into()), words: words.into() }
    }

    pub fn constant(&self) -> Option<&Value> {
        match &self.ty {
            Type::Const(value) => Some(value),
            _ => None,
        }
    }

    /// Whether it is the same value in the same form, whoever owns it.
    pub fn is_same(&self, other: &Val) -> bool {
        self.words == other.words && self.ty.shared() == other.ty.shared()
    }

    pub fn is_number(&self) -> bool {
        self.ty.kind().is_some_and(|kind| kind.family() == Kind::Integer)
    }

    /// Whether some of it lies outside its words.
    pub fn points_elsewhere(&self) -> bool {
        self.ty.any_within(&|ty| matches!(ty, Type::List(_) | Type::Boxed))
    }

    /// Leaving aside `none` and `empty`.
    pub fn is(&self, kind: Kind) -> bool {
        self.ty.kind().is_some_and(|own| own == kind || own == Kind::Cells && kind == Kind::Set)
    }

    /// Whether it is an integer that is not known to be beyond 64 bits.
    pub fn is_int(&self) -> bool {
        matches!(self.ty.opened(), Type::Int(_))
    }
}

impl Lowerer<'_> {
    pub fn int(&self, word: Word) -> Val {
        word.known().map_or_else(|| Val { ty: Type::Int(self.ir.range(word)), words: smallvec![word] }, Val::of)
    }

    /// The value with these words, as a constant if it is one.
    pub fn make(&self, ty: Type, words: Words) -> Val {
        match (&ty, &words[..]) {
            (Type::Int(_), &[word]) => return self.int(word),
            (Type::List(_), [_, Word::Const(0)]) | (Type::Packed(_), [Word::Const(0), ..]) => {
                return Val::of(Vec::new());
            }
            _ => {}
        }
        if let Type::Pooled(_) = ty {
            return Val { ty, words };
        }
        let known = words.iter().map(|word| word.known().map(|word| word as u64)).collect::<Option<Vec<_>>>();
        known
            .and_then(|known| codec::decode(&mut known.into_iter(), &ty, &codec::NoHeap))
            .map_or(Val { ty, words }, Val::of)
    }

    /// The items of a product.
    pub fn parts(&self, product: &Val) -> Vec<Val> {
        let Type::Product(_, types) = &product.ty else { return Vec::new() };
        let mut words = product.words.iter().copied();
        types.iter().map(|ty| self.make(ty.clone(), words.by_ref().take(ty.width()).collect())).collect()
    }

    /// The value as its [opened](Type::opened) type, which stays even if it is a constant. Fails on `none` and `empty`.
    pub fn open(&mut self, val: &Val) -> Flow {
        let ty = val.ty.opened();
        Ok(Val { words: self.words_as(val, &ty)?, ty })
    }

    pub fn int_word(&mut self, val: &Val) -> Flow<Word> {
        Ok(self.words_as(val, &Type::INTEGER)?[0])
    }

    pub fn bool_word(&mut self, val: &Val) -> Flow<Word> {
        Ok(self.words_as(val, &Type::Bool)?[0])
    }

    /// The words that went into [`Val::raw`].
    pub fn raw_words(&mut self, val: &Val, count: usize) -> Flow<Words> {
        self.words_as(val, &Type::Product(Shape::Tuple, vec![Type::INTEGER; count].into()))
    }
}
