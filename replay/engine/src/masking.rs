//! Takes the values out of a screenshot's pixels.

use std::io::Cursor;

use wbc_browser::Screenshot;
use wbc_machine::Values;

const GREY: u8 = 0x9a;
/// Glyphs may reach a little beyond their box.
const MARGIN: f64 = 2.0;

/// A PNG in which every field, and every text that holds a value, is painted over.
pub(crate) fn masked(screenshot: &Screenshot, values: &Values) -> Option<Vec<u8>> {
    let mut decoder = png::Decoder::new(Cursor::new(&screenshot.png));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    let pixel = if frame.color_type.samples() == 4 { &[GREY, GREY, GREY, 0xff][..] } else { &[GREY] };

    let hidden =
        screenshot.regions.iter().filter(|region| region.text.as_ref().is_none_or(|text| values.show_in(text)));
    for [left, top, right, bottom] in hidden.flat_map(|region| &region.boxes) {
        let span = |from: f64, to: f64, size: u32| {
            let within = |edge: f64| edge.clamp(0.0, f64::from(size)) as usize;
            within(from - MARGIN)..within((to + MARGIN).ceil())
        };
        let (columns, samples) = (span(*left, *right, frame.width), frame.color_type.samples());
        for line in span(*top, *bottom, frame.height).map(|row| row * frame.line_size) {
            let bytes = pixels.get_mut(line + columns.start * samples..line + columns.end * samples)?;
            bytes.iter_mut().zip(pixel.iter().cycle()).for_each(|(byte, paint)| *byte = *paint);
        }
    }

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, frame.width, frame.height);
    encoder.set_color(frame.color_type);
    encoder.write_header().ok()?.write_image_data(&pixels).ok()?;
    Some(png)
}
