//! The loss and gradient of one batch, shared between the threads.

use super::examples::Example;
use super::loss;
use crate::engine::random::mix;
use crate::engine::{Matrix, threads};
use crate::error::Result;
use crate::parameters::Parameters;
use crate::parts::Pass;
use crate::store::checkpoint::Saved;

/// Source and target tokens that go through a model of so many weights together. It bounds the working's memory.
pub(super) fn tokens_at_once(weights: usize) -> usize {
    if weights < 50_000_000 { 1400 } else { 450 }
}

/// What a [`Trainer`](super::Trainer) can train: a translator, a language model or a classifier.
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
pub(super) struct Group<'a> {
    pub sources: Vec<&'a [usize]>,
    pub inputs: Vec<usize>,
    /// The inputs whose predictions count.
    pub columns: Vec<usize>,
    right: Vec<usize>,
    smoothing: f32,
    /// One token's share of the batch's loss.
    weight: f32,
}

impl Group<'_> {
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
    dropout: Option<u64>,
    gradients: &mut [L::Model],
) -> Result<f32> {
    let weight = 1.0 / predictions(examples) as f32;
    let jobs = (0..).zip(share_out(examples, gradients.len())).zip(gradients.iter_mut()).collect();
    let losses = threads::map(jobs, usize::MAX, |((index, share), gradient): ((u64, Vec<&Example>), &mut L::Model)| {
        gradient.parameters_mut().into_iter().for_each(|(_, mut g)| g.fill(0.0));
        run::<L>(model, &share, smoothing, weight, Some((gradient, dropout.map(|seed| mix(seed, index)))))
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
            *work += example.source.len() + 3 * example.inputs().len();
            share.push(example);
        }
    }
    shares.into_iter().map(|(_, share)| share).collect()
}

/// One thread's work. With a gradient, and any seed for dropout, it trains; without, it only measures.
fn run<L: Learner>(
    model: &L::Model,
    examples: &[&Example],
    smoothing: f32,
    weight: f32,
    mut training: Option<(&mut L::Model, Option<u64>)>,
) -> Result<f32> {
    let mut total = 0.0;
    for (index, examples) in (0..).zip(groups(examples, tokens_at_once(model.parameter_count()))) {
        let start = shared_start(&examples);
        let (sources, inputs) = (examples.iter().map(|example| &example.source[..]).collect(), start.to_vec());
        let mut group = Group { sources, inputs, columns: Vec::new(), right: Vec::new(), smoothing, weight };
        let mut lengths = Vec::from_iter((!start.is_empty()).then_some([0, start.len()]));
        for example in examples {
            let counted = example.counted();
            group.columns.extend(counted.iter().map(|j| group.inputs.len() + j - start.len()));
            group.right.extend(counted.iter().map(|j| example.target[j + 1]));
            group.inputs.extend(&example.inputs()[start.len()..]);
            lengths.push([example.source.len(), example.inputs().len() - start.len()]);
        }
        let (sources, targets): (Vec<_>, Vec<_>) = lengths.into_iter().map(<(usize, usize)>::from).unzip();
        let pass = Pass::new().batch(&sources, &targets).sharing_the_first(!start.is_empty());
        let mut pass = match training {
            Some((_, Some(seed))) => pass.dropout(mix(seed, index)),
            Some(_) => pass,
            None => pass.without_working(),
        };
        total += L::learn(model, &group, &mut pass, training.as_mut().map(|(gradient, _)| &mut **gradient))?;
    }
    Ok(total)
}

/// As few groups as have about `most` tokens each, or else one example.
fn groups<'a>(examples: &[&'a Example], most: usize) -> Vec<Vec<&'a Example>> {
    let tokens = |some: &[&Example]| {
        some.iter().map(|example| example.tokens()).sum::<usize>()
            - some.len().saturating_sub(1) * shared_start(some).len()
    };
    let mut dealt = (tokens(examples).div_ceil(most)..examples.len()).map(|count| share_out(examples, count));
    let fit = dealt.find(|all| all.iter().all(|some| some.len() == 1 || 4 * tokens(some) <= 5 * most));
    fit.unwrap_or_else(|| share_out(examples, examples.len()))
}

/// The tokens that all these conversations begin with, such as a template's system prompt. None of them is predicted from.
fn shared_start<'a>(examples: &[&'a Example]) -> &'a [usize] {
    let first = examples.first().map_or(&[][..], |example| example.inputs());
    let shared = |example: &&Example| {
        let unpredicted = example.counted.iter().flatten().next().map_or(0, |&column| column);
        first.iter().zip(example.inputs()).take(unpredicted).take_while(|(a, b)| a == b).count()
    };
    &first[..examples.iter().map(shared).min().unwrap_or(0)]
}
