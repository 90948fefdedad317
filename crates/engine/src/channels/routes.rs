//! Which profile answers in which Telegram chat or topic.

use stoa_model::{Access, ConversationId, Error, Place, ProfileName, Result, Route, SeenPlace};

use super::telegram::shown_name;
use crate::{Owner, Scope, store::Store};

impl Owner {
    pub(super) async fn routes(&self, seen: &[SeenPlace]) -> Result<Vec<Route>> {
        let (profiles, mut routes) = (
            self.every_scope().await?,
            self.engine.stored(Store::routes).await?,
        );
        for route in &mut routes {
            let Place { chat_id, thread_id } = route.place;
            let chat: Vec<_> = seen
                .iter()
                .filter(|seen| seen.place.chat_id == chat_id)
                .collect();
            let warning = match thread_id {
                _ if profiles
                    .iter()
                    .all(|scope| scope.name().as_str() != route.profile) =>
                {
                    Some("Its profile no longer exists, so messages there are refused.")
                }
                Some(1) if chat_id < 0 => {
                    Some("It cannot match: the General topic has no id. Route the whole chat.")
                }
                Some(_) if !chat.is_empty() && chat.iter().all(|seen| !seen.has_topics) => {
                    Some("It cannot match: this chat has no topics.")
                }
                _ if chat.is_empty() => {
                    Some("No allowed user has written in this chat yet. A group's id is negative.")
                }
                _ => None,
            };
            (route.warning, route.profile) = (
                warning.map(str::to_owned),
                shown_name(&route.profile).to_owned(),
            );
        }
        Ok(routes)
    }

    /// Takes over `gateway.profile_routes` from the default profile's config, and says what became of each.
    pub async fn import_routes(&self) -> Result<Vec<String>> {
        let mut report = Vec::new();
        for found in self
            .scope(&ProfileName::of_root(), Access::Own)
            .await?
            .config()
            .await?
            .telegram_routes()
        {
            let imported = async {
                let (place, profile) = found.route.clone().map_err(Error::invalid)?;
                self.scope(&profile.parse()?, Access::Own)
                    .await?
                    .set_route(place)
                    .await
            };
            report.push(match imported.await {
                Ok(()) if found.unquoted => {
                    format!(
                        "{}: imported. Its id is unquoted, so Hermes itself never matches it.",
                        found.name
                    )
                }
                Ok(()) => format!("{}: imported.", found.name),
                Err(error) => format!("{}: skipped. {error}", found.name),
            });
        }
        Ok(report)
    }
}

impl Scope {
    pub async fn set_route(&self, place: Place) -> Result<()> {
        if place.chat_id == 0 || place.thread_id.is_some_and(|thread| thread <= 0) {
            return Err(Error::invalid(
                "A chat's id is not 0, and a topic's is above 0. Leave the topic out for the whole chat.",
            ));
        }
        let name = self.name().clone();
        self.engine
            .stored(move |store| store.set_route(place, Some(name.as_str())))
            .await?;
        self.engine.announce_telegram();
        self.audit(format!("Routed the Telegram chat {} here", place.chat_id))
            .await;
        Ok(())
    }

    /// The topic's next message goes on in this conversation.
    pub async fn hand_over(&self, id: &ConversationId, place: Place) -> Result<()> {
        let (id, answering) = (
            self.open_conversation(id).await?.id().clone(),
            self.engine.bot().scope_for(place).await?,
        );
        if answering.name() != self.name() {
            return Err(Error::conflict(format!(
                "The profile {} answers there. Route it to {} first.",
                answering.name(),
                self.name()
            )));
        }
        self.blocking(move |scope| scope.store().bind(&place.binding(), &id))
            .await
    }
}
