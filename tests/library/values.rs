//! Shapes at full size, and values worked by hand.

use super::*;

#[test]
fn full_size_shapes_hold_for_unequal_and_single_tokens() {
    for config in [Config::bare(), Config::paper()] {
        let (encoder, decoder) = (Encoder::seeded(&config, 0).unwrap(), Decoder::seeded(&config, 1).unwrap());
        for (m, t) in [(5, 3), (1, 4), (2, 1), (1, 1)] {
            let u = encoder.forward(&random(512, m, 2)).unwrap().u;
            let working = decoder.forward(&u, &random(512, t, 3)).unwrap();
            assert_eq!((u.dim(), working.s.dim()), ((512, m), (512, t)));
            assert_eq!(working.blocks[5].cross_attention.alpha[7].dim(), (m, t));
        }
        if config == Config::paper() {
            assert_eq!(encoder.parameter_count() + decoder.parameter_count(), 44_138_496);
        }
    }
}

#[test]
fn attention_worked_by_hand() {
    // K = (0, 1), V = (8, 4) over (0, 8), q = ln 3: the weights are 1/4 and 3/4.
    let layer =
        Attention::new(&array![[3_f32.ln(), 0.0]], &array![[0.0, 1.0]], &array![[8.0, 4.0], [0.0, 8.0]]).unwrap();
    let working = layer.forward(&Matrix::eye(2), &from_columns(&[[1.0, 5.0]])).unwrap();
    assert_abs_diff_eq!(working.scores().unwrap(), array![[0.0], [3_f32.ln()]]);
    assert_abs_diff_eq!(working.alpha, array![[0.25], [0.75]], epsilon = 1e-6);
    assert_abs_diff_eq!(working.c, array![[5.0], [6.0]], epsilon = 1e-5);
    assert_eq!(working.output(), working.c);
}

#[test]
fn the_scale_is_the_root_of_the_key_rows() {
    let layer = Attention::new(&Matrix::ones((4, 1)), &Matrix::ones((4, 1)), &Matrix::ones((9, 1))).unwrap().scaled();
    assert_eq!(layer.forward(&array![[3.0]], &array![[1.0]]).unwrap().scores().unwrap(), array![[6.0]]);
}

#[test]
fn the_causal_mask_hides_the_future_and_not_the_past() {
    assert_eq!(causal_mask(2).unwrap(), from_columns(&[[0.0, f32::NEG_INFINITY], [0.0, 0.0]]));
    let layer = Attention::new(&array![[0.0]], &array![[0.0]], &array![[1.0]]).unwrap().causal();
    assert_abs_diff_eq!(
        layer.self_attention(&array![[1.0, 2.0, 3.0]]).unwrap().c,
        array![[1.0, 1.5, 2.0]],
        epsilon = 1e-6
    );
}

#[test]
fn softmax_survives_huge_scores_and_a_fully_masked_query() {
    let alpha = softmax(&from_columns(&[[1000.0, 0.0, -1000.0], [f32::NEG_INFINITY; 3]])).unwrap();
    assert_eq!(alpha, from_columns(&[[1.0, 0.0, 0.0], [0.0; 3]]));
    assert_eq!(softmax_backward(&alpha, &random(3, 2, 0)).unwrap(), Matrix::zeros((3, 2)));
    assert_eq!(cross_entropy(&from_columns(&[[1000.0, 0.0, -1000.0]]), &[2], 0.0).unwrap().0, 2000.0);
}

#[test]
fn label_smoothing_on_equal_logits_gives_ln_5() {
    assert_abs_diff_eq!(cross_entropy(&Matrix::zeros((5, 1)), &[2], 0.4).unwrap().0, 1.609438, epsilon = 1e-6);
}

#[test]
fn norms_divide_by_n() {
    let y = |kind| Norm::new(kind, 4).unwrap().forward(&from_columns(&[[1.0, 0.0, 0.0, 0.0]])).unwrap().y;
    assert_abs_diff_eq!(y(NormKind::Layer), from_columns(&[[1.7320, -0.5773, -0.5773, -0.5773]]), epsilon = 1e-4);
    assert_abs_diff_eq!(y(NormKind::Rms), from_columns(&[[2.0, 0.0, 0.0, 0.0]]), epsilon = 1e-4);
}

#[test]
fn positions_allow_an_odd_width_and_start_again_in_each_sentence() {
    assert_abs_diff_eq!(sinusoids(3, 2).unwrap().column(1), array![0.841471, 0.540302, 0.002154], epsilon = 1e-6);
    let model = Transformer::seeded(&Config::paper().sized(4, 1, 1), 3, 3, 0).unwrap().zeroed();
    let x = model.forward_with(&[0; 4], &[0; 2], &mut Pass::new().batch(&[2, 2], &[1, 1])).unwrap().x;
    let [first, second] = [[0.0, 1.0, 0.0, 1.0], [0.841471, 0.540302, 0.010000, 0.999950]];
    assert_abs_diff_eq!(x, from_columns(&[first, second, first, second]), epsilon = 1e-6);
}

#[test]
fn typed_biases_and_second_matrices_are_applied() {
    let projection = Projection::new(&array![[2.0], [3.0]]).unwrap().with_bias(&array![10.0, 20.0]).unwrap();
    assert_eq!(projection.forward(&array![[1.0, 2.0]]).unwrap(), array![[12.0, 14.0], [23.0, 26.0]]);
    assert_eq!(projection.b(), Some(&array![[10.0], [20.0]]));
    let absolute = Dense::new(&array![[1.0], [-1.0]]).unwrap().with_w_2(&array![[1.0, 1.0]]).unwrap();
    assert_eq!(absolute.forward(&array![[-2.0, 3.0]]).unwrap().u, array![[2.0, 3.0]]);
    let head = |value: f32| Attention::new(&array![[0.0]], &array![[0.0]], &array![[value]]).unwrap();
    let mixed = MultiHead::new(&[head(1.0), head(10.0)]).unwrap().with_w_o(&array![[3.0, 1.0]]).unwrap();
    assert_eq!(mixed.self_attention(&array![[2.0]]).unwrap().output(), array![[26.0]]);
}

#[test]
fn the_bare_model_is_exactly_the_derivation() {
    let model = Transformer::seeded(&Config::bare().sized(6, 2, 2), 9, 7, 0).unwrap();
    let columnwise_softmax = |scores: Matrix| scores.exp() / scores.exp().sum_axis(Axis(0));
    let attend = |layer: &MultiHead, x: &Matrix, x_prime: &Matrix| {
        let [top, bottom] = [0, 1].map(|head| layer.head(head).unwrap()).map(|head| {
            head.w_v.w().dot(x).dot(&columnwise_softmax(head.w_k.w().dot(x).t().dot(&head.w_q.w().dot(x_prime))))
        });
        concatenate![Axis(0), top, bottom]
    };
    let dense = |layer: &Dense, c: Matrix| layer.w_u.w().dot(&c).mapv(|z| z.max(0.0));
    let (source, target) = ([4, 8, 1], [0, 6]);
    let mut u = model.source_embedding().table().select(Axis(1), &source);
    for block in &model.encoder.blocks {
        u = dense(&block.dense, attend(&block.self_attention, &u, &u));
    }
    let mut s = model.target_embedding().table().select(Axis(1), &target);
    for block in &model.decoder.blocks {
        s = dense(&block.dense, attend(&block.cross_attention, &u, &attend(&block.self_attention, &s, &s)));
    }
    let working = model.forward(&source, &target).unwrap();
    assert!(s.sum() > 0.01);
    assert_abs_diff_eq!(working.decoder.output(), &s, epsilon = 1e-6);
    assert_abs_diff_eq!(
        working.probabilities().unwrap(),
        columnwise_softmax(model.output_layer().table().t().dot(&s)),
        epsilon = 1e-6
    );
}

#[test]
fn heads_are_listed_for_the_blocks_of_their_own_side() {
    let mut config = Config::bare().sized(4, 2, 1);
    config.decoder_blocks = 3;
    let model = Transformer::seeded(&config, 3, 3, 0).unwrap();
    let kinds = [AttentionKind::Encoder, AttentionKind::Decoder, AttentionKind::Cross];
    let last = kinds.map(|kind| model.heads(kind).last().unwrap().to_string());
    assert_eq!(last, ["encoder:0:1", "decoder:2:1", "cross:2:1"]);
}

#[test]
fn new_weights_have_the_stated_spread() {
    let deviation = |x: &Matrix| x.pow2().mean().unwrap().sqrt();
    assert_abs_diff_eq!(deviation(Projection::seeded(150, 50, 0).unwrap().w()), 0.1, epsilon = 0.003);
    let mut config = Config::paper().sized(64, 2, 1);
    for (scale, tied, output_scale, spread) in
        [(false, false, false, 1.0), (true, false, false, 0.125), (false, true, false, 0.125), (false, true, true, 1.0)]
    {
        (config.embedding_scale, config.tied_output, config.output_scale) = (scale, tied, output_scale);
        let model = Transformer::seeded(&config, 100, 100, 0).unwrap();
        assert_abs_diff_eq!(deviation(model.target_embedding().table()) / spread, 1.0, epsilon = 0.03);
    }
}

#[test]
fn the_lexicon_reads_english_and_chinese_and_marks_strangers() {
    let lexicon = Lexicon::course();
    let (english, chinese) =
        (lexicon.embed("Cat drinks milk, zebra!").unwrap(), lexicon.embed("猫喝牛奶 Zebra。").unwrap());
    assert_eq!(chinese.labels, ["猫", "喝", "牛奶", "zebra*"]);
    assert_eq!(english.x, chinese.x);
    assert_eq!(english.x.column(0), array![1.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
}
