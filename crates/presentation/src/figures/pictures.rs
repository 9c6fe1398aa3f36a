//! A figure's SVG as PNG and PDF, with the fonts that come with Hissho, and the machine's for other scripts.

use std::collections::BTreeSet;

use hissho_base::{Result, memory, mistake};
use resvg::{tiny_skia, usvg};

use super::Figure;

/// A PNG has twice the figure's size, unless that takes more pixels than these.
const MOST_PIXELS: f32 = 40e6;

pub struct Picture(usvg::Tree);

impl Picture {
    pub fn of(figure: &Figure) -> Result<Picture> {
        let svg = figure.svg();
        let mut options = usvg::Options::default();
        for font in [dejavu::sans::regular(), dejavu::sans_mono::regular(), dejavu::sans_mono::bold()] {
            options.fontdb_mut().load_font_source(usvg::fontdb::Source::Binary(std::sync::Arc::new(font)));
        }
        if !svg.is_ascii() {
            options.fontdb_mut().load_system_fonts();
        }
        let tree = usvg::Tree::from_str(&svg, &options);
        tree.map(Picture).map_err(|error| mistake!("this figure cannot be drawn: {error}"))
    }

    /// The letters that no font has.
    pub fn missing_letters(&self) -> BTreeSet<String> {
        let mut letters = BTreeSet::new();
        let mut groups = vec![self.0.root()];
        while let Some(group) = groups.pop() {
            for node in group.children() {
                match node {
                    usvg::Node::Group(inner) => groups.push(inner),
                    usvg::Node::Text(text) => {
                        let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
                        letters.extend(glyphs.filter(|glyph| glyph.id.0 == 0).map(|glyph| glyph.text.clone()));
                    }
                    _ => {}
                }
            }
        }
        letters
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let size = self.0.size();
        let scale = (MOST_PIXELS / size.width() / size.height()).sqrt().min(2.0);
        let [width, height] = [size.width(), size.height()].map(|length| (length * scale).ceil() as u32);
        memory::ensure(width as usize * height as usize, 8)?;
        let mut pixels = tiny_skia::Pixmap::new(width, height).ok_or_else(|| mistake!("this figure is too large"))?;
        resvg::render(&self.0, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
        pixels.encode_png().map_err(|error| mistake!("this figure cannot be written as PNG: {error}"))
    }

    pub fn pdf(&self) -> Result<Vec<u8>> {
        // A viewer takes no page of over 200 inches.
        let dpi = (self.0.size().width().max(self.0.size().height()) / 200.0).max(96.0);
        svg2pdf::to_pdf(&self.0, svg2pdf::ConversionOptions::default(), svg2pdf::PageOptions { dpi })
            .map_err(|error| mistake!("this figure cannot be written as PDF: {error}"))
    }
}
