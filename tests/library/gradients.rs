//! Every backward pass against finite differences.

use super::*;

/// Compares every entry of `gradient` with the slope of `loss`.
///
/// In `f32` no one step suits all entries: a long one crosses a ReLU's corner, and a short one drowns
/// in rounding. An entry passes if any step agrees, which a wrong formula does at none.
#[track_caller]
pub fn assert_slopes<P: Parameters + Clone>(
    at: &P,
    gradient: &P,
    loss: impl Fn(&P) -> f64,
    context: impl std::fmt::Debug,
) {
    let mut moved = at.clone();
    for (tensor, (name, gradient)) in gradient.parameters().into_iter().enumerate() {
        assert_eq!(gradient.dim(), at.parameters()[tensor].1.dim(), "{name} in {context:?}");
        for (index, &derived) in gradient.indexed_iter() {
            let original = moved.parameters()[tensor].1[index];
            let mut slopes = Vec::new();
            let agrees = [4e-3, 1e-3, 2e-2, 2e-4, 5e-5].into_iter().any(|step| {
                let [up, down] = [step, -step].map(|step| {
                    moved.parameters_mut()[tensor].1[index] = original + step;
                    loss(&moved)
                });
                let slope = ((up - down) / f64::from(2.0 * step)) as f32;
                slopes.push(slope);
                (slope - derived).abs() <= 1e-3 + 1e-2 * derived.abs()
            });
            moved.parameters_mut()[tensor].1[index] = original;
            assert!(agrees, "{name}{index:?}: derived {derived}, measured {slopes:?}, in {context:?}");
        }
    }
}

/// The same for the gradients of a layer's inputs.
#[track_caller]
pub fn assert_input_slopes(
    at: &[Matrix],
    gradients: &[Matrix],
    loss: impl Fn(&[Matrix]) -> f64,
    context: impl std::fmt::Debug,
) {
    let [at, gradients] = [at, gradients].map(|all| Vec::from_iter(all.iter().cloned().map(Weights::from)));
    assert_slopes(&at, &gradients, |all| loss(&Vec::from_iter(all.iter().map(|x| x.matrix().clone()))), context);
}

/// A loss whose gradient with respect to `output` is `weights`.
pub fn weighted(output: &Matrix, weights: &Matrix) -> f64 {
    output.iter().zip(weights).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

#[test]
fn every_parameter_under_every_setting() {
    for mut config in every_setting() {
        (config.width, config.hidden) = (4, 5);
        let model = jittered(Transformer::seeded(&config, 5, 5, 3).unwrap(), 3);
        let pass = Pass::new().batch(&[3, 1], &[1, 3]).dropout(7);
        let forward =
            |model: &Transformer| model.forward_with(&[4, 2, 2, 3], &[0, 0, 3, 1], &mut pass.clone()).unwrap();
        let (d_logits, mut gradient) = (random(5, 4, 4), model.zeroed());
        model.backward(&forward(&model), &d_logits, &mut gradient).unwrap();
        assert_slopes(&model, &gradient, |model| weighted(&forward(model).logits, &d_logits), &config);
    }
}

#[test]
fn every_input_under_every_setting() {
    for mut config in every_setting() {
        // With many ReLUs, some corner lies nearer than any step that `f32` can measure.
        config.hidden = 5;
        let (encoder, decoder) =
            (jittered(Encoder::seeded(&config, 1).unwrap(), 1), jittered(Decoder::seeded(&config, 2).unwrap(), 2));
        let (inputs, d_s) = (vec![random(6, 3, 3) * 0.5, random(6, 2, 4) * 0.5], random(6, 2, 5));
        let forward = |inputs: &[Matrix]| {
            let encoded = encoder.forward(&inputs[0]).unwrap();
            (decoder.forward(&encoded.u, &inputs[1]).unwrap(), encoded)
        };
        let (decoded, encoded) = forward(&inputs);
        let (d_u, d_x_prime) = decoder.backward(&decoded, &d_s, &mut decoder.zeroed()).unwrap();
        let d_x = encoder.backward(&encoded, &d_u, &mut encoder.zeroed()).unwrap();
        assert_input_slopes(&inputs, &[d_x, d_x_prime], |inputs| weighted(&forward(inputs).0.s, &d_s), &config);
    }
}

#[test]
fn a_single_head_and_single_blocks() {
    let (inputs, d_out) = (vec![random(4, 3, 1), random(4, 3, 2)], random(4, 3, 3));
    for layer in [Attention::seeded(4, 4, 0).unwrap(), Attention::seeded(4, 4, 0).unwrap().scaled().causal()] {
        let loss =
            |layer: &Attention, inputs: &[Matrix]| weighted(&layer.forward(&inputs[0], &inputs[1]).unwrap().c, &d_out);
        let mut gradient = layer.zeroed();
        let (d_x, d_x_prime) =
            layer.backward(&layer.forward(&inputs[0], &inputs[1]).unwrap(), &d_out, &mut gradient).unwrap();
        assert_slopes(&layer, &gradient, |layer| loss(layer, &inputs), "weights");
        assert_input_slopes(&inputs, &[d_x, d_x_prime], |inputs| loss(&layer, inputs), "inputs");
    }
    let config = Config::paper().sized(4, 2, 1);
    let block = EncoderBlock::seeded(&config, 0).unwrap();
    let d_x = block.backward(&block.forward(&inputs[0]).unwrap(), &d_out, &mut block.zeroed()).unwrap();
    assert_input_slopes(&inputs[..1], &[d_x], |x| weighted(&block.forward(&x[0]).unwrap().u, &d_out), "encoder block");
    let block = DecoderBlock::seeded(&config, 0).unwrap();
    let (d_u, d_x_prime) =
        block.backward(&block.forward(&inputs[0], &inputs[1]).unwrap(), &d_out, &mut block.zeroed()).unwrap();
    let loss = |inputs: &[Matrix]| weighted(&block.forward(&inputs[0], &inputs[1]).unwrap().s, &d_out);
    assert_input_slopes(&inputs, &[d_u, d_x_prime], loss, "decoder block");
}

#[test]
fn the_loss_with_label_smoothing() {
    let loss = |logits: &Matrix| cross_entropy(logits, &[4, 0, 4], 0.2).unwrap();
    let logits = random(5, 3, 0);
    let d_logits = loss(&logits).1;
    assert_input_slopes(&[logits], &[d_logits], |logits| loss(&logits[0]).0.into(), "loss");
}

#[test]
#[should_panic(expected = "derived")]
fn the_check_notices_a_missing_scale() {
    let (layer, x, d_c) = (Attention::seeded(4, 4, 0).unwrap().scaled(), random(4, 3, 1), random(4, 3, 2));
    let mut gradient = layer.zeroed();
    layer.backward(&layer.self_attention(&x).unwrap(), &d_c, &mut gradient).unwrap();
    gradient.w_q = Projection::new(&(gradient.w_q.w() * 2.0)).unwrap();
    assert_slopes(&layer, &gradient, |layer| weighted(&layer.self_attention(&x).unwrap().c, &d_c), "wrong on purpose");
}
