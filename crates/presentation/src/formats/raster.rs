//! A figure as a PNG, at twice its size.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster};

use super::figure::{Area, Colour, Figure, INK, Image, LETTER_WIDTH, PAPER, Shape};

const SCALE: f64 = 2.0;

struct Canvas {
    width: usize,
    pixels: Vec<Colour>,
}

impl Canvas {
    /// `paint` gets the place of each pixel's middle within the area, from 0 to 1, and gives its colour and how opaque.
    fn fill(&mut self, area: Area, paint: impl Fn(f64, f64) -> (Colour, f64)) {
        let span = |start: f64, length: f64, most: usize| {
            (start * SCALE).round() as usize..(((start + length) * SCALE).round() as usize).min(most)
        };
        let cols = span(area.x, area.width, self.width);
        let rows = span(area.y, area.height, self.pixels.len() / self.width);
        let share = |at: usize, all: &std::ops::Range<usize>| ((at - all.start) as f64 + 0.5) / all.len() as f64;
        for (row, col) in rows.clone().flat_map(|row| cols.clone().map(move |col| (row, col))) {
            let (colour, cover) = paint(share(col, &cols), share(row, &rows));
            for (old, new) in self.pixels[row * self.width + col].iter_mut().zip(colour) {
                *old = (f64::from(*old) * (1.0 - cover) + f64::from(new) * cover).round() as u8;
            }
        }
    }

    fn draw(&mut self, shape: &Shape) {
        match *shape {
            Shape::Block(area, colour) => self.fill(area, |_, _| (colour, 1.0)),
            Shape::Dot([x, y], radius, colour) => {
                let area = Area { x: x - radius, y: y - radius, width: 2.0 * radius, height: 2.0 * radius };
                self.fill(area, |u, v| {
                    (colour, ((0.5 - (u - 0.5).hypot(v - 0.5)) * 2.0 * radius * SCALE + 0.5).clamp(0.0, 1.0))
                });
            }
            Shape::Text([mut x, y], ref text) => {
                let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size32);
                for (letter, glyph) in
                    text.chars().filter_map(|letter| Some((letter, glyph(letter).or(glyph('\u{fffd}'))?)))
                {
                    let width = glyph.width() as f64;
                    let height = glyph.height() as f64;
                    let area = Area {
                        x: x.round(),
                        y: y.round() - height / SCALE / 2.0,
                        width: width / SCALE,
                        height: height / SCALE,
                    };
                    self.fill(area, |u, v| {
                        (INK, f64::from(glyph.pixel((u * width) as usize, (v * height) as usize).unwrap_or(0)) / 255.0)
                    });
                    x += LETTER_WIDTH * unicode_width::UnicodeWidthChar::width(letter).unwrap_or(1) as f64;
                }
            }
            Shape::Image(area, Image { cols, ref pixels, ref palette }) => {
                let pixel = |u: f64, v: f64| {
                    pixels[(v * (pixels.len() / cols) as f64) as usize * cols + (u * cols as f64) as usize]
                };
                self.fill(area, |u, v| (palette[usize::from(pixel(u, v))], 1.0));
            }
            Shape::Markup(_) => {}
        }
    }
}

fn encoded(width: usize, height: usize, data: &[u8], palette: Option<&[Colour]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(if palette.is_some() { png::ColorType::Indexed } else { png::ColorType::Rgb });
    palette.into_iter().for_each(|palette| encoder.set_palette(palette.as_flattened()));
    encoder.write_header().and_then(|mut writer| writer.write_image_data(data)).expect("the data has the image's size");
    bytes
}

pub fn indexed_png(image: &Image) -> Vec<u8> {
    encoded(image.cols, image.pixels.len() / image.cols, &image.pixels, Some(&image.palette))
}

pub fn png(figure: &Figure) -> Vec<u8> {
    let width = (figure.width * SCALE).ceil() as usize;
    let height = (figure.height * SCALE).ceil() as usize;
    let mut canvas = Canvas { width, pixels: vec![PAPER; width * height] };
    figure.shapes.iter().for_each(|shape| canvas.draw(shape));
    encoded(width, height, canvas.pixels.as_flattened(), None)
}
