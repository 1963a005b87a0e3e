//! Saving, resuming, and files that have gone wrong.

use std::fs;

use super::*;

fn half_trained(folder: &Path) -> Trainer {
    let mut trainer = Trainer::new(&numbers_corpus(), &small_training(10)).unwrap().saving_to(folder).unwrap();
    trainer.run_until(0.5, |_| {}).unwrap();
    trainer.save().unwrap();
    trainer
}

#[test]
fn a_resumed_run_ends_with_the_weights_of_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    drop(half_trained(folder.path()));
    let mut resumed = Trainer::resume(&folder, &numbers_corpus(), &Training::saved_in(&folder).unwrap()).unwrap();
    assert_eq!(resumed.progress().step, 5);
    let mut unbroken = Trainer::new(&numbers_corpus(), &small_training(10)).unwrap();
    assert_eq!(resumed.run(|_| {}).unwrap().records.len(), unbroken.run(|_| {}).unwrap().records.len());
    assert_eq!(Translator::load(&folder).unwrap().model, unbroken.translator().model);
}

#[test]
fn a_resumed_run_keeps_the_best_weights_of_an_unbroken_one() {
    // The held-out pairs want what the first steps write for everything, and later steps unlearn.
    let words = ["un", "deux", "trois", "quatre", "cinq"];
    let dev = Corpus::new((0..20).map(|n| (format!("{} et {}", words[n / 5], words[n % 5]), "Add to.".into())));
    let run = |stop: f64| {
        let (folder, mut settings) = (tempfile::tempdir().unwrap(), small_training(300));
        settings.learning_rate = 0.01;
        let mut trainer =
            Trainer::new(&numbers_corpus(), &settings).unwrap().with_dev(&dev).unwrap().saving_to(&folder).unwrap();
        trainer.run_until(stop, |_| {}).and_then(|_| trainer.save()).unwrap();
        drop(trainer);
        let mut trainer = Trainer::resume(&folder, &numbers_corpus(), &settings).unwrap().with_dev(&dev).unwrap();
        trainer.run(|_| {}).and_then(|_| trainer.save()).unwrap();
        (Translator::load(&folder).unwrap().model, trainer.translator().model.clone(), trainer.turn().unwrap())
    };
    let (kept, last, turn) = run(1.0);
    assert!(turn.keeps_best && turn.lowest < turn.last && kept != last, "{turn:?}");
    assert!(run(0.55) == (kept, last, turn));
}

#[test]
fn a_kill_between_the_renames_of_a_save_leaves_the_new_model() {
    let new = tempfile::tempdir().unwrap();
    let model = half_trained(new.path()).translator().model.clone();
    let names = ["model.json", "model.safetensors", "training.safetensors"];
    for moved in 0..=3 {
        let folder = copy_of(&fixture("format-2/language-model"));
        fs::create_dir(folder.path().join(".saved")).unwrap();
        for (index, name) in names.iter().enumerate() {
            let place = folder.path().join(if index < moved { "" } else { ".saved" });
            fs::copy(new.path().join(name), place.join(name)).unwrap();
        }
        assert_eq!(Translator::load(&folder).unwrap().model, model);
        assert_eq!(Trainer::resume(&folder, &numbers_corpus(), &small_training(10)).unwrap().progress().step, 5);
        assert!(!folder.path().join(".saved").exists() && Translator::load(&folder).unwrap().model == model);
    }
}

#[test]
fn a_checkpoint_of_format_1_opens_translates_and_resumes() {
    let folder = copy_of(&fixture("format-1"));
    assert_eq!(Translator::load(&folder).unwrap().translate("deux et cinq").unwrap().text, "Add five to two.");
    let mut settings = Training::saved_in(&folder).unwrap();
    settings.length = Length::Epochs(305);
    let mut trainer = Trainer::resume(&folder, &numbers_corpus(), &settings).unwrap();
    let before = trainer.progress();
    trainer.run(|_| {}).unwrap();
    assert_eq!((before.step, trainer.progress().step), (300, 305));
    assert_abs_diff_eq!(trainer.progress().loss, before.loss, epsilon = 0.05);
}

#[test]
fn a_model_is_never_replaced_unasked_nor_resumed_with_changes() {
    let folder = tempfile::tempdir().unwrap();
    let fresh = || Trainer::new(&numbers_corpus(), &small_training(10)).unwrap();
    assert_error(Training::saved_in(&folder), &["no run to resume"]);
    let running = half_trained(folder.path());
    assert_error(fresh().overwriting(&folder), &["another run"]);
    drop(running);
    assert_error(fresh().saving_to(&folder), &["already holds a model"]);
    assert_error(fresh().translator().save(&folder), &["already holds a model"]);
    assert_error(Trainer::resume(&folder, &numbers_corpus().reversed(), &small_training(10)), &["corpus"]);
    let mut wider = small_training(10);
    wider.config.width = 32;
    assert_error(Trainer::resume(&folder, &numbers_corpus(), &wider), &["width was 16 and is now 32"]);
}

#[test]
fn divergence_stops_the_run_and_keeps_the_last_good_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let good = half_trained(folder.path()).translator().model.clone();
    let mut settings = small_training(10);
    settings.learning_rate = 1e30;
    let mut trainer = Trainer::resume(&folder, &numbers_corpus(), &settings).unwrap();
    assert_error(trainer.run(|_| {}), &["finite", "lower learning rate"]);
    assert_error(trainer.save(), &["finite"]);
    assert_eq!(Translator::load(&folder).unwrap().model, good);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_last_checkpoint_whole() {
    let folder = tempfile::tempdir().unwrap();
    let mut trainer = half_trained(folder.path());
    let good = trainer.translator().model.clone();
    fs::create_dir(folder.path().join(".writing")).unwrap();
    std::os::unix::fs::symlink("/dev/full", folder.path().join(".writing/model.safetensors")).unwrap();
    assert_error(trainer.run(|_| {}), &["No space left", "untouched"]);
    drop(trainer);
    assert_eq!(Translator::load(&folder).unwrap().model, good);
    assert_eq!(Trainer::resume(&folder, &numbers_corpus(), &small_training(10)).unwrap().progress().step, 5);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4, "three files and the lock");
}

#[test]
fn damaged_and_newer_files_are_named() {
    let changed = |name: &str, change: &dyn Fn(&mut Vec<u8>)| {
        let folder = copy_of(&fixture("format-1"));
        let mut bytes = fs::read(folder.path().join(name)).unwrap();
        change(&mut bytes);
        fs::write(folder.path().join(name), bytes).unwrap();
        Trainer::resume(&folder, &numbers_corpus(), &Training::saved_in(fixture("format-1")).unwrap())
    };
    for name in ["model.json", "model.safetensors", "training.safetensors"] {
        assert_error(changed(name, &|bytes| bytes.clear()), &[name, "again"]);
        assert_error(changed(name, &|bytes| bytes.truncate(bytes.len() - 9)), &[name, "again"]);
        assert_error(changed(name, &|bytes| *bytes.last_mut().unwrap() ^= 1), &[name, "damaged"]);
    }
    let edited = |from: &str, to: &str| {
        changed("model.json", &|bytes| *bytes = String::from_utf8_lossy(bytes).replace(from, to).into())
    };
    assert_error(edited("\"format\": 1", "\"format\": 4"), &["format 4", "upgrade"]);
    assert_error(edited("\"deux\"", "\"zwei\""), &["other vocabularies"]);
    assert!(edited("\"shared_embedding\": false,", "").is_ok(), "an absent setting is off");
    assert_error(Translator::load(fixture("missing")), &["no such folder"]);
}
