//! Reading, writing, switching off and deleting one skill.

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::{ProfileName, Skill, SkillChange, SkillFile};

use super::{change_skill, read_skill, skill_href};
use crate::{
    api::Answer,
    frame::Frame,
    ui::{self, Dialog, TopBar, icons},
};

#[derive(Clone, Copy)]
struct OpenSkill {
    frame: Frame,
    place: StoredValue<(ProfileName, String)>,
    files: RwSignal<Vec<SkillFile>>,
}

impl OpenSkill {
    fn change(self, change: SkillChange) -> impl Future<Output = Answer<()>> {
        let (profile, id) = self.place.get_value();
        async move {
            change_skill(profile.clone(), id.clone(), change).await?;
            read_skill(profile, id)
                .await
                .map(|files| self.files.set(files))
        }
    }
}

#[component]
pub fn Detail(profile: ProfileName, skill: Skill, files: Vec<SkillFile>) -> impl IntoView {
    let (frame, enabled, back) = (
        Frame::get(),
        RwSignal::new(skill.enabled),
        Frame::get().profile_href(&profile, "/skills"),
    );
    let open = OpenSkill {
        frame,
        place: StoredValue::new((profile.clone(), skill.id.clone())),
        files: RwSignal::new(files),
    };
    let enable = move |on| {
        let changed = open.change(SkillChange::Enable(on));
        frame.act(async move { changed.await.map(|()| enabled.set(on)) });
    };
    let add_file = move || {
        let add = move |path| {
            open.change(SkillChange::Write {
                path,
                base: None,
                text: String::new(),
            })
        };
        Dialog::new("Add a file", "Add", add)
            .text("Under references, templates, scripts or assets.")
            .field("Path", "references/")
            .open(frame);
    };
    let delete = move || {
        let delete = move |_| async move {
            let (profile, id) = open.place.get_value();
            change_skill(profile.clone(), id, SkillChange::Delete)
                .await
                .map(|()| frame.go(frame.profile_href(&profile, "/skills")))
        };
        Dialog::new("Delete this skill?", "Delete", delete)
            .text("It goes for good, with its supporting files.")
            .destroys()
            .open(frame);
    };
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
    let (base, text, failure) = (
        RwSignal::new(None::<String>),
        RwSignal::new(String::new()),
        RwSignal::new(None),
    );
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
            failure.set(
                saved
                    .await
                    .map(|()| base.set(None))
                    .err()
                    .map(|error| error.message.clone()),
            )
        });
    };
    let remove = move || {
        let path = file.get_untracked().path;
        let title = format!("Remove {path}?");
        Dialog::new(title, "Remove", move |_| {
            open.change(SkillChange::RemoveFile { path: path.clone() })
        })
        .destroys()
        .open(open.frame);
    };
    let content = move || match file.get() {
        SkillFile {
            html: Some(html), ..
        } => view! { <div class="prose" inner_html=html></div> }.into_any(),
        SkillFile {
            text: Some(text), ..
        } => view! { <pre tabindex="0">{text}</pre> }.into_any(),
        _ => view! { <p class="muted">"This file is binary, or too large to show."</p> }.into_any(),
    };
    view! {
        <section class="card" aria-label=path.clone()>
            <header>
                <h2>{path.clone()}</h2>
                <span class="spacer"></span>
                {ui::needs(
                    ui::Access::Manage,
                    file
                        .get_untracked()
                        .text
                        .map(|_| ui::icon_button(icons::LuPencil, "Edit", edit)),
                )}
                {ui::needs(
                    ui::Access::Manage,
                    (path != "SKILL.md").then(|| ui::icon_button(icons::LuTrash2, "Remove", remove)),
                )}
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

#[component]
pub fn NewSkill(profile: ProfileName, creating: RwSignal<bool>) -> impl IntoView {
    let (frame, failure) = (Frame::get(), RwSignal::new(None));
    let [name, category, description, body] = std::array::from_fn(|_| RwSignal::new(String::new()));
    let create = move |event: SubmitEvent| {
        event.prevent_default();
        let [id, category, description] =
            [name, category, description].map(|field| field.get_untracked().trim().to_owned());
        // A JSON string is a YAML string, whatever it holds.
        let [quoted_name, description] = [id.clone(), description].map(serde_json::Value::from);
        let text = format!(
            "---\nname: {quoted_name}\ndescription: {description}\n---\n\n{}\n",
            body.get_untracked().trim_end()
        );
        let change = SkillChange::Create {
            category: Some(category).filter(|category| !category.is_empty()),
            text,
        };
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
