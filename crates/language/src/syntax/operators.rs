//! The operators, their spelling and their precedence.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Or,
    Xor,
    And,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Infix {
    Logic(Logic),
    Compare(Comparison),
    Range,
    Binary(Binary),
}

pub(super) const NOT_LEVEL: u8 = 3;
pub(super) const NEGATE_LEVEL: u8 = 12;

/// From loosest to tightest.
const TABLE: [(&str, Infix, u8); 23] = [
    ("or", Infix::Logic(Logic::Or), 1),
    ("and", Infix::Logic(Logic::And), 2),
    ("==", Infix::Compare(Comparison::Equal), 4),
    ("!=", Infix::Compare(Comparison::NotEqual), 4),
    ("<", Infix::Compare(Comparison::Less), 4),
    ("<=", Infix::Compare(Comparison::LessOrEqual), 4),
    (">", Infix::Compare(Comparison::Greater), 4),
    (">=", Infix::Compare(Comparison::GreaterOrEqual), 4),
    ("in", Infix::Compare(Comparison::In), 4),
    ("not in", Infix::Compare(Comparison::NotIn), 4),
    ("..", Infix::Range, 5),
    ("|", Infix::Binary(Binary::Or), 6),
    ("xor", Infix::Binary(Binary::Xor), 7),
    ("&", Infix::Binary(Binary::And), 8),
    ("<<", Infix::Binary(Binary::ShiftLeft), 9),
    (">>", Infix::Binary(Binary::ShiftRight), 9),
    ("+", Infix::Binary(Binary::Add), 10),
    ("-", Infix::Binary(Binary::Subtract), 10),
    ("*", Infix::Binary(Binary::Multiply), 11),
    ("/", Infix::Binary(Binary::Divide), 11),
    ("//", Infix::Binary(Binary::FloorDivide), 11),
    ("%", Infix::Binary(Binary::Remainder), 11),
    ("**", Infix::Binary(Binary::Power), 13),
];

impl Infix {
    /// The operator and its level.
    pub(super) fn read(text: &str) -> (Infix, u8) {
        let text = if text.starts_with("not") { "not in" } else { text };
        let (_, infix, level) = TABLE.iter().find(|row| row.0 == text).expect("the grammar's operators are listed");
        (*infix, *level)
    }

    fn spelling(self) -> &'static str {
        TABLE.iter().find(|row| row.1 == self).expect("every operator is listed").0
    }
}

impl Comparison {
    pub fn spelling(self) -> &'static str {
        Infix::Compare(self).spelling()
    }
}

impl Binary {
    pub fn spelling(self) -> &'static str {
        Infix::Binary(self).spelling()
    }
}
