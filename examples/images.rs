//! Redraws `images/` in both languages, and rewrites the phrasebook's word list: `cargo run --release --example images`

use transformer_steps::locale::t;
use transformer_steps::locale::{Catalogue, Language};
use transformer_steps::plot::diagram;
use transformer_steps::prelude::*;
use transformer_steps::text::BytePairs;

mod locale {
    use super::Catalogue;
    pub static CATALOGUE: Catalogue = Catalogue::new(&[include_str!("../locales/zh/messages/images.po")]);
}

fn draw(folder: &str) -> Result<(), Error> {
    let translator = Translator::phrasebook(Direction::ChineseToEnglish)?;
    let best = translator.alignment_agreement(&Phrasebook::generate(Direction::ChineseToEnglish).test)?[0].0;
    let learned = translator.explain("玛丽明天会在公园打网球。")?;

    // The head of notebook 01: a pronoun asks for an animal, and a verb for food.
    let lexicon = Lexicon::course();
    let rows = |features: &[usize]| Matrix::eye(6).select(Axis(0), features);
    let head = Attention::new(&(rows(&[4, 3]) * 4.0), &rows(&[1, 2]), &rows(&[0, 1, 2]))?;
    let sentence = lexicon.embed("the cat drinks milk then it sleeps")?;
    let (working, tokens) = (head.self_attention(&sentence.x)?, &sentence.labels);

    let figures = [
        ("alignment", plot::head(&learned, best)?),
        ("heads", plot::all_heads(&learned, AttentionKind::Cross)?),
        ("query", plot::query(&working, 5, tokens, "it")?),
        ("lines", plot::lines(&working.alpha, tokens, tokens)?.titled(t!("A head set by hand"))),
        ("matrix", plot::labelled_matrix("X", &sentence.x, &lexicon.features(), tokens)?),
        ("mask", plot::mask(&causal_mask(4)?, &tokens[..4])?.titled(t!("The causal mask"))),
        ("positions", plot::positions(&sinusoids(24, 32)?)?.titled(t!("Sinusoidal positions"))),
    ];
    let (bare, paper) = (Config::bare(), Config::paper());
    let mut pre_norm = paper.clone();
    pre_norm.norm_placement = NormPlacement::Before;
    let norms = [(t!("Post-norm: the paper"), &paper), (t!("Pre-norm: most later models"), &pre_norm)];
    let [after, before] = norms.map(|(title, config)| diagram::encoder_block(config).map(|block| block.titled(title)));
    let diagrams = [
        ("from-rnn", diagram::from_rnn(&bare)?),
        ("projections", diagram::projections(&bare)?),
        ("weights", diagram::weights(&bare)?),
        ("attention", diagram::attention(&bare)?),
        ("self-attention", diagram::self_attention(&bare)?),
        ("multi-head", diagram::multi_head(&bare)?),
        ("stack", diagram::stack(&bare.clone().sized(512, 8, 2))?),
        ("encoder-block", diagram::encoder_block(&bare)?),
        ("decoder-block", diagram::decoder_block(&bare)?),
        ("model", diagram::model(&bare)?),
        ("paper-block", diagram::decoder_block(&paper)?),
        ("norms", Figure::row([after?, before?])),
        ("attention-backward", diagram::attention_backward(&bare)?),
    ];
    let later = [
        ("gpt-2", diagram::changes(&paper, &Config::gpt2())?),
        ("llama", diagram::changes(&Config::gpt2(), &Config::smollm2())?),
        ("bert", diagram::changes(&paper, &Config::bert())?),
        ("merges", diagram::merges(&BytePairs::learn(["banana bandana"], 259)?, "banana bandana")?),
    ];
    for (name, figure) in figures.into_iter().chain(diagrams).chain(later) {
        figure.save(format!("{folder}/{name}.svg"))?;
    }
    for (lesson, map) in (0..).map_while(|lesson| diagram::you_are_here(lesson).ok()).enumerate() {
        map.save(format!("{folder}/map-{lesson:02}.svg"))?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    Language::English.during(|| draw("images"))?;
    Language::Chinese.during(|| draw("images/zh"))?;

    let page = std::fs::read_to_string("docs/phrasebook.md")?;
    let (prose, _) = page.split_once("## Word list\n").ok_or("docs/phrasebook.md has no word list")?;
    let words: Vec<String> = Phrasebook::glossary().iter().map(|(word, gloss)| format!("{word} {gloss}")).collect();
    let lines: Vec<String> = words.chunks(8).map(|words| words.join(" · ")).collect();
    Ok(std::fs::write("docs/phrasebook.md", format!("{prose}## Word list\n\n{}\n", lines.join(" ·\n")))?)
}
