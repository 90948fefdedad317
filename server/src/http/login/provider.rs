//! The way to the OpenID provider, and back.

use axum::{
    extract::Query,
    http::HeaderMap,
    response::{IntoResponse, Redirect},
};
use serde::Deserialize;
use stoa_engine::accounts::{Claim, SINGLE_SIGN_ON_SECONDS, Tickets};
use stoa_model::{Error, Result};

use super::{Attempt, Guest};
use crate::{
    errors,
    http::HttpResult,
    oidc::{Departure, Provider},
};

const TRIP_SECONDS: u64 = 600;
/// The end of the name of the cookie that ties a trip to the browser that began it.
const TRIP_COOKIE: &str = "_oidc";
/// The same for the cookie that ties the link on an invitation's page to the browser that shows it.
pub const JOIN_COOKIE: &str = "_join";

pub struct Trip {
    departure: Departure,
    claim: Claim,
    next: String,
}

pub type Trips = Tickets<Trip, TRIP_SECONDS>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Start {
    next: String,
    invitation: Option<String>,
    nonce: String,
    /// Has the provider ask who they are, even if it knows.
    again: bool,
    link: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Callback {
    state: String,
    code: String,
    error: Option<String>,
    error_description: Option<String>,
}

impl Guest {
    /// Shows an error on the page from which they set out.
    async fn turn_back(&self, claim: &Claim, attempt: &Attempt, error: Error) -> HttpResult {
        match claim {
            Claim::None => self.sign_in_page(attempt, Some(error)).await,
            Claim::Invitation(token) => Ok(self.join_page(token, Some(error)).await),
            Claim::Link(_) => Ok(self.not_linked_page(error)),
        }
    }

    fn provider(&self) -> Result<&Provider> {
        self.site
            .provider
            .as_deref()
            .ok_or_else(errors::oidc_not_set_up)
    }
}

/// It is a link and not a form, because a page's `form-action` also holds for redirects.
pub async fn start(guest: Guest, headers: HeaderMap, Query(start): Query<Start>) -> HttpResult {
    let is_from_own_page = guest.site.cookie(JOIN_COOKIE, &headers) == Some(start.nonce);
    let claim = match (start.invitation, start.link) {
        // Or a link could tie its reader's identity, with its groups, to someone else's account.
        (Some(token), _) if !is_from_own_page => {
            let error = errors::oidc_trip_unknown();
            return Ok(guest.join_page(&token, Some(error)).await);
        }
        (Some(token), _) => Claim::Invitation(token),
        (None, Some(token)) => Claim::Link(token),
        (None, None) => Claim::None,
    };
    let attempt = Attempt::going_to(start.next);
    let scheme = if guest.origin.secure { "https" } else { "http" };
    let (host, base) = (&guest.origin.host, &guest.site.base);
    let callback = format!("{scheme}://{host}{base}/login/oidc/callback");
    let (address, departure) =
        match async { guest.provider()?.depart(callback, start.again).await }.await {
            Ok(departing) => departing,
            Err(error) => return guest.turn_back(&claim, &attempt, error).await,
        };
    let token = guest.site.trips.issue(Trip {
        departure,
        claim,
        next: attempt.next,
    });
    let cookie = guest
        .site
        .set_cookie(TRIP_COOKIE, &token, TRIP_SECONDS as i64, &guest.origin);
    Ok((cookie, Redirect::to(address.as_str())).into_response())
}

pub async fn callback(
    guest: Guest,
    headers: HeaderMap,
    Query(callback): Query<Callback>,
) -> HttpResult {
    let token = guest.site.cookie(TRIP_COOKIE, &headers).unwrap_or_default();
    let trip = guest.site.trips.take(&token);
    let Some(trip) = trip.filter(|trip| *trip.departure.state.secret() == callback.state) else {
        let error = errors::oidc_trip_unknown();
        return guest.sign_in_page(&Attempt::default(), Some(error)).await;
    };
    let attempt = Attempt::going_to(trip.next.clone());
    let claim = trip.claim.clone();
    match sign_in(&guest, trip, callback).await {
        Ok(secret) => {
            Ok(guest.redirect_with_cookie(&secret, SINGLE_SIGN_ON_SECONDS, attempt.next()))
        }
        Err(error) => guest.turn_back(&claim, &attempt, error).await,
    }
}

async fn sign_in(guest: &Guest, trip: Trip, callback: Callback) -> Result<String> {
    if let Some(error) = callback.error {
        return Err(errors::oidc_refused(
            callback.error_description.unwrap_or(error),
        ));
    }
    let identity = guest
        .provider()?
        .identify(trip.departure, callback.code)
        .await?;
    let engine = &guest.site.engine;
    engine
        .sign_in_with_identity(identity, trip.claim, &guest.visitor)
        .await
}
