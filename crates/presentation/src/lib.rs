//! Values and diagnostics as text for the terminal ([`render`]), as drawings ([`figures`]) and as the bytes of files
//! ([`formats`]). Nothing here prints, or touches the disk but for fonts.

pub mod figures;

pub mod formats;
pub mod render;
