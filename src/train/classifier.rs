//! Teaching a GPT or a BERT to give texts their labels.

use std::collections::BTreeSet;
use std::path::Path;

use super::batch::{Group, Learner, Trainable};
use super::examples::{Example, Examples};
use super::rows::{Cut, cut_to_fit, fingerprint_of};
use super::{Task, Trainer, Training};
use crate::engine::threads;
use crate::error::{Error, Result};
use crate::generate::Classifier;
use crate::generate::classify::likeliest;
use crate::limits::{MAX_LABELS, at_most};
use crate::models::Sorter;
use crate::parameters::Parameters;
use crate::parts::Pass;
use crate::store::checkpoint::is_adapter;
use crate::store::get_ready;
use crate::text::Labelled;

impl Trainable for Classifier {}

impl Learner for Classifier {
    fn learn(model: &Sorter, group: &Group, pass: &mut Pass, gradient: Option<&mut Sorter>) -> Result<f32> {
        let mut working = model.forward(&group.sources, pass.clone())?;
        let (loss, d_logits) = group.cross_entropy(std::mem::take(&mut working.logits))?;
        gradient.map_or(Ok(()), |gradient| model.backward(&working, &d_logits, gradient)).map(|()| loss)
    }

    /// A classifier's loss rises as it grows sure of itself, even while more labels come out right. So the earlier
    /// weights must get more right, by over a standard error.
    fn is_outdone_by(&self, earlier: &Sorter, dev: &[Example]) -> Result<bool> {
        let is_right = |model: &Sorter, row: &Example| -> Result<i32> {
            let logits = model.forward(&[&row.source], Pass::new().without_working())?.logits;
            Ok((likeliest(logits.column(0)) == row.target[1]).into())
        };
        let gain = |row| Ok(is_right(earlier, row)? - is_right(&self.model, row)?);
        let gains: Vec<i32> =
            threads::map(dev.iter().collect(), usize::MAX, gain).into_iter().collect::<Result<_>>()?;
        Ok(gains.iter().sum::<i32>().max(0).pow(2) > gains.iter().map(|gain| gain.abs()).sum())
    }
}

impl Trainer<Classifier> {
    /// Starts from [`Training::tuning`], with a new last layer for the rows' labels.
    ///
    /// ```no_run
    /// # use transformer_steps::{prelude::*, text::Labelled, train::Task};
    /// let rows = [Labelled::new("很好吃", "好评"), Labelled::new("太难吃了", "差评")];
    /// let mut trainer = Trainer::classifier(&rows, &Training::tuning("bert-base-chinese", Task::Classifier, None))?;
    /// trainer.run(|progress| println!("{progress}"))?;
    /// println!("{}", trainer.kept().classify("味道不错")?.label);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn classifier(rows: &[Labelled], settings: &Training) -> Result<Self> {
        let tuning = settings.tuning_for(Task::Classifier)?;
        let labels = Vec::from_iter(BTreeSet::from_iter(rows.iter().map(|row| row.label.clone())));
        at_most("the number of different labels", labels.len(), MAX_LABELS)?;
        if labels.len() < 2 {
            let problem = format!("the only label of all {} rows is {:?}", rows.len(), labels.concat());
            return Err(Error::Setting(format!("{problem}; a classifier needs examples of at least two")));
        }
        let mut new = Classifier::on(&tuning.from, labels, settings.seed)?;
        get_ready(&mut new.model.stack, &mut new.source, tuning.lora, settings.seed)?;
        new.model.freeze(|name| tuning.lora > 0 && !is_adapter(name));
        let (examples, notes) = examples(&new, rows, settings, "texts")?;
        Ok(Self { notes, ..Self::from_model(new, Examples::Pairs(examples), fingerprint_of(rows), settings) })
    }

    /// Like [`resume`](Trainer::resume), for these rows.
    pub fn resume_classifier(folder: impl AsRef<Path>, rows: &[Labelled], settings: &Training) -> Result<Self> {
        let all = |classifier: &Classifier| Ok(Examples::Pairs(examples(classifier, rows, settings, "texts")?.0));
        Self::reopen(folder.as_ref(), ("the file of texts and labels", fingerprint_of(rows)), settings, all)
    }

    /// Measures the loss on these held-out rows now and then.
    pub fn with_dev_rows(mut self, dev: &[Labelled]) -> Result<Self> {
        let (dev, notes) = examples(&self.trained, dev, &self.settings, "held-out texts")?;
        self.notes.extend(notes);
        self.hold_out_all(dev).map(|()| self)
    }
}

/// A row is a pair whose target is one token, its label.
fn examples(classifier: &Classifier, rows: &[Labelled], settings: &Training, kind: &str) -> Result<Cut> {
    cut_to_fit(rows, settings, (&classifier.model.config, &classifier.model), kind, |Labelled { text, label }, most| {
        let id = classifier.labels.iter().position(|known| known == label).ok_or_else(|| {
            let count = rows.iter().filter(|row| row.label == *label).count();
            let mend = "so it cannot be learned; train on some, or take those rows out";
            Error::Setting(format!("the label {label:?} is on {count} {kind} and on none that is trained on, {mend}"))
        })?;
        let (encoded, is_cut) = classifier.encode(text, most)?;
        Ok((Example { source: encoded.ids, target: vec![0, id], counted: None }, is_cut))
    })
}
