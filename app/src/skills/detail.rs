//! Reading, writing, switching off and deleting one skill.

use leptos::prelude::*;
use stoa_model::{Skill, SkillChange, SkillFile};

use super::{Page, change_skill, offers};
use crate::{
    api::Answer,
    editor::{Edit, Editor, Thing},
    i18n::t,
    ui::{self, Dialog, TopBar, icons},
};

/// What the parts of one skill's page share.
#[derive(Clone, Copy)]
struct OpenSkill {
    page: Page,
    path: StoredValue<String>,
}

impl OpenSkill {
    fn change(self, change: SkillChange) -> impl Future<Output = Answer<()>> {
        self.page.change(self.path.get_value(), change)
    }

    /// Its files, and then those that are gone but have a draft.
    fn files(self) -> Vec<SkillFile> {
        let mut files = self.page.loaded.get().files;
        for path in self.page.drafted_files(&self.path.get_value()) {
            if files.iter().all(|file| file.path != path) {
                files.push(SkillFile {
                    path,
                    text: None,
                    html: None,
                });
            }
        }
        files
    }

    fn ask_for_file(self) {
        let add = move |path: String| {
            self.change(SkillChange::Write {
                path: path.trim().to_owned(),
                base: None,
                text: String::new(),
            })
        };
        Dialog::new(t!("Add a file"), t!("Add"), add)
            .text(t!("Under references, templates, scripts or assets."))
            .field(t!("Path"), "references/")
            .open(self.page.frame);
    }

    fn confirm_delete(self) {
        Dialog::new(t!("Delete this skill?"), t!("Delete"), move |_| {
            self.delete()
        })
        .text(t!(
            "For 30 days you can restore it, with its files, from the list of skills."
        ))
        .destroys()
        .open(self.page.frame);
    }

    async fn delete(self) -> Answer<()> {
        let frame = self.page.frame;
        let profile = self.page.profile();
        let path = self.path.get_value();
        change_skill(profile.clone(), path.clone(), SkillChange::Delete).await?;
        frame.go(frame.profile_href(&profile, "/skills"));
        let said = t!("Deleted {path}.", path);
        let undo = move || {
            let restoring = change_skill(profile.clone(), path.clone(), SkillChange::Restore);
            frame.act(restoring);
        };
        frame.offer_undo(said, undo);
        Ok(())
    }
}

#[component]
pub fn Detail(page: Page, first: Skill) -> impl IntoView {
    let frame = page.frame;
    let back = frame.profile_href(&page.profile(), "/skills");
    let open = OpenSkill {
        page,
        path: StoredValue::new(first.path()),
    };
    let skill = Memo::new(move |_| page.loaded.with(|loaded| loaded.skills.first().cloned()));
    let title = Signal::derive(move || skill.get().unwrap_or_else(|| first.clone()).name);
    let enabled = Signal::derive(move || skill.get().is_some_and(|skill| skill.enabled));
    let enable = move |on| frame.act(open.change(SkillChange::Enable(on)));
    let add_file = move || open.ask_for_file();
    let delete = move || open.confirm_delete();
    let gone =
        || view! { <span class="warning">{t!("This skill has been deleted or moved.")}</span> };
    view! {
        <TopBar title profile=page.profile() />
        <div class="page">
            <div class="column stack">
                <div class="buttons">
                    <a class="button quiet" href=back>
                        {ui::icon(icons::LuArrowLeft)}
                        {t!("All skills")}
                    </a>
                    <span class="muted small cut">{open.path.get_value()}</span>
                    <span class="spacer"></span>
                    <ui::Show when=move || skill.with(Option::is_some) fallback=gone>
                        {ui::needs(
                            ui::Access::Manage,
                            ui::switch(t!("Enabled" as state), enabled, enable),
                        )}
                        {ui::button("button needs-manage", t!("Add a file"), add_file)}
                        {ui::button("button needs-manage", t!("Delete"), delete)}
                    </ui::Show>
                </div>
                {ui::keyed(
                    move || open.files(),
                    |file| file.path.clone(),
                    move |file| view! { <FileCard open file /> }.into_any(),
                )}
                <ui::Show when=move || {
                    skill.with(Option::is_some)
                }>{offers::history(page.profile(), open.path.get_value())}</ui::Show>
            </div>
        </div>
    }
}

#[component]
fn FileCard(open: OpenSkill, file: Memo<SkillFile>) -> impl IntoView {
    let path = file.get_untracked().path;
    let thing = Thing::SkillFile {
        skill: open.path.get_value(),
        path: path.clone(),
    };
    let edit = Edit::new(open.page.profile(), thing, move || file.get().text);
    let save = Callback::new(move |text: String| {
        let stored = file.get_untracked();
        let saving = open.change(SkillChange::Write {
            path: stored.path,
            base: stored.text,
            text: text.clone(),
        });
        edit.save(text.clone(), async move { saving.await.map(|()| text) });
    });
    let remove = move || {
        let path = file.get_untracked().path;
        let title = t!("Remove {path}?", path);
        let remove = move |_| open.change(SkillChange::RemoveFile { path: path.clone() });
        Dialog::new(title, t!("Remove"), remove)
            .destroys()
            .open(open.page.frame);
    };
    let is_removable = path != "SKILL.md";
    let actions = move || {
        let is_editable = file.with(|file| file.text.is_some());
        let begin = move || edit.is_open.set(true);
        let edit_button = is_editable.then(|| ui::icon_button(icons::LuPencil, t!("Edit"), begin));
        let removal = is_removable.then(|| ui::icon_button(icons::LuTrash2, t!("Remove"), remove));
        ui::needs(ui::Access::Manage, [edit_button, removal])
    };
    let content = move || file_content(file.get());
    view! {
        <section class="card" aria-label=path.clone()>
            <header>
                <h2>{path.clone()}</h2>
                <span class="spacer"></span>
                <ui::Show when=move || !edit.is_open.get()>{actions}</ui::Show>
            </header>
            <ui::Show when=move || edit.is_open.get() fallback=move || content>
                <Editor edit label=t!("Text") save />
            </ui::Show>
        </section>
    }
}

fn file_content(file: SkillFile) -> AnyView {
    if let Some(html) = file.html {
        ui::prose("prose", html)
    } else if let Some(text) = file.text {
        view! { <pre tabindex="0">{text}</pre> }.into_any()
    } else {
        view! { <p class="muted">{t!("This file is binary, or too large to show.")}</p> }.into_any()
    }
}
