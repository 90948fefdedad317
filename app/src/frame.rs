//! What every page shares: the profiles, the addresses, and the way to act and report.

use leptos::{prelude::*, server_fn::codec::Json, task::spawn_local};
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate, use_params_map},
    location::Url,
};
use serde::{Deserialize, Serialize};
use stoa_model::{
    Access, ConversationId, ErrorCode, Overview, ProfileCard, ProfileName, Timestamp, Topic,
};

use crate::{
    api::{Answer, Failure},
    socket,
    ui::{Clock, Dialog, Toast},
};

/// What the server knows before it renders, and hands to the browser with the page.
#[derive(Clone, Serialize, Deserialize)]
pub struct Boot {
    /// Empty, or like `/hermes`.
    pub base: String,
    /// With which the name of each asset begins.
    pub build: String,
    pub overview: Overview,
    pub now: Timestamp,
}

#[server(endpoint = "list_profiles", input = Json)]
pub async fn list_profiles() -> Result<Overview, Failure> {
    Ok(crate::api::caller()?.overview().await?)
}

#[derive(Clone, Copy)]
pub struct Frame {
    base: StoredValue<String>,
    navigate: Callback<(String, bool)>,
    pub overview: RwSignal<Overview>,
    /// The address, without the base path.
    pub path: Memo<String>,
    /// The profile that the address names. It colours the shell, and no request takes its profile from here.
    pub profile: Memo<Option<ProfileName>>,
    pub clock: RwSignal<Clock>,
    /// `None` until the first try.
    pub connected: RwSignal<Option<bool>>,
    pub sheet_open: RwSignal<bool>,
    pub palette_open: RwSignal<bool>,
    pub dialog: RwSignal<Option<Dialog>>,
    pub toast: RwSignal<Option<Toast>>,
}

impl Frame {
    pub fn provide(
        Boot {
            base,
            overview,
            now,
            ..
        }: Boot,
    ) -> Self {
        let (location, navigate, prefix) = (use_location(), use_navigate(), base.len());
        let path = Memo::new(move |_| {
            location
                .pathname
                .with(|path| path.get(prefix..).unwrap_or_default().to_owned())
        });
        let frame = Self {
            base: StoredValue::new(base),
            navigate: Callback::new(move |(to, replace): (String, bool)| {
                navigate(
                    &to,
                    NavigateOptions {
                        resolve: false,
                        replace,
                        ..NavigateOptions::default()
                    },
                );
            }),
            overview: RwSignal::new(overview),
            path,
            profile: Memo::new(move |_| {
                path.with(|path| {
                    path.strip_prefix("/p/")
                        .or(path.strip_prefix("/settings/profiles/"))?
                        .split('/')
                        .next()?
                        .parse()
                        .ok()
                })
            }),
            clock: Clock::ticking_from(now),
            connected: RwSignal::new(None),
            sheet_open: RwSignal::new(false),
            palette_open: RwSignal::new(false),
            dialog: RwSignal::new(None),
            toast: RwSignal::new(None),
        };
        provide_context(frame);
        socket::on_change(
            |_, topic| topic == Topic::Profile,
            move || async move { frame.refresh(frame.overview, list_profiles().await) },
        );
        frame
    }

    pub fn get() -> Self {
        expect_context()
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

    pub fn waiting(self) -> usize {
        self.overview
            .with(|overview| overview.profiles.iter().map(|card| card.waiting).sum())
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

    pub fn go(self, href: String) {
        self.navigate.run((href, false));
    }

    /// Goes there in place of this page, which Back then skips.
    pub fn go_instead(self, href: String) {
        self.navigate.run((href, true));
    }

    /// Runs to its end even if its page is left, so after an `await` it may set a page's signals but not read them.
    pub fn act(self, work: impl Future<Output = Answer<()>> + 'static) {
        spawn_local(async move {
            if let Err(failure) = work.await {
                self.report(&failure);
            }
        });
    }

    pub fn report(self, failure: &Failure) {
        if failure.code == ErrorCode::Unauthorized {
            self.sign_in_again();
        } else {
            self.toast.set(Some(Toast::problem(&failure.message)));
        }
    }

    pub fn sign_in_again(self) {
        let here = format!(
            "{}{}",
            self.path.get_untracked(),
            location().search().unwrap_or_default()
        );
        drop(location().assign(&self.href(&format!("/login?next={}", Url::escape(&here)))));
    }

    /// For a fetch that nobody asked for. If it fails, what is on the page stays.
    pub fn refresh<Value: PartialEq + Send + Sync + 'static>(
        self,
        shown: RwSignal<Value>,
        fetched: Answer<Value>,
    ) {
        match fetched {
            Ok(fresh) if shown.try_with_untracked(|shown| *shown != fresh) == Some(true) => {
                shown.set(fresh)
            }
            _ => {}
        }
    }
}

pub fn chat_path(profile: &ProfileName, id: &ConversationId) -> String {
    format!("/p/{profile}/c/{}", Url::escape(id.as_str()))
}

/// The profile in this page's address.
pub fn use_profile() -> Memo<Answer<ProfileName>> {
    let params = use_params_map();
    Memo::new(move |_| {
        let name = params
            .with(|params| params.get("profile"))
            .unwrap_or_default();
        name.parse()
            .map_err(|error: stoa_model::Error| stoa_model::Error::not_found(error.message).into())
    })
}
