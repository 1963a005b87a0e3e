//! Notes answers that are the same, token for token. It changes no mark: two students may well think alike.

use std::collections::BTreeMap;

use super::entries::Entry;
use crate::classroom::answer::{Answer, Dialect};
use crate::classroom::assignment::Assignment;
use crate::classroom::wording::listed;
use crate::locale::t;

/// Many write what the solution does, or two lines more. An answer that is longer by this many tokens is its author's.
const SPARE_TOKENS: usize = 40;
/// So is any that adds this many to its starter, about eight lines' worth.
const MANY_TOKENS: usize = 120;
const MOST_NAMED: usize = 3;

pub fn note(entries: &mut [Entry], assignment: &Assignment) {
    // For each entry, the others who share answers with it, and which answers.
    let mut shared = vec![BTreeMap::<Vec<usize>, Vec<&str>>::new(); entries.len()];
    for exercise in assignment.exercises() {
        let [in_rust, in_python] = [Dialect::Rust, Dialect::Python].map(|dialect| {
            let given = Answer::starter(exercise, dialect).tokens(exercise).len();
            let natural = match exercise.own {
                None => Answer::solution(exercise, dialect).tokens(exercise).len(),
                Some(_) => given + SPARE_TOKENS,
            };
            (natural + SPARE_TOKENS).min(given + MANY_TOKENS)
        });
        let mut authors = BTreeMap::<Vec<&str>, Vec<usize>>::new();
        for (at, entry) in entries.iter().enumerate() {
            let Some(answer) = entry.sources.exercises.get(&exercise.name) else { continue };
            let tokens = answer.tokens(exercise);
            if tokens.len() >= if answer.rust().is_some() { in_rust } else { in_python } {
                authors.entry(tokens).or_default().push(at);
            }
        }
        for group in authors.values().filter(|group| group.len() > 1) {
            group.iter().for_each(|&at| shared[at].entry(group.clone()).or_default().push(&exercise.name));
        }
    }
    for (at, groups) in shared.iter().enumerate() {
        for (group, exercises) in groups {
            let others = group.iter().filter(|&&other| other != at).map(|&other| entries[other].student.in_full());
            let (names, exercises) = (listed(others.take(MOST_NAMED)), listed(exercises));
            entries[at].private_notes.push(match group.len().saturating_sub(MOST_NAMED + 1) {
                0 => t!("{exercises}: identical to the answer of {names}", exercises, names),
                more => t!("{exercises}: identical to the answer of {names} and {more} more", exercises, names, more),
            });
        }
    }
}
