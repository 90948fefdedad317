//! The profile switcher. Choosing a profile goes to its address, and changes nothing for any other tab.

use leptos::prelude::*;
use stoa_model::{ImportReport, ProfileCard, ProfileName};

use crate::{
    browser,
    frame::Frame,
    ui::{self, Toast, icons},
};

#[component]
pub fn Switcher(own: Memo<Option<ProfileName>>, across: RwSignal<bool>) -> impl IntoView {
    let frame = Frame::get();
    let link = move |card: Memo<ProfileCard>| {
        let name = card.get_untracked().name;
        view! {
            <a class="item" href=frame.profile_href(&name, "")>
                {ui::profile_chip(frame, &name)}
                <span class="aside cut">
                    {move || card.get().model.unwrap_or_else(|| "No model yet".to_owned())}
                </span>
                {ui::badge(move || card.get().waiting)}
            </a>
        }
        .into_any()
    };
    let for_own = move |profile: ProfileName| {
        view! {
            {ui::switch("List all profiles' chats", across.into(), move |on| across.set(on))}
            <hr />
            {ui::download_item(
                "Export this profile's chats",
                frame.profile_href(&profile, "/export"),
            )}
            {ui::needs(ui::Access::Manage, view! { <Import profile /> })}
        }
    };
    view! {
        <details class="menu switcher">
            <summary
                role="button"
                aria-label=move || {
                    format!(
                        "Profile: {}",
                        own.get().map_or("all".to_owned(), |name| name.to_string()),
                    )
                }
            >
                <span class="mark">{ui::icon(icons::LuLandmark)}</span>
                <strong class="cut">
                    {move || own.get().map_or("All profiles".to_owned(), |name| name.to_string())}
                </strong>
                {ui::icon(icons::LuChevronsUpDown)}
            </summary>
            <div class="popup">
                {ui::keyed(
                    move || frame.overview.get().profiles,
                    |card| card.name.to_string(),
                    link,
                )} <a class="item" href=frame.href("/settings/profiles")>
                    {ui::icon(icons::LuSettings)}
                    "Manage profiles"
                </a>
                {frame
                    .is_owner()
                    .then(|| {
                        view! {
                            <a class="item" href=frame.href("/settings/people")>
                                {ui::icon(icons::LuUsers)}
                                "People"
                            </a>
                        }
                    })} <hr /> {move || own.get().map(for_own)}
                <a class="item" href=frame.href("/settings/account")>
                    {ui::icon(icons::LuUser)}
                    "Account and look"
                    <span class="aside cut">{frame.person()}</span>
                </a>
                {ui::menu_item(
                    icons::LuKeyboard,
                    "Keyboard shortcuts",
                    move || crate::shortcuts::show_sheet(frame),
                )} <form method="post" action=frame.href("/logout")>
                    <button class="item">{ui::icon(icons::LuLogOut)} "Sign out"</button>
                </form>
            </div>
        </details>
    }
}

#[component]
fn Import(profile: ProfileName) -> impl IntoView {
    let frame = Frame::get();
    let href = frame.profile_href(&profile, "/import");
    let (pick, input) = ui::file_picker(".json,.jsonl", move |mut files| {
        let (Some(file), href, profile) = (files.pop(), href.clone(), profile.clone()) else {
            return;
        };
        frame.tell(format!("Importing {} into {profile}.", file.name()));
        frame.act(async move {
            let ImportReport {
                imported,
                present,
                skipped,
            } = browser::post_file(&href, &file).await?;
            let summary = format!(
                "Imported {} into {profile}; {present} already there.",
                ui::count(imported, "session")
            );
            match skipped.is_empty() {
                true => frame.tell(summary),
                false => frame.toast.set(Some(Toast::problem(&format!(
                    "{summary} Skipped:\n{}",
                    skipped.join("\n")
                )))),
            }
            Ok(())
        });
    });
    view! {
        {ui::menu_item(icons::LuUpload, "Import chats", pick)}
        {input}
    }
}
