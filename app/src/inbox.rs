//! `/inbox`: what needs the person, what is running and what has happened, in all their profiles.
//! `?view=notifications` is what they want to be told of that.

mod activity;
mod errors;
mod notifications;
mod push;
mod push_settings;
mod running;
mod waiting;

use leptos::prelude::*;

pub use self::notifications::notify_of_arrivals;
use self::{activity::Happened, push_settings::PushSettings, running::Running, waiting::NeedsYou};
use crate::{
    frame::{Frame, use_query_value},
    i18n::t,
    ui::{self, TopBar, icons},
};

#[component]
pub fn InboxPage() -> impl IntoView {
    let frame = Frame::get();
    let view = use_query_value("view");
    let shows_settings = move || view.get().as_deref() == Some("notifications");
    push::renew_after_sign_in();
    view! {
        <ui::Show when=shows_settings fallback=move || lists(frame)>
            <TopBar title=t!("Notifications")>
                <a class="button" href=frame.href("/inbox")>
                    {t!("Back to the inbox")}
                </a>
            </TopBar>
            <div class="page">
                <div class="column stack">
                    <PushSettings />
                </div>
            </div>
        </ui::Show>
    }
}

fn lists(frame: Frame) -> AnyView {
    view! {
        <TopBar title=t!("Inbox")>
            <a class="button" href=frame.href("/inbox?view=notifications")>
                {ui::icon(icons::LuBell)}
                {t!("Notifications")}
            </a>
        </TopBar>
        <div class="page">
            <div class="column overview">
                <NeedsYou />
                <Running />
                <Happened />
            </div>
        </div>
    }
    .into_any()
}
