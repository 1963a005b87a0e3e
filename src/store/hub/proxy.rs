//! Which proxy the environment names for an address; or else, as in Python, the one in Windows's settings.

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
    let named = names.into_iter().find_map(|name| Some((name, in_either_case(name)?)));
    #[cfg(windows)]
    let named = named.or_else(|| Some(("Windows's settings", in_the_registry(url)?)));
    let Some((name, proxy)) = named else { return Ok(None) };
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

#[cfg(windows)]
fn in_the_registry(url: &Url) -> Option<String> {
    let settings = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings";
    let settings = windows_registry::CURRENT_USER.open(settings).ok()?;
    settings.get_u32("ProxyEnable").ok().filter(|&is_on| is_on != 0)?;
    let exceptions = settings.get_string("ProxyOverride").unwrap_or_default();
    as_windows_reads(url, &settings.get_string("ProxyServer").ok()?, &exceptions)
}

/// `servers` is one address, or a list such as `http=a:80;socks=b:1080`.
#[cfg(any(windows, test))]
fn as_windows_reads(url: &Url, servers: &str, exceptions: &str) -> Option<String> {
    let host = url.host_str()?;
    let fits = |pattern: &str| match pattern.split_once('*') {
        Some((start, end)) => host.starts_with(start) && host.ends_with(end),
        None => pattern == host || pattern == "<local>" && !host.contains('.'),
    };
    if ["localhost", "127.0.0.1", "[::1]"].contains(&host)
        || exceptions.to_lowercase().split(';').map(str::trim).any(fits)
    {
        return None;
    }
    let listed = |kind: &str| servers.split(';').find_map(|server| server.trim().strip_prefix(kind)?.strip_prefix('='));
    let for_all = Some(servers.trim()).filter(|server| !server.is_empty() && !server.contains('='));
    let http = for_all.or(listed(url.scheme())).map(|server| ("http", server));
    let (kind, server) = http.or(listed("socks").map(|server| ("socks4", server)))?;
    Some(if server.contains("://") { server.into() } else { format!("{kind}://{server}") })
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

    #[test]
    fn windows_names_one_proxy_or_one_for_each_scheme_and_hosts_that_go_without() {
        let hub = Url::parse("https://hub.school.example/x").unwrap();
        let read = |servers, exceptions| as_windows_reads(&hub, servers, exceptions).unwrap_or_default();
        assert_eq!(read("127.0.0.1:7890", "localhost;192.168.*;<local>"), "http://127.0.0.1:7890");
        assert_eq!(read("http=a:1; https=b:2;socks=c:3", ""), "http://b:2");
        assert_eq!([read("http=a:1;socks=c:3", ""), read("socks5://d:4", "")], ["socks4://c:3", "socks5://d:4"]);
        assert_eq!(
            [read("http=a:1", ""), read("", ""), read("a:1", "x; *.School.example"), read("a:1", "hub.*")],
            [""; 4]
        );
        for (near, exceptions) in [("http://mirror/", "<local>"), ("http://127.0.0.1:8000/", "")] {
            assert_eq!(as_windows_reads(&Url::parse(near).unwrap(), "a:1", exceptions), None);
        }
    }
}
