//! Strings, as the lists of their characters.

use hissho_language::builtins;
use hissho_language::check::tree::Binary;
use hissho_language::value::{Kind, Value};

use super::apply::LARGEST_TABLE;
use super::val::Val;
use super::{Flow, Lowerer, Stop};
use crate::ir::{TRUE, Word};
use crate::types::{MOST_BITS, Shape, Type, codec};

impl Lowerer<'_> {
    /// It fails on `none` and `empty`.
    pub fn characters(&mut self, text: &Val) -> Flow<Option<Val>> {
        let Some(list) = text.ty.opened().characters() else { return Ok(None) };
        if let Some(Value::Str(text)) = text.constant() {
            return Ok(Some(Val::of(codec::characters(text))));
        }
        let list = if let Type::Product(..) = text.ty { list } else { list.packed() };
        self.words_as(text, &Type::text(list.clone())).map(|words| Some(self.make(list, words)))
    }

    pub fn concatenate_text(&mut self, a: &Val, b: &Val) -> Flow<Option<Val>> {
        let (Some(a), Some(b)) = (self.characters(a)?, self.characters(b)?) else { return Ok(None) };
        Ok(Some(Val::product(Shape::Text, vec![self.binary(&a, Binary::Add, &b)?])))
    }

    /// An f-string. Its pieces are made text one by one, if each is a string or has few values.
    pub fn format(&mut self, pieces: &[Val]) -> Flow {
        let native = |this: &mut Self| {
            let mut all = Val::of("");
            for piece in pieces {
                let text = match piece.ty {
                    Type::Product(Shape::Text, _) => Some(piece.clone()),
                    _ => {
                        this.tabulate(std::slice::from_ref(piece), &|_, it| Ok(it[0].to_text()?.into()), LARGEST_TABLE)?
                    }
                };
                let Some(text) = text else { return Ok(None) };
                all = this.binary(&all, Binary::Add, &text)?;
            }
            Ok(Some(all))
        };
        self.apply(pieces, |_, pieces| Ok(builtins::join(pieces.to_vec(), "")?.into()), native, || Type::Boxed)
    }

    /// `join` without a separator, of a list of single characters.
    pub fn text_of(&mut self, list: &Val) -> Flow<Option<Val>> {
        let is_character = |item: &Value| item.as_str().is_ok_and(|text| text.chars().count() == 1);
        let items = list.ty.item().values(MOST_BITS).filter(|_| list.is(Kind::List));
        if !items.is_some_and(|items| items.iter().all(is_character)) {
            return Ok(None);
        }
        Ok(Some(Val::product(Shape::Text, vec![self.open(list)?])))
    }

    pub fn contains_text(&mut self, text: &Val, part: &Val) -> Flow<Option<Word>> {
        let (Some(text), Some(part)) = (self.characters(text)?, self.characters(part)?) else { return Ok(None) };
        let text = self.open(&text)?;
        let length = self.length(&text)?.ok_or(Stop::Diverged)?;
        let size = self.length(&part)?.ok_or(Stop::Diverged)?;
        let spare = self.ir.subtract(length, size);
        let starts = self.ir.add(spare, TRUE);
        let is_found = self.joined(|this, end| {
            this.count_up(starts, &mut |this, start| {
                let stretch = this.sublist(&text, start, size)?;
                let is_equal = this.equal(&stretch, &part)?;
                this.when(is_equal, |this| this.jump(end, Val::of(true)))
            })?;
            Ok(Val::of(false))
        })?;
        self.bool_word(&is_found).map(Some)
    }
}
