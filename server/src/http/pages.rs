//! Renders a page whole on the server, so that it can be read before the WebAssembly arrives.

use axum::{
    Extension,
    extract::{Request, State},
    response::{IntoResponse, Redirect},
};
use leptos::prelude::provide_context;
use stoa_app::Boot;
use stoa_engine::Caller;
use stoa_i18n::Locale;
use stoa_model::{HermesState, Overview};

use super::{HttpResult, Site, assets};
use crate::errors;

/// Redirects to the first profile that has a model. Nothing remembers a profile, so it is always
/// the same one.
pub async fn home(State(site): State<Site>, Extension(caller): Extension<Caller>) -> HttpResult {
    let profiles = stoa_engine::overview::get(&caller).await?.profiles;
    let first = profiles
        .iter()
        .find(|card| card.model.is_some())
        .or(profiles.first());
    let page = match first {
        Some(card) => format!("/p/{}", card.name),
        None => "/settings/account".to_owned(),
    };
    Ok(Redirect::to(&format!("{}{page}", site.base)).into_response())
}

/// The path pattern of each of the app's pages.
pub fn paths() -> Vec<String> {
    let overview = Overview {
        profiles: Vec::new(),
        hermes: HermesState::Ready,
        private_hermes: false,
        demo: false,
        person: String::new(),
    };
    let boot = Boot {
        base: String::new(),
        build: String::new(),
        overview,
        now: 0.0,
    };
    let pages = leptos_axum::generate_route_list(move || {
        provide_context(boot.clone());
        stoa_app::App()
    });
    pages.iter().map(|page| page.path().to_owned()).collect()
}

pub async fn render(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    Extension(locale): Extension<Locale>,
    mut request: Request,
) -> HttpResult {
    let boot = Boot {
        base: site.base.to_string(),
        build: assets::BUILD.to_owned(),
        overview: stoa_engine::overview::get(&caller).await?,
        now: stoa_hermes::now(),
    };
    let with_base = format!("{}{}", site.base, request.uri()).parse();
    *request.uri_mut() = with_base.map_err(|_| errors::page_address_too_long())?;
    let context = move || {
        provide_context(caller.clone());
        provide_context(locale);
    };
    let document = move || stoa_app::document(boot.clone());
    let handler = leptos_axum::render_app_async_with_context(context, document);
    Ok(handler(request).await)
}
