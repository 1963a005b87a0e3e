//! What must hold for any input, tried on seeded ones.

use super::*;

fn cases() -> impl Iterator<Item = (MultiHead, Matrix, Matrix, u64)> {
    (0..40).map(|seed| {
        let n = seed as usize;
        let (heads, m, t) = (1 + n % 4, 2 + n % 7, 2 + n % 5);
        let d = heads * (1 + n % 11);
        (MultiHead::seeded(d, heads, seed).unwrap(), random(d, m, 100 + seed), random(d, t, 200 + seed), seed)
    })
}

#[test]
fn alphas_columns_are_distributions() {
    for (layer, x, x_prime, _) in cases() {
        for alpha in layer.forward(&(x * 5.0), &x_prime).unwrap().alpha {
            assert!(alpha.iter().all(|&weight| weight >= 0.0));
            assert_abs_diff_eq!(alpha.sum_axis(Axis(0)), Array1::ones(x_prime.ncols()), epsilon = 1e-6);
        }
    }
}

#[test]
fn a_context_vector_ignores_every_other_query() {
    for (layer, x, x_prime, seed) in cases() {
        let mut others = random(x_prime.nrows(), x_prime.ncols(), 300 + seed);
        others.column_mut(1).assign(&x_prime.column(1));
        let [before, after] = [&x_prime, &others].map(|x_prime| layer.forward(&x, x_prime).unwrap().c);
        assert_abs_diff_eq!(before.column(1), after.column(1), epsilon = 1e-6);
        assert_abs_diff_ne!(before.column(0), after.column(0), epsilon = 1e-6);
    }
}

#[test]
fn attention_knows_no_order() {
    for (layer, x, x_prime, seed) in cases() {
        let order = shuffled(0..x.ncols(), seed);
        let mixed = x.select(Axis(1), &order);
        assert_abs_diff_eq!(
            layer.forward(&x, &x_prime).unwrap().c,
            layer.forward(&mixed, &x_prime).unwrap().c,
            epsilon = 1e-5
        );
        let moved = layer.self_attention(&x).unwrap().c.select(Axis(1), &order);
        assert_abs_diff_eq!(moved, layer.self_attention(&mixed).unwrap().c, epsilon = 1e-5);
    }
}

#[test]
fn multi_head_equals_its_heads_stacked() {
    for (mut layer, x, x_prime, seed) in cases() {
        if seed % 2 == 0 {
            let config = Config::paper().without(Part::WO).sized(x.nrows(), layer.heads(), 1);
            layer = jittered(DecoderBlock::seeded(&config, seed).unwrap().self_attention, seed);
        }
        let heads: Vec<Attention> = (0..layer.heads()).map(|head| layer.head(head).unwrap()).collect();
        let (together, rows) = (layer.forward(&x, &x_prime).unwrap(), x.nrows() / heads.len());
        for (index, head) in heads.iter().enumerate() {
            let (alone, inside) = (head.forward(&x, &x_prime).unwrap(), together.head(index).unwrap());
            assert_abs_diff_eq!(together.c.slice(s![index * rows..(index + 1) * rows, ..]), alone.c, epsilon = 1e-5);
            for (a, b) in [(alone.k, inside.k), (alone.v, inside.v), (alone.q, inside.q), (alone.alpha, inside.alpha)] {
                assert_abs_diff_eq!(a, b, epsilon = 1e-5);
            }
        }
        assert_eq!(MultiHead::new(&heads).unwrap(), layer);
    }
}

#[test]
fn memory_order_changes_nothing() {
    for (layer, x, x_prime, _) in cases() {
        let backwards = x.slice(s![..;-1, ..]).to_owned();
        let doubled = concatenate![Axis(0), x_prime, x_prime];
        let odd = layer.forward(&backwards.slice(s![..;-1, ..]), &doubled.slice(s![..x.nrows(), ..])).unwrap();
        assert_abs_diff_eq!(odd.c, layer.forward(&x, &x_prime).unwrap().c, epsilon = 1e-5);
    }
}

#[test]
fn only_under_the_mask_does_a_later_token_leave_earlier_outputs_alone() {
    for config in every_setting().into_iter().filter(|config| config.residuals || config.causal_mask) {
        let model = jittered(Transformer::seeded(&config, 9, 9, 1).unwrap(), 1);
        let [a, b] = [3, 8].map(|last| model.forward(&[4, 5], &[0, 2, 7, last]).unwrap().logits);
        assert_eq!(a.slice(s![.., ..3]) == b.slice(s![.., ..3]), config.causal_mask, "{config:?}");
    }
}

#[test]
fn a_sentence_gives_the_same_logits_alone_and_in_a_batch() {
    for config in every_setting() {
        let model = jittered(Transformer::seeded(&config, 9, 9, 2).unwrap(), 2);
        let both = model
            .forward_with(&[1, 2, 3, 4, 5, 6, 7], &[0, 3, 0, 8, 2], &mut Pass::new().batch(&[5, 2], &[2, 3]))
            .unwrap();
        assert_abs_diff_eq!(
            both.logits.slice(s![.., 2..]),
            model.forward(&[6, 7], &[0, 8, 2]).unwrap().logits,
            epsilon = 1e-5
        );
    }
}

#[test]
fn dropout_happens_only_when_asked_and_follows_its_seed() {
    let model = Transformer::seeded(&Config::paper().sized(16, 2, 1), 9, 9, 0).unwrap();
    let logits = |mut pass: Pass| model.forward_with(&[1, 2], &[1, 2], &mut pass).unwrap().logits;
    assert_eq!(logits(Pass::new()), model.forward(&[1, 2], &[1, 2]).unwrap().logits);
    assert_eq!(logits(Pass::new().dropout(1)), logits(Pass::new().dropout(1)));
    assert_ne!(logits(Pass::new().dropout(1)), logits(Pass::new().dropout(2)));
    let working = model.forward_with(&[1; 9], &[1; 9], &mut Pass::new().dropout(1)).unwrap();
    assert_ne!(working.x.mapv(|x| x == 0.0), working.x_prime.mapv(|x| x == 0.0), "each place draws afresh");
}

#[test]
fn switching_a_head_off_equals_zeroing_its_values() {
    let model = Transformer::seeded(&Config::paper().sized(8, 2, 2), 9, 9, 0).unwrap();
    let names =
        [("encoder:1:0", "encoder.blocks.1.self_attention", 0), ("decoder:0:1", "decoder.blocks.0.self_attention", 4)];
    for (head, layer, row) in names.into_iter().chain([("cross:1:1", "decoder.blocks.1.cross_attention", 4)]) {
        let mut without = model.clone();
        let (_, mut w_v) =
            without.parameters_mut().into_iter().find(|(name, _)| *name == format!("{layer}.w_v.w")).unwrap();
        w_v.slice_mut(s![row..row + 4, ..]).fill(0.0);
        let head: Head = head.parse().unwrap();
        let off = model.forward_with(&[1, 2, 3], &[0, 4], &mut Pass::new().without_heads(&[head])).unwrap();
        assert_abs_diff_eq!(off.logits, without.forward(&[1, 2, 3], &[0, 4]).unwrap().logits, epsilon = 1e-6);
        assert_eq!(off.attention(head.kind)[head.block].alpha[head.head].sum(), 0.0);
    }
}
