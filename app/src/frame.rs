//! What every page shares: the profiles, the addresses, and the way to act and report.

mod action;
mod address;
mod calendar;
mod clock;
mod dialog;
mod navigation;
mod refresh;
mod toast;

use leptos::prelude::*;
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate},
};
use serde::{Deserialize, Serialize};
use stoa_model::{Access, ConversationId, Overview, ProfileCard, ProfileName, Timestamp};

pub use self::{
    action::{stop_repeated_click, stop_repeated_key},
    address::{Query, chat_path, escape, use_profile, use_query, use_query_value, with_profile},
    clock::Clock,
    dialog::Dialog,
    toast::Toast,
};
use self::{
    address::{canonical, profile_in},
    refresh::Outdated,
};
use crate::api::{Failure, endpoint};

/// What the server knows before it renders, and hands to the browser with the page.
#[derive(Clone, Serialize, Deserialize)]
pub struct Boot {
    /// The path that Stoa is served under: empty, or like `/hermes`.
    pub base: String,
    /// The hash of this build, with which the name of each asset begins.
    pub build: String,
    pub overview: Overview,
    pub now: Timestamp,
}

/// The profiles that the caller may read.
#[endpoint("list_profiles")]
pub async fn list_profiles() -> Result<Overview, Failure> {
    Ok(stoa_engine::overview::get(&crate::api::caller()?).await?)
}

/// A picture to show large.
#[derive(Clone)]
pub struct Picture {
    pub source: String,
    pub description: String,
}

/// The state that outlives a page. Every component can get it from the context.
#[derive(Clone, Copy)]
pub struct Frame {
    base: StoredValue<String>,
    replace_address: Callback<String>,
    pub overview: RwSignal<Overview>,
    /// Counts the changes to what the person may do in the profile that is open. Each loads the
    /// page again.
    pub access_changes: RwSignal<u32>,
    pub outdated: RwSignal<Vec<Outdated>>,
    /// The address, without the base path.
    pub path: Memo<String>,
    /// The profile that the address names. It colours the shell, and no request takes its profile
    /// from here.
    pub profile: Memo<Option<ProfileName>>,
    pub clock: RwSignal<Clock>,
    /// Whether the socket is open. It is `None` until the first try.
    pub connected: RwSignal<Option<bool>>,
    /// Whether the sidebar is open as a sheet over the page, as on a phone.
    pub sheet_open: RwSignal<bool>,
    pub palette_open: RwSignal<bool>,
    pub dialog: RwSignal<Option<Dialog>>,
    pub enlarged: RwSignal<Option<Picture>>,
    pub toast: RwSignal<Option<Toast>>,
}

impl Frame {
    /// Makes the frame and puts it in the context.
    pub fn provide(boot: Boot) -> Self {
        let Boot {
            base,
            overview,
            now,
            ..
        } = boot;
        let location = use_location();
        let navigate = use_navigate();
        let prefix = base.len();
        let path = Memo::new(move |_| {
            location
                .pathname
                .with(|path| canonical(path.get(prefix..).unwrap_or_default()))
        });
        let frame = Self {
            base: StoredValue::new(base),
            replace_address: Callback::new(move |to: String| {
                let options = NavigateOptions {
                    resolve: false,
                    replace: true,
                    ..NavigateOptions::default()
                };
                navigate(&to, options);
            }),
            overview: RwSignal::new(overview),
            access_changes: RwSignal::new(0),
            outdated: RwSignal::new(Vec::new()),
            path,
            profile: Memo::new(move |_| path.with(|path| profile_in(path))),
            clock: Clock::ticking_from(now),
            connected: RwSignal::new(None),
            sheet_open: RwSignal::new(false),
            palette_open: RwSignal::new(false),
            dialog: RwSignal::new(None),
            enlarged: RwSignal::new(None),
            toast: RwSignal::new(None),
        };
        provide_context(frame);

        frame
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Whether what is being built now is the page that the server renders and the browser hydrates.
    pub fn is_first_page(self) -> bool {
        self.connected.get_untracked().is_none()
    }

    pub fn card(self, profile: &ProfileName) -> Option<ProfileCard> {
        self.overview.with(|overview| {
            overview
                .profiles
                .iter()
                .find(|card| card.name == *profile)
                .cloned()
        })
    }

    pub fn access(self, profile: &ProfileName) -> Access {
        self.card(profile).map_or(Access::Read, |card| card.access)
    }

    pub fn person(self) -> String {
        self.overview
            .with_untracked(|overview| overview.person.clone())
    }

    pub fn is_owner(self) -> bool {
        self.overview.with_untracked(Overview::is_owners)
    }

    pub fn profile_names(self) -> Vec<ProfileName> {
        self.overview.with(|overview| {
            overview
                .profiles
                .iter()
                .map(|card| card.name.clone())
                .collect()
        })
    }

    /// How many things wait for the person, in all profiles.
    pub fn waiting(self) -> usize {
        self.count(|card| match card.access {
            Access::Read => 0,
            _ => card.waiting - card.reports,
        })
    }

    /// How many things have happened that the person has not seen, in all profiles.
    pub fn unread(self) -> usize {
        self.count(|card| card.unread)
    }

    fn count(self, of: fn(&ProfileCard) -> usize) -> usize {
        self.overview
            .with(|overview| overview.profiles.iter().map(of).sum())
    }

    pub fn href(self, path: &str) -> String {
        self.base.with_value(|base| format!("{base}{path}"))
    }

    pub fn profile_href(self, profile: &ProfileName, page: &str) -> String {
        self.href(&format!("/p/{profile}{page}"))
    }

    pub fn settings_href(self, profile: &ProfileName) -> String {
        self.href(&format!("/settings/profiles/{profile}"))
    }

    pub fn chat_href(self, profile: &ProfileName, id: &ConversationId) -> String {
        self.href(&chat_path(profile, id))
    }
}
