//! Reads back what `encoding` writes, for databases. A proof's positions are never read: the verifier makes its own.

use hissho_base::memory;
use hissho_language::value::{Board, Cells, Grid, List, Map, Part, Position, State, Symbol, Value};
use hissho_theory::forms::with_forms;
use num_rational::BigRational;

use super::Bytes;
use super::encoding::tag;

impl Bytes<'_> {
    pub fn value(&mut self) -> Option<Value> {
        Some(match self.byte()? {
            tag::NONE => Value::None,
            tag::FALSE => false.into(),
            tag::TRUE => true.into(),
            tag::INTEGER => self.signed()?.into(),
            tag::EXACT => self.text()?.parse::<BigRational>().ok()?.into(),
            tag::SYMBOL => Symbol::new(self.text()?).into(),
            tag::STRING => self.text()?.into(),
            tag::TUPLE => Value::tuple(self.items()?),
            tag::LIST => self.items()?.into(),
            tag::RANGE => {
                let first = self.signed()?;
                List::range(first, first.checked_add_unsigned(self.number()?.checked_sub(1)?)?).ok()?.into()
            }
            tag::SET => Value::set(self.items()?),
            tag::MAP => {
                let keys = self.items()?;
                let values = self.values(keys.len())?;
                keys.into_iter().zip(values).collect::<Map>().into()
            }
            tag::GRID => self.grid()?.into(),
            tag::CELLS => {
                let board = self.board()?;
                let bits = self.0.split_off(..board.size().div_ceil(8))?;
                let members = (0..board.size()).filter(|at| bits[at / 8] >> (at % 8) & 1 == 1);
                Cells::new(board, members.map(|at| board.cell(at))).into()
            }
            tag::FORM => {
                let text = self.text()?;
                let form = with_forms(|forms| forms.read(text)).ok()?;
                form.into()
            }
            _ => return None,
        })
    }

    fn values(&mut self, count: usize) -> Option<Vec<Value>> {
        memory::with_stack(|| (0..count).map(|_| self.value()).collect())
    }

    fn items(&mut self) -> Option<Vec<Value>> {
        let count = self.size()?;
        self.values(count)
    }

    fn board(&mut self) -> Option<Board> {
        Board::new(self.size()?, self.size()?).ok()
    }

    fn grid(&mut self) -> Option<Grid> {
        let board = self.board()?;
        let mut seen = Vec::new();
        let cells = (0..board.size()).map(|_| {
            let number = self.size()?;
            if number == seen.len() {
                seen.extend(self.values(1)?);
            }
            seen.get(number).cloned()
        });
        Grid::new(board, cells.collect::<Option<_>>()?).ok()
    }

    /// Of the variant that `like` has.
    pub fn state(&mut self, like: &Part) -> Option<State> {
        let turn = self.byte().map(usize::from).filter(|&turn| turn <= like.has_players().into())?;
        Some(State { turn, fields: self.values(like.state.fields.len())? })
    }

    pub fn position(&mut self, root: &Position) -> Option<Position> {
        let head = self.size()?;
        let parts = (0..head / 2).map(|_| {
            let rules = self.size()?;
            let like = root.parts.get(rules / 2)?;
            Some(Part { is_negated: rules % 2 == 1, ..like.with(self.state(like)?) })
        });
        Some(Position::sum(parts.collect::<Option<Vec<_>>>()?, head % 2 == 1))
    }
}
