//! `demo`: learn the phrasebook from scratch, and draw what was learned.

use std::path::PathBuf;

use anyhow::{Result, bail};
use transformer_steps::prelude::{Decoding, Direction, Figure, Length, Phrasebook, Trainer, Training, plot};

use super::{Threads, progress, say};

const SENTENCE: (&str, &str) = ("玛丽明天会在公园打网球。", "Mary will play tennis in the park tomorrow.");

/// Train a small translator on the generated phrasebook, in under a minute, and draw its attention
#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for the model and its pictures
    #[arg(long, value_name = "DIR", default_value = "demo")]
    out: PathBuf,
    /// Translate English into Chinese
    #[arg(long)]
    reverse: bool,
    /// Decides the first weights and the order of the sentences
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Batches to learn from [default: 1200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    steps: Option<u64>,
    /// Replace the model in DIR, once the run has ended well
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.threads.run(|| demo(&arguments))
}

fn demo(Arguments { out, reverse, seed, steps, overwrite, .. }: &Arguments) -> Result<()> {
    let (direction, source, target) = match reverse {
        false => (Direction::ChineseToEnglish, SENTENCE.0, SENTENCE.1),
        true => (Direction::EnglishToChinese, SENTENCE.1, SENTENCE.0),
    };
    let phrasebook = Phrasebook::generate(direction);
    let test = phrasebook.test_corpus();
    let mut settings = Training::phrasebook();
    settings.seed = *seed;
    settings.length = steps.map_or(settings.length, Length::Steps);
    let trainer = Trainer::new(&phrasebook.train, &settings)?.with_dev(&test)?;
    let mut trainer = if *overwrite { trainer.overwriting(out)? } else { trainer.saving_to(out)? };
    progress::begin(&mut trainer, out)?;
    tell!("training from scratch on {} generated sentence pairs", phrasebook.train.pairs.len());

    let mut stages = Vec::new();
    for (name, done) in [("before training", 0.0), ("after 4%", 0.04), ("at the end", 1.0)] {
        if !progress::train_until(&mut trainer, done)? {
            trainer.save()?;
            let saved_in = trainer.folder().unwrap_or(out).display();
            bail!("interrupted; the model so far is saved in {saved_in}, and --overwrite starts again");
        }
        stages.push((name, trainer.translator().explain_with(source, Some(target), &Decoding::greedy())?));
    }
    progress::end(&mut trainer)?;
    let translator = trainer.translator();
    let (best, agreement) = translator.alignment_agreement(&phrasebook.test)?[0];
    let explanation = translator.explain(source)?;
    let alphas = stages.iter().map(|(name, stage)| Ok((name, stage.head(best)?.alpha))).collect::<Result<Vec<_>>>()?;
    let learning = plot::panels(&alphas, &stages[0].1.keys(best.kind), &stages[0].1.queries(best.kind))?;
    let figures: [(&str, Figure); 3] = [
        ("loss.svg", plot::loss(trainer.history())?.titled("Learning the generated phrasebook")),
        ("learning.svg", learning.titled(&format!("Head {best} learns to align"))),
        ("attention.svg", plot::head(&explanation, best)?),
    ];
    figures.iter().try_for_each(|(name, figure)| figure.save(out.join(name)))?;
    plot::explorer(&explanation)?.save(out.join("explorer.html"))?;

    let exact = translator.exact_share(&test, &Decoding::greedy())?;
    say(format!("{source} → {}", explanation.translation.text))?;
    say(format!("exactly right: {:.1}% of {} unseen generated sentences", 100.0 * exact, test.pairs.len()))?;
    say(format!("head {best} agrees with the true alignment on {:.1}% of words", 100.0 * agreement))?;
    say(format!("the model, loss.svg, learning.svg, attention.svg and explorer.html are in {}", out.display()))
}
