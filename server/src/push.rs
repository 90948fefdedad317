//! Posts pushes to browsers' push services.
//!
//! Any member can name an endpoint. So it has to be public, by its address and by each that its name
//! resolves to, and no redirect is followed.

use std::{
    error::Error,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use futures::future::BoxFuture;
use ip_network::IpNetwork;
use reqwest::{
    Client, Response, StatusCode, Url,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect,
};
use stoa_engine::push::{Courier, Parcel, Undelivered};
use stoa_model::Result;
use tokio::sync::OnceCell;

const TIMEOUT: Duration = Duration::from_secs(10);
/// The waits before the second and the third try.
const RETRY_AFTER: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(5)];
const MAX_ENDPOINT_BYTES: usize = 2000;

pub struct HttpCourier {
    /// The origin of a service that the owner vouches for.
    own_origin: Option<String>,
    /// Each is made at its first use, since that loads the system's certificates.
    public_client: OnceCell<Client>,
    own_client: OnceCell<Client>,
}

impl HttpCourier {
    pub fn new(own_origin: Option<String>) -> Self {
        Self {
            own_origin,
            public_client: OnceCell::new(),
            own_client: OnceCell::new(),
        }
    }

    fn is_own(&self, endpoint: &str) -> bool {
        let origin = Url::parse(endpoint).map(|url| url.origin().ascii_serialization());
        origin.is_ok_and(|origin| Some(origin) == self.own_origin)
    }

    async fn client_for(&self, endpoint: &str) -> reqwest::Result<&Client> {
        let builder = crate::outbound::client_builder()
            .timeout(TIMEOUT)
            .redirect(redirect::Policy::none())
            .no_proxy();
        let (client, builder) = if self.is_own(endpoint) {
            (&self.own_client, builder)
        } else {
            (&self.public_client, builder.dns_resolver(PublicOnly))
        };
        client.get_or_try_init(async || builder.build()).await
    }

    async fn post_once(&self, parcel: Parcel) -> reqwest::Result<Response> {
        let client = self.client_for(&parcel.endpoint).await?;
        let request = client
            .post(parcel.endpoint)
            .header("authorization", parcel.authorization)
            .header("content-encoding", "aes128gcm")
            .header("content-type", "application/octet-stream")
            .header("ttl", parcel.seconds_to_live)
            .header("urgency", if parcel.is_urgent { "high" } else { "normal" });
        request.body(parcel.body).send().await
    }

    /// It tries again only when the service has surely not taken the push, so none arrives twice.
    async fn post_patiently(&self, parcel: Parcel) -> Result<(), Undelivered> {
        self.check(&parcel.endpoint)
            .map_err(|refusal| Undelivered::Failed(refusal.message))?;
        let mut waits = RETRY_AFTER.into_iter();
        loop {
            let (cause, may_repeat) = match self
                .post_once(parcel.clone())
                .await
                .map(|reply| reply.status())
            {
                Ok(status) if status.is_success() => return Ok(()),
                Ok(StatusCode::NOT_FOUND | StatusCode::GONE) => return Err(Undelivered::Gone),
                Ok(status) => {
                    let is_busy = matches!(
                        status,
                        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE
                    );
                    (format!("it answered {status}"), is_busy)
                }
                Err(error) => {
                    let may_repeat = error.is_connect();
                    // The endpoint is a secret, and stays out of the log.
                    (root_cause(&error.without_url()), may_repeat)
                }
            };
            match waits.next().filter(|_| may_repeat) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return Err(Undelivered::Failed(cause)),
            }
        }
    }
}

impl Courier for HttpCourier {
    fn check(&self, endpoint: &str) -> Result<()> {
        let is_allowed =
            self.is_own(endpoint) || Url::parse(endpoint).is_ok_and(|url| may_be_public(&url));
        if !is_allowed || endpoint.len() > MAX_ENDPOINT_BYTES {
            return Err(errors::endpoint_not_public());
        }
        Ok(())
    }

    fn post(&self, parcel: Parcel) -> BoxFuture<'_, Result<(), Undelivered>> {
        Box::pin(self.post_patiently(parcel))
    }
}

fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Whether it is HTTPS at a name that the public DNS could have, or at a public address.
fn may_be_public(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let is_public_host = match host.trim_matches(['[', ']']).parse() {
        Ok(address) => is_public(address),
        Err(_) => {
            let top = host.trim_end_matches('.').rsplit_once('.');
            top.is_some_and(|(_, top)| !matches!(top, "localhost" | "local" | "internal"))
        }
    };
    url.scheme() == "https"
        && url.username().is_empty()
        && url.password().is_none()
        && is_public_host
}

fn is_public(address: IpAddr) -> bool {
    let address = address.to_canonical();
    let is_unicast = match address {
        IpAddr::V4(address) => !address.is_multicast(),
        // Outside 2000::/3 are, among others, the addresses that are translated to IPv4.
        IpAddr::V6(address) => address.segments()[0] >> 13 == 1,
    };
    is_unicast && IpNetwork::from(address).is_global()
}

/// The system's resolver, for names that lead only to public addresses.
struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let public: Vec<SocketAddr> = found.filter(|each| is_public(each.ip())).collect();
            if public.is_empty() {
                return Err(format!("{} has no public address", name.as_str()).into());
            }
            Ok(Box::new(public.into_iter()) as Addrs)
        })
    }
}

mod errors {
    stoa_model::errors! {
        Invalid endpoint_not_public() = "A push endpoint must be a public HTTPS address.";
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_is_public_https_or_at_the_owners_own_service() {
        let courier = HttpCourier::new(Some("http://127.0.0.1:9".to_owned()));
        let allowed = [
            "https://push.example.com/a",
            "https://[2606:4700::1]/a",
            "http://127.0.0.1:9/a",
        ];
        let refused = [
            "http://push.example.com/a",
            "https://user@push.example.com/a",
            "https://localhost./a",
            "https://router/a",
            "https://a.localhost/",
            "https://2130706433/",
            "https://10.0.0.1/",
            "https://100.64.0.1/",
            "https://169.254.0.1/",
            "https://[::1]/",
            "https://[::ffff:192.168.0.1]/",
            "https://[64:ff9b::a00:1]/",
            "https://[fd00::1]/",
            "http://127.0.0.1:90/a",
            "",
        ];

        for endpoint in allowed.iter().chain(&refused) {
            assert_eq!(
                courier.check(endpoint).is_ok(),
                allowed.contains(endpoint),
                "{endpoint}"
            );
        }
    }

    #[tokio::test]
    async fn a_name_that_leads_to_this_machine_is_not_resolved() {
        let refusal = PublicOnly.resolve("localhost".parse().unwrap()).await.err();

        assert_eq!(
            refusal.unwrap().to_string(),
            "localhost has no public address"
        );
    }
}
