//! When something breaks, nothing acknowledged is lost or doubled, the page says what is true, and
//! other profiles go on.

mod provider;
mod server;
mod storage;
mod worker;

use stoa_model::Notice;

use crate::harness::*;

/// A turn in `b` that lasts until the fault is over.
struct Bystander<'stoa>(Chat<'stoa>);

impl<'stoa> Bystander<'stoa> {
    async fn begin(stoa: &'stoa Stoa) -> Self {
        let waits = run("until [ -e over ]; do sleep 0.1; done");
        let chat = stoa.profile("b").send(&format!("wait {waits}")).await;
        chat.in_tool().await;
        Self(chat)
    }

    async fn was_undisturbed(self) {
        std::fs::write(self.0.profile.workspace().join("over"), "").unwrap();
        assert_eq!(self.0.lines().await, ["> wait", "(terminal Done)", "Done."]);
    }
}

/// The reason that the conversation ends with.
async fn failure(chat: &Chat<'_>) -> String {
    let last = chat.messages().await.pop().unwrap();
    assert!(
        matches!(last.notice, Some(Notice::Failure { .. })),
        "{last:?}"
    );
    last.text
}
