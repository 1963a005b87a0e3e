//! A finished picture: shown, saved, or put beside others.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::prelude::{IntoDrawingArea, RGBColor, SVGBackend};

use super::canvas::{Area, Drawn, LABEL, Pen, Point, printable, shortened};
use super::palette::{INK, hex};
use crate::error::{Error, Result};
use crate::locale::{Language, t};
use crate::whole_file::write_whole;

const MARGIN: i32 = 12;
const GAP: i32 = 22;

/// A picture. It has its own white ground, so it reads the same in light and dark themes.
#[derive(Clone, PartialEq, Eq)]
#[must_use = "a figure shows only as a cell's last value, with no semicolon after it"]
pub struct Figure {
    pub(super) body: String,
    pub(super) width: i32,
    pub(super) height: i32,
    pub(super) description: String,
    /// What a row was made of. A notebook shows these one by one, so that they wrap in a narrow window.
    members: Vec<Self>,
}

pub(super) fn draw((width, height): Point, description: &str, paint: impl FnOnce(&Area) -> Drawn) -> Result<Figure> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
        paint(&area).and_then(|()| area.present()).map_err(|cause| Error::Drawing(cause.to_string()))?;
    }
    // The figure's own root sets these once; repeated on every element they double its size.
    let inner = svg.split_once('>').and_then(|(_, rest)| rest.rsplit_once("</svg>")).map_or("", |(inner, _)| inner);
    let repeated = [" opacity=\"1\"", " stroke=\"none\"", " font-family=\"sans-serif\"", "\n"];
    let body = repeated.iter().fold(inner.to_owned(), |body, text| body.replace(text, ""));
    Ok(Figure::new(body, (width, height), description))
}

impl Figure {
    pub(super) fn new(body: String, (width, height): Point, description: &str) -> Self {
        Self { body, width, height, description: description.to_owned(), members: Vec::new() }
    }

    /// Adds a title above.
    pub fn titled(self, title: &str) -> Self {
        self.titled_in(INK, title)
    }

    pub(super) fn titled_in(self, colour: RGBColor, title: &str) -> Self {
        let style = format!("font-weight=\"bold\" fill=\"{}\"", hex(colour));
        let description = t!("{name}: {text}", name = title, text = self.description);
        Self { description, ..Self::arranged([Self::line_of_text(title, 15, &style), self], false, 4) }
    }

    /// Adds a line of small print below.
    pub(super) fn noted(self, note: Option<String>) -> Self {
        let Some(note) = note else { return self };
        Self::arranged([self, Self::line_of_text(&note, 12, "fill=\"#606670\"")], false, 4)
    }

    fn line_of_text(text: &str, size: i32, style: &str) -> Self {
        let text = shortened(text, 160);
        let body = format!("<text y=\"{size}\" font-size=\"{size}\" {style}>{}</text>", escaped(&text));
        let width = Pen { size: size + size / 14, ..LABEL }.width(&text);
        Self::new(body, (width, size + 8), &text)
    }

    /// Figures side by side, since a cell can show only one.
    pub fn row(figures: impl IntoIterator<Item = Self>) -> Self {
        let members = Vec::from_iter(figures);
        Self { members: members.clone(), ..Self::arranged(members, true, GAP) }
    }

    /// Figures one above another.
    pub fn column(figures: impl IntoIterator<Item = Self>) -> Self {
        Self::arranged(figures, false, GAP)
    }

    pub(super) fn arranged(figures: impl IntoIterator<Item = Self>, across: bool, gap: i32) -> Self {
        let (mut body, mut descriptions, mut width, mut height, mut offset) = (String::new(), Vec::new(), 0, 0, 0);
        for figure in figures {
            let (x, y) = if across { (offset, 0) } else { (0, offset) };
            body += &format!("<g transform=\"translate({x} {y})\">{}</g>", figure.body);
            (width, height) = (width.max(x + figure.width), height.max(y + figure.height));
            offset += gap + if across { figure.width } else { figure.height };
            descriptions.push(figure.description);
        }
        descriptions.retain(|description| !description.is_empty());
        descriptions.dedup();
        Self::new(body, (width, height), &descriptions.join("; "))
    }

    /// The picture as an SVG document.
    pub fn svg(&self) -> String {
        let (width, height) = (self.width + 2 * MARGIN, self.height + 2 * MARGIN);
        // Or a browser may take the characters' shapes from a Japanese font.
        let language = if Language::current() == Language::Chinese { " xml:lang=\"zh-CN\"" } else { "" };
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"sans-serif\" role=\"img\"{language}><desc>{}</desc><rect width=\"{width}\" height=\"{height}\" rx=\"6\" \
             fill=\"#FFFFFF\"/><g transform=\"translate({MARGIN} {MARGIN})\">{}</g></svg>\n",
            escaped(&self.description),
            self.body
        )
    }

    /// Writes the SVG to a file, replacing any that is there.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_whole(path.as_ref(), self.svg()).map_err(Error::io(path.as_ref()))
    }

    /// The picture as an HTML `<img>`, the one form that Jupyter shows in a notebook it does not trust.
    pub fn html(&self) -> String {
        let (data, description) = (BASE64_STANDARD.encode(self.svg()), escaped(&shortened(&self.description, 300)));
        // Any smaller and the labels could not be read, so the reader scrolls.
        let least = (self.width + 2 * MARGIN) * 3 / 4;
        let style =
            format!("max-width:99%;min-width:{least}px;display:inline-block;vertical-align:top;margin:0 4px 4px 0");
        format!("<img alt=\"{description}\" style=\"{style}\" src=\"data:image/svg+xml;base64,{data}\">")
    }

    /// Called by the notebook kernel for a cell's last value.
    pub fn evcxr_display(&self) {
        show(&if self.members.is_empty() { self.html() } else { self.members.iter().map(Self::html).collect() });
    }
}

impl std::fmt::Debug for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Figure({:?}; to see it, end the cell with it, after a `?`)", self.description)
    }
}

pub(super) fn show(html: &str) {
    println!("EVCXR_BEGIN_CONTENT text/html\n{html}\nEVCXR_END_CONTENT");
}

/// Text that stays text inside an element or a quoted attribute.
pub(super) fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
