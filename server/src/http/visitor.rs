//! Where a request comes from, and which name it was sent to. Forwarded headers count only from a
//! trusted proxy.

use std::net::{IpAddr, SocketAddr};

use axum::{
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, HeaderValue, header, uri::Authority},
    middleware::Next,
};
use ipnet::IpNet;
use stoa_engine::accounts::Visitor;
use stoa_i18n::Locale;

use super::{HttpResult, Site, access::SIGN_IN_COOKIE};
use crate::errors;

const MAX_ACCEPT_LANGUAGE_CHARS: usize = 200;

/// Who may stand between a browser and Stoa.
#[derive(Clone, Default)]
pub struct Network {
    pub proxies: Vec<IpNet>,
    /// The names that Stoa answers to, in lower case and without a port.
    pub hosts: Vec<String>,
    /// The origins whose pages may call `/v1`.
    pub cors_origins: Vec<HeaderValue>,
}

/// The site as the browser knows it.
#[derive(Clone)]
pub struct Origin {
    pub host: String,
    pub secure: bool,
}

/// A header's first value, if it is text.
pub fn header_text<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok()
}

/// Refuses an unknown host name, and gives the request its [`Origin`], its [`Visitor`] and its
/// browser's [`Locale`].
pub async fn identify(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> HttpResult {
    let headers = request.headers();
    let network = &site.network;
    let forwarded = |name| {
        if !network.trusts(peer.ip()) {
            return None;
        }
        let values = header_text(headers, name)?;
        values.rsplit(',').next().map(str::trim)
    };
    let host = forwarded("x-forwarded-host")
        .or(header_text(headers, "host"))
        .unwrap_or_default()
        .to_lowercase();
    if request.uri().path() != "/health" && !network.answers_to(&host) {
        return Err(errors::host_not_allowed(host).into());
    }
    let origin = Origin {
        host,
        secure: forwarded("x-forwarded-proto") == Some("https"),
    };
    let browser = browser_of(header_text(headers, header::USER_AGENT.as_str()).unwrap_or_default());
    let accepted = header_text(headers, "accept-language").unwrap_or_default();
    let visitor = Visitor {
        address: network.client_of(peer.ip(), headers),
        browser,
        cookie: site.cookie(SIGN_IN_COOKIE, headers),
        accept_language: accepted.chars().take(MAX_ACCEPT_LANGUAGE_CHARS).collect(),
    };
    let locale = Locale::negotiate(None, &visitor.accept_language);
    request.extensions_mut().insert(locale);
    request.extensions_mut().insert(origin);
    request.extensions_mut().insert(visitor);
    Ok(next.run(request).await)
}

impl Network {
    fn trusts(&self, address: IpAddr) -> bool {
        self.proxies
            .iter()
            .any(|proxy| proxy.contains(&address.to_canonical()))
    }

    /// Whether `host` is an address, localhost or an allowed name. Another site can point a name of
    /// its own at this machine, but cannot make a page's origin a bare address.
    fn answers_to(&self, host: &str) -> bool {
        host.parse::<Authority>().is_ok_and(|authority| {
            let name = authority.host().trim_end_matches('.');
            name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
                || name == "localhost"
                || self.hosts.iter().any(|allowed| allowed == name)
        })
    }

    /// The client's address. Each proxy adds the address that it heard from, so only the end of the
    /// list can be believed.
    fn client_of(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers
            .get_all("x-forwarded-for")
            .iter()
            .map(|line| line.to_str().unwrap_or_default());
        let mut client = peer;
        for hop in lines.flat_map(|line| line.split(',')).rev() {
            if !self.trusts(client) {
                break;
            }
            let Ok(address) = hop.trim().parse() else {
                break;
            };
            client = address;
        }
        client.to_canonical()
    }
}

/// Names the browser and the system of a user agent, well enough to know one's own device by. Each
/// list goes from the particular to the general.
fn browser_of(agent: &str) -> String {
    let first = |names: &[(&str, &'static str)]| {
        names
            .iter()
            .find(|(mark, _)| agent.contains(mark))
            .map(|(_, name)| *name)
    };
    let browser = first(&[
        ("Edg", "Edge"),
        ("Firefox", "Firefox"),
        ("FxiOS", "Firefox"),
        ("Chrom", "Chrome"),
        ("CriOS", "Chrome"),
        ("Safari", "Safari"),
    ]);
    let system = first(&[
        ("iPhone", "iPhone"),
        ("iPad", "iPad"),
        ("Android", "Android"),
        ("Windows", "Windows"),
        ("Mac", "macOS"),
        ("Linux", "Linux"),
    ]);
    let browser = browser.unwrap_or("Another program");
    match system {
        Some(system) => format!("{browser} on {system}"),
        None => browser.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn forwarded_for(list: &str) -> HeaderMap {
        HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), list.parse().unwrap())])
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            ..ProptestConfig::default()
        })]

        #[test]
        fn nothing_that_a_client_forwards_is_believed(
            claimed in "(127[.]0[.]0[.]1|::1|192[.]0[.]2[.]9|[ -~]|, ){0,8}"
        ) {
            let proxies = vec!["127.0.0.1/32".parse().unwrap()];
            let network = Network { proxies, ..Network::default() };
            let proxy = IpAddr::from([127, 0, 0, 1]);
            let client = IpAddr::from([192, 0, 2, 1]);
            let through_proxy = forwarded_for(&format!("{claimed}, {client}"));
            prop_assert_eq!(network.client_of(proxy, &through_proxy), client);
            prop_assert_eq!(network.client_of(client, &forwarded_for(&claimed)), client);
        }
    }
}
