//! Pictures of what a GPT or a BERT worked out.

use super::canvas::shortened;
use super::charts::bars_with_room_for;
use super::explorer::{Attention, Subject, page};
use super::{Figure, Page, caption, heatmap};
use crate::error::Result;
use crate::generate::{Guess, Inspection};
use crate::locale::t;
use crate::parts::{AttentionKind, Head};

/// The [`heatmap`] of one head, with the model's name and the text below it.
pub fn head(inspection: &Inspection, head: Head) -> Result<Figure> {
    let figure = heatmap(&inspection.head(head)?.alpha, &inspection.labels, &inspection.labels)?;
    Ok(caption::of_head(figure, head, &inspection.heads_off, None, lines(inspection, 70)))
}

/// A bar for the probability of each of up to 64 tokens. The scale always runs to 1, so that figures compare.
pub fn guesses(guesses: &[Guess]) -> Result<Figure> {
    bars_with_room_for(
        1.0,
        t!("probability"),
        &guesses.iter().map(|guess| (&guess.token, vec![guess.probability])).collect::<Vec<_>>(),
    )
}

/// The [explorer](super::explorer), which here also shows the likeliest tokens at each query.
pub fn explorer(inspection: &Inspection) -> Result<Page> {
    explorer_from(inspection, inspection.most_telling_head())
}

/// The [`explorer`], open at this head.
pub fn explorer_from(inspection: &Inspection, first: Head) -> Result<Page> {
    let Inspection { kind, labels, likeliest, .. } = inspection;
    let (about, queries, reads) = match kind {
        AttentionKind::Encoder => ("bert", labels.clone(), Vec::new()),
        _ => ("gpt", likeliest.iter().map(|guesses| guesses[0].token.clone()).collect(), labels.clone()),
    };
    let listed = |guesses: &Vec<Guess>| guesses.iter().map(|guess| (guess.token.clone(), guess.probability)).collect();
    let subject = Subject {
        attentions: vec![Attention {
            kind: *kind,
            about,
            layers: inspection.layers(),
            keys: labels.clone(),
            queries,
            reads,
        }],
        caption: lines(inspection, 600),
        lengths: vec![(t!("tokens"), labels.len())],
        likeliest: likeliest.iter().map(listed).collect(),
        note: None,
        unknown: &inspection.unknown,
        heads_off: &inspection.heads_off,
    };
    page(&subject, first, &head(inspection, first)?)
}

fn lines(Inspection { blocks, model_name, input, output, .. }: &Inspection, most: usize) -> Vec<(String, String)> {
    let heads = blocks.first().map_or(0, |block| block.self_attention.alpha.len());
    let model = caption::model(model_name.as_deref(), blocks.len().to_string(), heads);
    let output = output.iter().map(|output| (t!("Output").into(), shortened(output, most)));
    [model, (t!("Input").into(), shortened(input, most))].into_iter().chain(output).collect()
}
