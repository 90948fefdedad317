//! The server functions that sign a profile in to a provider or to an MCP server.

use stoa_model::{ProfileName, SignIn, SignInTarget};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::api::{Failure, endpoint};

/// Returns once the person has something to do, or it has failed.
#[endpoint("begin_sign_in")]
pub async fn begin_sign_in(profile: ProfileName, to: SignInTarget) -> Result<SignIn, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::sign_in::begin(&scope, to).await?)
}

/// The sign-in to a provider that is under way, if any.
#[endpoint("read_sign_in")]
pub async fn read_sign_in(profile: ProfileName) -> Result<Option<SignIn>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::sign_in::current(&scope))
}

/// Gives the sign-in the code that the provider showed.
#[endpoint("paste_sign_in_code")]
pub async fn paste_sign_in_code(profile: ProfileName, code: String) -> Result<SignIn, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::sign_in::paste(&scope, &code).await?)
}

/// Ends the sign-in that is under way.
#[endpoint("cancel_sign_in")]
pub async fn cancel_sign_in(profile: ProfileName) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    stoa_engine::sign_in::cancel(&scope);
    Ok(())
}

/// Removes a profile's stored sign-in.
#[endpoint("sign_out_of")]
pub async fn sign_out_of(profile: ProfileName, from: SignInTarget) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::sign_in::sign_out(&scope, &from).await?)
}
