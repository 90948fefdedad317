//! The writes of one conversation that wait for approval.

use leptos::prelude::*;
use stoa_model::{PendingWrite, Topic};

use super::Thread;
use crate::{
    approvals::{self, WriteCard},
    socket, ui,
};

#[component]
pub fn StagedWrites(thread: Thread) -> impl IntoView {
    let frame = thread.frame;
    let writes = RwSignal::new(Vec::new());
    let profile = thread.profile();
    let fetch = move || {
        let id = thread.id();
        let fetched = approvals::list_approvals(thread.profile());
        async move {
            let own = |write: &PendingWrite| write.conversation.as_ref() == Some(&id);
            let own_writes = fetched
                .await
                .map(|approvals| approvals.writes.into_iter().filter(own).collect());
            frame.refresh(writes, own_writes);
        }
    };
    socket::now_and_on_change(
        move |changed, topic| *changed == profile && topic == Topic::Profile,
        fetch,
    );
    let card =
        move |write| view! { <WriteCard profile=thread.profile() write folded=true /> }.into_any();
    ui::keyed(move || writes.get(), approvals::key_of, card)
}
