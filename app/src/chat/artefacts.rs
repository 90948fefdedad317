//! The list of what a conversation has produced.

use leptos::prelude::*;
use stoa_model::{Artefact, ConversationId, ProfileName};

use super::Thread;
#[cfg(feature = "ssr")]
use crate::api::{Read, conversation};
use crate::{
    api::{Failure, endpoint},
    i18n::t,
    ui::{self, icons},
};

/// The files that it wrote or handed over, the newest first.
#[endpoint("list_artefacts")]
pub async fn list_artefacts(
    profile: ProfileName,
    id: ConversationId,
) -> Result<Vec<Artefact>, Failure> {
    let conversation = conversation::<Read>(&profile, &id).await?;
    Ok(conversation.artefacts().await?)
}

#[component]
pub fn Artefacts(thread: Thread) -> impl IntoView {
    let listed = ui::fetched(move || {
        thread.stored.track();
        list_artefacts(thread.profile(), thread.id())
    });
    let list = move |artefacts: Vec<Artefact>| {
        if artefacts.is_empty() {
            let advice =
                t!("The files that the agent writes in this conversation are listed here.");
            return ui::empty(icons::LuPackage, t!("Nothing made yet"), advice);
        }
        let items = artefacts.into_iter().map(|artefact| item(thread, artefact));
        view! { <ul class="artefacts">{items.collect_view()}</ul> }.into_any()
    };
    view! { <div class="sections">{ui::when_loaded(listed, list)}</div> }
}

/// The list's relative paths start from the workspace, which need not be the conversation's directory.
pub fn absolute(thread: Thread, path: &str) -> String {
    let card = thread.frame.card(&thread.profile());
    match card.and_then(|card| card.cwd) {
        Some(workspace) if !path.starts_with('/') => format!("{workspace}/{path}"),
        _ => path.to_owned(),
    }
}

/// A file that can be reached opens in the panel. Any other is shown by its message.
fn item(thread: Thread, artefact: Artefact) -> impl IntoView {
    let Artefact {
        path,
        bytes,
        message,
    } = artefact;
    let name = ui::file_name(&path).to_owned();
    let folder = path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
    let note = bytes.map_or_else(|| t!("In the conversation").to_owned(), ui::size);
    let glyph = ui::file_icon(&path);
    let open = move |_| match bytes {
        Some(_) => thread.file.set(Some(absolute(thread, &path))),
        None => thread.show_message(message),
    };
    view! {
        <li>
            <button class="item" on:click=open>
                {ui::icon(glyph)}
                <span class="cut">
                    {name} " " <span class="muted small" dir="ltr">
                        {folder}
                    </span>
                </span>
                <span class="aside">{note}</span>
            </button>
        </li>
    }
}
