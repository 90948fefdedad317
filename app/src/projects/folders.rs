//! The folder browser. It shows the folders at the path that has been typed or clicked.

use leptos::{html, prelude::*};
use stoa_model::{Project, Subfolders};

use super::{api, known::icon_for};
use crate::{
    browser,
    composer::Draft,
    i18n::t,
    ui::{self, icons},
};

pub fn browse(draft: Draft) -> AnyView {
    let listed = ui::fetched(move || api::list_subfolders(draft.profile(), draft.picked.get()));
    let element = NodeRef::<html::Div>::new();
    let go = Callback::new(move |path: String| {
        draft.picked.set(path);
        // The button is about to go, and the keyboard carries on from the top of the new list.
        if let Some(element) = element.get_untracked() {
            browser::focus(&element);
        }
    });
    view! {
        <div role="group" aria-label=t!("Folders") tabindex="-1" node_ref=element>
            {ui::when_loaded(listed, move |listed| list(listed, go))}
        </div>
    }
    .into_any()
}

fn list(listed: Subfolders, go: Callback<String>) -> AnyView {
    let note = match (listed.folders.len(), listed.left_out) {
        (0, _) => Some(t!("No folders here").to_owned()),
        (_, 0) => None,
        (_, count) => Some(t!(
            "And {count} more. Type the start of a name."
                | "And {count} more. Type the start of a name.",
            count
        )),
    };
    let up = listed.parent.map(|parent| {
        let label = t!("Up to {folder}", folder = ui::file_name(&parent));
        ui::menu_item(icons::LuCornerLeftUp, label, move || go.run(parent.clone()))
    });
    let folder = move |Project { path, branch }| {
        let name = ui::file_name(&path).to_owned();
        let glyph = icon_for(branch.as_deref());
        view! {
            <button type="button" class="item" on:click=move |_| go.run(path.clone())>
                {glyph}
                <span class="cut">{name}</span>
                <span class="aside cut">{branch}</span>
            </button>
        }
    };
    view! {
        <p class="label cut">{t!("In {folder}", folder = ui::file_name(&listed.path))}</p>
        {up}
        {listed.folders.into_iter().map(folder).collect_view()}
        {note.map(|note| view! { <p class="label">{note}</p> })}
    }
    .into_any()
}
