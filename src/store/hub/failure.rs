//! Why a download fails, and when it is worth another try.

use std::path::Path;
use std::time::Duration;

/// How many tries in a row may bring nothing.
pub(super) const MAX_TRIES: u32 = 3;

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("the server answers with status {0}")]
    Status(u16),
    /// The connection failed, or the server's answer is wrong.
    #[error("{0}")]
    Network(String),
    /// A setting or the disk of this machine.
    #[error("{0}")]
    Here(String),
    /// The variable that forbids the network.
    #[error("{0} is set")]
    Offline(&'static str),
    #[error("the model changed on the hub while it was loaded")]
    Moved,
}

impl Failure {
    pub(super) fn at(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Here(format!("{} cannot be written ({cause}); HF_HOME moves the cache", path.display()))
    }

    fn may_pass(&self) -> bool {
        matches!(self, Self::Network(_) | Self::Status(408 | 429 | 500 | 502..))
    }
}

/// Runs `attempt` until it works. An attempt sets its flag if it got further than any before it.
pub(super) fn persist<T>(
    most_tries: u32,
    mut attempt: impl FnMut(&mut bool) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut tries = 0;
    loop {
        let mut advanced = false;
        let result = attempt(&mut advanced);
        tries = if advanced { 0 } else { tries + 1 };
        match result {
            Err(cause) if cause.may_pass() && tries < most_tries => {
                std::thread::sleep(Duration::from_millis(400) * tries)
            }
            result => return result,
        }
    }
}
