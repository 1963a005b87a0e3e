//! Notes answers that are the same, token for token. It changes no mark: two students may well think alike.

use std::collections::BTreeMap;

use super::entries::Entry;
use crate::classroom::assignment::Assignment;
use crate::classroom::code::tokens;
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
        let given = tokens(&exercise.starter()).len();
        let natural = if exercise.own.is_none() { tokens(exercise.solution()).len() } else { given + SPARE_TOKENS };
        let mut authors = BTreeMap::<Vec<&str>, Vec<usize>>::new();
        for (at, entry) in entries.iter().enumerate() {
            let answer = entry.sources.exercises.get(&exercise.name).map(|code| tokens(code));
            if let Some(answer) =
                answer.filter(|answer| answer.len() >= (natural + SPARE_TOKENS).min(given + MANY_TOKENS))
            {
                authors.entry(answer).or_default().push(at);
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
