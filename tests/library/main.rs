//! The library, through its public API. One program, because each takes seconds to link.

mod byte_pairs;
mod checkpoints;
#[cfg(feature = "corpus")]
mod corpora;
#[cfg(feature = "corpus")]
mod corpus_forms;
mod decoding;
mod diagrams;
mod errors;
#[cfg(feature = "corpus")]
mod example_files;
#[cfg(feature = "language-models")]
mod families;
mod figures;
mod frozen;
mod gradients;
#[cfg(feature = "language-models")]
mod language_models;
mod phrasebook;
#[cfg(feature = "language-models")]
mod pretrained_language_models;
mod properties;
mod pytorch;
mod scores;
mod spelling;
#[cfg(feature = "pretrained")]
mod t5;
mod training;
#[cfg(feature = "language-models")]
mod tuning;
mod values;

use std::path::{Path, PathBuf};

use transformer_steps::prelude::*;
use transformer_steps::{Activation, Weights};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn expected<T: serde::de::DeserializeOwned>(pointer: &str) -> T {
    let all: serde_json::Value = serde_json::from_slice(&std::fs::read(fixture("expected.json")).unwrap()).unwrap();
    serde_json::from_value(all.pointer(pointer).unwrap().clone()).unwrap()
}

fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
    random_matrix(rows, columns, seed).unwrap()
}

/// Moves every weight, so that no bias is 0 and no gain is 1.
fn jittered<P: Parameters>(mut layer: P, seed: u64) -> P {
    for (index, (_, mut weights)) in (0..).zip(layer.parameters_mut()) {
        let noise = random(weights.nrows(), weights.ncols(), 1000 * seed + index);
        weights.scaled_add(0.2, &noise);
    }
    layer
}

/// Small models that between them turn every setting on and off.
fn every_setting() -> Vec<Config> {
    let (bare, paper) = (Config::bare().sized(6, 2, 2), Config::paper().sized(6, 2, 2));
    let mut configs = vec![bare.clone(), paper.clone()];
    configs.extend(Part::ALL.iter().flat_map(|&part| [bare.clone().with(part), paper.clone().without(part)]));
    let changes: [fn(&mut Config); 9] = [
        |config| config.norm_placement = NormPlacement::Before,
        |config| config.norm = Some(NormKind::Rms),
        |config| config.final_norms = true,
        |config| config.positions = Positions::Relative { buckets: 4, max_distance: 4 },
        |config| config.tied_output = true,
        |config| config.shared_embedding = true,
        |config| config.embedding_scale = true,
        |config| config.output_scale = true,
        |config| (config.norm_epsilon, config.decoder_blocks) = (0.5, 1),
    ];
    let mut all = paper.clone();
    for change in changes {
        let mut one = paper.clone();
        change(&mut one);
        change(&mut all);
        configs.push(one);
    }
    configs.push(all);
    let later: [fn(&mut Config); 6] = [
        |config| (config.positions, config.context) = (Positions::Learned, 12),
        |config| (config.positions, config.heads) = (Positions::Rotary { base: 3 }, 1),
        |config| config.key_heads = Some(1),
        |config| config.activation = Activation::Gelu,
        |config| config.activation = Activation::Gate,
        |config| (config.activation, config.two_layer_dense) = (Activation::Gate, false),
    ];
    configs.extend(later.map(|change| {
        let mut one = paper.clone().sized(6, 2, 1);
        change(&mut one);
        one
    }));
    configs
}

#[track_caller]
fn assert_error<T>(result: Result<T, Error>, parts: &[&str]) {
    let Err(error) = result else { panic!("expected an error that says {parts:?}") };
    for part in parts {
        assert!(error.to_string().contains(part), "{part:?} is not in: {error}");
    }
}

fn numbers_corpus() -> Corpus {
    let words = [("un", "one"), ("deux", "two"), ("trois", "three"), ("quatre", "four"), ("cinq", "five")];
    let pairs = (0..20).map(|n| (words[n / 5], words[n % 5]));
    Corpus::new(pairs.map(|(a, b)| (format!("{} et {}", a.0, b.0), format!("Add {} to {}.", b.1, a.1))))
}

fn small_training(steps: u64) -> Training {
    let mut settings = Training::default();
    settings.config = settings.config.sized(16, 2, 1);
    (settings.length, settings.batch) = (Length::Steps(steps), 16);
    settings
}

fn copy_of(folder: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for file in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}
