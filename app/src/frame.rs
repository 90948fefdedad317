//! What every page shares: the profiles, the addresses, and the way to act and report.

mod calendar;
mod clock;
mod dialog;
mod toast;

use leptos::{prelude::*, server_fn::codec::Json, task::spawn_local};
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate, use_params_map},
    location::Url,
};
use serde::{Deserialize, Serialize};
use stoa_model::{
    Access, ConversationId, Error, ErrorCode, Overview, ProfileCard, ProfileName, Timestamp,
};

pub use self::{clock::Clock, dialog::Dialog, toast::Toast};
use crate::{
    api::{Answer, Failure},
    browser::Logged,
};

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

#[server(endpoint = "list_profiles", input = Json)]
pub async fn list_profiles() -> Result<Overview, Failure> {
    Ok(stoa_engine::overview::get(&crate::api::caller()?).await?)
}

/// The state that outlives a page. Every component can get it from the context.
#[derive(Clone, Copy)]
pub struct Frame {
    base: StoredValue<String>,
    navigate: Callback<(String, bool)>,
    pub overview: RwSignal<Overview>,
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
                .with(|path| path.get(prefix..).unwrap_or_default().to_owned())
        });
        let frame = Self {
            base: StoredValue::new(base),
            navigate: Callback::new(move |(to, replace): (String, bool)| {
                let options = NavigateOptions {
                    resolve: false,
                    replace,
                    ..NavigateOptions::default()
                };
                navigate(&to, options);
            }),
            overview: RwSignal::new(overview),
            path,
            profile: Memo::new(move |_| path.with(|path| profile_in(path))),
            clock: Clock::ticking_from(now),
            connected: RwSignal::new(None),
            sheet_open: RwSignal::new(false),
            palette_open: RwSignal::new(false),
            dialog: RwSignal::new(None),
            toast: RwSignal::new(None),
        };
        provide_context(frame);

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

    /// How many things wait for the person, in all profiles.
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

    /// Runs an action in the background, and reports its failure. It runs to its end even if its
    /// page is left, so after an `await` it may set a page's signals but not read them.
    pub fn act(self, work: impl Future<Output = Answer<()>> + 'static) {
        spawn_local(async move {
            if let Err(failure) = work.await {
                self.report(&failure);
            }
        });
    }

    /// Shows a failure in a toast, or goes to the sign-in page if that is what it needs.
    pub fn report(self, failure: &Failure) {
        if failure.code == ErrorCode::Unauthorized {
            self.sign_in_again();
        } else {
            self.toast.set(Some(Toast::problem(&failure.message)));
        }
    }

    /// Goes to the sign-in page, which then leads back here.
    pub fn sign_in_again(self) {
        let path = self.path.get_untracked();
        let query = location().search().unwrap_or_default();
        let next = Url::escape(&format!("{path}{query}"));
        let login = self.href(&format!("/login?next={next}"));
        location()
            .assign(&login)
            .or_log("the way to the sign-in page");
    }

    /// Shows the result of a fetch that nobody asked for. If it failed, what is on the page stays.
    pub fn refresh<Value: PartialEq + Send + Sync + 'static>(
        self,
        shown: RwSignal<Value>,
        fetched: Answer<Value>,
    ) {
        let Ok(fresh) = fetched else { return };
        if shown.try_with_untracked(|shown| *shown != fresh) == Some(true) {
            shown.set(fresh);
        }
    }
}

/// The profile that an address names, if it names one.
fn profile_in(path: &str) -> Option<ProfileName> {
    let rest = path
        .strip_prefix("/p/")
        .or(path.strip_prefix("/settings/profiles/"))?;
    rest.split('/').next()?.parse().ok()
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
        name.parse().map_err(|mut error: Error| {
            error.code = ErrorCode::NotFound;
            error.into()
        })
    })
}
