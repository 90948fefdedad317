//! What is left of deleted skills: the skills themselves for a while, and any unsaved edits.

use leptos::prelude::*;
use stoa_model::{DeletedSkill, SkillChange};

use super::Page;
use crate::{
    editor::{Slot, Thing},
    i18n::t,
    ui::{self, Dialog},
};

#[component]
pub fn DeletedSkills(page: Page) -> impl IntoView {
    let deleted = move || page.loaded.with(|loaded| loaded.deleted.clone());
    let line = move |skill: Memo<DeletedSkill>| deleted_line(page, skill.get_untracked());
    view! {
        <ui::Show when=move || !deleted().is_empty()>
            <section class="card needs-manage" aria-label=t!("Recently deleted")>
                <header>
                    <h2>{t!("Recently deleted")}</h2>
                    <span class="aside">{t!("Kept for 30 days")}</span>
                </header>
                <ul class="lines">{ui::keyed(deleted, |skill| skill.id.clone(), line)}</ul>
            </section>
        </ui::Show>
    }
}

fn deleted_line(page: Page, skill: DeletedSkill) -> AnyView {
    let is_restoring = RwSignal::new(false);
    let restore = move |_| {
        is_restoring.set(true);
        let restoring = page.change(skill.id.clone(), SkillChange::Restore);
        page.frame.act(async move {
            let restored = restoring.await;
            is_restoring.set(false);
            restored
        });
    };
    view! {
        <li>
            <span class="cut" title=skill.description>
                {skill.path}
            </span>
            <span class="aside">{ui::moment(page.frame, skill.deleted_at)}</span>
            <button type="button" class="button" disabled=is_restoring on:click=restore>
                {t!("Restore")}
            </button>
        </li>
    }
    .into_any()
}

/// The drafts whose skill is gone, which have no other page to be shown on.
#[component]
pub fn LeftoverDrafts(page: Page) -> impl IntoView {
    move || {
        let skills = page.loaded.get().skills;
        let card = |thing: Thing| {
            let Thing::SkillFile { skill, path } = &thing else {
                return None;
            };
            if skills.iter().any(|listed| listed.path() == *skill) {
                return None;
            }
            let slot = Slot::new(&page.profile(), &thing);
            leftover_card(page, slot, format!("{skill}/{path}"))
        };
        let drafts = page.drafts.get();
        drafts.into_iter().filter_map(card).collect_view()
    }
}

fn leftover_card(page: Page, slot: Slot, name: String) -> Option<AnyView> {
    let text = slot.read()?.text;
    let discard = move || {
        let slot = slot.clone();
        let discard = move |_| {
            slot.take();
            async { Ok(()) }
        };
        Dialog::new(t!("Discard this edit?"), t!("Discard"), discard)
            .destroys()
            .open(page.frame);
    };
    let card = view! {
        <section class="card" aria-label=name.clone()>
            <header>
                <h2>{name.clone()}</h2>
                <span class="aside">{t!("An unsaved edit, of a skill that is gone")}</span>
            </header>
            <pre class="result" tabindex="0">
                {text}
            </pre>
            <div class="buttons">{ui::button("button", t!("Discard"), discard)}</div>
        </section>
    };
    Some(card.into_any())
}
