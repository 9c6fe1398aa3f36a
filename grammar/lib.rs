//! The parser that pest makes of `hissho.pest`.

#[derive(pest_derive::Parser)]
#[grammar = "hissho.pest"]
pub struct Grammar;
