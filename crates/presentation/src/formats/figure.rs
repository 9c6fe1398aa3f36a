//! A drawing as plain shapes, and as SVG. The origin is at the top left.

use base64::Engine as _;

use super::{escape, raster};

pub type Colour = [u8; 3];
pub const INK: Colour = [0x20, 0x20, 0x20];
pub const PAPER: Colour = [0xff, 0xff, 0xff];

/// Of the one font, which is monospaced.
pub const LETTER_WIDTH: f64 = 9.0;
pub const LINE_HEIGHT: f64 = 17.0;

pub struct Figure {
    pub title: String,
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
}

#[derive(Clone, Copy)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

pub enum Shape {
    Block(Area, Colour),
    Dot([f64; 2], f64, Colour),
    /// By the middle of its left edge.
    Text([f64; 2], String),
    Image(Area, Image),
    /// For SVG alone.
    Markup(String),
}

pub struct Image {
    pub cols: usize,
    /// Indices into the palette, row by row.
    pub pixels: Vec<u8>,
    pub palette: Vec<Colour>,
}

pub fn width_of(text: &str) -> f64 {
    unicode_width::UnicodeWidthStr::width(text) as f64 * LETTER_WIDTH
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl Area {
    pub fn attributes(self) -> String {
        format!(r#"x="{:.2}" y="{:.2}" width="{:.2}" height="{:.2}""#, self.x, self.y, self.width, self.height)
    }
}

impl Shape {
    fn svg(&self) -> String {
        match self {
            Shape::Block(area, colour) => {
                format!(r#"<rect {} fill="{}" shape-rendering="crispEdges"/>"#, area.attributes(), hex(*colour))
            }
            Shape::Dot([x, y], radius, colour) => {
                format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{}"/>"#, hex(*colour))
            }
            Shape::Text([x, y], text) => {
                format!(r#"<text x="{x:.1}" y="{:.1}" xml:space="preserve">{}</text>"#, y + 5.0, escape::markup(text))
            }
            Shape::Image(area, image) => format!(
                r#"<image {} preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="data:image/png;base64,{}"/>"#,
                area.attributes(),
                base64::engine::general_purpose::STANDARD.encode(raster::indexed_png(image))
            ),
            Shape::Markup(markup) => markup.clone(),
        }
    }
}

impl Figure {
    pub fn svg(&self) -> String {
        let width = self.width.ceil();
        let height = self.height.ceil();
        let title = escape::markup(&self.title);
        let shapes: String = self.shapes.iter().map(|shape| shape.svg() + "\n").collect();
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
  width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="monospace" font-size="15" fill="{}">
<title>{title}</title>
<rect width="100%" height="100%" fill="white"/>
{shapes}</svg>
"#,
            hex(INK)
        )
    }
}
