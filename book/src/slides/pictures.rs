//! A cell's pictures as one drawing in the slide's own HTML, where its labels can be measured.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};

/// The most that a picture is enlarged.
const LARGEST_SCALE: f32 = 2.6;

/// The SVG documents in a cell's stored `<img>` elements.
pub fn stored(html: &str) -> Result<Vec<String>> {
    let encoded = html.split("svg+xml;base64,").skip(1).filter_map(|rest| rest.split('"').next());
    encoded.map(|text| Ok(String::from_utf8(BASE64_STANDARD.decode(text)?)?)).collect()
}

fn size(svg: &str) -> Option<(f32, f32)> {
    let number = |name| svg.split_once(name)?.1.split('"').next()?.parse().ok();
    number(" width=\"").zip(number(" height=\""))
}

/// Side by side. `crop` is the left, top, right and bottom of what is kept, in percent.
pub fn drawing(svgs: &[&str], crop: Option<[f32; 4]>) -> Result<String> {
    let (mut body, mut width, mut height) = (String::new(), 0.0, 0.0_f32);
    for svg in svgs {
        let (w, h) = size(svg).context("a picture has no size")?;
        body += &svg.trim().replacen("<svg ", &format!("<svg x=\"{width}\" "), 1);
        (width, height) = (width + w, height.max(h));
    }
    let [left, top, right, bottom] = crop.unwrap_or([0.0, 0.0, 100.0, 100.0]).map(|percent| percent / 100.0);
    ensure!(left < right && top < bottom, "its crop leaves nothing");
    let [x, y, w, h] = [left * width, top * height, (right - left) * width, (bottom - top) * height].map(f32::round);
    // The inner frame clips, which the outer one does not where the slide gives it other proportions.
    Ok(format!(
        "<figure style=\"--width:{w}px;--tallest:{}px;--ratio:{}\"><svg viewBox=\"0 0 {w} {h}\">\
         <svg width=\"{w}\" height=\"{h}\" viewBox=\"{x} {y} {w} {h}\">{body}</svg></svg></figure>",
        LARGEST_SCALE * h,
        w / h
    ))
}
