//! The profile switcher. Choosing a profile goes to its address, and changes nothing for any other
//! tab.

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
    let profile_items = move |profile: ProfileName| {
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
    let name_or = move |fallback: &str| match own.get() {
        Some(name) => name.to_string(),
        None => fallback.to_owned(),
    };
    let people_link = move || {
        view! {
            <a class="item" href=frame.href("/settings/people")>
                {ui::icon(icons::LuUsers)}
                "People"
            </a>
        }
    };
    let profiles = move || frame.overview.get().profiles;
    let show_shortcuts = move || crate::shortcuts::show_sheet(frame);
    view! {
        <details class="menu switcher">
            <summary role="button" aria-label=move || format!("Profile: {}", name_or("all"))>
                <span class="mark">{ui::icon(icons::LuLandmark)}</span>
                <strong class="cut">{move || name_or("All profiles")}</strong>
                {ui::icon(icons::LuChevronsUpDown)}
            </summary>
            <div class="popup">
                {ui::keyed(profiles, |card| card.name.to_string(), link)}
                <a class="item" href=frame.href("/settings/profiles")>
                    {ui::icon(icons::LuSettings)}
                    "Manage profiles"
                </a> {frame.is_owner().then(people_link)} <hr />
                {move || own.get().map(profile_items)}
                <a class="item" href=frame.href("/settings/account")>
                    {ui::icon(icons::LuUser)}
                    "Account and look"
                    <span class="aside cut">{frame.person()}</span>
                </a> {ui::menu_item(icons::LuKeyboard, "Keyboard shortcuts", show_shortcuts)}
                <form
                    method="post"
                    action=frame.href("/logout")
                    on:submit=|_| crate::editor::forget_drafts()
                >
                    <button class="item">{ui::icon(icons::LuLogOut)} "Sign out"</button>
                </form>
            </div>
        </details>
    }
}

/// The menu item that imports conversations from a file.
#[component]
fn Import(profile: ProfileName) -> impl IntoView {
    let frame = Frame::get();
    let href = frame.profile_href(&profile, "/import");
    let (pick, input) = ui::file_picker(".json,.jsonl", move |mut files| {
        let Some(file) = files.pop() else { return };
        let href = href.clone();
        let profile = profile.clone();
        frame.tell(format!("Importing {} into {profile}.", file.name()));
        frame.act(async move {
            let report = browser::post_file(&href, &file).await?;
            report_import(frame, &profile, report);
            Ok(())
        });
    });
    view! {
        {ui::menu_item(icons::LuUpload, "Import chats", pick)}
        {input}
    }
}

/// Says in a toast how an import went. It counts as a problem if anything was skipped.
fn report_import(frame: Frame, profile: &ProfileName, report: ImportReport) {
    let imported = ui::count(report.imported, "session");
    let present = report.present;
    let summary = format!("Imported {imported} into {profile}; {present} already there.");
    if report.skipped.is_empty() {
        frame.tell(summary);
        return;
    }
    let problem = format!("{summary} Skipped:\n{}", report.skipped.join("\n"));
    frame.toast.set(Some(Toast::problem(&problem)));
}
