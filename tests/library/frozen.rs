//! Weights that are frozen, and weights that are held in 16 bits.

use transformer_steps::store::{load_weights, save_weights};

use super::*;

fn gradient_of(model: &Transformer) -> Transformer {
    let (working, mut gradient) = (model.forward(&[4, 2, 3], &[0, 3]).unwrap(), model.zeroed());
    model.backward(&working, &cross_entropy(&working.logits, &[3, 1], 0.0).unwrap().1, &mut gradient).unwrap();
    gradient
}

fn bytes(model: &impl Parameters) -> usize {
    model.weights().iter().map(|(_, weights)| weights.bytes()).sum()
}

#[test]
fn a_frozen_weight_has_no_gradient_and_stays_while_the_others_learn_as_before() {
    for (config, odd) in every_setting().into_iter().flat_map(|config| [(config.clone(), 0), (config, 1)]) {
        let thawed = jittered(Transformer::seeded(&config, 5, 5, 3).unwrap(), 3);
        let (mut model, is_frozen) = (thawed.clone(), |name: &str| name.len() % 2 == odd);
        model.freeze(is_frozen);
        let (gradient, whole) = (gradient_of(&model), gradient_of(&thawed));
        AdamW::new(&model, 0.1).step(&mut model, &gradient, 0.1).unwrap();
        for (n, (name, after)) in model.parameters().into_iter().enumerate() {
            let [ours, theirs, before] = [&gradient, &whole, &thawed].map(|model| model.parameters().swap_remove(n).1);
            assert!(if is_frozen(&name) { ours.is_empty() } else { ours == theirs }, "{name} in {config:?}");
            assert_eq!(after == before, is_frozen(&name), "{name} in {config:?}");
        }
    }
}

#[test]
fn a_weight_that_is_thawed_too_late_is_named_and_nothing_moves() {
    let mut model = Transformer::seeded(&Config::paper().sized(4, 2, 1), 5, 5, 0).unwrap();
    model.freeze(|name| name.starts_with("decoder."));
    let mut optimiser = AdamW::new(&model, 0.0);
    model.freeze(|_| false);
    let (before, gradient) = (model.clone(), gradient_of(&model));
    assert_error(optimiser.step(&mut model, &gradient, 0.1), &["decoder.blocks.0", "was frozen"]);
    assert_eq!(model, before);
}

#[test]
fn weights_that_fit_in_16_bits_take_12_until_they_are_trained() {
    let config = Config::bare().sized(256, 2, 1).with(Part::Scale);
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut wide = Transformer::seeded(&config, 300, 300, 0).unwrap();
    for (_, mut weights) in wide.parameters_mut() {
        weights.mapv_inplace(|w| f32::from_bits(w.to_bits() >> 16 << 16));
    }
    save_weights(&path, &wide).unwrap();
    let mut model = load_weights(&path, &config).unwrap();
    let (packed, gradient) = (bytes(&model), gradient_of(&model));
    assert_eq!(8 * packed / wide.parameter_count(), 12);
    for ((_, ours), (_, theirs)) in gradient.parameters().into_iter().zip(gradient_of(&wide).parameters()) {
        assert_abs_diff_eq!(ours, theirs, epsilon = 1e-5);
    }
    save_weights(&path, &model).unwrap();
    assert_eq!((&model, model.parameter_count(), bytes(&model)), (&wide, bytes(&wide) / 4, packed));
    assert_eq!(model.clone().decoder.blocks[0].dense.w_u.w(), wide.decoder.blocks[0].dense.w_u.w());

    model = load_weights(&path, &config).unwrap();
    model.freeze(|name| name != "decoder.blocks.0.dense.w_u.w");
    let frozen = packed - bytes(&model.decoder.blocks[0].dense);
    let gradient = gradient_of(&model);
    AdamW::new(&model, 0.0).step(&mut model, &gradient, 0.01).unwrap();
    assert_eq!([bytes(&model), bytes(&gradient)], [frozen + 4 * 256 * 256, 4 * 256 * 256]);
    assert_ne!(model.decoder.blocks[0].dense, wide.decoder.blocks[0].dense);
}

#[test]
fn weights_of_the_wrong_shape_are_named_and_changed_layers_are_not_saved() {
    let translator = Translator::phrasebook(Direction::ChineseToEnglish).unwrap();
    for ending in ["w_q.b", "norm.gain", "norm.bias", "source_embedding.table"] {
        let mut model = translator.model.clone();
        let (_, weights) = model.weights_mut().into_iter().find(|(name, _)| name.ends_with(ending)).unwrap();
        *weights = weights.matrix().t().to_owned().into();
        assert_error(model.forward(&[4, 1], &[0]), &["64"]);
    }
    let (mut changed, folder) = (translator.clone(), tempfile::tempdir().unwrap());
    changed.model.decoder.blocks[0].self_attention.scale = false;
    assert_error(changed.save(&folder), &["no longer those of its Config"]);
    changed.model = translator.model.clone();
    changed.model.freeze(|_| true);
    changed.save(&folder).unwrap();
    assert_eq!(Translator::load(&folder).unwrap().model, translator.model);
}
