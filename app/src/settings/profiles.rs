//! A card for each profile.

use leptos::prelude::*;
use leptos_router::location::Url;
use stoa_model::{ProfileDetails, ProfileName, Topic, WorkerState};

use super::{api, new_profile::NewProfile};
use crate::{
    browser,
    frame::Frame,
    i18n::{self, t},
    socket,
    ui::{self, Dialog, TopBar, icons},
};

#[component]
pub fn ProfilesPage() -> impl IntoView {
    let frame = Frame::get();
    let creating = RwSignal::new(false);
    let show = move |(), first| {
        let all = RwSignal::new(first);
        socket::on_change(
            |_, topic| topic == Topic::Profile,
            move || async move { frame.refresh(all, api::describe_profiles().await) },
        );
        ui::keyed(
            move || all.get(),
            |details: &ProfileDetails| details.card.name.to_string(),
            move |details| card(frame, details),
        )
    };
    let owner_buttons = move || {
        view! {
            <Import />
            {ui::button("button primary", t!("New profile"), move || creating.set(true))}
        }
    };
    view! {
        <TopBar title=t!("Profiles")>{frame.is_owner().then(owner_buttons)}</TopBar>
        <div class="page">
            <div class="column wide stack">
                <ui::Show when=move || creating.get()>
                    <NewProfile creating />
                </ui::Show>
                <div class="profile-cards">
                    {ui::loaded(|| Ok(()), |()| api::describe_profiles(), show, ui::failed)}
                </div>
            </div>
        </div>
    }
}

fn card(frame: Frame, details: Memo<ProfileDetails>) -> AnyView {
    let name = details.get_untracked().card.name;
    let may_change = !name.is_root() && frame.is_owner();
    let owner_items = may_change.then(|| {
        let rename = move || rename(frame, details.get_untracked().card.name);
        let delete = move || delete(frame, details.get_untracked());
        view! {
            {ui::menu_item(icons::LuPencil, t!("Rename"), rename)}
            {ui::menu_item(icons::LuTrash2, t!("Delete"), delete)}
        }
    });
    view! {
        <section
            class="card tinted"
            style=move || ui::tint(details.get().card.hue)
            aria-label=name.to_string()
            data-access=move || details.get().card.access.as_str()
        >
            <header>
                <h2 class="profile-chip">{name.to_string()}</h2>
                <span class="spacer"></span>
                <details class="menu needs-manage">
                    <summary
                        class="icon-button"
                        role="button"
                        aria-label=t!("More for {name}", name)
                    >
                        {ui::icon(icons::LuEllipsis)}
                    </summary>
                    <div class="popup right">
                        {ui::download_item(
                            t!("Export" as verb),
                            frame.profile_href(&name, "/archive"),
                        )} {owner_items}
                    </div>
                </details>
            </header>
            {move || facts(details.get())}
            {ui::problem(Signal::derive(move || details.get().card.problem))}
            <div class="buttons">
                <a class="button primary" href=frame.profile_href(&name, "")>
                    {t!("Chat" as verb)}
                </a>
                <a class="button needs-manage" href=frame.settings_href(&name)>
                    {t!("Settings")}
                </a>
            </div>
        </section>
    }
    .into_any()
}

fn facts(details: ProfileDetails) -> AnyView {
    let card = details.card;
    let conversations = match details.conversations {
        Some(count) => i18n::number(count),
        None => t!("Cannot be read").to_owned(),
    };
    let gateway = if details.gateway {
        t!("Running" as state)
    } else {
        t!("Stopped" as state)
    };
    let memory = match details.worker_bytes {
        Some(bytes) => format!(", {}", ui::size(bytes)),
        None => String::new(),
    };
    let worker = match details.worker {
        WorkerState::Stopped => t!("Stopped" as state).to_owned(),
        WorkerState::Idle => format!("{}{memory}", t!("Idle" as state)),
        WorkerState::Working => format!("{}{memory}", t!("Working" as state)),
    };
    ui::facts(vec![
        (
            t!("Model"),
            card.model.unwrap_or_else(|| t!("None yet").to_owned()),
        ),
        (
            t!("Directory"),
            card.cwd
                .unwrap_or_else(|| t!("None" as directory).to_owned()),
        ),
        (t!("Conversations"), conversations),
        (t!("Skills"), i18n::number(details.skills)),
        (t!("Pending writes"), i18n::number(card.pending_writes)),
        (t!("Worker"), worker),
        (t!("Gateway"), gateway.to_owned()),
    ])
}

fn rename(frame: Frame, profile: ProfileName) {
    let title = t!("Rename {name}", name = profile);
    let start = profile.to_string();
    let rename = move |name| {
        let renamed = api::rename_profile(profile.clone(), name);
        async move {
            renamed.await?;
            Ok(())
        }
    };
    Dialog::new(title, t!("Rename"), rename)
        .text(t!("Links to its pages change, and its gateway is stopped."))
        .field(t!("New name"), start)
        .open(frame);
}

fn delete(frame: Frame, details: ProfileDetails) {
    let name = details.card.name;
    let home = details.home;
    let skills = t!("{count} skill" | "{count} skills", count = details.skills);
    let text = match details.conversations {
        Some(count) => t!(
            "Its worker and gateway are stopped, and {home} is deleted for good: {conversations}, \
             {skills}, its memory, keys, settings and scheduled jobs. A workspace outside that \
             folder stays.",
            home,
            conversations = t!("{count} conversation" | "{count} conversations", count),
            skills,
        ),
        None => t!(
            "Its worker and gateway are stopped, and {home} is deleted for good: its \
             conversations, {skills}, its memory, keys, settings and scheduled jobs. A workspace \
             outside that folder stays.",
            home,
            skills,
        ),
    };
    let title = t!("Delete {name}?", name);
    let delete = move |typed| api::delete_profile(name.clone(), typed);
    Dialog::new(title, t!("Delete"), delete)
        .text(text)
        .field(t!("Type its name to confirm"), "")
        .destroys()
        .open(frame);
}

/// The button that imports a profile from an archive.
#[component]
fn Import() -> impl IntoView {
    let frame = Frame::get();
    let (pick, input) = ui::file_picker(".gz,.tgz", move |mut files| {
        let Some(file) = files.pop() else { return };
        let start = file.name().split('.').next().unwrap_or_default().to_owned();
        let file = StoredValue::new_local(file);
        let import = move |name: String| async move {
            let href = frame.href(&format!("/archive?name={}", Url::escape(&name)));
            let name: ProfileName = browser::post_file(&href, &file.get_value()).await?;
            frame.tell(t!("Imported {name}. Its keys need entering again.", name));
            Ok(())
        };
        Dialog::new(t!("Import a profile"), t!("Import" as verb), import)
            .text(t!(
                "Import only what you trust: its settings and skills can run commands."
            ))
            .field(t!("Name" as noun), start)
            .open(frame);
    });
    view! {
        {ui::button("button", t!("Import" as verb), pick)}
        {input}
    }
}
