//! How a classifier does on the held-out rows.

use anyhow::Result;
use serde_json::{Value, json};
use transformer_steps::generate::Classifier;
use transformer_steps::text::Labelled;

/// A wider matrix fits no terminal.
const MOST_SHOWN_LABELS: usize = 20;

pub struct Confusion {
    labels: Vec<String>,
    /// `counts[right][given]`
    counts: Vec<Vec<usize>>,
    /// The label that the most training rows have.
    commonest: usize,
}

impl Confusion {
    pub fn of(classifier: &Classifier, rows: &[Labelled], dev: &[Labelled]) -> Result<Self> {
        let labels = classifier.labels().to_vec();
        let id = |label: &String| labels.iter().position(|known| known == label).unwrap_or_default();
        let (mut counts, mut trained_on) = (vec![vec![0; labels.len()]; labels.len()], vec![0; labels.len()]);
        rows.iter().for_each(|row| trained_on[id(&row.label)] += 1);
        let given = classifier.classify_all(&Vec::from_iter(dev.iter().map(|row| &*row.text)))?;
        dev.iter().zip(given).for_each(|(row, given)| counts[id(&row.label)][id(&given.label)] += 1);
        let commonest = (0..labels.len()).rev().max_by_key(|&label| trained_on[label]).unwrap_or_default();
        Ok(Self { labels, counts, commonest })
    }

    fn rows(&self) -> usize {
        self.counts.iter().flatten().sum()
    }

    /// The classifier's, and that of always guessing the commonest label.
    pub fn accuracies(&self) -> Option<[f64; 2]> {
        let right = (0..self.labels.len()).map(|label| self.counts[label][label]).sum();
        let counts: [usize; 2] = [right, self.counts[self.commonest].iter().sum()];
        (self.rows() > 0).then(|| counts.map(|count| count as f64 / self.rows() as f64))
    }

    pub fn json(&self) -> Value {
        let [accuracy, guessing] = self.accuracies().map_or([None; 2], |both| both.map(Some));
        json!({"dev_accuracy": accuracy, "dev_accuracy_of_guessing": guessing, "labels": self.labels, "confusion": self.counts})
    }

    /// The labels stand last, where their widths disturb nothing.
    pub fn text(&self) -> Option<String> {
        let [accuracy, guessing] = self.accuracies()?.map(|share| 100.0 * share);
        let (rows, commonest) = (self.rows(), &self.labels[self.commonest]);
        let said = format!(
            "held-out accuracy {accuracy:.1}% of {rows} rows; always guessing {commonest:?} gives {guessing:.1}%"
        );
        if self.labels.len() > MOST_SHOWN_LABELS {
            return Some(format!(
                "{said}\nwith over {MOST_SHOWN_LABELS} labels, only --json gives the confusion matrix"
            ));
        }
        let line = |cells: Vec<String>| String::from_iter(cells.iter().map(|cell| format!("{cell:>6}")));
        let heads =
            line((0..=self.labels.len()).map(|n| if n == 0 { String::new() } else { format!("({n})") }).collect());
        let rows = (1..).zip(&self.counts).zip(&self.labels).map(|((n, counts), label)| {
            format!(
                "\n{}  {label}",
                line([format!("({n})")].into_iter().chain(counts.iter().map(usize::to_string)).collect())
            )
        });
        Some(format!(
            "{said}\neach row is a right label, and each column the model's:\n{heads}{}",
            String::from_iter(rows)
        ))
    }
}
