//! One load uses one commit, and the cache is the one that Python uses.

use super::mock::{Answer, Files, Mock, WEIGHTS};
use super::*;

pub fn files(model: &str) -> Files {
    let files = repository("tests/fixtures/language-models").join(model).read_dir().unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap())).collect()
}

impl Desk {
    pub fn chat(&self, endpoint: &str, variables: &[(&str, &str)]) -> Ran {
        let mut command = self.command("generate --model mock/t5 --max-tokens 3 --temperature 0 --chat cat");
        command.env_clear().env("HF_HOME", "hf").env("HF_ENDPOINT", endpoint).envs(variables.iter().copied());
        finish(&mut command, b"")
    }
}

/// Its branch has moved from commit abc to def, which has another template.
fn moved(keeps_old_commits: bool) -> Mock {
    let mut newer = files("llama");
    newer.insert("chat_template.jinja".into(), "{{ messages[0].content }}".into());
    Mock::serving(files("llama"), move |request, old| match request.path.contains("/abc/") {
        true if keeps_old_commits => old,
        true => Answer::plain(404, b""),
        false => Answer::right(request, &newer).with("X-Repo-Commit", "def"),
    })
}

#[test]
fn a_missing_file_comes_from_the_cached_commit_or_else_all_from_the_newest() {
    for (keeps_old_commits, commit) in [(true, "abc"), (false, "def")] {
        let desk = Desk::new();
        let old = desk.chat(&Mock::serving(files("llama"), |_, answer| answer).address, &[]).ends(0, &[]).out;
        let new = Desk::new().chat(&moved(false).address, &[]).ends(0, &[]).out;
        std::fs::remove_file(desk.folder.join(CACHED).join("snapshots/abc/chat_template.jinja")).unwrap();
        let (hub, right) = (moved(keeps_old_commits), if keeps_old_commits { &old } else { &new });
        assert_eq!((&desk.chat(&hub.address, &[]).ends(0, &[]).out, old != new), (right, true));
        // Windows's cache has no links, so two commits cannot share the weights.
        let downloads = if cfg!(windows) && !keeps_old_commits { vec![0] } else { vec![] };
        assert_eq!((desk.read(&format!("{CACHED}/refs/main")), hub.downloads_of(WEIGHTS)), (commit.into(), downloads));
        assert_eq!(&desk.chat(&hub.address, &[("HF_HUB_OFFLINE", "1")]).ends(0, &[]).out, right);
    }
}

#[test]
fn a_cache_that_python_filled_works_offline_under_each_of_its_names() {
    let (desk, mut files) = (Desk::new(), files("llama"));
    let mut settings: serde_json::Value = serde_json::from_slice(&files["tokenizer_config.json"]).unwrap();
    settings["chat_template"] = String::from_utf8(files.remove("chat_template.jinja").unwrap()).unwrap().into();
    files.insert("tokenizer_config.json".into(), settings.to_string().into());
    desk.write("me/hf/hub/models--mock--t5/refs/main", "abc");
    files
        .iter()
        .for_each(|(name, bytes)| desk.write(&format!("me/hf/hub/models--mock--t5/snapshots/abc/{name}"), bytes));
    let (hub, home) = (Mock::honest(), desk.folder.join("me").display().to_string());
    let right = Desk::new().chat(&Mock::serving(files, |_, answer| answer).address, &[]).ends(0, &[]).out;
    let places = [("HF_HOME", "$HOME/hf"), ("HUGGINGFACE_HUB_CACHE", "me/hf/hub"), ("HF_HOME", "~/hf")];
    // Windows does not take its home folder from HOME.
    for place in places.into_iter().take(if cfg!(windows) { 2 } else { 3 }) {
        let ran = desk.chat(&hub.address, &[place, ("HOME", &home), ("TRANSFORMERS_OFFLINE", "1")]);
        assert_eq!(ran.ends(0, &[]).out, right);
    }
    assert_eq!(desk.chat(&closed_port(), &[("HF_HOME", "me/hf")]).ends(0, &[]).out, right);
    assert!(hub.requests().is_empty() && !desk.folder.join("~").exists());
    Desk::new().chat(&hub.address, &[("TRANSFORMERS_OFFLINE", "1")]).ends(1, &["TRANSFORMERS_OFFLINE is set"]);
}

#[test]
fn a_lora_checkpoint_names_its_bases_commit_and_loads_that_one() {
    let run = |desk: &Desk, hub: &Mock, cache: &str, line: &str| {
        finish(desk.command(line).env_clear().env("HF_HOME", cache).env("HF_ENDPOINT", &hub.address), b"")
    };
    let (desk, write) = (Desk::for_tuning(), "generate --model a --chat cat --temperature 0 --max-tokens 3");
    let first = Mock::serving(files("llama"), |_, answer| answer);
    run(&desk, &first, "hf", "train chats.csv --chat --from mock/t5 --out a --epochs 2").ends(0, &[]);
    let base = serde_json::from_str::<serde_json::Value>(&desk.read("a/model.json")).unwrap()["base"].take();
    assert_eq!([&base["model"], &base["commit"]], ["mock/t5", "abc"]);
    let right = run(&desk, &first, "hf", write).ends(0, &[]).out;
    let changed = |keeps_old_commits| {
        Mock::serving(files("llama"), move |request, old| match request.path.contains("/abc/") {
            true if keeps_old_commits => old,
            true => Answer::plain(404, b""),
            false => Answer::right(request, &files("gpt2")).with("X-Repo-Commit", "def"),
        })
    };
    assert_eq!(run(&desk, &changed(true), "fresh", write).ends(0, &[]).out, right);
    run(&desk, &changed(false), "other", write).ends(1, &["mock/t5 at abc", "is now another"]);
}
