//! The server functions that sign a profile in to a provider or to an MCP server.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{ProfileName, SignIn, SignInTarget};

use crate::api::Failure;
#[cfg(feature = "ssr")]
use crate::api::scope;

/// Returns once the person has something to do, or it has failed.
#[server(endpoint = "begin_sign_in", input = Json)]
pub async fn begin_sign_in(profile: ProfileName, to: SignInTarget) -> Result<SignIn, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::sign_in::begin(&scope, to).await?)
}

#[server(endpoint = "read_sign_in", input = Json)]
pub async fn read_sign_in(profile: ProfileName) -> Result<Option<SignIn>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::sign_in::current(&scope))
}

#[server(endpoint = "paste_sign_in_code", input = Json)]
pub async fn paste_sign_in_code(profile: ProfileName, code: String) -> Result<SignIn, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::sign_in::paste(&scope, &code).await?)
}

#[server(endpoint = "cancel_sign_in", input = Json)]
pub async fn cancel_sign_in(profile: ProfileName) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    stoa_engine::sign_in::cancel(&scope);
    Ok(())
}

#[server(endpoint = "sign_out_of", input = Json)]
pub async fn sign_out_of(profile: ProfileName, from: SignInTarget) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::sign_in::sign_out(&scope, &from).await?)
}
