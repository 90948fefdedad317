//! What the editor does when the stored text has changed too: it shows how, and lets the person
//! keep their own text, take the other, or merge the two.

use leptos::prelude::*;
use stoa_model::{Comparison, MemoryFile, ProfileName};

use super::{Edit, errors};
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Answer, Failure, endpoint},
    i18n::{self, t},
    ui::{self, diff, icons},
};

/// Compares and merges two edits of `base`, and writes nothing. `memory` names the memory file that
/// they are of, if they are.
#[endpoint("compare_edits")]
async fn compare_edits(
    profile: ProfileName,
    #[server(default)] base: String,
    #[server(default)] mine: String,
    #[server(default)] theirs: String,
    memory: Option<MemoryFile>,
) -> Result<Comparison, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::editing::compare(&scope, base, mine, theirs, memory).await?)
}

impl Edit {
    /// Compares the edit with the stored text. It tracks all but what is typed.
    fn compare(self) -> impl Future<Output = Answer<Comparison>> {
        compare_edits(
            self.profile.get_value(),
            self.base.get().unwrap_or_default(),
            self.text.get_untracked(),
            self.stored.get().unwrap_or_default(),
            self.thing.with_value(|thing| thing.memory_file()),
        )
    }

    /// Compares until neither text has changed meanwhile. It gives `None` if the page is left.
    async fn compare_newest(self) -> Answer<Option<Comparison>> {
        while let Some(mine) = self.text.try_get_untracked() {
            let theirs = self.stored.get_untracked();
            let comparison = untrack(|| self.compare()).await?;
            let is_mine_same = self.text.try_get_untracked() == Some(mine);
            if is_mine_same && self.stored.get_untracked() == theirs {
                return Ok(Some(comparison));
            }
        }
        Ok(None)
    }

    /// Takes the stored text for seen, so that the next save replaces it.
    pub(super) fn keep_mine(self) {
        self.base.set(self.stored.get_untracked());
        self.failure.set(None);
    }

    /// Puts both changes in the field, with marks around the lines where they overlap.
    fn merge(self) {
        self.frame.act(async move {
            if let Some(comparison) = self.compare_newest().await? {
                self.text.set(comparison.merged);
                self.keep_mine();
            }
            Ok(())
        });
    }

    /// Saves both changes together, unless they overlap.
    pub(super) fn save_both(self, save: Callback<String>) {
        self.frame.act(async move {
            let Some(comparison) = self.compare_newest().await? else {
                return Ok(());
            };
            if comparison.overlaps {
                self.failure
                    .set(Some(i18n::message(&errors::edits_overlap())));
            } else if untrack(|| self.is_in_conflict()) {
                self.text.set(comparison.merged.clone());
                self.keep_mine();
                save.run(comparison.merged);
            }
            Ok(())
        });
    }

    fn may_overwrite(self) -> bool {
        let base = self.base.get().unwrap_or_default();
        let theirs = self.stored.get().unwrap_or_default();
        self.thing.get_value().may_overwrite(&base, &theirs)
    }
}

/// The other version, and the choices. With `save`, keeping one's own text saves it at once.
#[component]
pub fn Conflict(edit: Edit, save: Option<Callback<String>>) -> impl IntoView {
    let comparison = ui::fetched(move || edit.compare());
    let changes = |comparison: Comparison| {
        view! { <figure class="code">{diff::lines(comparison.theirs)}</figure> }.into_any()
    };
    let keep_mine = move || {
        edit.keep_mine();
        if let Some(save) = save {
            save.run(edit.text.get_untracked());
        }
    };
    let keep_label = match save {
        Some(_) => t!("Save mine over it"),
        None => t!("Keep mine"),
    };
    let hint = save.map(|_| {
        let hint = t!("Saving keeps both changes, unless they touch the same lines.");
        format!(" {hint}")
    });
    view! {
        <div class="conflict">
            <p class="warning" role="alert">
                {t!("Your edit is not saved: this has changed since you began, as shown here.")}
                {hint}
            </p>
            {ui::when_loaded(comparison, changes)}
            <details class="line">
                <summary>
                    {ui::icon(icons::LuFile)} <span class="verb">{t!("Their whole version")}</span>
                </summary>
                <pre class="result" tabindex="0">
                    {move || edit.stored.get()}
                </pre>
            </details>
            <div class="buttons">
                {ui::button("button", t!("Merge" as verb), move || edit.merge())}
                <ui::Show when=move || {
                    edit.may_overwrite()
                }>{ui::button("button", keep_label, keep_mine)}</ui::Show>
                {ui::button("button", t!("Take theirs"), move || edit.discard())}
            </div>
        </div>
    }
}
