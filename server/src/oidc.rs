//! OpenID Connect: the authorization code flow with PKCE, against one provider.

use std::{collections::BTreeMap, error::Error as StdError, time::Duration};

use futures::future::BoxFuture;
use openidconnect::{
    AdditionalClaims, AsyncHttpClient, AuthType, AuthorizationCode, ClientId, ClientSecret,
    CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken,
    IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
    StandardClaims, TokenResponse, UserInfoClaims,
    core::{
        CoreAuthPrompt, CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim,
        CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stoa_engine::accounts::Identity;
use stoa_model::{Error, Result};
use url::{Host, Url};

use crate::{errors, options::variable};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_NAME_CHARS: usize = 200;

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;
type TokenWithGroups = IdToken<
    OtherClaims,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm,
>;

/// The claims that the standard does not name. The groups are among them.
#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    all: BTreeMap<String, Value>,
}

impl AdditionalClaims for OtherClaims {}

pub struct Provider {
    /// What the sign-in page calls it.
    pub name: String,
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    scopes: Option<String>,
    groups_claim: String,
}

/// What Stoa must remember while a person is at the provider.
pub struct Departure {
    pub state: CsrfToken,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
    callback: RedirectUrl,
}

impl Provider {
    /// The provider that the `STOA_OIDC_*` variables name, if they name one.
    pub fn from_environment() -> Result<Option<Self>> {
        let setting = |name| variable(name).map(|value| value.trim().to_owned());
        let (issuer, client_id) =
            match (setting("STOA_OIDC_ISSUER"), setting("STOA_OIDC_CLIENT_ID")) {
                (Some(issuer), Some(client_id)) => (issuer, client_id),
                (None, None) => return Ok(None),
                _ => return Err(errors::oidc_half_set_up()),
            };
        let parsed = IssuerUrl::new(issuer.clone()).ok();
        let parsed = parsed.filter(|issuer| is_private(issuer.url()));
        let issuer = parsed.ok_or_else(|| errors::oidc_issuer_unusable(issuer))?;
        let host = issuer.url().host_str().unwrap_or_default().to_owned();
        Ok(Some(Self {
            name: setting("STOA_OIDC_NAME").unwrap_or(host),
            issuer,
            client_id: ClientId::new(client_id),
            client_secret: setting("STOA_OIDC_CLIENT_SECRET").map(ClientSecret::new),
            scopes: setting("STOA_OIDC_SCOPES"),
            groups_claim: setting("STOA_OIDC_GROUPS_CLAIM").unwrap_or_else(|| "groups".to_owned()),
        }))
    }

    /// The address at which a person signs in. They come back to `callback`. With `again`, the
    /// provider asks who they are even if it knows.
    pub async fn depart(&self, callback: String, again: bool) -> Result<(Url, Departure)> {
        let metadata = self.discover(&Http::new()?).await?;
        let offered = metadata.scopes_supported().cloned().unwrap_or_default();
        let scopes = match &self.scopes {
            Some(scopes) => scopes,
            None if offered.iter().any(|scope| **scope == "groups") => "profile email groups",
            None => "profile email",
        };
        let scopes = scopes
            .split([' ', ','])
            .filter(|scope| !["", "openid"].contains(scope));
        let callback = RedirectUrl::new(callback).map_err(failed)?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let client = self.client(metadata, callback.clone());
        let mut request = client
            .authorize_url(
                CoreAuthenticationFlow::AuthorizationCode,
                CsrfToken::new_random,
                Nonce::new_random,
            )
            .add_scopes(scopes.map(|scope| Scope::new(scope.to_owned())))
            .set_pkce_challenge(challenge);
        if again {
            request = request.add_prompt(CoreAuthPrompt::Login);
        }
        let (address, state, nonce) = request.url();
        let departure = Departure {
            state,
            nonce,
            verifier,
            callback,
        };
        Ok((address, departure))
    }

    /// Exchanges the code that a person came back with, and verifies the ID token.
    pub async fn identify(&self, departure: Departure, code: String) -> Result<Identity> {
        let http = Http::new()?;
        // The keys are fetched for each sign-in, so a rotation needs no restart.
        let client = self.client(self.discover(&http).await?, departure.callback);
        let exchange = client.exchange_code(AuthorizationCode::new(code));
        let exchange = exchange
            .map_err(failed)?
            .set_pkce_verifier(departure.verifier);
        let tokens = exchange.request_async(&http).await.map_err(failed)?;
        let id_token = tokens.id_token().ok_or_else(errors::oidc_no_id_token)?;
        let id_token: TokenWithGroups = id_token.to_string().parse().map_err(failed)?;
        let verifier = client
            .id_token_verifier()
            .set_other_audience_verifier_fn(|_| true);
        let claims = id_token
            .claims(&verifier, &departure.nonce)
            .map_err(failed)?;
        // Some providers add audiences. The token must then say that it was issued to Stoa.
        if claims.audiences().len() > 1 && claims.authorized_party() != Some(&self.client_id) {
            return Err(errors::oidc_no_id_token());
        }
        let subject = claims.subject().clone();
        let mut groups = self.groups_in(claims.additional_claims());
        let mut name = claims.preferred_username().map(|name| name.to_string());
        name = name.or_else(|| claims.email().map(|email| email.to_string()));
        // Many providers keep these out of the token.
        if (groups.is_none() || name.is_none())
            && let Ok(request) =
                client.user_info(tokens.access_token().clone(), Some(subject.clone()))
        {
            let info: UserInfoClaims<OtherClaims, CoreGenderClaim> =
                request.request_async(&http).await.map_err(failed)?;
            groups = groups.or_else(|| self.groups_in(info.additional_claims()));
            name = name.or_else(|| name_in(info.standard_claims()));
        }
        let name = name.unwrap_or_else(|| subject.to_string());
        Ok(Identity {
            issuer: self.issuer.to_string(),
            subject: subject.to_string(),
            name: name.chars().take(MAX_NAME_CHARS).collect(),
            groups: groups.unwrap_or_default(),
        })
    }

    async fn discover(&self, http: &Http) -> Result<CoreProviderMetadata> {
        let discovery = CoreProviderMetadata::discover_async(self.issuer.clone(), http);
        discovery.await.map_err(failed)
    }

    fn client(&self, metadata: CoreProviderMetadata, callback: RedirectUrl) -> Client {
        let auth_type = match metadata.token_endpoint_auth_methods_supported() {
            Some(methods) if !methods.contains(&CoreClientAuthMethod::ClientSecretBasic) => {
                AuthType::RequestBody
            }
            _ => AuthType::BasicAuth,
        };
        let (id, secret) = (self.client_id.clone(), self.client_secret.clone());
        CoreClient::from_provider_metadata(metadata, id, secret)
            .set_auth_type(auth_type)
            .set_redirect_uri(callback)
    }

    /// The claim's name may be a path with dots, as `realm_access.roles` is.
    fn groups_in(&self, claims: &OtherClaims) -> Option<Vec<String>> {
        let by_path = || {
            let mut steps = self.groups_claim.split('.');
            let first = claims.all.get(steps.next()?)?;
            steps.try_fold(first, |value, step| value.get(step))
        };
        let groups = match claims.all.get(&self.groups_claim).or_else(by_path)? {
            Value::Array(groups) => groups.as_slice(),
            group => std::slice::from_ref(group),
        };
        Some(
            groups
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect(),
        )
    }
}

fn name_in(claims: &StandardClaims<CoreGenderClaim>) -> Option<String> {
    let username = claims.preferred_username().map(|name| name.to_string());
    username.or_else(|| claims.email().map(|email| email.to_string()))
}

/// Whether nobody between here and there can read or change what is sent.
fn is_private(address: &Url) -> bool {
    let is_loopback = match address.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    address.scheme() == "https" || (address.scheme() == "http" && is_loopback)
}

/// The library's errors say little by themselves, so their sources are added.
fn failed(error: impl StdError) -> Error {
    let sources = std::iter::successors(error.source(), |error| (*error).source());
    let causes: String = sources.map(|source| format!(": {source}")).collect();
    errors::oidc_failed(format!("{error}{causes}"))
}

/// Carries the library's requests. It follows no redirect, which could take the secret elsewhere.
struct Http(reqwest::Client);

impl Http {
    fn new() -> Result<Self> {
        let builder = crate::outbound::client_builder().timeout(TIMEOUT);
        let client = builder.redirect(reqwest::redirect::Policy::none()).build();
        client.map(Self).map_err(failed)
    }
}

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = reqwest::Error;
    type Future = BoxFuture<'c, reqwest::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let answer = self.0.execute(request.try_into()?).await?;
            let mut response = HttpResponse::default();
            *response.status_mut() = answer.status();
            *response.headers_mut() = answer.headers().clone();
            *response.body_mut() = answer.bytes().await?.into();
            Ok(response)
        })
    }
}
