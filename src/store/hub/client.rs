//! Requests to the hub or a mirror: the token, the time limits and redirects.

use std::cell::OnceCell;
use std::error::Error as _;
use std::time::Duration;

use ureq::Response;
use url::Url;

use super::failure::Failure;
use super::proxy;
use super::settings::{given_token, saved_token, switched_on, variable};

const HUGGING_FACE: &str = "https://huggingface.co";
const MAX_REDIRECTS: usize = 10;

pub(super) struct Client {
    endpoint: Url,
    /// Empty until the endpoint has refused a request without it.
    token: OnceCell<String>,
}

/// A mirror is not to learn the token that logging in to Hugging Face saved, nor the network any token.
fn token_for(endpoint: &Url, given: Option<String>, saved: Option<String>) -> Option<String> {
    let is_hugging_face = endpoint.origin().ascii_serialization() == HUGGING_FACE;
    given.or(saved.filter(|_| is_hugging_face)).filter(|_| endpoint.scheme() == "https")
}

impl Client {
    pub(super) fn from_environment() -> Result<Self, Failure> {
        let endpoint = Url::parse(&variable("HF_ENDPOINT").unwrap_or_else(|| HUGGING_FACE.into())).ok();
        let endpoint = endpoint.filter(|url| ["http", "https"].contains(&url.scheme()));
        let endpoint =
            endpoint.ok_or_else(|| Failure::Here("HF_ENDPOINT is not an address that begins with https://".into()))?;
        Ok(Self { endpoint, token: OnceCell::new() })
    }

    /// From now on requests to the endpoint carry the token. False if they did already, or there is none for it.
    pub(super) fn starts_to_use_the_token(&self) -> Result<bool, Failure> {
        let token = token_for(&self.endpoint, given_token(), saved_token());
        let Some(token) = token.filter(|_| switched_on(&["HF_HUB_DISABLE_IMPLICIT_TOKEN"]).is_none()) else {
            return Ok(false);
        };
        if !token.chars().all(|c| c.is_ascii_graphic()) {
            return Err(Failure::Here("the token has a space or a letter that no token has; check HF_TOKEN".into()));
        }
        Ok(self.token.set(token).is_ok())
    }

    pub(super) fn has_sent_a_token(&self) -> bool {
        self.token.get().is_some()
    }

    pub(super) fn address(&self, id: &str, revision: &str, file: &str) -> Url {
        let mut url = self.endpoint.clone();
        url.set_path(&format!("{}/{id}/resolve/{revision}/{file}", self.endpoint.path().trim_end_matches('/')));
        url
    }

    pub(super) fn is_endpoint(&self, url: &Url) -> bool {
        url.origin() == self.endpoint.origin()
    }

    /// The last answer. `see` is shown each on the way, since the hub puts a file's hash on a redirect.
    pub(super) fn request(
        &self,
        method: &str,
        mut url: Url,
        from_byte: u64,
        mut see: impl FnMut(&Url, &Response) -> Next,
    ) -> Result<Response, Failure> {
        let limit = if method == "HEAD" { "HF_HUB_ETAG_TIMEOUT" } else { "HF_HUB_DOWNLOAD_TIMEOUT" };
        let patience = seconds(limit)?;
        for _ in 0..=MAX_REDIRECTS {
            let agent = ureq::builder().redirects(0).timeout_connect(patience).timeout_read(patience);
            let agent = proxy::for_address(&url)?.into_iter().fold(agent, ureq::AgentBuilder::proxy).build();
            let mut request = agent.request_url(method, &url).set("Accept-Encoding", "identity");
            if from_byte > 0 {
                request = request.set("Range", &format!("bytes={from_byte}-"));
            }
            if let Some(token) = self.token.get().filter(|_| self.is_endpoint(&url)) {
                request = request.set("Authorization", &format!("Bearer {token}"));
            }
            let answer = request.call().map_err(|error| match error {
                ureq::Error::Status(status, _) => Failure::Status(status),
                // Its own text has the whole address, which may hold a password or a signature.
                ureq::Error::Transport(error) => {
                    let cause = error.source().map_or_else(|| error.kind().to_string(), ToString::to_string);
                    Failure::Network(format!("{}: {cause}", url.host_str().unwrap_or_default()))
                }
            })?;
            if matches!(see(&url, &answer), Next::Stop) || answer.status() < 300 {
                return Ok(answer);
            }
            let next = answer.header("location").and_then(|location| url.join(location).ok());
            url = next.ok_or(Failure::Status(answer.status()))?;
        }
        Err(Failure::Network(format!("the server redirects more than {MAX_REDIRECTS} times")))
    }
}

pub(super) enum Next {
    Follow,
    Stop,
}

fn seconds(name: &str) -> Result<Duration, Failure> {
    let seconds = variable(name).map_or(Some(10.0), |text| text.parse().ok()).filter(|&seconds: &f64| seconds >= 0.001);
    let seconds = seconds.ok_or_else(|| Failure::Here(format!("{name} is not a positive number of seconds")))?;
    Ok(Duration::from_secs_f64(seconds.min(86_400.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_token_is_for_hugging_face_alone_and_none_is_for_plain_http() {
        let sent = |address, given: Option<&str>| {
            token_for(&Url::parse(address).unwrap(), given.map(String::from), Some("saved".into())).unwrap_or_default()
        };
        assert_eq!(
            [sent("https://huggingface.co/", None), sent("https://mirror.example", Some("given"))],
            ["saved", "given"]
        );
        let others = ["https://mirror.example", "https://huggingface.co.example", "https://huggingface.co:444"];
        assert!(others.iter().all(|address| sent(address, None).is_empty()));
        assert_eq!(sent("http://huggingface.co", Some("given")), "");
    }
}
