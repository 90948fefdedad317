//! The messages that wait for their turn, above the composer.

use leptos::prelude::*;
use stoa_model::{ConversationId, ErrorCode, ProfileName, Queued, TakenBack};

use super::{Thread, api};
use crate::{
    api::Answer,
    browser,
    i18n::t,
    ui::{self, icons},
};

/// The waits between tries of a withdrawal, half a minute in all.
const WITHDRAW_RETRY_DELAYS_MS: [i32; 5] = [1000, 2000, 4000, 8000, 15_000];

pub fn queued_lines(thread: Thread) -> AnyView {
    view! {
        <ui::For
            each=move || thread.activity.with(|activity| activity.queue.clone())
            key=|queued| queued.key.clone()
            let:queued
        >
            {queued_line(thread, queued)}
        </ui::For>
    }
    .into_any()
}

/// Takes a queued message back, and returns all of it.
///
/// It asks again while the server cannot be reached. The answer may have been lost after the
/// message left the queue, so it says that it is a repeat.
async fn withdraw(profile: &ProfileName, id: &ConversationId, key: &str) -> Answer<TakenBack> {
    let mut delays = WITHDRAW_RETRY_DELAYS_MS.iter();
    let mut is_repeat = false;
    loop {
        let answer =
            api::take_back_queued(profile.clone(), id.clone(), key.to_owned(), is_repeat).await;
        match (&answer, delays.next()) {
            (Err(failure), Some(delay)) if failure.code == ErrorCode::Offline => {
                browser::sleep(*delay).await
            }
            _ => return answer,
        }
        is_repeat = true;
    }
}

/// What becomes of a withdrawn message.
#[derive(Clone, Copy)]
enum Withdrawal {
    /// It goes back into the draft.
    Edit,
    /// It goes back only if the user undoes the withdrawal.
    Discard,
}

fn start_withdrawal(thread: Thread, key: String, withdrawal: Withdrawal) {
    // The page may have been left by the time that the answer comes.
    let frame = thread.frame;
    let outbox = thread.draft.outbox;
    let profile = thread.profile();
    let id = thread.id();
    frame.act(async move {
        let message = withdraw(&profile, &id, &key).await?;
        let put_back = move || outbox.put_back(&profile, Some(&id), message.clone());
        match withdrawal {
            Withdrawal::Edit => put_back(),
            Withdrawal::Discard => frame.offer_undo(t!("Withdrawn.").to_owned(), put_back),
        }
        Ok(())
    });
}

/// Shows the start of a queued message. Its whole text comes only with its withdrawal.
fn queued_line(thread: Thread, queued: Queued) -> AnyView {
    let action = |withdrawal| {
        let key = queued.key.clone();
        move || start_withdrawal(thread, key.clone(), withdrawal)
    };
    let edit = action(Withdrawal::Edit);
    let discard = action(Withdrawal::Discard);
    let mut preview = queued.text;
    for attachment in queued.attachments {
        preview += &format!(" [{}]", attachment.name);
    }
    view! {
        <div class="docked">
            {ui::icon(icons::LuClock)} <span class="cut" dir="auto">
                {preview}
            </span> <span class="aside">{t!("Queued")}</span>
            {ui::needs(
                ui::Access::Chat,
                ui::icon_button(icons::LuPencil, t!("Take it back to edit"), edit),
            )} {ui::needs(ui::Access::Chat, ui::icon_button(icons::LuX, t!("Withdraw"), discard))}
        </div>
    }
    .into_any()
}
