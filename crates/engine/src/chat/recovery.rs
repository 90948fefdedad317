//! Takes up the outbox after a restart.

use stoa_hermes::worker::{Ending, TurnEnd};
use stoa_model::{Access, ErrorCode, Result, Role, Window};

use super::{Conversation, ending::Ended};
use crate::{
    Engine,
    store::{Send, SendState, Store},
};

impl Engine {
    pub(crate) async fn recover(&self) -> Result<()> {
        let mut waiting = Vec::new();
        for (profile, id, send, state) in self.stored(Store::open_sends).await? {
            let key = send.key.clone();
            let taken_up = async {
                self.local_caller()
                    .scope(&profile, Access::Chat)
                    .await?
                    .open_conversation(&id)
                    .await?
                    .take_up(send, state)
                    .await
            };
            match taken_up.await {
                Ok(resend) => waiting.extend(resend),
                Err(error) if error.code == ErrorCode::NotFound => {
                    self.stored(move |store| {
                        store
                            .of(&profile)
                            .close_sends(&id, &[(key, None)], &[], None)
                    })
                    .await?;
                }
                Err(error) => {
                    tracing::warn!("a message stays in the outbox until the next start: {error}")
                }
            }
        }
        // Only now, since a new turn would change the rows by which the others are judged.
        for (conversation, send) in waiting {
            conversation.enqueue(send, |queue, send| queue.push_back(send));
        }
        Ok(())
    }
}

impl Conversation {
    /// Hermes stores a message before it calls the model. So one without a row can be sent again, and one with a row
    /// may have run tools, and is only reported.
    async fn take_up(self, send: Send, state: SendState) -> Result<Option<(Self, Send)>> {
        let floor = match state {
            SendState::Queued => return Ok(Some((self, send))),
            SendState::Sent(floor) | SendState::Acted(floor) => floor,
            SendState::Steered => {
                self.blocking(|this| {
                    this.scope
                        .store()
                        .close_sends(this.id(), &[(send.key, None)], &[], None)
                })
                .await?;
                return Ok(None);
            }
        };
        let turn = self
            .read(move |db, summary| db.page(&summary.lineage, Window::Newest, i64::MAX, 1))
            .await?;
        let ending = match turn
            .messages
            .last()
            .filter(|(row, _)| *row > floor)
            .map(|(_, last)| last.role)
        {
            None if state == SendState::Sent(floor) => return Ok(Some((self, send))),
            Some(Role::Assistant) => Ending::Complete,
            _ => Ending::Failed("The turn was interrupted, because Stoa stopped.".to_owned()),
        };
        let end = TurnEnd::of(ending);
        self.blocking(move |this| {
            this.account_for(Ended {
                send: Some(send),
                floor: Some(floor),
                steers: Vec::new(),
                reply: String::new(),
                end,
            })
        })
        .await?;
        Ok(None)
    }
}
