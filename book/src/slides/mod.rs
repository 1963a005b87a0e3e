//! Makes the slides that a lesson's cells name in their metadata. `docs/book.md` describes what they can ask for.

mod blocks;
mod pictures;

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use self::blocks::{Block, Kind, blocks, excerpt, nearest};
use crate::listings::Listings;
use crate::locale::{self, Language, t, version};
use crate::markdown::{self, escaped, rewritten};
use crate::notebook::{self, Cell, fenced, printed};
use crate::read;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Slide {
    title: String,
    /// Words of the block, in this slide's cell, at which its notes begin.
    #[serde(default)]
    from: String,
    show: Vec<Piece>,
    #[serde(default)]
    beside: bool,
}

/// It has one of the first six. All but `say` point into the English lesson, whatever the edition.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Piece {
    say: Option<String>,
    text: Option<String>,
    code: Option<String>,
    printed: Option<String>,
    live: Option<String>,
    pictures: Option<Vec<usize>>,
    lines: Option<usize>,
    crop: Option<[f32; 4]>,
    #[serde(default)]
    later: bool,
}

/// Tells the style sheet how long the longest line is. A Chinese character is wider.
fn sized(text: &str, html: &str) -> String {
    let width = |line: &str| line.chars().map(|c| if c < '\u{2e80}' { 3 } else { 5 }).sum::<usize>().div_ceil(3);
    let columns = text.lines().map(width).max().unwrap_or_default();
    format!("<div style=\"--columns:{columns}\">{html}</div>")
}

/// The editions' blocks, which pair off.
struct Lesson<F> {
    ours: Vec<Block>,
    english: Vec<Block>,
    address: F,
}

impl<F: FnMut(&str) -> Result<String>> Lesson<F> {
    fn html(&mut self, text: &str) -> Result<String> {
        Ok(markdown::html(&rewritten(text, &mut self.address)?))
    }

    fn piece(&mut self, piece: &Piece, own: &Range<usize>) -> Result<String> {
        let quoted = |kind, words: &str| {
            let at = nearest(&self.english, own, kind, words)?;
            excerpt(&self.ours[at], &self.english[at], words, piece.lines)
        };
        match piece {
            Piece { say: Some(words), .. } => self.html(words),
            Piece { text: Some(words), .. } => self.html(&quoted(Kind::Text, words)?),
            Piece { code: Some(words), .. } => {
                let code = quoted(Kind::Code, words)?;
                Ok(sized(&code, &self.html(&fenced("rust", &code))?))
            }
            Piece { printed: Some(words), .. } => {
                quoted(Kind::Printed, words).map(|text| sized(&text, &printed(&text)))
            }
            Piece { live: Some(name), .. } => match quoted(Kind::Live, name)? {
                comment if comment.starts_with("<!--") => self.html(&comment),
                explorer => Ok(explorer),
            },
            Piece { pictures: Some(chosen), .. } => {
                let all = pictures::stored(&quoted(Kind::Pictures, "")?)?;
                let one =
                    |&n: &usize| all.get(n).map(String::as_str).with_context(|| format!("there is no picture {n}"));
                pictures::drawing(&chosen.iter().map(one).collect::<Result<Vec<_>>>()?, piece.crop)
            }
            _ => bail!("a piece names nothing to show"),
        }
    }

    fn shown(&mut self, slide: &Slide, own: &Range<usize>) -> Result<String> {
        let mut shown = self.html(&format!("## {}", slide.title))?;
        for piece in &slide.show {
            let class = if piece.later { "piece later" } else { "piece" };
            shown += &format!("<div class=\"{class}\">{}</div>", self.piece(piece, own)?.trim());
        }
        Ok(shown)
    }

    fn article(&mut self, number: usize, class: &str, shown: &str, own: Range<usize>) -> Result<String> {
        let prose = self.ours[own].iter().filter(|block| block.kind == Kind::Text);
        let notes = self.html(&prose.flat_map(|block| [&block.text, "\n\n"]).collect::<String>())?;
        Ok(format!(
            "<article id=\"{number}\"><section class=\"{class}\">{shown}</section><aside>{notes}</aside></article>\n"
        ))
    }
}

/// Each slide, after the block at which it begins.
fn placed(cells: &[Cell], english: &[Block]) -> Result<Vec<(usize, Slide)>> {
    let mut placed = Vec::new();
    for (number, cell) in cells.iter().enumerate() {
        let slides = Option::<Vec<Slide>>::deserialize(&cell.metadata["slides"]);
        for slide in slides
            .with_context(|| format!("cannot read the slides of the cell “{:.40}”", cell.source))?
            .unwrap_or_default()
        {
            let Slide { title, from, .. } = &slide;
            let start = english.iter().position(|block| block.cell == number && block.text.contains(from));
            placed.push((
                start.with_context(|| format!("slide “{title}”: its cell has no paragraph or code with “{from}”"))?,
                slide,
            ));
        }
    }
    placed.sort_by_key(|(start, _)| *start);
    Ok(placed)
}

/// The first slide has the lesson's `title` and its `map`, an SVG document.
fn deck(
    [cells, english]: [&[Cell]; 2],
    (title, map): (&str, Option<&str>),
    address: impl FnMut(&str) -> Result<String>,
) -> Result<String> {
    let mut lesson = Lesson { ours: blocks(cells), english: blocks(english), address };
    let kinds = |blocks: &[Block]| blocks.iter().map(|block| block.kind).collect::<Vec<_>>();
    ensure!(kinds(&lesson.ours) == kinds(&lesson.english), "it does not match its English; see docs/translating.md");
    let slides = placed(cells, &lesson.english)?;
    let starts: Vec<usize> = slides.iter().map(|(start, _)| *start).chain([lesson.ours.len()]).collect();

    let map = map.map(|map| pictures::drawing(&[map], None)).transpose()?.unwrap_or_default();
    let opening = format!("{}<div class=\"piece\">{map}</div>", lesson.html(&format!("# {title}"))?);
    let mut deck = lesson.article(1, "opening", &opening, 0..starts[0])?;
    for (number, (start, slide)) in (2..).zip(&slides) {
        let own = *start..starts.iter().copied().find(|next| next > start).unwrap_or(*start);
        let shown = lesson.shown(slide, &own).with_context(|| format!("slide “{}”", slide.title))?;
        deck += &lesson.article(number, if slide.beside { "beside" } else { "" }, &shown, own)?;
    }
    Ok(deck)
}

/// The current edition's deck of the English lesson at `path`.
pub fn page(path: &str) -> Result<String> {
    let (from, stem) = (version(path), path.trim_end_matches(".ipynb"));
    let (cells, english) = (notebook::open(&from)?, notebook::open(path)?);
    let name = stem.trim_start_matches("notebooks/");
    let title = cells.first().and_then(|cell| markdown::title(&cell.source)).context("it has no title")?;
    let map = read(&version(&format!("images/map-{name:.2}.svg"))).ok();
    let mut listings = Listings::on(&format!("{stem}.md"), &from);
    let values: [(&str, &str); 11] = [
        ("language", locale::tag(Language::current())),
        ("deck", &t!("{title}: slides", title = escaped(title))),
        ("label", t!("Slides")),
        ("previous", t!("Previous slide")),
        ("next", t!("Next slide")),
        ("notes", t!("Notes")),
        ("elsewhere", t!("Use this figure in the audience's window.")),
        ("lesson", t!("Lesson")),
        ("switch", &locale::switch(&format!("{stem}-slides.html"))),
        ("name", &escaped(name)),
        ("slides", &deck([&cells, &english], (title, map.as_deref()), |link| listings.address(link))?),
    ];
    let fill = |frame: String, (name, value): &(&str, &str)| frame.replace(&format!("{{{{{name}}}}}"), value);
    Ok(values.iter().fold(read("book/pages/slides.html")?, fill))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn lesson([first, second, comment]: [&str; 3], show: &Value) -> Vec<Cell> {
        let slides = json!([{ "title": "A", "show": [] }, { "title": "B", "from": "Second", "show": show }]);
        let notebook = json!({ "cells": [
            { "source": "Press a key.", "metadata": { "tags": ["remove-cell"] } },
            { "source": format!("{first}\n\n{second}\n\n| h |\n|---|\n| one |\n| two |"), "metadata": { "slides": slides } },
            {
                "cell_type": "code", "source": format!("for _ in x {{\n    a(); // {comment}\n    b();\n}}"),
                "outputs": [{ "text": "sum " }, { "text": "3\nmore" }],
            },
        ]});
        notebook::cells(&notebook.to_string()).unwrap()
    }

    fn chinese_slides(show: &Value) -> Result<Vec<String>> {
        let [chinese, english] =
            [["第一。", "第二。", "加"], ["First.", "Second.", "add"]].map(|words| lesson(words, show));
        let deck = deck([&chinese, &english], ("T", None), |link| Ok(link.into()))?;
        Ok(deck.split_inclusive("</article>\n").map(String::from).collect())
    }

    #[test]
    fn english_words_choose_the_same_lines_of_a_translation_and_its_prose_is_the_notes() {
        let show =
            json!([{ "code": "add", "lines": 2 }, { "printed": "sum", "lines": 1 }, { "text": "two", "lines": 1 }]);
        let slides = chinese_slides(&show).unwrap();
        assert!(slides.len() == 3 && slides[1].contains("<aside><p>第一。</p>\n</aside>"), "{slides:?}");
        let (shown, notes) = slides[2].split_once("<aside>").unwrap();
        assert!(shown.contains(">a(); // 加\nb();\n</code>") && shown.contains(">sum 3</pre>"), "{shown}");
        assert!(shown.contains("<th>h</th>") && shown.contains("two") && !shown.contains("one"), "{shown}");
        assert!(notes.starts_with("<p>第二。") && !slides.concat().contains("Press"), "{notes}");
    }

    #[test]
    fn a_slide_that_asks_for_what_is_not_there_is_named() {
        for (piece, why) in [
            (json!({ "text": "Third" }), "slide “B”: the lesson has no text with “Third”"),
            (json!({ "code": "b()", "lines": 3 }), "slide “B”: there are not 3 lines"),
            (json!({ "picture": [0] }), "unknown field `picture`"),
        ] {
            let message = format!("{:#}", chinese_slides(&json!([piece])).unwrap_err());
            assert!(message.contains(why), "{message}");
        }
    }
}
