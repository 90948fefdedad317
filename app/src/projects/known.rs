//! The recent directories, and the repositories and worktrees that were found.

use leptos::prelude::*;
use stoa_model::{Project, Projects};
use wasm_bindgen::JsCast;

use crate::{
    browser,
    composer::Draft,
    i18n::t,
    ui::{self, icons},
};

/// Those whose places hold the words of `filter`. Each is listed once.
pub fn list(draft: Draft, projects: Projects, filter: &str) -> AnyView {
    let workspace = projects.workspace.as_deref();
    let own = workspace.map(|path| Project {
        path: path.to_owned(),
        branch: None,
    });
    let groups = [
        (t!("Recent"), projects.recent),
        (t!("Repositories"), projects.repositories),
        (t!("Worktrees"), projects.worktrees),
        (t!("The profile's workspace"), Vec::from_iter(own)),
    ];
    let mut listed = Vec::new();
    let mut sections = Vec::new();
    for (name, group) in groups {
        let mut items = Vec::new();
        for project in group {
            let place = place_of(&project.path, workspace);
            if ui::has_words(&place, filter) && !listed.contains(&project.path) {
                listed.push(project.path.clone());
                items.push(item(draft, project, place));
            }
        }
        if !items.is_empty() {
            sections.push(section(name, items));
        }
    }
    if sections.is_empty() {
        return view! { <p class="label">{t!("No project is found. Type the folder's path.")}</p> }
            .into_any();
    }
    sections.into_any()
}

/// A path as it is shown, which for one under the workspace starts from there.
fn place_of(path: &str, workspace: Option<&str>) -> String {
    let inside = workspace.and_then(|workspace| path.strip_prefix(workspace)?.strip_prefix('/'));
    inside.map_or_else(|| path.to_owned(), |inside| format!("./{inside}"))
}

fn section(name: &'static str, items: Vec<AnyView>) -> AnyView {
    view! {
        <div role="group" aria-label=name>
            <p class="label">{name}</p>
            {items}
        </div>
    }
    .into_any()
}

/// A click chooses the project, and confirms the dialog.
fn item(draft: Draft, Project { path, branch }: Project, place: String) -> AnyView {
    let name = ui::file_name(&path).to_owned();
    let glyph = icon_for(branch.as_deref());
    let own = path.clone();
    let chosen = path.clone();
    let choose = move |event: leptos::ev::MouseEvent| {
        draft.picked.set(chosen.clone());
        confirm_dialog(&event);
    };
    view! {
        <button
            type="button"
            class="item project"
            title=path
            aria-pressed=move || draft.picked.with(|picked| *picked == own).to_string()
            on:click=choose
        >
            {glyph}
            <span class="cut">{name}</span>
            <span class="aside cut">{branch}</span>
            <span class="cut muted small place" dir="ltr">
                {place}
            </span>
        </button>
    }
    .into_any()
}

/// The item is no submit button itself, or Enter in the field would press the first of them.
fn confirm_dialog(event: &web_sys::Event) {
    let form = browser::closest(event, "form");
    let button = form.and_then(|form| form.query_selector(".button.primary").ok()?);
    if let Some(button) = button {
        button.unchecked_into::<web_sys::HtmlElement>().click();
    }
}

/// The icon of a folder, or of a repository if it has a branch.
pub fn icon_for(branch: Option<&str>) -> AnyView {
    match branch {
        Some(_) => ui::icon(icons::LuFolderGit2),
        None => ui::icon(icons::LuFolder),
    }
}
