use crate::Matrix;

/// Greedy decoding. `model(&tokens)` gives vocabulary × t probabilities for t tokens: column j is
/// for the token that follows token j.
///
/// Begin with `start`. Stop when the likeliest token is `end`, or when `limit` tokens are written.
/// Return the tokens written, without `start` and without `end`.
pub fn greedy(model: &dyn Fn(&[usize]) -> Matrix, start: usize, end: usize, limit: usize) -> Vec<usize> {
    let mut tokens = vec![start];
    for _ in 0..limit {
        let p = model(&tokens);
        let last = p.column(tokens.len() - 1);
        let best = (0..last.len()).max_by(|&a, &b| last[a].total_cmp(&last[b])).unwrap();
        if best == end {
            break;
        }
        tokens.push(best);
    }
    tokens[1..].to_vec()
}
