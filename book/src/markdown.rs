//! What changes on the way from the repository's Markdown to the book's: maths, links and live figures.

use std::ops::Range;

use anyhow::{Result, anyhow};
use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use pulldown_cmark::{Event, Options, Parser, Tag};

pub fn parse(markdown: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    Parser::new_ext(markdown, Options::ENABLE_MATH | Options::ENABLE_TABLES).into_offset_iter()
}

pub fn html(markdown: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, Parser::new_ext(markdown, Options::ENABLE_TABLES));
    html
}

pub fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    pulldown_cmark_escape::escape_html(&mut escaped, text).expect("a string takes any text");
    escaped
}

/// The first heading.
pub fn title(markdown: &str) -> Option<&str> {
    markdown.lines().find_map(|line| line.strip_prefix("# "))
}

/// What mdBook and GitHub call each heading in a link.
pub fn heading_ids(markdown: &str) -> Vec<String> {
    let headings = parse(markdown).filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    let id = |heading: &str| {
        heading.replace("\\sqrt", "").replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    headings.map(|(_, range)| id(&markdown[range].trim_start_matches('#').trim().to_lowercase())).collect()
}

/// MathML needs no script. What Markdown would take for its own marks is written as numbers.
fn typeset(latex: &str, display: MathDisplay) -> Result<String> {
    let converter = LatexToMathML::new(MathCoreConfig::default()).map_err(|(error, ..)| anyhow!("{error}"))?;
    let converted = converter.convert_with_local_state(latex, display);
    let mathml = converted.map_err(|error| anyhow!("cannot typeset {latex}: {error}"))?.mathml;
    let plain = |c: char| if "*_[]|\\`~$".contains(c) { format!("&#{};", u32::from(c)) } else { c.into() };
    Ok(mathml.chars().map(plain).collect())
}

/// The figure that a comment such as `<!-- live: drag -->` asks for.
pub fn live_figure(html: &str) -> Option<&str> {
    html.trim().strip_prefix("<!-- live: ")?.strip_suffix(" -->")
}

/// The repository's file that a line such as `<img src="a.png" width="640">` shows.
fn picture(html: &str) -> Option<&str> {
    html.strip_prefix("<img src=\"")?.split('"').next().filter(|link| !link.contains(':'))
}

/// `address` says where a link within the repository leads in the book.
pub fn rewritten(markdown: &str, mut address: impl FnMut(&str) -> Result<String>) -> Result<String> {
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for (event, range) in parse(markdown) {
        match event {
            Event::InlineMath(latex) => {
                // A browser would otherwise part a formula from the marks around it.
                let (before, after) = (&markdown[..range.start], &markdown[range.end..]);
                let start = before.trim_end_matches(['（', '“']).len();
                let end = markdown.len() - after.trim_start_matches(|c| ".,:;?。，、：；？！）”".contains(c)).len();
                let (opening, closing) = (&markdown[start..range.start], &markdown[range.end..end]);
                let formula = typeset(&latex, MathDisplay::Inline)?;
                edits.push((start..end, format!("<span class=\"unbroken\">{opening}{formula}{closing}</span>")));
            }
            Event::DisplayMath(latex) => {
                edits.push((range, format!("<span class=\"formula\">{}</span>", typeset(&latex, MathDisplay::Block)?)));
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })
                if !dest_url.contains(':') && !dest_url.starts_with('#') =>
            {
                let at = markdown[range.clone()].rfind(&*dest_url).map(|at| range.start + at);
                let at = at.ok_or_else(|| anyhow!("write the address {dest_url} inside its link"))?;
                edits.push((at..at + dest_url.len(), address(&dest_url)?));
            }
            Event::Html(ref html) if let Some(link) = picture(html) => {
                edits.push((range, html.replacen(link, &address(link)?, 1)));
            }
            Event::Html(html) => edits.extend(
                live_figure(&html)
                    .map(|name| (range, format!("<live-figure data-figure=\"{}\">\n</live-figure>\n", escaped(name)))),
            ),
            _ => {}
        }
    }
    edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    let mut markdown = markdown.to_owned();
    edits.into_iter().for_each(|(range, new)| markdown.replace_range(range, &new));
    Ok(markdown)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(markdown: &str) -> Result<String> {
        rewritten(markdown, |link| Ok(link.replace("ipynb", "html"))).map(|markdown| html(&markdown))
    }

    #[test]
    fn a_formula_keeps_what_markdown_would_take_for_marks() {
        let html = page("| $[a](b)$ |\n|---|\n| $x * y * z$ and `$no$` |").unwrap();
        assert_eq!((html.matches("<math").count(), html.matches("<td>").count()), (2, 1));
        assert!(html.contains("<code>$no$</code>") && !html.contains("<a ") && !html.contains("<em>"), "{html}");
    }

    #[test]
    fn a_formula_keeps_its_full_stop() {
        assert!(page("It is $x$. So").unwrap().contains("</math>.</span> So"));
        let html = page("向量（$x$）。所以").unwrap();
        assert!(html.contains("\">（<math") && html.contains("</math>）。</span>所以"), "{html}");
    }

    #[test]
    fn a_formula_that_cannot_be_set_is_named() {
        assert!(page(r"$\nonsense x$").unwrap_err().to_string().contains(r"\nonsense x"));
    }

    #[test]
    fn only_the_address_of_a_link_in_the_repository_changes() {
        let html = page("[a.ipynb $x$](a.ipynb) [b](https://example.org/b.ipynb)").unwrap();
        assert!(html.contains("<a href=\"a.html\">a.ipynb <span") && html.contains("org/b.ipynb"), "{html}");
    }
}
