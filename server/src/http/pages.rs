//! Renders a page whole on the server, so that it can be read before the WebAssembly arrives.

use axum::{
    Extension,
    extract::{Request, State},
    response::{IntoResponse, Redirect},
};
use leptos::prelude::provide_context;
use stoa_app::{Assets, Boot};
use stoa_engine::Caller;
use stoa_model::{Error, ProfileName};

use super::{Reply, Site, assets};

/// Nothing remembers a profile, so this always leads to the same one: the first that has a model.
pub async fn home(State(site): State<Site>, Extension(caller): Extension<Caller>) -> Reply {
    let ready = caller.overview().await?.profiles.into_iter().find(|card| card.model.is_some());
    let profile = ready.map_or_else(ProfileName::of_root, |card| card.name);
    Ok(Redirect::to(&format!("{}/p/{profile}", site.base)).into_response())
}

pub async fn render(State(site): State<Site>, Extension(caller): Extension<Caller>, mut request: Request) -> Reply {
    let boot = Boot { base: site.base.to_string(), overview: caller.overview().await?, now: stoa_hermes::now() };
    let with_base = format!("{}{}", site.base, request.uri()).parse();
    *request.uri_mut() = with_base.map_err(|_| Error::invalid("That address is too long."))?;
    let assets = Assets { style: assets::STYLE.name, script: assets::SCRIPT.name, wasm: assets::WASM.name };
    let context = move || provide_context(caller.clone());
    Ok(leptos_axum::render_app_async_with_context(context, move || stoa_app::document(boot.clone(), assets))(request)
        .await)
}
