//! Wrong input gets an error that names the cause.

use super::*;

#[test]
fn tokens_as_rows_are_told_that_tokens_are_columns() {
    let rows = random(5, 512, 0);
    let (head, config) = (Attention::seeded(512, 64, 0).unwrap(), Config::paper().sized(512, 8, 1));
    let words = ["5 × 512", "tokens are columns", "transposed"];
    assert_error(head.self_attention(&rows), &words);
    assert_error(head.w_k.forward(&rows), &words);
    assert_error(Dense::seeded(512, 0).unwrap().forward(&rows), &words);
    assert_error(Encoder::seeded(&config, 0).unwrap().forward(&rows), &words);
    assert_error(Decoder::seeded(&config, 0).unwrap().forward(&rows, &rows.t()), &words);
}

#[test]
fn shapes_that_do_not_fit_are_named() {
    let [wide, tall] = [random(2, 3, 0), random(3, 2, 0)];
    assert_error(attention_weights(&wide, &tall), &["Q is 3 × 2", "2 rows"]);
    assert_error(context_vectors(&wide, &wide), &["columns of V", "(3)", "(2)"]);
    assert_error(Attention::new(&wide, &tall, &tall), &["rows of W_Q (2)", "rows of W_K (3)"]);
    assert_error(Attention::new(&wide, &wide, &tall), &["columns of W_K (3)", "columns of W_V (2)"]);
    assert_error(Projection::new(&wide).unwrap().with_bias(&array![1.0]), &["bias", "expected 2 × 1"]);
    assert_error(Dense::new(&wide).unwrap().with_w_2(&wide), &["W_2"]);
    assert_error(MultiHead::seeded(4, 2, 0).unwrap().with_w_o(&wide), &["W_O"]);
    let head = |d_k| Attention::seeded(4, d_k, 0).unwrap();
    assert_error(MultiHead::new(&[head(2), head(3)]), &["head 1", "3 × 4"]);
    assert_error(MultiHead::new(&[head(2), head(2).causal()]), &["head 1", "mask"]);
    let mut changed = MultiHead::seeded(4, 2, 0).unwrap();
    changed.w_v = Projection::seeded(4, 3, 0).unwrap();
    assert_error(changed.self_attention(&random(4, 2, 0)), &["2 heads", "3"]);
}

#[test]
fn no_tokens_and_numbers_that_are_not_finite_are_named() {
    let (layer, model) =
        (MultiHead::seeded(2, 1, 0).unwrap(), Transformer::seeded(&Config::paper().sized(2, 1, 1), 4, 4, 0).unwrap());
    assert_error(layer.forward(&random(2, 0, 0), &random(2, 1, 0)), &["X has no tokens"]);
    assert_error(layer.forward(&random(2, 1, 0), &random(2, 0, 0)), &["X' has no tokens"]);
    assert_error(model.forward(&[], &[0]), &["no tokens"]);
    assert_error(model.forward(&[0], &[4]), &["token id 4", "4 tokens"]);
    assert_error(Lexicon::course().embed(" ?! "), &["no tokens"]);
    assert_error(layer.self_attention(&array![[0.0, 1.0], [f32::NAN, 0.0]]), &["NaN", "row 1, column 0"]);
    assert_error(Projection::new(&array![[f32::INFINITY]]), &["W holds inf"]);
    assert_error(softmax(&array![[f32::INFINITY]]), &["inf"]);
    assert_error(attention_weights(&array![[1e30]], &array![[1e30]]), &["overflowed"]);
}

#[test]
fn impossible_settings_are_named() {
    assert_error(MultiHead::seeded(512, 7, 0), &["7 heads", "512"]);
    assert_error(MultiHead::seeded(512, 0, 0), &["0 heads"]);
    assert_error(MultiHead::seeded(4, 2, 0).unwrap().head(2), &["no head 2"]);
    assert_error(Encoder::new(Vec::new()), &["blocks is 0"]);
    assert_error(Decoder::new(Vec::new()), &["blocks is 0"]);
    assert_error("heads".parse::<Part>(), &["heads", "residuals"]);
    assert_error("cross:1".parse::<Head>(), &["cross:1:3"]);
    let with = |change: fn(&mut Config)| {
        let mut config = Config::bare().sized(4, 2, 1);
        change(&mut config);
        Transformer::seeded(&config, 3, 4, 0)
    };
    assert_error(with(|config| config.dropout = 1.0), &["dropout is 1"]);
    assert_error(with(|config| config.norm_epsilon = 0.0), &["norm_epsilon"]);
    assert_error(with(|config| config.final_norms = true), &["final_norms"]);
    assert_error(with(|config| config.shared_embedding = true), &["shared", "(3)", "(4)"]);
    assert_error(with(|config| config.positions = Positions::Relative { buckets: 2, max_distance: 9 }), &["2 buckets"]);
    let run = |mut pass: Pass| with(|_| {}).unwrap().forward_with(&[0, 1], &[0], &mut pass);
    assert_error(run(Pass::new().batch(&[3], &[1])), &["(2)", "(3)"]);
    assert_error(run(Pass::new().batch(&[1, 1], &[1])), &["source sentences (2)"]);
    assert_error(run(Pass::new().without_heads(&["cross:1:0".parse().unwrap()])), &["no head cross:1:0", "cross:0:1"]);
}

#[test]
fn sizes_past_a_limit_are_refused_before_any_work() {
    assert_error(Encoder::seeded(&Config::paper().sized(usize::MAX, 1, 1), 0), &["width", "limit of 16384"]);
    assert_error(Encoder::seeded(&Config::paper().sized(8, 1, 65), 0), &["limit of 64"]);
    assert_error(Encoder::seeded(&Config::paper().sized(4096, 1, 64), 0), &["parameters", "limit"]);
    // The blocks hold 168 × 512² weights. A source token adds 512, and a target token 1,024 unless the output is tied.
    let mut config = Config::paper();
    assert_error(Transformer::seeded(&config, 1_000_000, 9, 0), &["parameters is 556049408", "limit"]);
    config.tied_output = true;
    assert_error(Transformer::seeded(&config, 9, 1_000_000, 0), &["parameters is 556044800", "limit"]);
    assert_error(Projection::seeded(16_385, 1, 0), &["columns of W", "limit of 16384"]);
    assert_error(Projection::new(&random(16_385, 1, 0)), &["rows of W", "limit of 16384"]);
    assert_error(Embedding::new(&Matrix::zeros((2, 1_000_001))), &["vocabulary", "limit"]);
    assert_error(random_matrix(usize::MAX, 2, 0), &["limit"]);
    assert_error(MultiHead::seeded(2, 1, 0).unwrap().self_attention(&random(2, 1025, 0)), &["1025", "limit of 1024"]);
    assert_error(Lexicon::course().embed(&"cat ".repeat(1025)), &["limit of 1024"]);
}

#[test]
fn a_gradient_of_the_wrong_shape_or_layer_is_refused() {
    let config = Config::paper().sized(4, 2, 1);
    let encoder = Encoder::seeded(&config, 0).unwrap();
    let working = encoder.forward(&random(4, 3, 0)).unwrap();
    assert_error(encoder.backward(&working, &random(4, 2, 0), &mut encoder.zeroed()), &["gradient is 4 × 2", "4 × 3"]);
    let mut other = Encoder::seeded(&config.without(Part::Biases), 0).unwrap();
    assert_error(encoder.backward(&working, &random(4, 3, 0), &mut other), &["other parts"]);
}
