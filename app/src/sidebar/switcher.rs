//! The profile switcher. Choosing a profile goes to its address, and changes nothing for any other
//! tab.

use leptos::prelude::*;
use stoa_model::{ImportReport, ProfileCard, ProfileName};

use crate::{
    browser,
    frame::Frame,
    i18n::{self, t},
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
                    {move || card.get().model.unwrap_or_else(|| t!("No model yet").to_owned())}
                </span>
                {ui::badge(move || card.get().waiting)}
            </a>
        }
        .into_any()
    };
    let profile_items = move |profile: ProfileName| {
        view! {
            {ui::switch(t!("List all profiles' chats"), across.into(), move |on| across.set(on))}
            <hr />
            {ui::download_item(
                t!("Export this profile's chats"),
                frame.profile_href(&profile, "/export"),
            )}
            {ui::needs(ui::Access::Manage, view! { <Import profile /> })}
        }
    };
    let name = move || match own.get() {
        Some(name) => name.to_string(),
        None => t!("All profiles").to_owned(),
    };
    let label = move || match own.get() {
        Some(profile) => t!("Profile: {profile}", profile),
        None => t!("Profile: all").to_owned(),
    };
    let people_link = move || {
        view! {
            <a class="item" href=frame.href("/settings/people")>
                {ui::icon(icons::LuUsers)}
                {t!("People")}
            </a>
        }
    };
    let profiles = move || frame.overview.get().profiles;
    let show_shortcuts = move || crate::shortcuts::show_sheet(frame);
    view! {
        <details class="menu switcher">
            <summary role="button" aria-label=label>
                <span class="mark">{ui::icon(icons::LuLandmark)}</span>
                <strong class="cut">{name}</strong>
                {ui::icon(icons::LuChevronsUpDown)}
            </summary>
            <div class="popup">
                {ui::keyed(profiles, |card| card.name.to_string(), link)}
                <a class="item" href=frame.href("/settings/profiles")>
                    {ui::icon(icons::LuSettings)}
                    {t!("Manage profiles")}
                </a> {frame.is_owner().then(people_link)} <hr />
                {move || own.get().map(profile_items)}
                <a class="item" href=frame.href("/settings/account")>
                    {ui::icon(icons::LuUser)}
                    {t!("Account and look")}
                    <span class="aside cut">{frame.person()}</span>
                </a> {ui::menu_item(icons::LuKeyboard, t!("Keyboard shortcuts"), show_shortcuts)}
                <form
                    method="post"
                    action=frame.href("/logout")
                    on:submit=|_| crate::editor::forget_drafts()
                >
                    <button class="item">{ui::icon(icons::LuLogOut)} {t!("Sign out")}</button>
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
        frame.tell(t!(
            "Importing {file} into {profile}.",
            file = file.name(),
            profile
        ));
        frame.act(async move {
            let report = browser::post_file(&href, &file).await?;
            report_import(frame, &profile, report);
            Ok(())
        });
    });
    view! {
        {ui::menu_item(icons::LuUpload, t!("Import chats"), pick)}
        {input}
    }
}

/// Says in a toast how an import went. It counts as a problem if anything was skipped.
fn report_import(frame: Frame, profile: &ProfileName, report: ImportReport) {
    let summary = t!(
        "Imported {count} session into {profile}; {present} already there."
            | "Imported {count} sessions into {profile}; {present} already there.",
        count = report.imported,
        profile,
        present = i18n::number(report.present)
    );
    if report.skipped.is_empty() {
        frame.tell(summary);
        return;
    }
    let problem = format!(
        "{summary} {}\n{}",
        t!("Skipped:"),
        report.skipped.join("\n")
    );
    frame.toast.set(Some(Toast::problem(&problem)));
}
