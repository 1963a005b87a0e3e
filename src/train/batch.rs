//! The loss and gradient of one batch, shared between the threads.

use super::examples::Example;
use super::loss;
use crate::engine::random::mix;
use crate::engine::{Matrix, threads};
use crate::error::Result;
use crate::parameters::Parameters;
use crate::parts::Pass;
use crate::store::checkpoint::Saved;

/// Source and target tokens that go through the model together. It bounds the working's memory.
pub(super) const TOKENS_AT_ONCE: usize = 1400;

/// What a [`Trainer`](super::Trainer) can train: a translator, or a language model.
#[allow(private_bounds, reason = "no other crate can implement it")]
pub trait Trainable: Learner {}

pub(super) trait Learner: Saved {
    /// The forward pass and its loss; and with a gradient to add to, the backward pass.
    fn learn(model: &Self::Model, group: &Group, pass: &mut Pass, gradient: Option<&mut Self::Model>) -> Result<f32>;

    /// Whether earlier weights, whose loss on `dev` is lower, also do the model's real work better.
    fn is_outdone_by(&self, _earlier: &Self::Model, _dev: &[Example]) -> Result<bool> {
        Ok(true)
    }
}

/// Examples side by side.
pub(super) struct Group {
    pub source: Vec<usize>,
    pub inputs: Vec<usize>,
    right: Vec<usize>,
    smoothing: f32,
    /// One token's share of the batch's loss.
    weight: f32,
}

impl Group {
    /// Its share of the loss, and the logits' gradient.
    pub fn cross_entropy(&self, mut logits: Matrix) -> Result<(f32, Matrix)> {
        Ok((loss::into_gradient(&mut logits, &self.right, self.smoothing, self.weight)?, logits))
    }
}

/// The mean loss per target token, without dropout.
pub(super) fn loss<L: Learner>(model: &L::Model, examples: &[&Example], smoothing: f32) -> Result<f32> {
    let weight = 1.0 / predictions(examples) as f32;
    let shares = share_out(examples, threads::available());
    threads::map(shares, usize::MAX, |share| run::<L>(model, &share, smoothing, weight, None)).into_iter().sum()
}

/// Returns the mean loss per target token, and leaves its gradient in `gradients[0]`. Each of the
/// others is one more thread's scratch copy.
pub(super) fn loss_and_gradient<L: Learner>(
    model: &L::Model,
    examples: &[&Example],
    smoothing: f32,
    seed: u64,
    gradients: &mut [L::Model],
) -> Result<f32> {
    let weight = 1.0 / predictions(examples) as f32;
    let jobs = (0..).zip(share_out(examples, gradients.len())).zip(gradients.iter_mut()).collect();
    let losses = threads::map(jobs, usize::MAX, |((index, share), gradient): ((u64, Vec<&Example>), &mut L::Model)| {
        gradient.parameters_mut().into_iter().for_each(|(_, mut g)| g.fill(0.0));
        run::<L>(model, &share, smoothing, weight, Some((gradient, mix(seed, index))))
    });
    if let [total, others @ ..] = gradients {
        let others: Vec<_> = others.iter().map(Parameters::parameters).collect();
        threads::map(total.parameters_mut().into_iter().enumerate().collect(), usize::MAX, |(index, (_, mut sum))| {
            others.iter().for_each(|other| sum += &other[index].1);
        });
    }
    losses.into_iter().sum()
}

pub(super) fn predictions(examples: &[&Example]) -> usize {
    examples.iter().map(|example| example.predictions()).sum()
}

/// Deals the examples into shares of about equal work, longest first.
fn share_out<'a>(examples: &[&'a Example], shares: usize) -> Vec<Vec<&'a Example>> {
    let mut examples = examples.to_vec();
    examples.sort_by_key(|example| std::cmp::Reverse(example.tokens()));
    let mut shares = vec![(0, Vec::new()); shares];
    for example in examples {
        if let Some((work, share)) = shares.iter_mut().min_by_key(|(work, _)| *work) {
            // A target token passes through more layers than a source token.
            *work += example.source.len() + 3 * example.predictions();
            share.push(example);
        }
    }
    shares.into_iter().map(|(_, share)| share).collect()
}

/// One thread's work. With a gradient and a seed it trains; without, it only measures.
fn run<L: Learner>(
    model: &L::Model,
    examples: &[&Example],
    smoothing: f32,
    weight: f32,
    mut training: Option<(&mut L::Model, u64)>,
) -> Result<f32> {
    let tokens: usize = examples.iter().map(|example| example.tokens()).sum();
    let mut total = 0.0;
    for (index, group) in (0..).zip(share_out(examples, tokens.div_ceil(TOKENS_AT_ONCE).min(examples.len()))) {
        // The decoder reads the target without its end, and must predict it without its start.
        let joined = |part: fn(&Example) -> &[usize]| {
            group.iter().flat_map(|example| part(example)).copied().collect::<Vec<_>>()
        };
        let source = joined(|example| &example.source);
        let inputs = joined(|example| &example.target[..example.predictions()]);
        let right = joined(|example| &example.target[1..]);
        let (source_lengths, target_lengths): (Vec<_>, Vec<_>) =
            group.iter().map(|e| (e.source.len(), e.predictions())).unzip();
        let pass = Pass::new().batch(&source_lengths, &target_lengths);
        let mut pass = match training {
            Some((_, seed)) => pass.dropout(mix(seed, index)),
            None => pass.without_working(),
        };

        let group = Group { source, inputs, right, smoothing, weight };
        total += L::learn(model, &group, &mut pass, training.as_mut().map(|(gradient, _)| &mut **gradient))?;
    }
    Ok(total)
}
