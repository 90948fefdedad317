//! `/model`, which shows or sets one conversation's model.

use stoa_model::{ModelChoice, Options, Result, Sentence};

use super::{errors, sentences};
use crate::{
    conversation::Context,
    overview,
    scope::{Chat, Scope},
};

/// Runs `/model`, `/model default`, or `/model NAME [--provider PROVIDER]`.
pub(super) async fn run(context: &mut Context<'_>, arguments: &str) -> Result<Sentence> {
    let config = context.scope.config().await?;
    let mut options = match &context.conversation {
        Some(conversation) => conversation.options().await?,
        None => Options::default(),
    };
    let default = ModelChoice {
        provider: config.provider(),
        model: config.model().unwrap_or_default(),
    };
    let current = options.model.as_ref().unwrap_or(&default).clone();
    let words: Vec<_> = arguments
        .split_whitespace()
        .filter(|word| *word != "--session")
        .collect();
    options.model = match words[..] {
        [] => {
            let ModelChoice { provider, model } = current;
            return Ok(sentences::model_shown(model, provider));
        }
        ["default"] => None,
        [model, "--provider", provider] | ["--provider", provider, model] => Some(ModelChoice {
            provider: provider.to_owned(),
            model: model.to_owned(),
        }),
        [model] => {
            let provider = provider_of(context.scope, model, current.provider).await?;
            Some(ModelChoice {
                provider,
                model: model.to_owned(),
            })
        }
        _ => return Err(errors::bad_model_arguments()),
    };
    let ModelChoice { provider, model } = options.model.clone().unwrap_or(default);
    context.get_or_create().await?.set_options(options).await?;
    Ok(sentences::model_set(model, provider))
}

/// The provider to use for a model. It stays unless it lacks the model and one other has it.
async fn provider_of(scope: &Scope<Chat>, model: &str, current: String) -> Result<String> {
    let mut offering = Vec::new();
    for provider in overview::providers(scope).await? {
        if provider.models.iter().any(|id| id == model) {
            offering.push(provider.id);
        }
    }
    if offering.is_empty() || offering.contains(&current) {
        return Ok(current);
    }
    match &offering[..] {
        [only] => Ok(only.clone()),
        several => Err(errors::ambiguous_model(model, several.join(" and "))),
    }
}
