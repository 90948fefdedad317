//! The profiles that a person can see.

use stoa_hermes::{Config, WorkingDir, pending};
use stoa_model::{Overview, ProfileCard, Provider, Result};

use crate::{Caller, Scope};

impl Caller {
    pub async fn overview(&self) -> Result<Overview> {
        let mut profiles = Vec::new();
        for scope in self.every_scope().await? {
            profiles.push(scope.blocking(Scope::card).await?);
        }
        let (hermes, demo) = (self.engine.hermes_state(), self.engine.0.settings.demo);
        let private_hermes = self.engine.uses_private_hermes();
        Ok(Overview {
            profiles,
            hermes,
            private_hermes,
            demo,
            person: self.person.account().to_owned(),
        })
    }
}

impl Scope {
    pub(crate) fn card(&self) -> Result<ProfileCard> {
        let config = Config::read(self.home());
        let working_dir = config
            .as_ref()
            .map_err(Clone::clone)
            .and_then(Config::working_dir);
        let pending_writes = pending::ids(self.home()).len();
        let asks: usize = self
            .chats()
            .iter()
            .map(|chat| chat.activity().asks.len())
            .sum();
        Ok(ProfileCard {
            name: self.name().clone(),
            access: self.access,
            hue: self.store().hue()?,
            model: config.ok().and_then(|config| config.model()),
            cwd: working_dir
                .as_ref()
                .ok()
                .and_then(|working_dir| working_dir.path().map(str::to_owned)),
            local_terminal: !matches!(working_dir, Ok(WorkingDir::Remote(_))),
            problem: working_dir.err().map(|error| error.message),
            pending_writes,
            waiting: pending_writes + asks + self.store().reports()?.len(),
        })
    }

    pub async fn providers(&self) -> Result<Vec<Provider>> {
        self.worker().await?.providers().await
    }
}
