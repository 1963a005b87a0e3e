//! Requests to the hub or a mirror: the token, the time limits and redirects.

use std::error::Error as _;
use std::path::PathBuf;
use std::time::Duration;

use ureq::Response;
use url::Url;

use super::failure::Failure;
use super::{home, proxy, variable};

const MAX_REDIRECTS: usize = 10;

pub(super) struct Client {
    endpoint: Url,
    token: Option<String>,
}

impl Client {
    pub(super) fn from_environment() -> Result<Self, Failure> {
        let endpoint = Url::parse(&variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into())).ok();
        let endpoint = endpoint.filter(|url| ["http", "https"].contains(&url.scheme()));
        let endpoint =
            endpoint.ok_or_else(|| Failure::Here("HF_ENDPOINT is not an address that begins with https://".into()))?;
        let file = variable("HF_TOKEN_PATH").map(PathBuf::from).or_else(|| Some(home()?.join("token")));
        let token = variable("HF_TOKEN").or_else(|| Some(std::fs::read_to_string(file?).ok()?.trim().to_owned()));
        if token.as_ref().is_some_and(|token| !token.chars().all(|c| c.is_ascii_graphic())) {
            return Err(Failure::Here("the token has a space or a letter that no token has; check HF_TOKEN".into()));
        }
        Ok(Self { endpoint, token: token.filter(|token| !token.is_empty()) })
    }

    pub(super) fn address(&self, id: &str, file: &str) -> Url {
        let mut url = self.endpoint.clone();
        url.set_path(&format!("{}/{id}/resolve/main/{file}", self.endpoint.path().trim_end_matches('/')));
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
            if let Some(token) = self.token.as_ref().filter(|_| self.is_endpoint(&url)) {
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
