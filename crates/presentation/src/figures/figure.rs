//! A drawing as plain shapes, and as SVG. The origin is at the top left.

use base64::Engine as _;

use super::escape;

pub type Colour = [u8; 3];
pub const INK: Colour = [0x20, 0x20, 0x20];
pub const FAINT: Colour = [0x6b, 0x6b, 0x6b];
pub const PAPER: Colour = [0xff, 0xff, 0xff];

pub const FONT_SIZE: f64 = 15.0;
pub const LINE_HEIGHT: f64 = 18.0;
/// Of the monospaced font, and about that of the other's digits.
const LETTER_WIDTH: f64 = 0.61 * FONT_SIZE;
pub const MARGIN: f64 = 16.0;

pub type Point = [f64; 2];

pub struct Figure {
    pub title: String,
    pub width: f64,
    pub height: f64,
    pub(super) shapes: Vec<Shape>,
}

#[derive(Clone, Copy, Default)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    /// The lengths of its dashes and gaps, if it has any.
    pub dashes: &'static str,
}

pub enum Shape {
    Block(Area, Colour),
    /// With the radius of its corners.
    Frame(Area, f64, Colour, Pen),
    Dot(Point, f64, Colour),
    Polygon(Vec<Point>, Colour),
    Line(Vec<Point>, Pen),
    Text(Text),
    Image(Area, Image),
    /// A node of a tree, which a page may point at.
    Node {
        index: usize,
        hint: String,
        shapes: Vec<Shape>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Text {
    /// Halfway up its letters.
    pub at: Point,
    pub words: String,
    pub anchor: Anchor,
    pub size: f64,
    pub colour: Colour,
    pub is_code: bool,
    pub is_bold: bool,
    /// Anticlockwise.
    pub degrees: f64,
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

pub fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> f64 {
    texts.into_iter().map(|text| width_of(text.as_ref())).fold(0.0, f64::max)
}

pub fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl Area {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn middle(self) -> Point {
        [self.x + self.width / 2.0, self.y + self.height / 2.0]
    }

    fn attributes(self) -> String {
        format!(r#"x="{:.2}" y="{:.2}" width="{:.2}" height="{:.2}""#, self.x, self.y, self.width, self.height)
    }
}

impl Pen {
    pub const fn solid(colour: Colour, width: f64) -> Pen {
        Pen { colour, width, dashes: "" }
    }

    fn attributes(self) -> String {
        let dashes =
            if self.dashes.is_empty() { String::new() } else { format!(r#" stroke-dasharray="{}""#, self.dashes) };
        format!(r#"stroke="{}" stroke-width="{}"{dashes}"#, hex(self.colour), self.width)
    }
}

impl Text {
    pub fn new(at: Point, anchor: Anchor, words: impl Into<String>) -> Text {
        let words = words.into();
        Text { at, words, anchor, size: FONT_SIZE, colour: INK, is_code: false, is_bold: false, degrees: 0.0 }
    }

    pub fn code(at: Point, anchor: Anchor, words: impl Into<String>) -> Text {
        Text { is_code: true, ..Text::new(at, anchor, words) }
    }

    /// A figure's first line.
    pub fn heading(words: impl Into<String>) -> Text {
        Text { size: 17.0, ..Text::new([MARGIN, MARGIN + 8.0], Anchor::Start, words) }
    }

    pub fn width(&self) -> f64 {
        width_of(&self.words) * self.size / FONT_SIZE
    }

    fn svg(&self) -> String {
        let [x, y] = self.at;
        let optional = [
            (self.anchor == Anchor::Middle, r#" text-anchor="middle""#.to_owned()),
            (self.anchor == Anchor::End, r#" text-anchor="end""#.to_owned()),
            (self.size != FONT_SIZE, format!(r#" font-size="{}""#, self.size)),
            (self.colour != INK, format!(r#" fill="{}""#, hex(self.colour))),
            (self.is_code, r#" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace""#.to_owned()),
            (self.is_bold, r#" font-weight="bold""#.to_owned()),
            (self.degrees != 0.0, format!(r#" transform="rotate({} {x:.1} {y:.1})""#, -self.degrees)),
        ];
        let optional: String = optional.into_iter().filter(|it| it.0).map(|it| it.1).collect();
        let baseline = y + 0.35 * self.size;
        format!(
            r#"<text x="{x:.1}" y="{baseline:.1}"{optional} xml:space="preserve">{}</text>"#,
            escape::markup(&self.words)
        )
    }
}

impl From<Text> for Shape {
    fn from(text: Text) -> Shape {
        Shape::Text(text)
    }
}

impl Image {
    fn png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.cols as u32, (self.pixels.len() / self.cols) as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(self.palette.as_flattened());
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.pixels));
        written.expect("the data has the image's size");
        bytes
    }
}

fn listed(points: &[Point]) -> String {
    points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

impl Shape {
    fn svg(&self) -> String {
        match self {
            Shape::Block(area, colour) => {
                format!(r#"<rect {} fill="{}" shape-rendering="crispEdges"/>"#, area.attributes(), hex(*colour))
            }
            Shape::Frame(area, radius, fill, pen) => {
                format!(r#"<rect {} rx="{radius:.1}" fill="{}" {}/>"#, area.attributes(), hex(*fill), pen.attributes())
            }
            Shape::Dot([x, y], radius, colour) => {
                format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{}"/>"#, hex(*colour))
            }
            Shape::Polygon(points, colour) => {
                format!(r#"<polygon points="{}" fill="{}"/>"#, listed(points), hex(*colour))
            }
            Shape::Line(points, pen) => {
                format!(r#"<polyline points="{}" fill="none" {}/>"#, listed(points), pen.attributes())
            }
            Shape::Text(text) => text.svg(),
            Shape::Image(area, image) => format!(
                r#"<image {} preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="data:image/png;base64,{}"/>"#,
                area.attributes(),
                base64::engine::general_purpose::STANDARD.encode(image.png())
            ),
            Shape::Node { index, hint, shapes } => {
                let shapes: String = shapes.iter().map(Shape::svg).collect();
                format!(r#"<g data-node="{index}"><title>{}</title>{shapes}</g>"#, escape::markup(hint))
            }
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
  width="{width}" height="{height}" viewBox="0 0 {width} {height}" stroke-linejoin="round"
  font-family="DejaVu Sans, Verdana, sans-serif" font-size="{FONT_SIZE}" fill="{}">
<title>{title}</title>
<rect width="{width}" height="{height}" fill="white"/>
{shapes}</svg>
"#,
            hex(INK)
        )
    }
}
