//! What a picture of a model's attention is a picture of.

use super::Figure;
use super::canvas::shortened;
use crate::parts::Head;
use crate::translate::Explanation;

/// The model, its input and its output, each under a name that is true of it, in at most `most` characters.
pub(super) fn lines(explanation: &Explanation, most: usize) -> [(String, String); 3] {
    let Explanation { translation, model_name, input, working, .. } = explanation;
    let heads = working.decoder.blocks.first().map_or(0, |block| block.self_attention.alpha.len());
    let size = format!("{} + {} blocks of {heads} heads", working.encoder.blocks.len(), working.decoder.blocks.len());
    let output = match (explanation.target_was_given, translation.cut_short) {
        (true, _) => "Given translation".into(),
        (_, true) => format!("Unfinished output, cut off after {} tokens", translation.ids.len()),
        _ => "Output".into(),
    };
    [
        model(model_name.as_deref(), size),
        ("Input".into(), shortened(input, most)),
        (output, shortened(&translation.text, most)),
    ]
}

pub(super) fn model(name: Option<&str>, size: String) -> (String, String) {
    ("Model".into(), name.map_or(size.clone(), |name| format!("{}, {size}", shortened(name, 40))))
}

/// Puts the head's name above its picture, and the lines below.
pub(super) fn of_head(
    figure: Figure,
    head: Head,
    heads_off: &[Head],
    note: Option<String>,
    lines: impl IntoIterator<Item = (String, String)>,
) -> Figure {
    let figure = figure.noted(heads_off.contains(&head).then(|| "This head is switched off.".into())).noted(note);
    let figure = lines.into_iter().fold(figure, |figure, (name, text)| figure.noted(Some(format!("{name}: {text}"))));
    figure.titled(&format!("{} attention, block {}, head {}", head.kind, head.block, head.head))
}
