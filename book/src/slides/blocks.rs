//! A lesson as the blocks that a slide can show: passages, code, printed lines, pictures and live figures.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{Event, Tag};

use crate::markdown::{self, live_figure};
use crate::notebook::{Cell, Output};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Text,
    Code,
    Printed,
    Pictures,
    Live,
}

pub struct Block {
    pub kind: Kind,
    pub text: String,
    pub cell: usize,
}

fn of_prose(prose: &str) -> Vec<(Kind, &str)> {
    let (mut blocks, mut end) = (Vec::new(), 0);
    for (event, range) in markdown::parse(prose) {
        let (Event::Start(tag), true) = (event, range.start >= end) else { continue };
        end = range.end;
        let text = prose[range].trim_end();
        blocks.extend(match tag {
            Tag::HtmlBlock => live_figure(text).map(|_| (Kind::Live, text)),
            Tag::CodeBlock(_) => text.trim_end_matches('`').split_once('\n').map(|(_, code)| (Kind::Code, code)),
            Tag::Heading { .. } => None,
            _ if text.starts_with("![") => None,
            _ => Some((Kind::Text, text)),
        });
    }
    blocks
}

pub fn blocks(cells: &[Cell]) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (number, cell) in cells.iter().enumerate() {
        let mut add = |kind, text: &str| match blocks.last_mut() {
            // The kernel hands over a cell's printing in pieces that depend on its timing.
            Some(Block { kind: Kind::Printed, text: earlier, .. }) if kind == Kind::Printed => *earlier += text,
            _ => blocks.push(Block { kind, text: text.into(), cell: number }),
        };
        let own = if cell.is_code { vec![(Kind::Code, cell.source.as_str())] } else { of_prose(&cell.source) };
        own.into_iter().for_each(|(kind, text)| add(kind, text));
        for output in &cell.outputs {
            match output {
                Output::Printed(text) => add(Kind::Printed, text),
                Output::Shown(html) => add(if html.starts_with("<img") { Kind::Pictures } else { Kind::Live }, html),
            }
        }
    }
    blocks
}

/// Of the blocks that have these words: the first within `own`, or else the last before it, or else the first after.
pub fn nearest(blocks: &[Block], own: &Range<usize>, kind: Kind, words: &str) -> Result<usize> {
    let mut order = own.clone().chain((0..own.start).rev()).chain(own.end..blocks.len());
    let found = order.find(|&n| blocks[n].kind == kind && blocks[n].text.contains(words));
    found.with_context(|| format!("the lesson has no {} with “{words}”", format!("{kind:?}").to_lowercase()))
}

/// `count` lines of `ours`, from the one where its English has `words`. A table keeps its head.
pub fn excerpt(ours: &Block, english: &Block, words: &str, count: Option<usize>) -> Result<String> {
    let Some(count) = count else { return Ok(ours.text.clone()) };
    let first = english.text.lines().position(|line| line.contains(words)).unwrap_or_default();
    let lines: Vec<&str> = ours.text.lines().collect();
    ensure!(first + count <= lines.len(), "there are not {count} lines from “{words}” on");
    let head = if ours.kind == Kind::Text && ours.text.starts_with('|') { first.min(2) } else { 0 };
    let chosen = [&lines[..head], &lines[first..first + count]].concat();
    let indents = chosen.iter().filter_map(|line| line.find(|c| c != ' '));
    let indent = indents.min().unwrap_or_default();
    Ok(chosen.iter().flat_map(|line| [line.get(indent..).unwrap_or_default(), "\n"]).collect())
}
