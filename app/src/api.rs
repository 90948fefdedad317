//! What every server function shares: its error, and the way to a `Scope`.

use std::ops::Deref;

use futures::{Sink, Stream};
use leptos::server_fn::{
    Bytes,
    client::{Client, browser::BrowserClient},
    codec::JsonEncoding,
    error::{FromServerFnError, ServerFnErrorErr},
    request::browser::BrowserRequest,
    response::browser::BrowserResponse,
};
use serde::{Deserialize, Serialize};
pub use stoa_endpoint::endpoint;
use stoa_model::Error;

use crate::{errors, i18n};

/// The result of a call to the server.
pub type Answer<Value> = Result<Value, Failure>;

/// An [`Error`] that Leptos can carry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure(Error);

impl Failure {
    pub fn offline() -> Self {
        errors::stoa_unreachable().into()
    }
}

impl Deref for Failure {
    type Target = Error;

    fn deref(&self) -> &Error {
        &self.0
    }
}

impl From<Error> for Failure {
    fn from(mut error: Error) -> Self {
        // In the browser it is one of the page's own. The server translates its own as it sends them.
        if !cfg!(feature = "ssr") {
            error.message = i18n::message(&error);
        }
        Self(error)
    }
}

impl FromServerFnError for Failure {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        match error {
            ServerFnErrorErr::Args(cause) | ServerFnErrorErr::MissingArg(cause) => {
                Self(errors::bad_function_arguments(cause))
            }
            ServerFnErrorErr::Deserialization(cause) if cfg!(feature = "ssr") => {
                Self::from_server_fn_error(ServerFnErrorErr::Args(cause))
            }
            // An answer that is not Stoa's comes from a proxy that could not reach it.
            _ if cfg!(feature = "hydrate") => Self::offline(),
            other => Self(errors::function_call_failed(other)),
        }
    }
}

/// Leptos' client for server functions, with the page's locale on each request.
pub struct PageClient;

impl Client<Failure> for PageClient {
    type Request = BrowserRequest;
    type Response = BrowserResponse;

    fn send(request: BrowserRequest) -> impl Future<Output = Answer<BrowserResponse>> + Send {
        if let Some(tag) = i18n::tag_for_server() {
            request.headers().set(i18n::LOCALE_HEADER, &tag);
        }
        <BrowserClient as Client<Failure>>::send(request)
    }

    fn open_websocket(
        path: &str,
    ) -> impl Future<
        Output = Answer<(
            impl Stream<Item = Result<Bytes, Bytes>> + Send + 'static,
            impl Sink<Bytes> + Send + 'static,
        )>,
    > + Send {
        <BrowserClient as Client<Failure>>::open_websocket(path)
    }

    fn spawn(future: impl Future<Output = ()> + Send + 'static) {
        <BrowserClient as Client<Failure>>::spawn(future);
    }
}

#[cfg(feature = "ssr")]
pub use server::*;

#[cfg(feature = "ssr")]
mod server {
    use schemars::{JsonSchema, Schema, SchemaGenerator};
    use stoa_engine::{Caller, Level, Scope, accounts::Owner, conversation::Conversation};
    pub use stoa_engine::{Chat, Read};
    use stoa_model::{ConversationId, Error, ProfileName, Result};

    /// A server function, as the OpenAPI description needs it. [`super::endpoint`] makes each.
    pub struct Endpoint {
        pub name: &'static str,
        pub about: &'static str,
        pub request: fn(&mut SchemaGenerator) -> Schema,
        pub reply: fn(&mut SchemaGenerator) -> Schema,
    }

    inventory::collect!(Endpoint);

    /// Names the type of what a function returns when it succeeds.
    pub trait Answered {
        type Reply: JsonSchema;
    }

    impl<Reply: JsonSchema> Answered for super::Answer<Reply> {
        type Reply = Reply;
    }

    impl Endpoint {
        pub const fn new<Request: JsonSchema, Answer: Answered>(
            name: &'static str,
            about: &'static str,
        ) -> Self {
            Self {
                name,
                about,
                request: Request::json_schema,
                reply: SchemaGenerator::subschema_for::<Answer::Reply>,
            }
        }

        pub fn all() -> impl Iterator<Item = &'static Self> {
            inventory::iter::<Self>.into_iter()
        }
    }

    pub fn caller() -> Result<Caller> {
        leptos::prelude::use_context().ok_or_else(Error::signed_out)
    }

    pub fn owner() -> Result<Owner> {
        caller()?.as_owner()
    }

    /// The caller's scope in a profile. Its level is inferred from the function that is given it.
    pub async fn scope<L: Level>(profile: &ProfileName) -> Result<Scope<L>> {
        caller()?.scope(profile).await
    }

    pub async fn conversation<L: Level>(
        profile: &ProfileName,
        id: &ConversationId,
    ) -> Result<Conversation<L>> {
        stoa_engine::conversation::open(&scope(profile).await?, id).await
    }
}
