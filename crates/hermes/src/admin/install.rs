//! What the installed Hermes is, and what of Stoa's does not work with it.

use std::path::Path;

use serde::Deserialize;
use serde_json::json;
use stoa_model::{HermesInstall, Result, SwitchedOff};

use super::Admin;
use crate::{
    home::Stamped,
    install::{self, Install},
    protocol::{
        contract::{Comparison, Contract},
        extensions::Hello,
    },
};

/// What an examination of the installed Hermes found.
#[derive(Clone, Debug)]
pub struct Examined {
    pub install: HermesInstall,
    /// How Stoa's protocol differs from the one that Hermes declares. `None` for 0.19, which
    /// declares none.
    pub comparison: Option<Comparison>,
    source_files: Stamped,
}

impl Examined {
    /// Whether this is still the Hermes in use, with no update since.
    pub fn still_holds(&self, found: &Install) -> bool {
        found.path() == Path::new(&self.install.location) && !self.source_files.have_changed()
    }
}

#[derive(Deserialize)]
struct Description {
    hello: Hello,
    contract: Option<Contract>,
}

impl Admin<'_> {
    /// Why a worker would refuse to start in this home.
    pub async fn unfit(&self) -> Result<Option<String>> {
        self.call("install.unfit", json!({})).await
    }

    /// Checks every internal name of Hermes' that Stoa uses. That opens a database, so call this in
    /// a throwaway home.
    pub async fn examine(&self) -> Result<Examined> {
        let found = self.runtime.find().await?;
        let Description { hello, contract } = self.call("install.describe", json!({})).await?;
        let switched_off = hello.gaps().into_iter().map(|gap| SwitchedOff {
            feature: gap.feature,
            missing: gap.name,
        });
        let install = HermesInstall {
            location: found.path().display().to_string(),
            private: matches!(found, Install::Private(_)),
            tested: install::is_tested(&hello.version),
            tested_versions: install::TESTED_VERSIONS.map(Into::into).into(),
            switched_off: switched_off.collect(),
            version: hello.version,
            problem: None,
        };
        Ok(Examined {
            install,
            comparison: contract.map(|contract| contract.compare()),
            source_files: Stamped::now(hello.source_files),
        })
    }
}
