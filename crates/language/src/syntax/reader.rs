//! Walks pest's pairs. The grammar has already vouched for their shape.

use std::iter::Peekable;

use hissho_base::{FileId, Result, Span, limits, memory};

use super::Rule;
use super::ast::Name;
use super::brackets::too_deep;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

pub struct Reader {
    file: FileId,
    depth: usize,
    /// The depth of the lowest leaf of the current subtree.
    deepest: usize,
}

impl Reader {
    pub fn new(file: FileId) -> Reader {
        Reader { file, depth: 0, deepest: 0 }
    }

    /// Right for tokens and for rules that end in one; pest's other spans may include trailing space.
    pub fn span(&self, pair: &Pair) -> Span {
        Span::new(self.file, pair.as_span().start(), pair.as_span().end())
    }

    pub fn name(&self, pair: Pair) -> Name {
        Name { text: pair.as_str().to_owned(), span: self.span(&pair) }
    }

    /// Reads a subtree, one level down.
    pub fn nested<T>(&mut self, span: Span, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let beside = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        self.deepen(span)?;
        let result = memory::with_stack(|| read(self));
        self.depth -= 1;
        self.deepest = self.deepest.max(beside);
        result
    }

    /// Notes that all that was read of the current subtree moves one level down, under a new root.
    pub fn deepen(&mut self, span: Span) -> Result<()> {
        self.deepest += 1;
        if self.deepest > limits::EXPRESSION_DEPTH {
            return Err(too_deep(limits::EXPRESSION_DEPTH, span));
        }
        Ok(())
    }
}

/// The children of a pair, without the keywords and punctuation that only served the parser.
pub struct Children<'a>(Peekable<Meaningful<'a>>);

type Meaningful<'a> = std::iter::Filter<pest::iterators::Pairs<'a, Rule>, fn(&Pair) -> bool>;

impl<'a> Children<'a> {
    pub fn of(pair: Pair<'a>) -> Children<'a> {
        Children(pair.into_inner().filter(carries_meaning as fn(&Pair) -> bool).peekable())
    }

    pub fn take_next(&mut self) -> Pair<'a> {
        self.0.next().expect("the grammar requires another child")
    }

    pub fn take_if(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.0.next_if(|pair| pair.as_rule() == rule)
    }

    pub fn peek(&mut self) -> Option<&Pair<'a>> {
        self.0.peek()
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        self.0.next()
    }
}

fn carries_meaning(pair: &Pair) -> bool {
    use Rule::*;
    let is_punctuation = matches!(pair.as_rule(), is | arrow | close_paren | close_bracket | close_brace | EOI);
    let starts_statement = matches!(
        pair.as_rule(),
        k_assert
            | k_do
            | k_else
            | k_fn
            | k_for
            | k_gain
            | k_if
            | k_in
            | k_require
            | k_return
            | k_split
            | k_swap
            | k_while
    );
    let starts_result = matches!(pair.as_rule(), k_at | k_cannot | k_draw | k_only | k_score);
    let starts_declaration = matches!(
        pair.as_rule(),
        k_estimate | k_extends | k_goal | k_let | k_move | k_players | k_show | k_state | k_stuck | k_symbols
    ) || matches!(pair.as_rule(), k_known | k_symmetry | k_terminal | k_use);
    !(is_punctuation || starts_statement || starts_result || starts_declaration)
}
