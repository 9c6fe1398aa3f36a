//! Codes, and lists that are a string of them: stacks, hands and words in a register or a few.

use hissho_language::value::Kind;

use super::bits::zeros;
use super::val::{Val, Words};
use super::{Flow, Lowerer};
use crate::ir::{Interval, Op, Word};
use crate::types::{PackedType, Type};

fn type_of(list: &Val) -> &PackedType {
    let Type::Packed(ty) = &list.ty else { unreachable!("the caller has matched on the type") };
    ty
}

impl Lowerer<'_> {
    /// In so many words. It fails if the value is not of this type.
    pub fn code_of(&mut self, val: &Val, ty: &Type, count: usize) -> Flow<Words> {
        let mut bit = 0;
        let words = self.words_as(val, ty)?.into_iter().zip(ty.ranges());
        Ok(words.fold(zeros(count), |code, (word, range)| self.put_word(&code, &mut bit, word, range)))
    }

    /// Of the code at the low end of the words.
    pub fn decoded(&mut self, code: &[Word], ty: &Type) -> Val {
        let mut bit = 0;
        let words = ty.ranges().into_iter().map(|range| self.take(code, &mut bit, range)).collect();
        self.make(ty.clone(), words)
    }

    /// Whether to keep this type for the items of a field, when the value becomes one of them.
    pub fn is_likely_to_fit(&self, val: &Type, item: &Type) -> bool {
        let is_alike = val.kind().is_some() && val.kind().map(Kind::family) == item.kind().map(Kind::family);
        item.holds(val) || !self.style.is_wary && is_alike && !matches!(val, Type::Const(_))
    }

    fn packed_list(&mut self, item: &Type, length: Word, string: &[Word]) -> Option<Val> {
        let ty = Type::from(PackedType::new(item, self.ir.range(length))?);
        let words = [length].into_iter().chain(string.iter().copied()).chain(std::iter::repeat(0.into()));
        let words = words.zip(ty.ranges()).map(|(word, range)| self.ir.assume(word, range)).collect();
        Some(self.make(ty, words))
    }

    fn offset_of(&mut self, index: Word, ty: &PackedType) -> Word {
        self.ir.multiply(index, ty.item_bits as i64)
    }

    /// At an index from 0 that is within the list.
    pub fn packed_item(&mut self, list: &Val, index: Word) -> Val {
        let ty = type_of(list);
        let index = self.ir.assume(index, Interval::below(ty.length.high as usize));
        let offset = self.offset_of(index, ty);
        let code = self.bits_from(&list.words[1..], offset, 1);
        self.decoded(&code, &ty.item)
    }

    pub fn with_packed_item(&mut self, list: &Val, index: Word, val: &Val) -> Flow<Option<Val>> {
        let ty = type_of(list);
        if !self.is_likely_to_fit(&val.ty, &ty.item) {
            return Ok(None);
        }
        let old = self.packed_item(list, index);
        let old = self.code_of(&old, &ty.item, 1)?;
        let new = self.code_of(val, &ty.item, 1)?;
        let change = self.bitwise(&old, Op::Xor, &new);
        let index = self.ir.assume(index, Interval::below(ty.length.high as usize));
        let offset = self.offset_of(index, ty);
        let change = self.bits_at(&change, offset, ty.words());
        let string = self.bitwise(&list.words[1..], Op::Xor, &change);
        Ok(self.packed_list(&ty.item, list.words[0], &string))
    }

    /// `length` items from the index `from`, counting from 0. They are within the list.
    pub fn packed_sublist(&mut self, list: &Val, from: Word, length: Word) -> Option<Val> {
        let ty = type_of(list);
        let [from, length] = [from, length].map(|word| self.ir.assume(word, Interval::new(0, ty.length.high)));
        let [start, size] = [from, length].map(|count| self.offset_of(count, ty));
        let rest = self.bits_from(&list.words[1..], start, ty.words());
        let mask = self.low_bits(size, ty.words());
        let string = self.bitwise(&rest, Op::And, &mask);
        self.packed_list(&ty.item, length, &string)
    }

    /// Where one of them is packed, and the result can be.
    pub fn concatenate_packed(&mut self, a: &Val, b: &Val) -> Flow<Option<Val>> {
        let Some(item) = [a, b].into_iter().find(|list| matches!(list.ty, Type::Packed(_))).map(|list| list.ty.item())
        else {
            return Ok(None);
        };
        let alike = |list: &Val| {
            let own = list
                .ty
                .opened()
                .as_list()
                .filter(|own| self.is_likely_to_fit(&own.item, &item) || own.length.high == 0)?;
            PackedType::new(&item, own.length)
        };
        let Some((first, second)) = alike(a).zip(alike(b)) else { return Ok(None) };
        let Some(whole) = PackedType::new(&item, first.length.combine(second.length, |a, b| a + b).0) else {
            return Ok(None);
        };
        let a = self.words_as(a, &first.into())?;
        let b = self.words_as(b, &second.into())?;
        let offset = self.offset_of(a[0], &whole);
        let head = self.moved_bits(&a[1..], 0, whole.words());
        let tail = self.bits_at(&b[1..], offset, whole.words());
        let string = self.bitwise(&head, Op::Or, &tail);
        let length = self.ir.add(a[0], b[0]);
        Ok(self.packed_list(&item, length, &string))
    }

    pub fn as_packed(&mut self, list: &Val, ty: &PackedType) -> Flow<Option<Words>> {
        let Some(length) = self.length(list)?.filter(|_| list.is(Kind::List)) else { return Ok(None) };
        let length = self.ir.require(length, ty.length)?;
        let string = match &list.ty {
            Type::Packed(own) if own.item == ty.item => self.moved_bits(&list.words[1..], 0, ty.words()),
            _ => self.string_of(list, ty)?,
        };
        let ranges = Type::from(ty.clone()).ranges();
        Ok(Some(
            [length].into_iter().chain(string).zip(ranges).map(|(word, range)| self.ir.assume(word, range)).collect(),
        ))
    }

    fn string_of(&mut self, list: &Val, ty: &PackedType) -> Flow<Words> {
        let string = self.push(Val::raw(&zeros(ty.words())));
        self.each_written_out(list, &mut |this, item, index| {
            let code = this.code_of(&item, &ty.item, 1)?;
            let index = this.ir.assume(index, Interval::below(ty.length.high as usize));
            let offset = this.offset_of(index, ty);
            let placed = this.bits_at(&code, offset, ty.words());
            let so_far = this.get(string);
            let so_far = this.raw_words(&so_far, ty.words())?;
            let all = this.bitwise(&so_far, Op::Or, &placed);
            this.set(string, Val::raw(&all));
            Ok(())
        })?;
        let string = self.pop(string);
        self.raw_words(&string, ty.words())
    }
}
