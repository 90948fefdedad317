//! A card for each profile.

use leptos::prelude::*;
use leptos_router::location::Url;
use stoa_model::{ProfileDetails, ProfileName, Topic, WorkerState};

use super::{api, new_profile::NewProfile};
use crate::{
    browser,
    frame::Frame,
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
            {ui::button("button primary", "New profile", move || creating.set(true))}
        }
    };
    view! {
        <TopBar title="Profiles">{frame.is_owner().then(owner_buttons)}</TopBar>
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
            {ui::menu_item(icons::LuPencil, "Rename", rename)}
            {ui::menu_item(icons::LuTrash2, "Delete", delete)}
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
                        aria-label=format!("More for {name}")
                    >
                        {ui::icon(icons::LuEllipsis)}
                    </summary>
                    <div class="popup right">
                        {ui::download_item("Export", frame.profile_href(&name, "/archive"))}
                        {owner_items}
                    </div>
                </details>
            </header>
            {move || facts(details.get())}
            {ui::problem(Signal::derive(move || details.get().card.problem))}
            <div class="buttons">
                <a class="button primary" href=frame.profile_href(&name, "")>
                    "Chat"
                </a>
                <a class="button needs-manage" href=frame.settings_href(&name)>
                    "Settings"
                </a>
            </div>
        </section>
    }
    .into_any()
}

fn facts(details: ProfileDetails) -> AnyView {
    let card = details.card;
    let conversations = match details.conversations {
        Some(count) => count.to_string(),
        None => "Cannot be read".to_owned(),
    };
    let gateway = if details.gateway {
        "Running"
    } else {
        "Stopped"
    };
    let memory = match details.worker_bytes {
        Some(bytes) => format!(", {}", ui::size(bytes)),
        None => String::new(),
    };
    let worker = match details.worker {
        WorkerState::Stopped => "Stopped".to_owned(),
        WorkerState::Idle => format!("Idle{memory}"),
        WorkerState::Working => format!("Working{memory}"),
    };
    ui::facts(vec![
        ("Model", card.model.unwrap_or_else(|| "None yet".to_owned())),
        ("Directory", card.cwd.unwrap_or_else(|| "None".to_owned())),
        ("Conversations", conversations),
        ("Skills", details.skills.to_string()),
        ("Pending writes", card.pending_writes.to_string()),
        ("Worker", worker),
        ("Gateway", gateway.to_owned()),
    ])
}

fn rename(frame: Frame, profile: ProfileName) {
    let title = format!("Rename {profile}");
    let start = profile.to_string();
    let rename = move |name| {
        let renamed = api::rename_profile(profile.clone(), name);
        async move {
            renamed.await?;
            Ok(())
        }
    };
    Dialog::new(title, "Rename", rename)
        .text("Links to its pages change, and its gateway is stopped.")
        .field("New name", start)
        .open(frame);
}

fn delete(frame: Frame, details: ProfileDetails) {
    let name = details.card.name;
    let home = details.home;
    let conversations = match details.conversations {
        Some(count) => ui::count(count, "conversation"),
        None => "its conversations".to_owned(),
    };
    let skills = ui::count(details.skills, "skill");
    let text = format!(
        "Its worker and gateway are stopped, and {home} is deleted for good: {conversations}, \
         {skills}, its memory, keys, settings and scheduled jobs. A workspace outside that folder \
         stays."
    );
    let title = format!("Delete {name}?");
    let delete = move |typed| api::delete_profile(name.clone(), typed);
    Dialog::new(title, "Delete", delete)
        .text(text)
        .field("Type its name to confirm", "")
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
            frame.tell(format!("Imported {name}. Its keys need entering again."));
            Ok(())
        };
        Dialog::new("Import a profile", "Import", import)
            .text("Import only what you trust: its settings and skills can run commands.")
            .field("Name", start)
            .open(frame);
    });
    view! {
        {ui::button("button", "Import", pick)}
        {input}
    }
}
