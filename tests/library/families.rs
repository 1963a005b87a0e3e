//! What T5, GPT-2, Llama and BERT all get from the one set of layers.

use transformer_steps::generate::{Filler, Writer, Writing};
use transformer_steps::parts::{gate, gelu_tanh};

use super::*;

const SOURCE: [usize; 6] = [5, 9, 4, 5, 12, 1];
const IDS: [usize; 7] = [7, 3, 16, 7, 11, 4, 8];
const RIGHT: [usize; 7] = [3, 16, 7, 11, 4, 8, 1];

/// `make_gradients.py` stored autograd's gradients as a model's weights, so they open as one.
fn assert_equals_autograd<Model: Parameters + Clone>(
    folder: &str,
    load: impl Fn(&Path) -> Model,
    backward: impl Fn(&Model, &mut Model) -> Result<(), Error>,
) {
    let (model, copy) = (load(&fixture(folder)), copy_of(&fixture(folder)));
    let stored = fixture("gradients").join(Path::new(folder).file_name().unwrap()).with_extension("safetensors");
    std::fs::copy(stored, copy.path().join("model.safetensors")).unwrap();
    let (mut ours, theirs) = (model.zeroed(), load(copy.path()));
    backward(&model, &mut ours).unwrap();
    assert_eq!(ours.parameter_count(), theirs.parameter_count());
    for ((name, ours), (_, theirs)) in ours.parameters().into_iter().zip(theirs.parameters()) {
        assert!(approx::relative_eq!(ours, theirs, epsilon = 1e-5, max_relative = 1e-4), "{folder}, {name}: {ours}");
    }
}

fn d_logits(logits: &Matrix) -> Matrix {
    cross_entropy(logits, &RIGHT, 0.0).unwrap().1
}

#[test]
fn every_gradient_equals_autograd() {
    let load = |folder: &Path| Translator::load(folder).unwrap().model;
    assert_equals_autograd("t5", load, |model, gradient| {
        model.forward(&SOURCE, &IDS).and_then(|working| model.backward(&working, &d_logits(&working.logits), gradient))
    });
    let load = |folder: &Path| Writer::load(folder).unwrap().model;
    for folder in ["language-models/gpt2", "language-models/llama"] {
        assert_equals_autograd(folder, load, |model, gradient| {
            model.forward(&IDS).and_then(|working| model.backward(&working, &d_logits(&working.logits), gradient))
        });
    }
    let load = |folder: &Path| Filler::load(folder).unwrap().model;
    assert_equals_autograd("language-models/bert-cased", load, |model, gradient| {
        model.forward(&IDS).and_then(|working| model.backward(&working, &d_logits(&working.logits), gradient))
    });
}

#[test]
fn the_logits_from_a_block_are_those_of_the_model_cut_off_there() {
    let mut t5 = Translator::load(fixture("t5")).unwrap().model;
    let early = t5.logits_from(&t5.forward(&SOURCE, &IDS).unwrap().decoder.blocks[0].s).unwrap();
    t5.decoder.blocks.truncate(1);
    assert_eq!(early, t5.forward(&SOURCE, &IDS).unwrap().logits);

    let mut llama = Writer::load(fixture("language-models/llama")).unwrap().model;
    let early = llama.logits_from(llama.forward(&IDS).unwrap().blocks[0].output()).unwrap();
    llama.stack.blocks.truncate(1);
    assert_eq!(early, llama.forward(&IDS).unwrap().logits);

    let mut bert = Filler::load(fixture("language-models/bert-cased")).unwrap().model;
    let early = bert.logits_from(bert.forward(&IDS).unwrap().blocks[0].output()).unwrap();
    bert.stack.blocks.truncate(1);
    assert_eq!(early, bert.forward(&IDS).unwrap().logits);
    assert_error(t5.logits_from(&random(3, 16, 0)), &["tokens are columns", "transposed"]);
}

#[test]
fn a_dense_layers_working_holds_each_line_of_its_formula() {
    for name in ["gpt2", "llama"] {
        let model = Writer::load(fixture("language-models").join(name)).unwrap().model;
        let (layer, working) = (&model.stack.blocks[1].dense, &model.forward(&IDS).unwrap().blocks[1].dense);
        assert_eq!(working.z, layer.w_u.forward(&working.c).unwrap());
        assert_eq!(working.g, layer.w_g.as_ref().map(|w_g| w_g.forward(&working.c).unwrap()));
        let bent =
            if name == "gpt2" { gelu_tanh(&working.z) } else { gate(working.g.as_ref().unwrap(), &working.z).unwrap() };
        assert_eq!(working.hidden, bent);
        assert_eq!(working.u, layer.w_2.as_ref().unwrap().forward(&bent).unwrap());
    }
}

#[test]
fn a_block_that_loses_its_mask_turns_the_cache_off() {
    let (mut gpt2, mut writing) = (Writer::load(fixture("language-models/gpt2")).unwrap(), Writing::at_most(20));
    gpt2.model.stack.blocks[0].self_attention.mask = Mask::None;
    let cached = gpt2.write("The cat", &writing).unwrap();
    writing.cache = false;
    assert_eq!(cached, gpt2.write("The cat", &writing).unwrap());
}
