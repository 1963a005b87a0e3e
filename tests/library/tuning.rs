//! LoRA, and teaching a pretrained model. `tests/peers/test_tuning.py` compares the numbers with PyTorch's.

use transformer_steps::generate::{Classifier, Writer, Writing};
use transformer_steps::parts::Lora;
use transformer_steps::text::{Conversation, Labelled};
use transformer_steps::train::Task;

use super::gradients::assert_slopes;
use super::*;

fn settings(model: &str, task: Task, steps: u64) -> Training {
    let usual = Training::tuning(fixture("language-models").join(model), task, Some(2));
    Training { length: Length::Steps(steps), learning_rate: 0.01, batch: 4, ..usual }
}

fn chats() -> Vec<Conversation> {
    let pairs = [("Hi", "Hello"), ("tea?", "hot"), ("the sun?", "up"), ("the cat", "sat"), ("why", "so"), ("a", "b")];
    pairs.map(|(question, answer)| Conversation::new(question, answer)).into()
}

fn rows() -> Vec<Labelled> {
    let pairs = [("the cat", "pet"), ("a dog", "pet"), ("rain", "sky"), ("the sun", "sky"), ("a cat sat", "pet")];
    pairs.map(|(text, label)| Labelled::new(text, label)).into()
}

#[test]
fn lora_adds_its_product_merges_into_w_and_has_the_right_gradient() {
    let [w, a, b, x, d_y] = [(5, 4), (2, 4), (5, 2), (4, 3), (5, 3)].map(|(m, n)| random(m, n, (7 * m + n) as u64));
    let layer = Projection::new(&w).unwrap().with_lora(Lora::new(&a, &b, 0.5).unwrap()).unwrap();
    let whole = &w + 0.5 * b.dot(&a);
    assert_abs_diff_eq!(layer.forward(&x).unwrap(), whole.dot(&x), epsilon = 1e-5);
    assert_abs_diff_eq!(layer.merged().w(), &whole, epsilon = 1e-6);
    assert_eq!(layer.merged().parameter_count(), 20);
    let mut gradient = layer.zeroed();
    assert_abs_diff_eq!(layer.backward(&x, &d_y, &mut gradient).unwrap(), whole.t().dot(&d_y), epsilon = 1e-5);
    assert_slopes(&layer, &gradient, |layer| f64::from((layer.forward(&x).unwrap() * &d_y).sum()), "LoRA");
    assert_error(Lora::new(&a, &w, 1.0), &["B"]);
    assert_error(Projection::new(&b).unwrap().with_lora(Lora::new(&a, &b, 1.0).unwrap()), &["columns of A"]);
}

#[test]
fn conversations_that_share_their_start_have_the_loss_that_each_has_alone() {
    let writer = Writer::load_chat(fixture("language-models/llama")).unwrap();
    let mut losses = Vec::new();
    for Conversation(turns) in chats() {
        let prompt = writer.encode(&turns[0].content).unwrap().ids;
        let answer = writer.tokenizer.encode(&turns[1].content).unwrap().ids;
        let answer = answer.iter().copied().filter(|&id| id != writer.tokenizer.start());
        let ids = Vec::from_iter(prompt.iter().copied().chain(answer).chain([writer.tokenizer.end()]));
        let p = writer.model.forward(&ids).unwrap().probabilities().unwrap();
        losses.extend((prompt.len()..ids.len()).map(|j| -p[[ids[j], j - 1]].ln()));
    }
    let trainer = Trainer::chat(&chats(), &settings("llama", Task::Chat, 1)).unwrap().with_dev_chats(&chats()).unwrap();
    let mean = Array1::from(losses).mean().unwrap();
    assert_abs_diff_eq!(trainer.history().dev_loss_before.unwrap(), mean, epsilon = 1e-5);
}

#[test]
fn a_resumed_run_ends_with_the_weights_of_an_unbroken_one_and_the_base_stays() {
    let (folder, chat) = (tempfile::tempdir().unwrap(), settings("llama", Task::Chat, 10));
    let mut unbroken = Trainer::chat(&chats(), &chat).unwrap();
    let mut half = Trainer::chat(&chats(), &chat).unwrap().saving_to(&folder).unwrap();
    half.run_until(0.5, |_| {}).and_then(|_| half.save()).and_then(|()| unbroken.run(|_| {})).unwrap();
    drop(half);
    assert_error(Trainer::resume_chat(&folder, &chats()[1..], &chat), &["not the one this run began with"]);
    Trainer::resume_chat(&folder, &chats(), &chat).unwrap().run(|_| {}).unwrap();
    let (tuned, base) = (Writer::load(&folder).unwrap(), Writer::load(fixture("language-models/llama")).unwrap());
    assert_eq!(tuned.model, unbroken.kept().model);
    let (lora, others): (Vec<_>, Vec<_>) =
        tuned.model.weights().into_iter().partition(|(name, _)| name.contains("lora"));
    assert!(others == base.model.weights() && lora.iter().all(|(_, matrix)| matrix.matrix().iter().any(|&w| w != 0.0)));
    assert_error(tuned.save(folder.path().join("copy")), &["LoRA", "saving_to"]);

    let (folder, labels) = (tempfile::tempdir().unwrap(), settings("bert-cased", Task::Classifier, 10));
    let mut unbroken = Trainer::classifier(&rows(), &labels).unwrap();
    let mut half = Trainer::classifier(&rows(), &labels).unwrap().saving_to(&folder).unwrap();
    half.run_until(0.5, |_| {}).and_then(|_| half.save()).and_then(|()| unbroken.run(|_| {})).unwrap();
    drop(half);
    Trainer::resume_classifier(&folder, &rows(), &labels).unwrap().run(|_| {}).unwrap();
    assert_eq!(Classifier::load(&folder).unwrap().model, unbroken.kept().model);
}

#[test]
fn a_text_gets_the_same_probabilities_alone_and_beside_others() {
    for model in ["bert-cased", "gpt2"] {
        let mut trainer = Trainer::classifier(&rows(), &settings(model, Task::Classifier, 5)).unwrap();
        trainer.run(|_| {}).unwrap();
        let (classifier, long) = (trainer.kept(), "the cat ".repeat(2000));
        let all = classifier.classify_all(&["the old dog ran", "rain", &long]).unwrap();
        let alone = classifier.classify("rain").unwrap();
        assert_abs_diff_eq!(all[1].probabilities[0], alone.probabilities[0], epsilon = 1e-6);
        assert_eq!(Vec::from_iter(all.iter().map(|text| text.is_cut)), [false, false, true]);
        assert_eq!(all[2].input.ids.last() == alone.input.ids.last(), model == "bert-cased", "[SEP] stays");
    }
}

#[test]
fn every_label_is_held_out_in_proportion_and_no_text_is_on_both_sides() {
    let row = |n: usize| Labelled::new(&format!("text {}", n / 2), ["a", "b", "rare"][usize::from(n >= 200) + n / 298]);
    let [kept, held_out] = Labelled::split(&Vec::from_iter((0..300).map(row)));
    let count = |label: &str| held_out.iter().filter(|row| row.label == label).count();
    assert_eq!(([count("a"), count("b"), count("rare")], kept.len()), ([20, 10, 0], 270));
    assert!(held_out.iter().all(|row| !kept.contains(row)));
}

/// Their `base.model` is relative to the repository's top folder, where the tests run.
#[test]
fn format_3_opens_and_resumes() {
    let answer = |name: &str| {
        let writer = Writer::load_chat(fixture("format-3").join(name)).unwrap();
        writer.write("tea?", &Writing::at_most(5)).unwrap().text
    };
    assert_eq!([answer("lora-chat"), answer("whole-chat")], ["hot", "hot"]);
    let folder = copy_of(&fixture("format-3/lora-classifier"));
    let classifier = Classifier::load(&folder).unwrap();
    assert!(rows().iter().all(|row| classifier.classify(&row.text).unwrap().label == row.label));
    let longer = Training { length: Length::Epochs(102), ..Training::saved_in(&folder).unwrap() };
    let mut trainer = Trainer::resume_classifier(&folder, &rows(), &longer).unwrap();
    let before = trainer.progress();
    trainer.run(|_| {}).unwrap();
    assert!((before.step, trainer.progress().step) == (100, 102) && trainer.progress().loss < 0.1);
}
