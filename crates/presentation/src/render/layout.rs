//! Lines text up by its width on a terminal.

use hissho_base::text::{UNREADABLE, visible};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// What is drawn keeps to this many columns where it can.
pub const WIDTH: usize = 80;

/// The spaces that bring `text` to this width.
pub fn padding(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width()))
}

pub fn left(text: &str, width: usize) -> String {
    format!("{text}{}", padding(text, width))
}

pub fn right(text: &str, width: usize) -> String {
    padding(text, width) + text
}

pub fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> usize {
    texts.into_iter().map(|text| text.as_ref().width()).max().unwrap_or(0)
}

/// One safe line, no wider than `width`.
pub fn clipped(text: &str, width: usize) -> String {
    let text = visible(text).replace(['\n', '\t'], " ");
    if text.width() <= width {
        return text;
    }
    let mut used = 1;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Lines after the first are indented by `indent`.
pub fn wrapped(text: &str, indent: usize) -> String {
    wrapped_to(WIDTH, text, indent)
}

pub fn wrapped_to(width: usize, text: &str, indent: usize) -> String {
    let indent = " ".repeat(indent);
    let options = textwrap::Options::new(width).subsequent_indent(&indent).break_words(false);
    let options = options.word_separator(textwrap::WordSeparator::AsciiSpace);
    textwrap::fill(&glued(&visible(text)), options.word_splitter(textwrap::WordSplitter::NoHyphenation))
        .replace(UNREADABLE, " ")
}

/// Keeps a short piece of code or a short bracket on one line, by a stand-in for its spaces that no visible text has.
fn glued(text: &str) -> String {
    const LONGEST: usize = 36;
    let mut glued = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(['`', '(', '[']) {
        let closer = match &rest[start..=start] {
            "(" => ')',
            "[" => ']',
            _ => '`',
        };
        let end = rest[start + 1..]
            .char_indices()
            .take(LONGEST)
            .find(|it| it.1 == closer)
            .map_or(start, |it| start + 1 + it.0);
        glued.extend([&rest[..start], &rest[start..=end].replace(' ', UNREADABLE.encode_utf8(&mut [0; 4]))]);
        rest = &rest[end + 1..];
    }
    glued + rest
}

/// Pieces in as many columns as fit, row by row.
pub fn flowed(pieces: &[String]) -> String {
    let across = ((WIDTH + 2) / (widest(pieces) + 2)).max(1);
    columns(&"<".repeat(across), &pieces.chunks(across).map(<[String]>::to_vec).collect::<Vec<_>>())
}

/// Rows of cells, two spaces apart. `alignment` has a `<` or a `>` for each column.
pub fn columns(alignment: &str, rows: &[Vec<String>]) -> String {
    let widths: Vec<_> = (0..alignment.len()).map(|at| widest(rows.iter().filter_map(|row| row.get(at)))).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).zip(alignment.chars());
        let cells =
            cells.map(|((cell, &width), side)| if side == '>' { right(cell, width) } else { left(cell, width) });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The lines to the left of the nodes of an outline, each of which comes before its children.
pub struct Outline(pub Vec<usize>);

impl Outline {
    fn goes_on(&self, at: usize, depth: usize) -> bool {
        self.0[at + 1..].iter().find(|&&later| later <= depth) == Some(&depth)
    }

    /// What passes a node on its way to later ones.
    pub fn trunk(&self, at: usize) -> String {
        (1..=self.0[at]).map(|depth| if self.goes_on(at, depth) { "│  " } else { "   " }).collect()
    }

    /// The same, with the branch to the node itself.
    pub fn stem(&self, at: usize) -> String {
        let trunk = self.trunk(at);
        match (trunk.strip_suffix("│  "), trunk.strip_suffix("   ")) {
            (Some(above), _) => format!("{above}├─ "),
            (_, Some(above)) => format!("{above}└─ "),
            _ => trunk,
        }
    }

    pub fn is_leaf(&self, at: usize) -> bool {
        self.0.get(at + 1).is_none_or(|&next| next <= self.0[at])
    }
}

/// The greatest depth down to which the levels hold `most` nodes or fewer, but at least 1.
pub fn depth_that_fits(levels: impl Iterator<Item = u64>, most: usize) -> usize {
    let totals = levels.scan(0u64, |total, nodes| {
        *total += nodes;
        Some(*total)
    });
    totals.take_while(|&total| total <= most as u64).count().max(2) - 1
}
