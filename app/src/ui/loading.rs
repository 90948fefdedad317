//! Fetches what a page shows, on the server for the first page and in the browser afterwards.

use std::sync::Arc;

use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use stoa_model::ErrorCode;

use super::{TopBar, button, empty, icons};
use crate::i18n::{self, t};
use crate::{
    api::{Answer, Failure},
    frame::Frame,
    json,
};

/// A value that the server can render and hand to the browser with the page.
pub trait ResourceValue:
    Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

impl<Value: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> ResourceValue
    for Value
{
}

pub type ShowFailure = fn(Failure, Option<Callback<()>>) -> AnyView;

/// Fetches the value for a key and shows it. `show` gets the key with its value, so a view never
/// mixes one address's data with another's name. The old view stays until the new value is there.
/// It is fetched again when the person's access changes, so nothing outstays a grant.
pub fn loaded<
    Key: ResourceValue,
    Value: ResourceValue,
    Fetch: Future<Output = Answer<Value>> + Send + 'static,
>(
    key: impl Fn() -> Answer<Key> + Send + Sync + 'static,
    fetch: impl Fn(Key) -> Fetch + Send + Sync + 'static,
    show: impl Fn(Key, Value) -> AnyView + Send + Sync + 'static,
    show_failure: ShowFailure,
) -> AnyView {
    let show = Arc::new(show);
    let access_changes = Frame::get().access_changes;
    let source = move || (key(), access_changes.get());
    let fetch_with_key = move |(key, _): (Answer<Key>, _)| {
        let fetching = key.map(|key| (key.clone(), fetch(key)));
        async move {
            let (key, value) = fetching?;
            let value = value.await;
            #[cfg(feature = "ssr")]
            let value = i18n::replies::translated(value);
            Ok((key, value?))
        }
    };
    let resource = Resource::<_, json::Codec>::new_with_options(source, fetch_with_key, false);
    let retry = Callback::new(move |()| resource.refetch());
    let content = move || {
        let show = show.clone();
        resource
            .get()
            .map(|result: Answer<(Key, Value)>| match result {
                Ok((key, value)) => anew(move || show(key.clone(), value.clone())),
                Err(failure) => show_failure(failure, Some(retry)),
            })
    };
    transition(Box::new(content))
}

/// Fetches a value in the browser alone, and again whenever a signal that `fetch` reads changes.
pub fn fetched<
    Value: PartialEq + Send + Sync + 'static,
    Fetch: Future<Output = Answer<Value>> + 'static,
>(
    fetch: impl Fn() -> Fetch + 'static,
) -> RwSignal<Option<Answer<Value>>> {
    let value = RwSignal::new(None);
    let latest = StoredValue::new(0);
    Effect::new(move || {
        let fetching = fetch();
        let own = latest.get_value() + 1;
        latest.set_value(own);
        leptos::task::spawn_local(async move {
            let fresh = Some(fetching.await);
            if latest.try_get_value() == Some(own) && value.with_untracked(|shown| *shown != fresh)
            {
                value.set(fresh);
            }
        });
    });
    value
}

/// Shows what [`fetched`] holds, or that it is loading or has failed.
pub fn when_loaded<Value: Clone + Send + Sync + 'static>(
    value: RwSignal<Option<Answer<Value>>>,
    show: impl Fn(Value) -> AnyView + Send + 'static,
) -> AnyView {
    (move || match value.get() {
        None => spinner(),
        Some(Ok(value)) => show(value),
        Some(Err(failure)) => super::problem(Signal::stored(Some(failure.message.clone()))),
    })
    .into_any()
}

fn transition(content: Box<dyn Fn() -> Option<AnyView> + Send + Sync>) -> AnyView {
    view! { <Transition fallback=spinner>{move || content()}</Transition> }.into_any()
}

/// A view that is built afresh where Leptos would patch the last one, whose elements hold the last
/// one's state.
pub fn anew(view: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let view: Box<dyn Fn() -> AnyView + Send + Sync> = Box::new(view);
    (move || untrack(&view)).into_any()
}

pub fn spinner() -> AnyView {
    view! {
        <div class="loading" role="progressbar" aria-label=t!("Loading")>
            <span class="spinner"></span>
        </div>
    }
    .into_any()
}

/// Says why something could not be loaded, and offers to try again.
pub fn failed(failure: Failure, retry: Option<Callback<()>>) -> AnyView {
    let frame = Frame::get();
    let code = failure.code;
    Effect::new(move || {
        if code == ErrorCode::Unauthorized {
            frame.sign_in_again();
        }
    });
    // A profile that was not there may have been made, or granted.
    let profiles = Memo::new(move |_| frame.overview.with(|overview| overview.profiles.len()));
    Effect::new(move |before: Option<usize>| {
        let count = profiles.get();
        if let Some(retry) = retry
            && before.is_some_and(|before| before < count)
        {
            retry.run(());
        }
        count
    });
    let title = if code == ErrorCode::NotFound {
        t!("Not found")
    } else {
        t!("This could not be loaded")
    };
    // On the server, the page's own errors are still in English.
    let message = if cfg!(feature = "ssr") {
        i18n::message(&failure)
    } else {
        failure.message.clone()
    };
    let retry = retry
        .filter(|_| code != ErrorCode::NotFound)
        .map(|retry| button("button", t!("Try again"), move || retry.run(())));
    view! {
        <div class="failed" role="alert">
            {empty(icons::LuCircleAlert, title, message)}
            {retry}
        </div>
    }
    .into_any()
}

/// Shows a failure as a whole page. On the server it also sets the status of the response.
pub fn failed_page(failure: Failure, retry: Option<Callback<()>>) -> AnyView {
    #[cfg(feature = "ssr")]
    if let (Some(response), Ok(status)) = (
        use_context::<leptos_axum::ResponseOptions>(),
        failure.code.status().try_into(),
    ) {
        response.set_status(status);
    }
    view! {
        <TopBar title="Stoa" />
        <div class="page">{failed(failure, retry)}</div>
    }
    .into_any()
}

/// What [`fetched`] holds, or the default while it is loading or has failed.
pub fn or_default<Value: Clone + Default + Send + Sync + 'static>(
    value: RwSignal<Option<Answer<Value>>>,
) -> Value {
    value.get().and_then(Result::ok).unwrap_or_default()
}

/// Shows only that a value is loading or has failed, for a view that must outlast a refresh.
pub fn progress_of<Value: Clone + Send + Sync + 'static>(
    value: RwSignal<Option<Answer<Value>>>,
) -> AnyView {
    when_loaded(value, |_| ().into_any())
}
