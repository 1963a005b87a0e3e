//! Remakes the results that notebook 13 plots: the phrasebook model with one part taken away at a time.
//!
//! `cargo run --release --example ablation > notebooks/ablation.tsv`

use transformer_steps::prelude::*;
use transformer_steps::with_threads;

/// Short, so that the whole table takes minutes and a student can rerun one row in seconds.
const STEPS: u64 = 600;

fn main() -> Result<(), Error> {
    let book = Phrasebook::generate(Direction::ChineseToEnglish);
    let test = book.test_corpus();
    let whole = Training::phrasebook().config;
    let mut models = vec![("every part".to_owned(), whole.clone())];
    models.extend(Part::ALL.iter().map(|&part| (format!("without {part}"), whole.clone().without(part))));
    models.push(("bare".to_owned(), Part::ALL.iter().fold(whole, |config, &part| config.without(part))));

    println!("model\tseed\texactly right (%)\theld-out loss");
    for (name, config) in models {
        for seed in 0..3 {
            let mut settings = Training::phrasebook();
            (settings.config, settings.length, settings.seed) = (config.clone(), Length::Steps(STEPS), seed);
            let mut trainer = Trainer::new(&book.train, &settings)?.with_dev(&test)?;
            with_threads(2, || trainer.run(|_| {}))??;
            let exact = 100.0 * trainer.translator().exact_share(&test, &Decoding::greedy())?;
            println!("{name}\t{seed}\t{exact:.1}\t{:.3}", trainer.progress().dev_loss.unwrap_or(f32::NAN));
        }
    }
    Ok(())
}
