//! Training a translator on sentence pairs.

use std::path::Path;

use super::batch::{Group, Learner, Trainable};
use super::examples::{Example, Examples};
use super::trainer::check_memory;
use super::{Trainer, Training};
use crate::error::{Error, Result};
use crate::limits::MAX_CORPUS_TOKENS;
use crate::parts::Pass;
use crate::steps::Transformer;
use crate::text::byte_pairs::vocabulary::Vocabulary;
use crate::text::words::{Use, Words};
use crate::text::{Corpus, Tokenizer, chrf};
use crate::translate::search::greedy;
use crate::translate::{Decoding, Translator};

/// The fewest held-out pairs that can tell which of two translators is better, and the most that are translated to see.
const JUDGED_PAIRS: (usize, usize) = (20, 250);

impl Trainable for Translator {}

impl Learner for Translator {
    fn learn(model: &Transformer, group: &Group, pass: &mut Pass, gradient: Option<&mut Transformer>) -> Result<f32> {
        let mut working = model.forward_with(&group.sources.concat(), &group.inputs, pass)?;
        let (loss, d_logits) = group.cross_entropy(std::mem::take(&mut working.logits))?;
        gradient.map_or(Ok(()), |gradient| model.backward(&working, &d_logits, gradient)).map(|()| loss)
    }

    /// By two standard errors of the held-out sentences' chrF.
    fn is_outdone_by(&self, earlier: &Transformer, dev: &[Example]) -> Result<bool> {
        if dev.len() < JUDGED_PAIRS.0 {
            return Ok(false);
        }
        let dev: Vec<&Example> = dev.iter().step_by(dev.len().div_ceil(JUDGED_PAIRS.1)).collect();
        let (then, now) = (scores(&Self { model: earlier.clone(), ..self.clone() }, &dev)?, scores(self, &dev)?);
        let gains = ndarray::Array1::from(then) - ndarray::Array1::from(now);
        Ok(gains.mean() > Some(2.0 * gains.std(1.0) / (gains.len() as f64).sqrt()))
    }
}

fn scores(translator: &Translator, examples: &[&Example]) -> Result<Vec<f64>> {
    let mut scores = Vec::new();
    for some in examples.chunks(32) {
        let sources: Vec<&[usize]> = some.iter().map(|example| &example.source[..]).collect();
        for (ids, example) in greedy(translator, &sources, &Decoding::greedy())?.iter().zip(some) {
            let [written, right] = [ids, &example.target].map(|ids| vec![translator.target.decode(ids)]);
            scores.push(chrf(&written, &[right])?);
        }
    }
    Ok(scores)
}

impl Trainer {
    /// Learns the two vocabularies from the corpus, and makes a model with random weights.
    pub fn new(corpus: &Corpus, settings: &Training) -> Result<Self> {
        settings.validate()?;
        if settings.tuning.is_some() {
            return Err(Error::Setting(
                "a translator starts from random weights; only a GPT or a BERT is tuned".into(),
            ));
        }
        if corpus.pairs.is_empty() {
            return Err(Error::Setting("the corpus has no sentence pairs to train on".into()));
        }
        let learn = |texts: &[&str], purpose| -> Result<Tokenizer> {
            Ok(match settings.subwords {
                Some(size) => Tokenizer::of(Vocabulary::learn(texts, Some(size), true)?),
                None => Tokenizer::of(Words::learn(texts.iter().copied(), &corpus.glossary, purpose)),
            })
        };
        let (sources, targets): (Vec<&str>, Vec<&str>) =
            corpus.pairs.iter().map(|pair| (pair.source.as_str(), pair.target.as_str())).unzip();
        let (source, target) = if settings.config.shared_embedding {
            let both = learn(&[sources, targets].concat(), Use::Writing)?;
            (both.clone(), both)
        } else {
            (learn(&sources, Use::Reading)?, learn(&targets, Use::Writing)?)
        };
        check_room(settings, &source, &target)?;
        let model = Transformer::seeded(&settings.config, source.size(), target.size(), settings.seed)?;
        let translator = Translator { model, source, target, name: None };
        let examples = Examples::Pairs(Example::all(corpus, &translator)?);
        Ok(Self::from_model(translator, examples, corpus.fingerprint(), settings))
    }

    /// Goes on with the run in this folder, and saves to it.
    ///
    /// Start from [`Training::saved_in`]. The length counts from the run's first step, and may be
    /// raised. The corpus, the model's settings, the batch and the seed must be unchanged.
    pub fn resume(folder: impl AsRef<Path>, corpus: &Corpus, settings: &Training) -> Result<Self> {
        let data = ("the corpus, its direction or its split", corpus.fingerprint());
        Self::reopen(folder.as_ref(), data, settings, |translator| {
            check_room(settings, &translator.source, &translator.target)?;
            Example::all(corpus, translator).map(Examples::Pairs)
        })
    }

    /// Measures the loss on these held-out pairs after every tenth of the run.
    pub fn with_dev(mut self, dev: &Corpus) -> Result<Self> {
        self.hold_out(Example::all(dev, &self.trained)?).map(|()| self)
    }

    /// The model as it is now.
    pub fn translator(&self) -> &Translator {
        &self.trained
    }
}

fn check_room(settings: &Training, source: &Tokenizer, target: &Tokenizer) -> Result<()> {
    let weights = Transformer::weights_needed(&settings.config, source.size(), target.size())?;
    check_memory(settings, &settings.config, [weights; 2], target.size(), MAX_CORPUS_TOKENS)
}
