//! The form for a new skill.

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::SkillChange;

use super::{Page, change_skill};
use crate::{
    editor::{self, Draft, Edit, Slot, Thing},
    i18n::t,
    ui::{self, Dialog},
};

/// The text of a new `SKILL.md`: its front matter, and then its instructions.
fn skill_text(name: &str, description: &str, body: &str) -> String {
    // A JSON string is a YAML string, whatever it holds.
    let name = serde_json::Value::from(name);
    let description = serde_json::Value::from(description.trim());
    let body = body.trim_end();
    format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}\n")
}

#[derive(Clone, Copy)]
struct Form {
    page: Page,
    name: Edit,
    category: Edit,
    description: Edit,
    body: Edit,
    is_open: RwSignal<bool>,
    is_sending: RwSignal<bool>,
    failure: RwSignal<Option<String>>,
}

impl Form {
    fn new(page: Page, is_open: RwSignal<bool>) -> Self {
        let field = |name: &str| {
            let thing = Thing::NewSkill(name.to_owned());
            Edit::new(page.profile(), thing, || Some(String::new()))
        };
        Self {
            page,
            name: field("name"),
            category: field("category"),
            description: field("description"),
            body: field("body"),
            is_open,
            is_sending: RwSignal::new(false),
            failure: RwSignal::new(None),
        }
    }

    fn fields(self) -> [Edit; 4] {
        [self.name, self.category, self.description, self.body]
    }

    fn is_changed(self) -> bool {
        self.fields().into_iter().any(Edit::is_changed)
    }

    fn create(self) {
        let frame = self.page.frame;
        let profile = self.page.profile();
        let id = self.name.text.get_untracked().trim().to_owned();
        let category = match self.category.text.get_untracked().trim() {
            "" => None,
            category => Some(category.to_owned()),
        };
        let description = self.description.text.get_untracked();
        let body = self.body.text.get_untracked();
        let sent = skill_text(&id, &description, &body);
        let index = Thing::SkillFile {
            skill: match &category {
                Some(category) => format!("{category}/{id}"),
                None => id.clone(),
            },
            path: "SKILL.md".to_owned(),
        };
        let index = Slot::new(&profile, &index);
        let slots = self.fields().map(Edit::slot);
        let href = self.page.skill_href(&id);
        let text = sent.clone();
        let creating = change_skill(profile, id.clone(), SkillChange::Create { category, text });
        self.is_sending.set(true);
        spawn_local(async move {
            let created = creating.await;
            self.is_sending.set(false);
            let is_left = self.failure.is_disposed();
            match created {
                Err(failure) if is_left => return frame.report(&failure),
                Err(failure) => return self.failure.set(Some(failure.message.clone())),
                Ok(()) => {}
            }
            // What has been typed meanwhile goes on as an edit of the new skill.
            let [_, _, newest_description, newest_body] = slots.map(|slot| slot.take());
            let description = newest_description.map_or(description, |draft| draft.text);
            let body = newest_body.map_or(body, |draft| draft.text);
            let text = skill_text(&id, &description, &body);
            if text != sent {
                let base = Some(sent);
                index.write(&Draft { base, text });
            }
            if !is_left {
                self.is_open.set(false);
                frame.go(href);
            }
        });
    }

    /// Closes the form. It asks first if something has been typed.
    fn close(self) {
        if !untrack(|| self.is_changed()) {
            return self.is_open.set(false);
        }
        let slots = self.fields().map(Edit::slot);
        let discard = move |_| {
            for slot in &slots {
                slot.take();
            }
            self.is_open.set(false);
            async { Ok(()) }
        };
        Dialog::new(t!("Discard this new skill?"), t!("Discard"), discard)
            .destroys()
            .open(self.page.frame);
    }
}

#[component]
pub fn NewSkill(page: Page, creating: RwSignal<bool>) -> impl IntoView {
    let form = Form::new(page, creating);
    let create = move |event: SubmitEvent| {
        event.prevent_default();
        form.create();
    };
    view! {
        <form class="card form" aria-label=t!("New skill") on:submit=create>
            <label>
                {t!("Name, which is also its command")}
                <input required placeholder="weekly-review" dir="ltr" bind:value=form.name.text />
            </label>
            <label>{t!("Category (optional)")} <input bind:value=form.category.text /></label>
            <label>
                {t!("When the agent should use it")}
                <input required dir="auto" bind:value=form.description.text />
            </label>
            <label>
                {t!("Instructions")}
                <textarea
                    class="source"
                    dir="auto"
                    required
                    rows="8"
                    bind:value=form.body.text
                ></textarea>
            </label>
            {editor::draft_notice(form.fields().to_vec())}
            {ui::problem(form.failure)}
            <div class="buttons">
                <button class="button primary" disabled=form.is_sending>
                    {t!("Create")}
                </button>
                <button type="button" class="button" on:click=move |_| form.close()>
                    {move || if form.is_changed() { t!("Discard") } else { t!("Cancel") }}
                </button>
            </div>
        </form>
    }
}
