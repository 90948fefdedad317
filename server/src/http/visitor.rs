//! Where a request comes from, and which name it was sent to. Forwarded headers count only from a trusted proxy.

use std::net::{IpAddr, SocketAddr};

use axum::{
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, header, uri::Authority},
    middleware::Next,
};
use ipnet::IpNet;
use stoa_engine::Visitor;
use stoa_model::Error;

use super::{Reply, Site};

/// Who may stand between a browser and Stoa.
#[derive(Clone, Default)]
pub struct Network {
    pub proxies: Vec<IpNet>,
    /// In lower case, and without a port.
    pub hosts: Vec<String>,
}

/// The site as the browser knows it.
#[derive(Clone)]
pub struct Addressed {
    pub host: String,
    pub secure: bool,
}

pub fn text<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok()
}

pub async fn identify(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Reply {
    let (headers, network) = (request.headers(), &site.network);
    let forwarded = |name| {
        text(headers, name)
            .filter(|_| network.trusts(peer.ip()))?
            .rsplit(',')
            .next()
            .map(str::trim)
    };
    let host = forwarded("x-forwarded-host")
        .or(text(headers, "host"))
        .unwrap_or_default()
        .to_lowercase();
    if request.uri().path() != "/health" && !network.answers_to(&host) {
        let message = format!(
            "Stoa does not answer to the name {host}. If that is yours, add it to --allowed-hosts."
        );
        return Err(Error::forbidden(message).into());
    }
    let addressed = Addressed {
        host,
        secure: forwarded("x-forwarded-proto") == Some("https"),
    };
    let browser = browser_of(text(headers, header::USER_AGENT.as_str()).unwrap_or_default());
    let visitor = Visitor {
        address: network.client_of(peer.ip(), headers),
        browser,
    };
    request.extensions_mut().insert(addressed);
    request.extensions_mut().insert(visitor);
    Ok(next.run(request).await)
}

impl Network {
    fn trusts(&self, address: IpAddr) -> bool {
        self.proxies
            .iter()
            .any(|proxy| proxy.contains(&address.to_canonical()))
    }

    /// Another site can point a name of its own at this machine, but cannot make a page's origin a bare address.
    fn answers_to(&self, host: &str) -> bool {
        host.parse::<Authority>().is_ok_and(|authority| {
            let name = authority.host().trim_end_matches('.');
            name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
                || name == "localhost"
                || self.hosts.iter().any(|allowed| allowed == name)
        })
    }

    /// Each proxy adds the address that it heard from, so only the end of the list can be believed.
    fn client_of(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers
            .get_all("x-forwarded-for")
            .iter()
            .map(|line| line.to_str().unwrap_or_default());
        let (mut hops, mut client) = (lines.flat_map(|line| line.split(',')).rev(), peer);
        while let Some(hop) = hops
            .next()
            .and_then(|hop| hop.trim().parse().ok())
            .filter(|_| self.trusts(client))
        {
            client = hop;
        }
        client.to_canonical()
    }
}

/// Enough to know one's own device by. Each list goes from the particular to the general.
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
    format!(
        "{}{}",
        browser.unwrap_or("Another program"),
        system
            .map(|system| format!(" on {system}"))
            .unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn nothing_that_a_client_forwards_is_believed(claimed in "(127[.]0[.]0[.]1|::1|192[.]0[.]2[.]9|[ -~]|, ){0,8}") {
            let network = Network { proxies: vec!["127.0.0.1/32".parse().unwrap()], hosts: Vec::new() };
            let (proxy, client) = (IpAddr::from([127, 0, 0, 1]), IpAddr::from([192, 0, 2, 1]));
            let headers = |list: String| HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), list.parse().unwrap())]);
            prop_assert_eq!(network.client_of(proxy, &headers(format!("{claimed}, {client}"))), client);
            prop_assert_eq!(network.client_of(client, &headers(claimed)), client);
        }
    }
}
