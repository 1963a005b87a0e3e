//! Which proxy the environment names for an address.

use url::Url;

use super::failure::Failure;
use super::settings::variable;

fn in_either_case(name: &str) -> Option<String> {
    variable(&name.to_lowercase()).or_else(|| variable(name))
}

/// A proxy that cannot be used is an error: going round it could be what the user most wants to avoid.
pub(super) fn for_address(url: &Url) -> Result<Option<ureq::Proxy>, Failure> {
    if in_either_case("NO_PROXY").is_some_and(|list| is_listed(url, &list)) {
        return Ok(None);
    }
    let mut names = ["HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY"];
    if url.scheme() == "http" {
        names.reverse();
    }
    let Some((name, proxy)) = names.into_iter().find_map(|name| Some((name, in_either_case(name)?))) else {
        return Ok(None);
    };
    // ureq's socks5 leaves the host's name to the proxy, which is what socks5h asks for.
    let proxy = ureq::Proxy::new(proxy.replacen("socks5h://", "socks5://", 1));
    let mend = "it should begin with http://, socks5://, socks5h:// or socks4://";
    proxy.map(Some).map_err(|_| Failure::Here(format!("the proxy in {name} cannot be used; {mend}")))
}

fn is_listed(url: &Url, list: &str) -> bool {
    let host = format!(".{}", url.host_str().unwrap_or_default());
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    list.split(',').map(str::trim).filter(|entry| !entry.is_empty()).any(|entry| {
        let ending = format!(".{}", entry.trim_start_matches(['*', '.']).to_lowercase());
        entry == "*" || host.ends_with(&ending) || with_port.ends_with(&ending)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_names_a_host_or_its_domain() {
        let listed = |list| is_listed(&Url::parse("https://hub.school.example/x").unwrap(), list);
        assert!(["*", "a, .school.example", "School.example", "hub.school.example:443"].into_iter().all(listed));
        assert!(!["ool.example", "school.example:80", "a,,b"].into_iter().any(listed));
    }
}
