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
    let (frame, creating) = (Frame::get(), RwSignal::new(false));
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
    view! {
        <TopBar title="Profiles">
            {frame
                .is_owner()
                .then(|| {
                    view! {
                        <Import />
                        {ui::button("button primary", "New profile", move || creating.set(true))}
                    }
                })}
        </TopBar>
        <div class="page">
            <div class="column wide stack">
                <Show when=move || creating.get()>
                    <NewProfile creating />
                </Show>
                <div class="profile-cards">
                    {ui::loaded(|| Ok(()), |()| api::describe_profiles(), show, ui::failed)}
                </div>
            </div>
        </div>
    }
}

fn card(frame: Frame, details: Memo<ProfileDetails>) -> AnyView {
    let name = details.get_untracked().card.name;
    let own = (!name.is_root() && frame.is_owner()).then(|| {
        view! {
            {ui::menu_item(
                icons::LuPencil,
                "Rename",
                move || rename(frame, details.get_untracked().card.name),
            )}
            {ui::menu_item(
                icons::LuTrash2,
                "Delete",
                move || delete(frame, details.get_untracked()),
            )}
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
                        {ui::download_item("Export", frame.profile_href(&name, "/archive"))} {own}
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

fn facts(
    ProfileDetails {
        card,
        conversations,
        skills,
        worker,
        worker_bytes,
        gateway,
        ..
    }: ProfileDetails,
) -> AnyView {
    let memory = worker_bytes
        .map(|bytes| format!(", {}", ui::size(bytes)))
        .unwrap_or_default();
    let worker = match worker {
        WorkerState::Stopped => "Stopped".to_owned(),
        WorkerState::Idle => format!("Idle{memory}"),
        WorkerState::Working => format!("Working{memory}"),
    };
    ui::facts(vec![
        ("Model", card.model.unwrap_or_else(|| "None yet".to_owned())),
        ("Directory", card.cwd.unwrap_or_else(|| "None".to_owned())),
        (
            "Conversations",
            conversations.map_or_else(|| "Cannot be read".to_owned(), |count| count.to_string()),
        ),
        ("Skills", skills.to_string()),
        ("Pending writes", card.pending_writes.to_string()),
        ("Worker", worker),
        (
            "Gateway",
            if gateway { "Running" } else { "Stopped" }.to_owned(),
        ),
    ])
}

fn rename(frame: Frame, profile: ProfileName) {
    let (title, start) = (format!("Rename {profile}"), profile.to_string());
    let rename = move |name| {
        let renamed = api::rename_profile(profile.clone(), name);
        async move { renamed.await.map(drop) }
    };
    Dialog::new(title, "Rename", rename)
        .text("Links to its pages change, and its gateway is stopped.")
        .field("New name", start)
        .open(frame);
}

fn delete(
    frame: Frame,
    ProfileDetails {
        card,
        home,
        conversations,
        skills,
        ..
    }: ProfileDetails,
) {
    let conversations = conversations.map_or_else(
        || "its conversations".to_owned(),
        |count| ui::count(count, "conversation"),
    );
    let text = format!(
        "Its worker and gateway are stopped, and {home} is deleted for good: {conversations}, {}, its memory, keys, settings and \
         scheduled jobs. A workspace outside that folder stays.",
        ui::count(skills, "skill")
    );
    let (title, delete) = (format!("Delete {}?", card.name), move |typed| {
        api::delete_profile(card.name.clone(), typed)
    });
    Dialog::new(title, "Delete", delete)
        .text(text)
        .field("Type its name to confirm", "")
        .destroys()
        .open(frame);
}

#[component]
fn Import() -> impl IntoView {
    let frame = Frame::get();
    let (pick, input) = ui::file_picker(".gz,.tgz", move |mut files| {
        let Some(file) = files.pop() else { return };
        let (start, file) = (
            file.name().split('.').next().unwrap_or_default().to_owned(),
            StoredValue::new_local(file),
        );
        let import = move |name: String| async move {
            let href = frame.href(&format!("/archive?name={}", Url::escape(&name)));
            browser::post_file(&href, &file.get_value())
                .await
                .map(|name: ProfileName| {
                    frame.tell(format!("Imported {name}. Its keys need entering again."))
                })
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
