//! Bytes as text, and the plain spelling of what keyboards and word processors type.

use unicode_normalization::UnicodeNormalization;

/// Stands for bytes that are not text in the file's encoding. Unicode keeps this code for a program's own use.
pub const UNREADABLE: char = '\u{fdd0}';

/// UTF-8, or UTF-16 by its byte-order mark. What is neither may still be a harmless comment in another encoding, so it is
/// marked and not refused.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    if has_errors { text.replace('\u{fffd}', UNREADABLE.encode_utf8(&mut [0; 4])) } else { text.into_owned() }
}

/// The one plain character that this one stands for outside strings.
pub fn plain_character(typed: char) -> char {
    const TO_HALF_WIDTH: u32 = '！' as u32 - '!' as u32;
    match typed {
        '\u{c}' | '\u{a0}' | '\u{1680}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => ' ',
        '！'..='～' => char::from((typed as u32 - TO_HALF_WIDTH) as u8),
        '“' | '”' | '„' | '‟' => '"',
        '‘' | '’' | '‚' | '‛' => '\'',
        '−' | '–' | '‐' | '‑' => '-',
        '×' | '∗' => '*',
        '÷' => '/',
        '、' => ',',
        _ => typed,
    }
}

/// Code as the grammar knows it, with accents and kana composed.
pub fn plain(typed: &str) -> String {
    let mut text = String::with_capacity(typed.len());
    for character in typed.nfc() {
        match character {
            '≤' | '≦' | '⩽' => text += "<=",
            '≥' | '≧' | '⩾' => text += ">=",
            '≠' => text += "!=",
            '⇒' => text += "=>",
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            _ => text.push(plain_character(character)),
        }
    }
    text
}

/// Whether a terminal would obey it, or change the order of what follows.
pub fn is_unsafe_to_show(character: char) -> bool {
    let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || character.is_control() && character != '\t' && character != '\n'
}

/// Users' text, safe to write to a terminal.
pub fn visible(text: &str) -> String {
    text.replace(|it: char| it == UNREADABLE || is_unsafe_to_show(it), "\u{fffd}")
}

pub fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// `1 move`, `2,000 moves`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
