//! Cuts a lesson into slides: a new one for each heading, picture, cell or question, and where one is full.

use anyhow::Result;
use pulldown_cmark::{Event, Tag};

use crate::markdown::{self, live_figure, rewritten};
use crate::notebook::Cell;

/// What a slide holds, in lines of prose.
const ROOM: usize = 12;
const LINE_BYTES: usize = 85;
const MOST_CODE_LINES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Heading,
    Prose,
    /// A paragraph that opens in bold: a question, a fault, a mend, or what to see.
    Point,
    /// A cell's first paragraph.
    Opening,
    /// It completes what stands before it: a formula, a list or an answer.
    Sequel,
    Code,
    Printed,
    Picture,
    Live,
}

struct Block {
    role: Role,
    text: String,
    lines: usize,
}

/// Paragraphs, lists and the like. A folded answer is one block.
fn prose_blocks(prose: &str) -> Vec<Block> {
    let (mut blocks, mut end) = (Vec::new(), 0);
    for (event, range) in markdown::parse(prose) {
        let (Event::Start(tag), true) = (event, range.start >= end) else { continue };
        let rest = &prose[range.start..];
        let folded = rest.starts_with("<details").then(|| rest.split_inclusive("</details>").next()).flatten();
        let text = folded.unwrap_or(&prose[range.clone()]);
        end = range.start + text.len();
        let wrapped = text.lines().map(|line| line.len().div_ceil(LINE_BYTES)).sum::<usize>();
        let (role, lines) = match tag {
            Tag::Heading { .. } => (Role::Heading, 0),
            Tag::CodeBlock(_) if wrapped > MOST_CODE_LINES => {
                let (fence, code) = text.trim_end().trim_end_matches('`').split_once('\n').unwrap_or_default();
                blocks.extend(code_blocks(fence.trim_start_matches('`'), code));
                continue;
            }
            _ if folded.is_some() => (Role::Sequel, 1),
            _ if live_figure(text).is_some() => (Role::Live, ROOM),
            _ if text.starts_with("$$") => (Role::Sequel, 2 + text.matches("\\\\").count().min(2)),
            Tag::Paragraph if text.starts_with("**") => (Role::Point, wrapped + 1),
            Tag::Paragraph if text.starts_with("![") => (Role::Sequel, ROOM),
            Tag::Paragraph if text.starts_with("Next: ") => (Role::Sequel, 1),
            Tag::Paragraph if blocks.is_empty() => (Role::Opening, wrapped + 1),
            Tag::Paragraph => (Role::Prose, wrapped + 1),
            _ => (Role::Sequel, wrapped + 1),
        };
        blocks.push(Block { role, text: text.into(), lines });
    }
    blocks
}

/// A long cell is cut at its blank lines.
fn code_blocks(language: &str, code: &str) -> Vec<Block> {
    let mut pieces: Vec<String> = Vec::new();
    for stanza in code.split_inclusive("\n\n") {
        match pieces.last_mut() {
            Some(last) if last.lines().count() + stanza.lines().count() <= MOST_CODE_LINES => *last += stanza,
            _ => pieces.push(stanza.into()),
        }
    }
    let block = |code: &String| Block {
        role: Role::Code,
        text: crate::notebook::fenced(language, code),
        lines: code.lines().count() * 2 / 3 + 1,
    };
    pieces.iter().map(block).collect()
}

fn blocks(cell: &Cell) -> Vec<Block> {
    match cell {
        Cell::Prose(prose) => prose_blocks(prose),
        // Loading the library or calling for a drawing is no idea.
        Cell::Code(code) if code.starts_with(":dep") => Vec::new(),
        Cell::Code(code) if code.starts_with("plot::diagram") && code.lines().count() == 1 => Vec::new(),
        Cell::Code(code) => code_blocks("rust", code),
        Cell::Printed(text) => {
            vec![Block { role: Role::Printed, text: cell.markdown(), lines: text.lines().count() * 2 / 3 + 1 }]
        }
        Cell::Shown(html) => {
            let role = if html.starts_with("<img") { Role::Picture } else { Role::Live };
            vec![Block { role, text: cell.markdown(), lines: ROOM / 2 }]
        }
    }
}

/// A sentence or two, which are too little for a slide of their own.
fn is_remark(slide: &[Block]) -> bool {
    matches!(slide, [Block { role: Role::Prose | Role::Opening, lines: ..=3, .. }])
}

fn belongs(block: &Block, slide: &[Block]) -> bool {
    let Some(last) = slide.last() else { return true };
    let lines = block.lines + slide.iter().map(|block| block.lines).sum::<usize>();
    let is_all_prose = slide.iter().all(|block| matches!(block.role, Role::Prose | Role::Opening));
    let has_cell = slide.iter().any(|block| matches!(block.role, Role::Code | Role::Picture));
    match (last.role, block.role) {
        (Role::Live, _) | (_, Role::Live | Role::Heading) => false,
        (Role::Picture, Role::Point) => true,
        (Role::Printed, Role::Point) => lines <= ROOM + 2,
        (Role::Picture, _) | (_, Role::Point | Role::Opening) => false,
        (Role::Sequel, Role::Sequel) if block.text.starts_with("$$") => true,
        (_, Role::Sequel | Role::Printed) => lines <= ROOM + 4 || last.text.trim_end().ends_with([':', '：']),
        (_, Role::Picture | Role::Code) => is_remark(slide) || is_all_prose && lines <= ROOM,
        (_, Role::Prose) => lines <= ROOM && !has_cell,
    }
}

/// A translation's blocks take the measure of their English, so that a slide has one number in both editions.
/// They keep their own if the two do not pair off, as before a translated notebook has been run.
fn measured(cells: &[Cell], english: &[Cell]) -> Vec<Block> {
    let [ours, theirs] = [cells, english].map(|cells| cells.iter().flat_map(blocks).collect::<Vec<_>>());
    if ours.len() != theirs.len() {
        return ours;
    }
    ours.into_iter().zip(theirs).map(|(ours, theirs)| Block { text: ours.text, ..theirs }).collect()
}

/// Each slide's heading and its body, as Markdown.
fn cut(cells: &[Cell], english: &[Cell]) -> Vec<(String, String)> {
    let mut slides: Vec<(String, Vec<Block>)> = vec![Default::default()];
    for block in measured(cells, english) {
        let (heading, slide) = slides.last_mut().expect("the first slide");
        if block.role == Role::Heading {
            slides.push((block.text, Vec::new()));
        } else if belongs(&block, slide) {
            slide.push(block);
        } else {
            let heading = heading.clone();
            slides.push((heading, vec![block]));
        }
    }
    slides.retain(|(_, slide)| !slide.is_empty());
    slides.dedup_by(|(heading, slide), (earlier_heading, earlier)| {
        let has_room = earlier.iter().map(|block| block.lines).sum::<usize>() <= ROOM + 4;
        let joins = is_remark(slide) && heading == earlier_heading && has_room && earlier[0].role != Role::Live;
        earlier.extend(slide.extract_if(.., |_| joins));
        joins
    });
    let joined = |slide: Vec<Block>| slide.into_iter().map(|block| block.text + "\n\n").collect();
    slides.into_iter().map(|(heading, slide)| (heading, joined(slide))).collect()
}

pub fn deck(cells: &[Cell], english: &[Cell], mut address: impl FnMut(&str) -> Result<String>) -> Result<String> {
    let mut deck = String::new();
    for (number, (heading, body)) in (1..).zip(cut(cells, english)) {
        let [heading, body] =
            [heading, body].map(|text| rewritten(&text, &mut address).map(|text| markdown::html(&text)));
        deck += &format!("<section id=\"{number}\">{}<div class=\"body\">{}</div></section>\n", heading?, body?);
    }
    Ok(deck)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_keeps_its_remark_and_a_question_its_answer() {
        let answer = "<details><summary>Answer</summary>\n\n**Two.**\n\n</details>";
        let cells = [
            Cell::Prose("## Sums\n\nAdd them:\n\n$$a + b$$".into()),
            Cell::Code(":dep it".into()),
            Cell::Code("draw()".into()),
            Cell::Shown("<img>".into()),
            Cell::Prose(format!("**What to see.** It.\n\n## Try it\n\n**1.** One?\n\n{answer}\n\n**2.** Three?")),
        ];
        let slides = cut(&cells, &cells);
        let slides: Vec<(&str, Vec<&str>)> =
            slides.iter().map(|(heading, body)| (heading.trim(), body.split_whitespace().collect())).collect();
        assert_eq!(slides.len(), 5, "{slides:?}");
        assert_eq!(slides[0], ("## Sums", vec!["Add", "them:", "$$a", "+", "b$$"]));
        assert!(slides[2].1.contains(&"see.**") && slides[2].1.concat().contains("<img>"));
        assert!(slides[3].1.contains(&"One?") && slides[3].1.contains(&"**Two.**"));
        assert_eq!(slides[4], ("## Try it", vec!["**2.**", "Three?"]));
    }

    #[test]
    fn a_short_remark_stays_with_its_result() {
        let cells = |text: &str| [Cell::Code("sum()".into()), Cell::Printed("3".into()), Cell::Prose(text.into())];
        let remark = |text: &str| cut(&cells(text), &cells(text));
        assert_eq!(
            cut(&cells("是三。"), &cells(&"It is three. ".repeat(20))).len(),
            2,
            "a translation is cut as its English is"
        );
        assert_eq!(remark("It is three.").len(), 1);
        assert_eq!(remark(&"It is three. ".repeat(20)).len(), 2);
        assert_eq!(remark("## Next\n\nIt is three.").len(), 2);
    }
}
