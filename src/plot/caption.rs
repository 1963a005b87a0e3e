//! What a picture of a model's attention is a picture of.

use super::Figure;
use super::canvas::shortened;
use crate::locale::t;
use crate::parts::{AttentionKind, Head};
use crate::translate::Explanation;

/// The model, its input and its output, each under a name that is true of it, in at most `most` characters.
pub(super) fn lines(explanation: &Explanation, most: usize) -> [(String, String); 3] {
    let Explanation { translation, model_name, input, working, .. } = explanation;
    let heads = working.decoder.blocks.first().map_or(0, |block| block.self_attention.alpha.len());
    let blocks = format!("{} + {}", working.encoder.blocks.len(), working.decoder.blocks.len());
    let output = match (explanation.target_was_given, translation.cut_short) {
        (true, _) => t!("Given translation").into(),
        (_, true) => t!("Unfinished output, cut off after {n} tokens", n = translation.ids.len()),
        _ => t!("Output").into(),
    };
    [
        model(model_name.as_deref(), blocks, heads),
        (t!("Input").into(), shortened(input, most)),
        (output, shortened(&translation.text, most)),
    ]
}

pub(super) fn model(name: Option<&str>, blocks: String, heads: usize) -> (String, String) {
    let size = t!("{blocks} blocks of {heads} heads", blocks, heads);
    (t!("Model").into(), name.map_or(size.clone(), |name| t!("{name}, {size}", name = shortened(name, 40), size)))
}

pub(super) fn attention(kind: AttentionKind) -> &'static str {
    match kind {
        AttentionKind::Encoder => t!("encoder attention"),
        AttentionKind::Decoder => t!("decoder attention"),
        AttentionKind::Cross => t!("cross attention"),
    }
}

/// Puts the head's name above its picture, and the lines below.
pub(super) fn of_head(
    figure: Figure,
    head: Head,
    heads_off: &[Head],
    note: Option<String>,
    lines: impl IntoIterator<Item = (String, String)>,
) -> Figure {
    let figure = figure.noted(heads_off.contains(&head).then(|| t!("This head is switched off.").into())).noted(note);
    let figure =
        lines.into_iter().fold(figure, |figure, (name, text)| figure.noted(Some(t!("{name}: {text}", name, text))));
    figure.titled(&t!(
        "{attention}, block {block}, head {head}",
        attention = attention(head.kind),
        block = head.block,
        head = head.head
    ))
}
