//! Values and diagnostics as text for the terminal ([`render`]) and as the bytes of files ([`formats`]). Nothing here
//! prints or touches the disk.

pub mod formats;
pub mod render;
