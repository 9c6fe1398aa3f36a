//! A quotient by generators and relations.

use std::collections::BTreeSet;

use hissho_base::Result;

use super::Quotient;
use super::monoid::{Element, Position, generated};

pub struct Presentation {
    pub generators: Vec<String>,
    /// Replacing left sides by right ones brings any word to its element's.
    pub relations: Vec<[String; 2]>,
    /// For each element.
    pub words: Vec<String>,
}

fn letter(index: usize) -> String {
    let letter = char::from(b'a' + (index % 26) as u8);
    if index < 26 { letter.into() } else { format!("{letter}{}", index / 26) }
}

fn spelled(word: &[u32]) -> String {
    let power = |run: &[u32]| match run.len() {
        1 => letter(run[0] as usize),
        count => format!("{}^{count}", letter(run[0] as usize)),
    };
    if word.is_empty() { "1".to_owned() } else { word.chunk_by(u32::eq).rev().map(power).collect() }
}

impl Quotient {
    pub fn presentation(&self) -> Result<Presentation> {
        let monoid = &self.monoid;
        let made_by = |all: &[Element]| generated(all.iter().copied(), monoid.order(), |a, b| monoid.product(a, b));
        let mut generators: Vec<_> = (0..).zip(&monoid.least).filter(|it| it.1.len() == 1).map(|it| it.0).collect();
        for at in (0..generators.len()).rev() {
            let others = [&generators[..at], &generators[at + 1..]].concat();
            if made_by(&others)?.len() == monoid.order() {
                generators = others;
            }
        }
        let mut words = made_by(&generators)?;
        words.sort_unstable();
        let normal: BTreeSet<_> = words.iter().map(|it| &it.1).collect();
        let mut relations = BTreeSet::<(Position, Element)>::new();
        for ((element, word), (index, &generator)) in
            words.iter().flat_map(|it| std::iter::repeat(it).zip((0..).zip(&generators)))
        {
            let mut longer = word.clone();
            longer.insert(word.partition_point(|&other| other > index), index);
            let is_normal_without = |at: usize| normal.contains(&[&longer[..at], &longer[at + 1..]].concat());
            if !normal.contains(&longer) && (0..longer.len()).all(is_normal_without) {
                relations.insert((longer, monoid.product(*element, generator)));
            }
        }
        let words: Vec<_> = words.iter().map(|it| spelled(&it.1)).collect();
        Ok(Presentation {
            generators: (0..generators.len()).map(letter).collect(),
            relations: relations.iter().map(|(word, it)| [spelled(word), words[*it as usize].clone()]).collect(),
            words,
        })
    }
}
