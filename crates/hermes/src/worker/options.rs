//! The models and MCP servers on offer, and a session's own model and reasoning effort.

use std::collections::BTreeMap;

use stoa_model::{McpStatus, ModelChoice, Options, Provider, Result};

use super::{Session, Worker, errors};
use crate::protocol::{
    PATIENT_LIMIT,
    extensions::{AskDefaultModel, AskMcpStates, DescribeModels, UseDefaultEffort},
    methods::{ListModels, ProviderModels, SetOption},
};

/// Hermes' mixture of agents is listed as a provider, and is not one.
const MIXTURE_OF_AGENTS: &str = "moa";

impl Worker {
    pub async fn providers(&self) -> Result<Vec<Provider>> {
        let provider = |listed: ProviderModels| {
            let models = listed
                .models
                .filter(|models| !models.is_empty() && listed.slug != MIXTURE_OF_AGENTS)?;
            Some(Provider {
                name: listed.name.unwrap_or_else(|| listed.slug.clone()),
                id: listed.slug,
                models,
                facts: BTreeMap::new(),
            })
        };
        let listed = self
            .call(ListModels {
                explicit_only: true,
            })
            .await?;
        let providers = listed.providers.into_iter().filter_map(provider).collect();
        self.call(DescribeModels { providers }).await
    }

    pub async fn mcp_states(&self) -> Result<Vec<McpStatus>> {
        self.call(AskMcpStates {}).await
    }
}

impl Session {
    /// Switches in place, since closing the session would end its background processes.
    pub async fn configure(&self, current: &Options, wanted: &Options) -> Result<()> {
        let switches_model = wanted.model != current.model;
        if switches_model {
            let choice = match &wanted.model {
                Some(choice) => choice.clone(),
                None => self.worker.call(AskDefaultModel {}).await?,
            };
            self.set_option("model", &model_arguments(&choice)?).await?;
        }
        match &wanted.effort {
            Some(effort) => self.set_option("reasoning", effort).await.map(drop),
            None if current.effort.is_some() => self
                .worker
                .call_within(
                    PATIENT_LIMIT,
                    UseDefaultEffort {
                        session_id: self.id(),
                    },
                )
                .await
                .map(drop),
            None => Ok(()),
        }
    }

    /// As a slash command, `/yolo` would change only the helper process that runs it. Returns whether it is now on.
    pub async fn toggle_yolo(&self) -> Result<bool> {
        Ok(self.set_option("yolo", "").await?.as_deref() == Some("1"))
    }

    async fn set_option(&self, key: &str, value: &str) -> Result<Option<String>> {
        // The person has chosen the model by its name, and there is nobody to ask again.
        let option = SetOption {
            session_id: self.id(),
            key: key.into(),
            value: value.into(),
            confirm_expensive_model: true,
        };
        Ok(self.worker.call(option).await?.value)
    }
}

/// Hermes reads this as the arguments of `/model`, in which a name must not be able to pass for a flag.
fn model_arguments(ModelChoice { provider, model }: &ModelChoice) -> Result<String> {
    // It takes any kind of dash for the start of a flag.
    let is_dash = |c: char| c == '-' || ('\u{2010}'..='\u{2015}').contains(&c);
    let has_flag = |name: &String| {
        name.split_whitespace()
            .any(|word| word.starts_with(is_dash))
    };
    if has_flag(model) || has_flag(provider) || provider.contains(char::is_whitespace) {
        return Err(errors::not_a_model_name(model, provider));
    }
    Ok(format!("{model} --provider {provider} --session"))
}
