//! Fetching a model, from a mock hub on localhost.

mod commits;
mod mock;

use mock::{Answer, Mock, WEIGHTS, t5_files};

use super::*;

const CACHED: &str = "hf/hub/models--mock--t5";

impl Desk {
    fn fetch(&self, hub: &Mock, variables: &[(&str, &str)]) -> Ran {
        let mut command = self.command("translate --model mock/t5 --max-tokens 3 cat");
        command.env_clear().env("HF_HOME", "hf").env("HF_ENDPOINT", &hub.address).envs(variables.iter().copied());
        finish(&mut command, b"")
    }

    fn cached(&self, file: &str) -> Option<Vec<u8>> {
        std::fs::read(self.folder.join(CACHED).join("snapshots/abc").join(file)).ok()
    }

    #[track_caller]
    fn gets_the_model_from(&self, hub: &Mock, variables: &[(&str, &str)]) {
        self.fetch(hub, variables).ends(0, &[]);
        assert!(t5_files().iter().all(|(name, bytes)| self.cached(name).as_ref() == Some(bytes)));
    }
}

/// A port that was only freed could go to another test's mock.
fn closed_port() -> String {
    "http://127.0.0.1:0".into()
}

#[test]
fn downloads_once_and_names_the_mend_for_each_failure() {
    let (desk, hub) = (Desk::new(), Mock::honest());
    desk.fetch(&hub, &[("HF_HUB_OFFLINE", "1")]).ends(1, &["HF_HUB_OFFLINE"]);
    desk.fetch(&hub, &[("HF_ENDPOINT", &closed_port())]).ends(1, &["HF_ENDPOINT", "HTTPS_PROXY"]);
    desk.fetch(&hub, &[("HF_ENDPOINT", "mirror")]).ends(1, &["HF_ENDPOINT", "https://"]);
    desk.fetch(&Mock::serving([].into(), |_, answer| answer), &[]).ends(1, &["mock/t5", "check the spelling"]);
    desk.gets_the_model_from(&hub, &[]);
    let asked = hub.requests().len();
    desk.gets_the_model_from(&hub, &[]);
    desk.gets_the_model_from(&hub, &[("HF_HUB_OFFLINE", "1")]);
    assert_eq!(hub.requests().len(), asked);
}

#[test]
fn a_redirects_length_is_not_the_files() {
    let mirror = Mock::serving(t5_files(), |request, answer| match request.path.starts_with("/api/") {
        true => answer,
        false => Answer::plain(307, b"Temporary Redirect.")
            .with("Location", format!("/api/resolve-cache/models/mock/t5/abc/{}", request.file))
            .with("ETag", "W/\"13\"")
            .with("X-Repo-Commit", "abc"),
    });
    Desk::new().gets_the_model_from(&mirror, &[]);
}

#[test]
fn sparing_mirrors_work() {
    let habits: [fn(&mock::Request, &mut Answer); 4] = [
        |request, answer| answer.headers.retain(|&name, _| !request.is_get || name == "Content-Length"),
        |_, answer| answer.headers.retain(|&name, _| name != "ETag"),
        |_, answer| answer.headers.retain(|&name, _| name != "Content-Length"),
        |request, answer| answer.status = if request.is_get { answer.status } else { 405 },
    ];
    for habit in habits {
        let mirror = Mock::serving(t5_files(), move |request, mut answer| {
            habit(request, &mut answer);
            answer
        });
        Desk::new().gets_the_model_from(&mirror, &[]);
    }
}

#[test]
fn a_cut_file_in_the_cache_is_fetched_again() {
    let (desk, hub) = (Desk::new(), Mock::honest());
    desk.gets_the_model_from(&hub, &[]);
    for (name, bytes) in t5_files() {
        desk.write(&format!("{CACHED}/snapshots/abc/{name}"), &bytes[..200]);
        desk.fetch(&hub, &[("HF_HUB_OFFLINE", "1")]).ends(1, &[&name, "damaged"]);
        desk.gets_the_model_from(&hub, &[]);
    }
}

#[test]
fn wrong_bytes_never_enter_the_cache() {
    for (file, says) in [("config.json", "hash"), (WEIGHTS, "hash"), ("tokenizer.json", "should have")] {
        let hub = Mock::serving(t5_files(), move |request, mut answer| {
            match (request.is_get && request.file == file, says) {
                (true, "hash") => *answer.body.last_mut().unwrap() ^= 1,
                (true, _) => answer = Answer::plain(200, &answer.body.repeat(2)),
                _ => {}
            }
            answer
        });
        let desk = Desk::new();
        desk.fetch(&hub, &[]).ends(1, &[file, says]);
        assert_eq!(desk.cached(file), None);
        desk.gets_the_model_from(&Mock::honest(), &[]);
    }
}

/// Its first download of the weights stops after 1,000 bytes, and `then` has the later ones.
fn breaking(stalls: bool, then: fn(usize, Answer) -> Answer) -> Mock {
    Mock::serving(t5_files(), move |request, answer| {
        match (request.is_get && request.file == WEIGHTS, request.earlier_gets) {
            (true, 0) => Answer { body: answer.body[..1000].into(), stalls, ..answer },
            (true, earlier) => then(earlier, answer),
            _ => answer,
        }
    })
}

#[test]
fn a_stalled_download_is_given_up_and_goes_on() {
    let hub = breaking(true, |_, answer| answer);
    Desk::new().gets_the_model_from(&hub, &[("HF_HUB_DOWNLOAD_TIMEOUT", "2")]);
    assert_eq!(hub.downloads_of(WEIGHTS), [0, 1000]);
}

#[test]
fn a_resumed_download_has_the_right_bytes_whatever_the_server_does() {
    let busy_once = breaking(false, |earlier, answer| if earlier == 1 { Answer::plain(503, b"busy") } else { answer });
    Desk::new().gets_the_model_from(&busy_once, &[]);
    assert_eq!(busy_once.downloads_of(WEIGHTS), [0, 1000, 1000]);
    Desk::new().gets_the_model_from(&breaking(false, |_, _| Answer::plain(200, &t5_files()[WEIGHTS])), &[]);

    let (desk, hub) = (Desk::new(), Mock::honest());
    desk.fetch(&breaking(false, |_, _| Answer::plain(503, b"busy")), &[]).ends(1, &[WEIGHTS, "503", "Try again"]);
    desk.gets_the_model_from(&hub, &[]);
    assert_eq!(hub.downloads_of(WEIGHTS), [1000]);
}

#[test]
fn no_token_goes_over_plain_http() {
    let (desk, public) = (Desk::new(), Mock::honest());
    let private = Mock::serving(t5_files(), |_, _| Answer::plain(401, b""));
    desk.write("hf/token", "made-up\n");
    desk.fetch(&private, &[("HF_TOKEN", "made-up")]).ends(1, &["only over https"]);
    desk.gets_the_model_from(&public, &[("HF_TOKEN", "even a broken one")]);
    assert!([public, private].iter().flat_map(Mock::requests).all(|request| request.token.is_none()));
}

#[test]
fn a_proxy_is_used_or_refused() {
    let (hub, proxy) = (Mock::honest(), Mock::honest());
    let (by_name, socks) = (hub.address.replace("127.0.0.1", "localhost"), proxy.address.replace("http", "socks5h"));
    Desk::new().gets_the_model_from(&hub, &[("HF_ENDPOINT", &by_name), ("HTTPS_PROXY", &socks)]);
    Desk::new().gets_the_model_from(&hub, &[("http_proxy", &proxy.address)]);
    let unusable = proxy.address.replace("http://", "quic://me:secret@");
    assert!(!Desk::new().fetch(&hub, &[("ALL_PROXY", &unusable)]).ends(1, &["ALL_PROXY"]).err.contains("secret"));
    assert_eq!((hub.requests().len(), proxy.downloads_of(WEIGHTS).len()), (0, 2));
    Desk::new().gets_the_model_from(&hub, &[("ALL_PROXY", &closed_port()), ("NO_PROXY", "127.0.0.1")]);
}

#[test]
fn shards_load_and_a_pickle_is_named() {
    let mut files = t5_files();
    let whole = files.remove(WEIGHTS).unwrap();
    let mut with_pickle = files.clone();
    with_pickle.insert("pytorch_model.bin".into(), vec![0]);
    let hub = Mock::serving(with_pickle, |_, answer| answer);
    Desk::new().fetch(&hub, &[]).ends(1, &["only in pytorch_model.bin", "save_pretrained"]);
    assert!(hub.downloads_of("pytorch_model.bin").is_empty());

    let (tensors, mut map) = (safetensors::SafeTensors::deserialize(&whole).unwrap().tensors(), serde_json::Map::new());
    for (number, shard) in tensors.chunks(20).enumerate() {
        let name = format!("model-{number}.safetensors");
        map.extend(shard.iter().map(|(tensor, _)| (tensor.clone(), name.clone().into())));
        files.insert(name, safetensors::serialize(shard.to_vec(), None).unwrap());
    }
    let with_index = |map| {
        let index = serde_json::json!({ "weight_map": map }).to_string();
        let index = [("model.safetensors.index.json".into(), index.into())];
        Mock::serving(files.clone().into_iter().chain(index).collect(), |_, answer| answer)
    };
    let (desk, hub, right) = (Desk::new(), with_index(map.clone()), Desk::new().fetch(&Mock::honest(), &[]).out);
    assert_eq!(desk.fetch(&hub, &[]).ends(0, &[]).out, right);
    assert_eq!(desk.fetch(&hub, &[("HF_HUB_OFFLINE", "1")]).ends(0, &[]).out, right);
    map.insert("shared.weight".into(), "../a.safetensors".into());
    Desk::new().fetch(&with_index(map), &[]).ends(1, &["../a.safetensors", "beside it"]);
}

#[test]
fn a_model_over_the_limit_is_refused_before_its_weights_come() {
    let mut files = t5_files();
    let config = r#"{"model_type": "t5", "d_model": 1024, "num_heads": 16, "d_ff": 4096, "num_layers": 24}"#;
    files.insert("config.json".into(), config.into());
    let hub = Mock::serving(files, |_, answer| answer);
    Desk::new().fetch(&hub, &[]).ends(1, &["parameters", "limit"]);
    assert!(hub.requests().iter().all(|request| request.file == "config.json"));
}

#[test]
fn a_chat_model_is_checked_before_its_weights_come_and_then_needs_no_network() {
    let hub = Mock::serving(commits::files("gpt2"), |_, answer| answer);
    Desk::new().chat(&hub.address, &[]).ends(1, &["no chat template"]);
    assert_eq!(hub.downloads_of(WEIGHTS), [0; 0]);

    let mut files = commits::files("llama");
    files.remove("generation_config.json");
    let (desk, hub) = (Desk::new(), Mock::serving(files, |_, answer| answer));
    let (first, asked) = (desk.chat(&hub.address, &[]).ends(0, &[]).out, hub.requests().len());
    assert_eq!((desk.chat(&hub.address, &[]).ends(0, &[]).out, hub.requests().len()), (first, asked));
}
