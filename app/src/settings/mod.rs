//! `/settings/profiles`, and one profile's settings at `/settings/profiles/<profile>`.

mod api;
mod auxiliary;
mod contents;
mod fallbacks;
mod fields;
mod files;
mod hermes;
mod mcp;
mod model_fields;
mod new_profile;
mod profiles;
mod restore;
mod review;
mod sections;
mod speech;
mod tools;
mod typed;

use leptos::prelude::*;
pub use profiles::ProfilesPage;
pub use review::Review;
use stoa_model::{
    Extensions, Forms, ProfileName, ProfileSettings, SettingsEdit, SettingsPreview, Topic,
};

use crate::{
    frame::{Frame, use_profile},
    i18n::t,
    socket,
    ui::{self, TopBar},
};

/// What the parts of one profile's page share.
#[derive(Clone, Copy)]
struct Editing {
    frame: Frame,
    profile: StoredValue<ProfileName>,
    settings: RwSignal<ProfileSettings>,
    /// The name in the form that sets a key.
    key_name: RwSignal<String>,
}

impl Editing {
    /// Reads a part of what the forms show, or its default if the config cannot be read.
    fn forms<Part: Default>(self, part: impl FnOnce(&Forms) -> Part) -> Part {
        self.settings
            .with(|settings| settings.forms.as_ref().map(part).unwrap_or_default())
    }

    /// Shows the diff, and saves it on a yes. `saved` then clears whatever was typed.
    fn review(
        self,
        edit: SettingsEdit,
        version: Option<String>,
        saved: impl Fn() + Clone + Send + Sync + 'static,
    ) {
        self.review_of(edit).begin(version, saved);
    }

    fn confirm(
        self,
        edit: SettingsEdit,
        preview: SettingsPreview,
        saved: impl Fn() + Clone + Send + Sync + 'static,
    ) {
        self.review_of(edit).confirm(preview, saved);
    }

    fn review_of(self, edit: SettingsEdit) -> Review {
        Review {
            frame: self.frame,
            profile: self.profile.get_value(),
            edit,
            told: t!("Saved. It applies from the next turn."),
        }
    }

    /// Reads the settings again, unless the page has been left.
    async fn reread(self) {
        if let Some(profile) = self.profile.try_get_value() {
            let fresh = api::read_settings(profile).await;
            self.frame.refresh(self.settings, fresh);
        }
    }
}

#[component]
pub fn SettingsPage() -> impl IntoView {
    let profile = use_profile();
    let show = |profile, first| view! { <Settings profile first /> }.into_any();
    ui::loaded(
        move || profile.get(),
        api::read_settings,
        show,
        ui::failed_page,
    )
}

#[component]
fn Settings(profile: ProfileName, first: ProfileSettings) -> impl IntoView {
    let frame = Frame::get();
    let settings = RwSignal::new(first);
    let editing = Editing {
        frame,
        profile: StoredValue::new(profile.clone()),
        settings,
        key_name: RwSignal::default(),
    };
    socket::on_change(
        move |changed, topic| *changed == editing.profile.get_value() && topic == Topic::Profile,
        move || editing.reread(),
    );
    let problem = Signal::derive(move || {
        settings
            .get()
            .problem
            .or_else(|| frame.card(&editing.profile.get_value())?.problem)
    });
    let can_restore = move || settings.with(|settings| settings.can_restore);
    let has_forms = move || settings.with(|settings| settings.forms.is_some());
    // If the config breaks while the page is open, the forms are hidden, and keep their text.
    let had_forms = Memo::new(move |had| has_forms() || had == Some(&true));
    let offers = model_fields::Offers::new(profile.clone());
    let version = Memo::new(move |_| settings.with(|settings| settings.version.clone()));
    let extensions = ui::fetched(move || {
        version.with(|_| ());
        let reading = untrack(has_forms).then(|| api::read_extensions(editing.profile.get_value()));
        async move {
            match reading {
                Some(reading) => reading.await,
                None => Ok(Extensions::default()),
            }
        }
    });
    let restore = move || restore::restore(editing);
    view! {
        <TopBar title=t!("Settings") profile>
            <ui::Show when=can_restore>
                {ui::button("button", t!("Restore the previous version"), restore)}
            </ui::Show>
        </TopBar>
        <div class="page settings">
            <contents::Contents has_forms=Signal::derive(has_forms) />
            <div class="column stack">
                {ui::problem(problem)} <ui::Show when=move || had_forms.get()>
                    <div class="stack" hidden=move || !has_forms()>
                        {sections::model(editing)}
                        {fallbacks::section(editing, offers)}
                        {auxiliary::section(editing, offers)}
                        {speech::section(editing)}
                        {sections::terminal(editing)}
                        {sections::personality(editing)}
                        {sections::compression(editing)}
                        {sections::pruning(editing)}
                        {sections::approvals(editing)}
                        {tools::toolsets(editing, extensions)}
                        {mcp::section(editing)}
                        {tools::plugins(editing, extensions)}
                    </div>
                </ui::Show> {files::keys(editing)} {files::yaml(editing)} {hermes::install(editing)}
            </div>
        </div>
    }
}
