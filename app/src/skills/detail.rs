//! Reading, writing, switching off and deleting one skill.

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::{ProfileName, Skill, SkillChange, SkillFile};

use super::{change_skill, read_skill, skill_href};
use crate::{
    api::Answer,
    frame::Frame,
    ui::{self, Dialog, TopBar, icons},
};

/// What the parts of one skill's page share.
#[derive(Clone, Copy)]
struct OpenSkill {
    frame: Frame,
    profile: StoredValue<ProfileName>,
    id: StoredValue<String>,
    files: RwSignal<Vec<SkillFile>>,
}

impl OpenSkill {
    /// Makes a change, and reads the skill's files again.
    fn change(self, change: SkillChange) -> impl Future<Output = Answer<()>> {
        let profile = self.profile.get_value();
        let id = self.id.get_value();
        async move {
            change_skill(profile.clone(), id.clone(), change).await?;
            self.files.set(read_skill(profile, id).await?);
            Ok(())
        }
    }

    fn ask_for_file(self) {
        let add = move |path| {
            self.change(SkillChange::Write {
                path,
                base: None,
                text: String::new(),
            })
        };
        Dialog::new("Add a file", "Add", add)
            .text("Under references, templates, scripts or assets.")
            .field("Path", "references/")
            .open(self.frame);
    }

    fn confirm_delete(self) {
        let frame = self.frame;
        let delete = move |_| async move {
            let profile = self.profile.get_value();
            change_skill(profile.clone(), self.id.get_value(), SkillChange::Delete).await?;
            frame.go(frame.profile_href(&profile, "/skills"));
            Ok(())
        };
        Dialog::new("Delete this skill?", "Delete", delete)
            .text("It goes for good, with its supporting files.")
            .destroys()
            .open(frame);
    }
}
#[component]
pub fn Detail(profile: ProfileName, skill: Skill, files: Vec<SkillFile>) -> impl IntoView {
    let frame = Frame::get();
    let enabled = RwSignal::new(skill.enabled);
    let back = frame.profile_href(&profile, "/skills");
    let open = OpenSkill {
        frame,
        profile: StoredValue::new(profile.clone()),
        id: StoredValue::new(skill.id.clone()),
        files: RwSignal::new(files),
    };
    let enable = move |on| {
        let changed = open.change(SkillChange::Enable(on));
        frame.act(async move {
            changed.await?;
            enabled.set(on);
            Ok(())
        });
    };
    let add_file = move || open.ask_for_file();
    let delete = move || open.confirm_delete();
    view! {
        <TopBar title=skill.name profile />
        <div class="page">
            <div class="column stack">
                <div class="buttons">
                    <a class="button quiet" href=back>
                        {ui::icon(icons::LuArrowLeft)}
                        "All skills"
                    </a>
                    <span class="spacer"></span>
                    {ui::needs(ui::Access::Manage, ui::switch("Enabled", enabled.into(), enable))}
                    {ui::button("button needs-manage", "Add a file", add_file)}
                    {ui::button("button needs-manage", "Delete", delete)}
                </div>
                {ui::keyed(
                    move || open.files.get(),
                    |file| file.path.clone(),
                    move |file| view! { <FileCard open file /> }.into_any(),
                )}
            </div>
        </div>
    }
}

#[component]
fn FileCard(open: OpenSkill, file: Memo<SkillFile>) -> impl IntoView {
    let path = file.get_untracked().path;
    // The text that the editing began from. It is `Some` while the file is being edited.
    let base = RwSignal::new(None::<String>);
    let text = RwSignal::new(String::new());
    let failure = RwSignal::new(None);
    let edit = move || {
        base.set(file.get_untracked().text);
        text.set(file.get_untracked().text.unwrap_or_default());
    };
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let saved = open.change(SkillChange::Write {
            path: file.get_untracked().path,
            base: base.get_untracked(),
            text: text.get_untracked(),
        });
        spawn_local(async move {
            match saved.await {
                Ok(()) => {
                    base.set(None);
                    failure.set(None);
                }
                Err(error) => failure.set(Some(error.message.clone())),
            }
        });
    };
    let remove = move || {
        let path = file.get_untracked().path;
        let title = format!("Remove {path}?");
        let remove = move |_| open.change(SkillChange::RemoveFile { path: path.clone() });
        Dialog::new(title, "Remove", remove)
            .destroys()
            .open(open.frame);
    };
    let content = move || file_content(file.get());
    let is_editable = file.get_untracked().text.is_some();
    let edit_button = is_editable.then(|| ui::icon_button(icons::LuPencil, "Edit", edit));
    let is_removable = path != "SKILL.md";
    let remove_button = is_removable.then(|| ui::icon_button(icons::LuTrash2, "Remove", remove));
    view! {
        <section class="card" aria-label=path.clone()>
            <header>
                <h2>{path.clone()}</h2>
                <span class="spacer"></span>
                {ui::needs(ui::Access::Manage, edit_button)}
                {ui::needs(ui::Access::Manage, remove_button)}
            </header>
            <Show when=move || base.with(Option::is_some) fallback=move || content>
                <form class="form" on:submit=save>
                    <textarea class="source" aria-label="Text" rows="16" bind:value=text></textarea>
                    {ui::problem(failure)}
                    <div class="buttons">
                        <button class="button primary">"Save"</button>
                        {ui::button("button", "Cancel", move || base.set(None))}
                    </div>
                </form>
            </Show>
        </section>
    }
}

fn file_content(file: SkillFile) -> AnyView {
    if let Some(html) = file.html {
        view! { <div class="prose" inner_html=html></div> }.into_any()
    } else if let Some(text) = file.text {
        view! { <pre tabindex="0">{text}</pre> }.into_any()
    } else {
        view! { <p class="muted">"This file is binary, or too large to show."</p> }.into_any()
    }
}

/// The text of a new `SKILL.md`: its front matter, and then its instructions.
fn skill_text(name: &str, description: &str, body: &str) -> String {
    // A JSON string is a YAML string, whatever it holds.
    let name = serde_json::Value::from(name);
    let description = serde_json::Value::from(description.trim());
    let body = body.trim_end();
    format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}\n")
}

#[component]
pub fn NewSkill(profile: ProfileName, creating: RwSignal<bool>) -> impl IntoView {
    let frame = Frame::get();
    let failure = RwSignal::new(None);
    let name = RwSignal::new(String::new());
    let category = RwSignal::new(String::new());
    let description = RwSignal::new(String::new());
    let body = RwSignal::new(String::new());
    let create = move |event: SubmitEvent| {
        event.prevent_default();
        let id = name.get_untracked().trim().to_owned();
        let category = match category.get_untracked().trim() {
            "" => None,
            category => Some(category.to_owned()),
        };
        let text = skill_text(&id, &description.get_untracked(), &body.get_untracked());
        let change = SkillChange::Create { category, text };
        let profile = profile.clone();
        spawn_local(async move {
            match change_skill(profile.clone(), id.clone(), change).await {
                Ok(()) => frame.go(skill_href(frame, &profile, &id)),
                Err(error) => failure.set(Some(error.message.clone())),
            }
        });
    };
    view! {
        <form class="card form" aria-label="New skill" on:submit=create>
            <label>
                "Name, which is also its command"
                <input required placeholder="weekly-review" bind:value=name />
            </label>
            <label>"Category (optional)" <input bind:value=category /></label>
            <label>"When the agent should use it" <input required bind:value=description /></label>
            <label>
                "Instructions"
                <textarea class="source" required rows="8" bind:value=body></textarea>
            </label>
            {ui::problem(failure)}
            <div class="buttons">
                <button class="button primary">"Create"</button>
                {ui::button("button", "Cancel", move || creating.set(false))}
            </div>
        </form>
    }
}
