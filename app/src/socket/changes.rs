//! Fetches part of a page again when the server says that it has changed.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use futures::{FutureExt, future::LocalBoxFuture};
use leptos::{prelude::*, task::spawn_local};
use stoa_model::{ProfileName, Topic};

use crate::{api::Answer, browser};

const REFRESH_GAP_MS: i32 = 100;
const POLL_EVERY: Duration = Duration::from_secs(2);
/// How long a change counts as recent. It may then have come after the server read what a new page
/// shows.
const RECENT_MS: f64 = 2000.0;

thread_local! {
    static LISTENERS: RefCell<Vec<Rc<Listener>>> = RefCell::default();
    static LAST_CHANGE: Cell<f64> = Cell::default();
}

type Wants = dyn Fn(&ProfileName, Topic) -> bool;

struct Listener {
    wants: Box<Wants>,
    fetch: Box<dyn Fn() -> LocalBoxFuture<'static, ()>>,
    running: Cell<bool>,
    /// Whether something has changed since the last fetch began.
    due: Cell<bool>,
    /// Whether its component has been removed.
    gone: Cell<bool>,
}

impl Listener {
    fn new<Fetch: Future<Output = ()> + 'static>(
        wants: impl Fn(&ProfileName, Topic) -> bool + 'static,
        fetch: impl Fn() -> Fetch + 'static,
    ) -> Self {
        Self {
            wants: Box::new(wants),
            fetch: Box::new(move || fetch().boxed_local()),
            running: Cell::default(),
            due: Cell::default(),
            gone: Cell::default(),
        }
    }

    /// Fetches now, or after the fetch that is under way. One runs at a time, so that an older
    /// answer never replaces a newer one.
    fn run(self: Rc<Self>) {
        self.due.set(true);
        if self.running.replace(true) {
            return;
        }
        spawn_local(async move {
            while self.due.take() && !self.gone.get() {
                untrack(&self.fetch).await;
                browser::sleep(REFRESH_GAP_MS).await;
            }
            self.running.set(false);
        });
    }
}

/// Fetches again after each change that it wants, and after a reconnection, while the calling
/// component lives.
pub fn on_change<Fetch: Future<Output = ()> + 'static>(
    wants: impl Fn(&ProfileName, Topic) -> bool + 'static,
    fetch: impl Fn() -> Fetch + 'static,
) {
    listen(Listener::new(wants, fetch).into());
}

/// The same, for what did not come with the page: it is also fetched at once.
pub fn now_and_on_change<Fetch: Future<Output = ()> + 'static>(
    wants: impl Fn(&ProfileName, Topic) -> bool + 'static,
    fetch: impl Fn() -> Fetch + 'static,
) {
    let listener = Listener::new(wants, fetch);
    listener.due.set(true);
    listen(listener.into());
}

/// The same, for what changes unannounced while `is_changing` holds, as a running turn's cost does.
pub fn on_change_and_while<Fetch: Future<Output = ()> + 'static>(
    wants: impl Fn(&ProfileName, Topic) -> bool + 'static,
    is_changing: impl Fn() -> bool + Copy + 'static,
    fetch: impl Fn() -> Fetch + 'static,
) {
    let listener = Rc::new(Listener::new(wants, fetch));
    listener.due.set(true);
    listen(listener.clone());
    Effect::new(move || {
        let listener = listener.clone();
        let poll = move || {
            if untrack(is_changing) && !document().hidden() {
                listener.clone().run();
            }
        };
        if let Ok(timer) = set_interval_with_handle(poll, POLL_EVERY) {
            on_cleanup(move || timer.clear());
        }
    });
}

fn listen(listener: Rc<Listener>) {
    Effect::new(move || {
        LISTENERS.with_borrow_mut(|all| all.push(listener.clone()));
        if listener.due.get() || js_sys::Date::now() - LAST_CHANGE.get() < RECENT_MS {
            listener.clone().run();
        }
        // A cleanup has to be `Send`, so it knows its listener by address.
        let address = Rc::as_ptr(&listener).addr();
        on_cleanup(move || {
            let own = LISTENERS.with_borrow_mut(|all| {
                all.extract_if(.., |own| Rc::as_ptr(own).addr() == address)
                    .next()
            });
            if let Some(listener) = own {
                listener.gone.set(true);
            }
        });
    });
}

/// Fetches again all that the page keeps current.
pub fn refresh_page() {
    notify(None);
}

/// Runs the listeners that want a change. With no change named, as after a reconnection, anything
/// may have changed.
pub(super) fn notify(change: Option<(&ProfileName, Topic)>) {
    LAST_CHANGE.set(js_sys::Date::now());
    for listener in LISTENERS.with_borrow(Vec::clone) {
        if change.is_none_or(|(profile, topic)| (listener.wants)(profile, topic)) {
            listener.run();
        }
    }
}

/// Fetches something of a profile's, and again whenever its settings may have changed.
pub fn fetched_for<
    Value: PartialEq + Send + Sync + 'static,
    Fetch: Future<Output = Answer<Value>> + 'static,
>(
    profile: ProfileName,
    fetch: impl Fn(ProfileName) -> Fetch + 'static,
) -> RwSignal<Option<Answer<Value>>> {
    let value = RwSignal::new(None);
    let own = profile.clone();
    now_and_on_change(
        move |changed, topic| *changed == own && topic == Topic::Profile,
        move || {
            let fetching = fetch(profile.clone());
            async move {
                let fresh = Some(fetching.await);
                if value.try_with_untracked(|shown| *shown != fresh) == Some(true) {
                    value.set(fresh);
                }
            }
        },
    );
    value
}
