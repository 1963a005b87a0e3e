//! Chooses the two columns that hold the sentences.

use super::content::Content::{self, Codes, Constant, Empty, Labels, Numbers, Text};
use super::headings::Heading;
use super::row::Row;

/// The last part of a JSON field's name: `en` of `translation.en`.
fn short(name: &str) -> &str {
    name.rsplit('.').find(|part| !part.is_empty()).unwrap_or(name)
}

/// The columns whose heading is `wanted`; or else those that have it as the end of a field's name, or as the language
/// of a code such as `en-US`.
pub(super) fn headed(header: &Row, wanted: &str) -> Vec<usize> {
    let wanted = wanted.trim().to_lowercase();
    let parts: [fn(&str) -> &str; 3] =
        [|name| name, short, |name| short(name).split(['-', '_']).next().unwrap_or(name)];
    let having = |part: fn(&str) -> &str| -> Vec<usize> {
        header.filled().filter(|&column| part(&header.text(column).to_lowercase()) == wanted).collect()
    };
    parts.into_iter().map(having).find(|columns| !columns.is_empty()).unwrap_or_default()
}

/// A column's number, and its heading if it has one.
pub(super) fn label(header: Option<&Row>, column: usize) -> String {
    match header.map(|header| header.text(column)).filter(|heading| !heading.is_empty()) {
        Some(heading) => format!("{} ({heading:.40})", column + 1),
        None => (column + 1).to_string(),
    }
}

pub(super) fn listed(header: Option<&Row>, columns: impl IntoIterator<Item = usize>) -> String {
    columns.into_iter().take(20).map(|column| label(header, column)).collect::<Vec<_>>().join(", ")
}

fn width(header: Option<&Row>, rows: &[Row]) -> usize {
    rows.iter().chain(header).map(|row| row.cells.len()).max().unwrap_or(0)
}

/// The columns that the user named, by number or by heading.
pub(super) fn named(wanted: &[String; 2], header: Option<&Row>, rows: &[Row]) -> Result<[usize; 2], String> {
    let (width, all) = (width(header, rows), listed(header, 0..width(header, rows)));
    let find =
        |name: &String| match (name.trim().parse::<usize>(), &header.map_or(Vec::new(), |row| headed(row, name))[..]) {
            (Ok(number), _) if (1..=width).contains(&number) => Ok(number - 1),
            (Ok(number), _) => Err(format!("--columns asks for column {number}, and its columns are {all}")),
            (_, [column]) => Ok(*column),
            (_, []) if header.is_none() => {
                Err(format!("--columns asks for the heading {name:?}, and there is no header; give numbers"))
            }
            (_, []) => Err(format!("--columns asks for the heading {name:?}, and its columns are {all}")),
            (_, several) => {
                Err(format!("{name:?} fits columns {}; give --columns a number", listed(header, several.to_vec())))
            }
        };
    match [find(&wanted[0])?, find(&wanted[1])?] {
        [source, target] if source == target => Err(format!("--columns names column {} twice", source + 1)),
        sides => Ok(sides),
    }
}

/// The columns that an Anki export declares to be no text, in lines such as `#deck column:3`.
pub(super) fn declared_aside(lone: &[Row]) -> Vec<usize> {
    let number = |row: &Row| row.cell(0).strip_prefix('#')?.split_once(" column:")?.1.parse::<usize>().ok();
    lone.iter().filter_map(|row| number(row)?.checked_sub(1)).collect()
}

/// The two columns that hold the pairs. Where there is a choice, it is the user's.
pub(super) fn choose(header: Option<&Row>, rows: &[Row], aside: &[usize]) -> Result<[usize; 2], String> {
    // Text that spills over in a few rows makes no column.
    let is_spill = |column| {
        header.is_none_or(|header| header.cell(column).is_empty())
            && 2 * rows.iter().filter(|row| !row.cell(column).is_empty()).count() < rows.len()
    };
    let content =
        |column| if aside.contains(&column) || is_spill(column) { Empty } else { Content::of_column(rows, column) };
    let contents: Vec<Content> = (0..width(header, rows)).map(content).collect();
    let all = || 0..contents.len();
    let heading = |column: usize| Heading::of(short(&header?.text(column)));
    let holding = |kinds: &[Content]| Vec::from_iter(all().filter(|&column| kinds.contains(&contents[column])));
    // Two such headings make their columns count as text.
    let headed = |kinds: &[Content], test: fn(Heading) -> bool| {
        let is_headed = |&column: &usize| kinds.contains(&contents[column]) && heading(column).is_some_and(test);
        let columns = all().filter(|column| is_headed(column) || contents[*column] == Text);
        columns.filter(|_| all().filter(is_headed).count() >= 2).collect()
    };
    let choices: [Vec<usize>; 6] = [
        headed(&[Text, Labels, Constant], |kind| matches!(kind, Heading::Language(_))),
        headed(&[Text, Labels, Constant, Numbers], |kind| matches!(kind, Heading::Source | Heading::Target)),
        holding(&[Text]),
        holding(&[Text, Labels]),
        holding(&[Text, Labels, Codes, Numbers]),
        holding(&[Text, Labels, Codes, Numbers, Constant]),
    ];
    match choices.into_iter().find(|columns| columns.len() >= 2).unwrap_or_else(|| all().collect())[..] {
        [a, b] if [a, b].map(heading) == [Some(Heading::Target), Some(Heading::Source)] => Ok([b, a]),
        [a, b] => Ok([a, b]),
        ref columns => Err(format!(
            "the pairs could be in any two of columns {}; choose them with --columns SOURCE,TARGET",
            listed(header, columns.to_vec())
        )),
    }
}
