//! Chooses the two columns that hold the sentences.

use super::content::Content;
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

fn listed(header: Option<&Row>, columns: impl IntoIterator<Item = usize>) -> String {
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

/// The columns in which a person would see the pairs. Without an order to go by, there must be no choice.
pub(super) fn choose(
    header: Option<&Row>,
    rows: &[Row],
    aside: &[usize],
    are_ordered: bool,
) -> Result<[usize; 2], String> {
    let content = |column| if aside.contains(&column) { Content::Empty } else { Content::of_column(rows, column) };
    let contents: Vec<Content> = (0..width(header, rows)).map(content).collect();
    let holding =
        |kinds: &[Content]| Vec::from_iter((0..contents.len()).filter(|&column| kinds.contains(&contents[column])));
    let heading = |column: usize| Heading::of(short(&header?.text(column)));
    let headed = |test: fn(Heading) -> bool| {
        let words = holding(&[Content::Text, Content::Labels, Content::Constant]);
        Vec::from_iter(words.into_iter().filter(|&column| heading(column).is_some_and(test)))
    };

    let texts = holding(&[Content::Text]);
    let roles = match (&headed(|kind| kind == Heading::Source)[..], &headed(|kind| kind == Heading::Target)[..]) {
        (&[source], &[target]) => vec![source, target],
        // Numbers or dates, to be put into words.
        ([], [1]) if heading(0) == Some(Heading::Source) && contents[0] == Content::Numbers => vec![0, 1],
        ([], &[target]) if are_ordered && texts.first().is_some_and(|&first| first < target) => vec![texts[0], target],
        _ => Vec::new(),
    };
    // Two columns leave no choice, whatever they hold.
    let if_two = |kinds: &[Content]| Some(holding(kinds)).filter(|all| all.len() == 2).unwrap_or_default();
    let choices = [
        headed(|kind| matches!(kind, Heading::Language(_))),
        roles,
        texts,
        holding(&[Content::Text, Content::Labels]),
        if_two(&[Content::Text, Content::Labels, Content::Codes, Content::Numbers]),
        if_two(&[Content::Text, Content::Labels, Content::Codes, Content::Numbers, Content::Constant]),
    ];
    let all = listed(header, 0..contents.len());
    match choices.into_iter().find(|columns| columns.len() >= 2) {
        Some(columns) if are_ordered => Ok([columns[0], columns[1]]),
        Some(mut columns) if columns.len() == 2 => {
            columns.sort_by_key(|&column| {
                heading(column)
                    .filter(|&kind| kind == Heading::Source || kind == Heading::Target)
                    .unwrap_or(Heading::Neutral)
            });
            Ok([columns[0], columns[1]])
        }
        Some(columns) => {
            Err(format!("it has sentences in {}; choose two with --columns SOURCE,TARGET", listed(header, columns)))
        }
        None => Err(format!(
            "no sentence pairs: of its columns, {all}, fewer than two hold sentences. If they do, name them with --columns \
             SOURCE,TARGET"
        )),
    }
}
