use std::cmp::Reverse;

/// One step of byte-pair encoding. Count the pairs of neighbours, overlapping
/// ones too. Take the commonest or, on a tie, the smallest: by its first id, and
/// then by its second.
///
/// Return `ids` with that pair replaced by `new_id`, from left to right and
/// without overlap. Fewer than two ids stay as they are.
pub fn merge_step(ids: &[usize], new_id: usize) -> Vec<usize> {
    let count = |pair: &[usize]| ids.windows(2).filter(|other| *other == pair).count();
    let best = ids.windows(2).min_by_key(|pair| (Reverse(count(pair)), *pair));
    let (mut merged, mut at) = (Vec::new(), 0);
    while at < ids.len() {
        let found = best.is_some_and(|pair| ids[at..].starts_with(pair));
        merged.push(if found { new_id } else { ids[at] });
        at += if found { 2 } else { 1 };
    }
    merged
}
