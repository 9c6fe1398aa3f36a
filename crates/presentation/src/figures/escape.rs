//! Users' text, written so that each format takes it for text.

use hissho_base::text::visible;

fn escaped(text: &str, replace: impl Fn(char) -> Option<String>) -> String {
    visible(text).chars().map(|character| replace(character).unwrap_or_else(|| character.into())).collect()
}

/// For SVG and HTML.
pub fn markup(text: &str) -> String {
    escaped(text, |character| match character {
        '<' | '>' | '&' | '"' | '\'' => Some(format!("&#{};", character as u32)),
        '\u{fffe}' | '\u{ffff}' => Some('\u{fffd}'.into()),
        _ => None,
    })
}

/// For within quotes. Graphviz reads entities there too.
pub fn dot(text: &str) -> String {
    escaped(text, |character| match character {
        '"' | '\\' => Some(format!("\\{character}")),
        '&' => Some("&amp;".into()),
        '\n' => Some("\\n".into()),
        _ => None,
    })
}

pub fn latex(text: &str) -> String {
    escaped(text, |character| {
        Some(match character {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
            // After the end of a row, these would be its options. The others make ligatures.
            '[' | ']' | '*' | '-' | '`' | '\'' => format!("{{{character}}}"),
            '\\' => "\\textbackslash{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '<' => "\\textless{}".into(),
            '>' => "\\textgreater{}".into(),
            '|' => "\\textbar{}".into(),
            '"' => "\\texttt{\\char34}".into(),
            ' ' | '\n' | '\t' => "\\ ".into(),
            'α' => "$\\alpha$".into(),
            'β' => "$\\beta$".into(),
            '≥' => "$\\geq$".into(),
            '≤' => "$\\leq$".into(),
            '×' => "$\\times$".into(),
            '≈' => "$\\approx$".into(),
            '★' => "$\\star$".into(),
            '…' => "\\dots{}".into(),
            '\0'..='\u{7f}' => return None,
            'À'..='ÿ' if !"ÐÞðþ".contains(character) => return None,
            // pdfLaTeX stops at a letter that it lacks, so only the Unicode engines get it.
            _ => format!("\\ifdefined\\Umathchar {character}\\else\\texttt{{U+{:04X}}}\\fi{{}}", character as u32),
        })
    })
}
