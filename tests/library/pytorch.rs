//! Against PyTorch's numbers, which `tests/fixtures/make_fixtures.py` stored.

use transformer_steps::store::{load_torch, load_weights, read_matrices, save_weights, torch_config};

use super::*;

#[test]
fn forward_equals_torch_nn_transformer() {
    let (weights, values) =
        (fixture("forward-weights.safetensors"), read_matrices(fixture("forward-values.safetensors")).unwrap());
    let (encoder, decoder) = load_torch(&weights, &torch_config(&weights, 4).unwrap()).unwrap();
    let encoded = encoder.forward(&values["x"]).unwrap();
    assert_abs_diff_eq!(encoded.blocks[0].self_attention.alpha[2], values["alpha_head_2"], epsilon = 1e-5);
    assert_abs_diff_eq!(encoded.output(), &values["u"], epsilon = 1e-5);
    assert_abs_diff_eq!(decoder.forward(&encoded.u, &values["x_prime"]).unwrap().s, values["s"], epsilon = 1e-5);
}

#[test]
fn gradients_and_five_optimiser_steps_equal_autograd() {
    let mut paper = Config::paper().sized(8, 2, 2);
    paper.hidden = 12;
    let mut pre_norm = paper.clone().without(Part::Biases);
    pre_norm.norm_placement = NormPlacement::Before;
    (pre_norm.final_norms, pre_norm.tied_output, pre_norm.embedding_scale) = (true, true, true);
    let (sources, targets): (Vec<Vec<usize>>, Vec<Vec<usize>>) = (expected("/sources"), expected("/targets"));
    let inputs: Vec<&[usize]> = targets.iter().map(|target| &target[..target.len() - 1]).collect();
    let right: Vec<usize> = targets.iter().flat_map(|target| target[1..].to_vec()).collect();
    let (source_lengths, input_lengths): (Vec<_>, Vec<_>) =
        sources.iter().zip(&inputs).map(|(s, t)| (s.len(), t.len())).unzip();

    for (name, config) in [("paper", paper), ("pre-norm", pre_norm)] {
        let stored = |stage: &str| load_weights(fixture(&format!("{name}-{stage}.safetensors")), &config).unwrap();
        let mut model = stored("start");
        let mut optimiser = AdamW::new(&model, 0.1);
        for (step, [their_loss, their_length]) in expected::<Vec<[f32; 2]>>(&format!("/{name}")).into_iter().enumerate()
        {
            let mut pass = Pass::new().batch(&source_lengths, &input_lengths);
            let working = model.forward_with(&sources.concat(), &inputs.concat(), &mut pass).unwrap();
            let ((loss, d_logits), mut gradient) =
                (cross_entropy(&working.logits, &right, 0.1).unwrap(), model.zeroed());
            model.backward(&working, &d_logits, &mut gradient).unwrap();
            if step == 0 {
                for ((_, ours), (_, theirs)) in gradient.parameters().into_iter().zip(stored("gradient").parameters()) {
                    assert_abs_diff_eq!(ours, theirs, epsilon = 1e-5);
                }
            }
            assert_abs_diff_eq!(loss, their_loss, epsilon = 1e-5);
            assert_abs_diff_eq!(clip(&mut gradient, 0.5), their_length, epsilon = 1e-4);
            optimiser.step(&mut model, &gradient, 0.01).unwrap();
        }
        // A key's bias moves all of a query's scores alike, so its true gradient is 0. Adam magnifies
        // what rounding leaves of it, differently in each program.
        for ((name, ours), (_, theirs)) in model.parameters().into_iter().zip(stored("end").parameters()) {
            if !name.ends_with("w_k.b") {
                assert_abs_diff_eq!(ours, theirs, epsilon = 1e-4);
            }
        }
    }
}

#[test]
fn every_setting_survives_saving_and_loading() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for config in every_setting() {
        let model = jittered(Transformer::seeded(&config, 7, 7, 0).unwrap(), 1);
        save_weights(&path, &model).unwrap();
        assert_eq!(load_weights(&path, &config).unwrap(), model);
    }
}

#[test]
fn a_file_that_does_not_fit_is_refused() {
    let weights = fixture("forward-weights.safetensors");
    let config = torch_config(&weights, 4).unwrap();
    assert_error(torch_config(&weights, 5), &["5 heads", "16"]);
    assert_error(torch_config(fixture("forward-values.safetensors"), 4), &["torch.nn.Transformer"]);
    assert_error(torch_config(fixture("expected.json"), 4), &["expected.json", "not a whole safetensors file"]);
    assert_error(load_torch(&weights, &config.clone().without(Part::Biases)), &["no place for tensor", "bias"]);
    assert_error(load_torch(&weights, &config.sized(8, 4, 1)), &["in_proj_weight", "[48, 16]", "[24, 8]"]);
}
