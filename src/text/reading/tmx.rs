//! Records from TMX, the XML of translation memories: each `<tu>` has a `<seg>` for each of its languages.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

use super::row::{MOST_COLUMNS, Record, line_counter};

/// These hold the original document's formatting codes, and notes about the text.
const NOT_TEXT: [&str; 7] = ["bpt", "ept", "it", "ph", "ut", "note", "prop"];

pub(super) fn is_markup(text: &str) -> bool {
    let start = text.trim_start().chars().take(9).collect::<String>().to_lowercase();
    ["<?xml", "<tmx", "<!doctype", "<html", "<xliff"].iter().any(|mark| start.starts_with(mark))
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
    Some(found.value.to_lowercase())
}

/// The language that the header calls the source, if it names one. None if this is not TMX.
pub(super) fn source_language(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    let events = std::iter::from_fn(|| reader.read_event().ok().filter(|event| *event != Event::Eof));
    let mut tags = events.filter_map(|event| match event {
        Event::Start(tag) | Event::Empty(tag) => Some(tag),
        _ => None,
    });
    tags.next().filter(|root| root.local_name().as_ref() == "tmx")?;
    Some(tags.next().and_then(|header| attribute(&header, "srclang")).unwrap_or_default())
}

pub(super) fn records(text: &str) -> impl Iterator<Item = Result<Record, String>> {
    let (mut reader, mut line_at) = (Reader::from_str(text), line_counter(text));
    let mut is_over = false;
    std::iter::from_fn(move || {
        let unit = if is_over { None } else { next_unit(&mut reader, &mut line_at).transpose() };
        is_over = !matches!(unit, Some(Ok(_)));
        let mut damaged =
            |cause| format!("its XML is damaged at line {} ({cause})", line_at(reader.buffer_position() as usize));
        unit.map(|unit| unit.map_err(&mut damaged))
    })
}

fn next_unit(
    reader: &mut Reader<&[u8]>,
    line_at: &mut impl FnMut(usize) -> usize,
) -> Result<Option<Record>, Box<dyn std::error::Error>> {
    reader.config_mut().allow_dangling_amp = true;
    let (mut unit, mut in_segment) = (Record::default(), false);
    loop {
        let mut text = String::new();
        match reader.read_event()? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "tu" => unit.line = line_at(reader.buffer_position() as usize),
                "tuv" => unit.fields.push((attribute(&tag, "lang").ok_or("a <tuv> has no xml:lang")?, String::new())),
                "seg" => in_segment = true,
                name if NOT_TEXT.contains(&name) => _ = reader.read_to_end(tag.name())?,
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "tu" => return Ok(Some(unit)),
                "tmx" => return Ok(None),
                "seg" => in_segment = false,
                _ => {}
            },
            Event::Text(piece) => text.push_str(&piece),
            Event::CData(piece) => text.push_str(&piece),
            Event::GeneralRef(name) => {
                let typed = format!("&{};", &*name);
                text.push_str(&escape::unescape(&typed).unwrap_or(typed.as_str().into()));
            }
            Event::Eof => return Err("it ends before </tmx>; download it again".into()),
            _ => {}
        }
        unit.fields.truncate(MOST_COLUMNS);
        if let Some((_, segment)) = unit.fields.last_mut().filter(|_| in_segment) {
            segment.push_str(&text);
        }
    }
}
