//! Tests a model provider, and saves it in a profile, with Hermes' own code.

use std::process::Stdio;

use serde_json::{Value, json};
use stoa_model::{Error, ErrorCode, ProviderKind, ProviderSetup, Result};
use tokio::io::AsyncWriteExt;

use crate::{Config, Home, Runtime, text_of};

/// Returns the models that the provider offers.
pub async fn test(runtime: &Runtime, home: &Home, setup: &ProviderSetup) -> Result<Vec<String>> {
    let answer = run(runtime, home, "test", setup).await?;
    Ok(answer["models"].as_array().into_iter().flatten().map(text_of).collect())
}

pub async fn save(runtime: &Runtime, home: &Home, setup: &ProviderSetup) -> Result<()> {
    if setup.model.trim().is_empty() {
        return Err(Error::invalid("Choose a model. Test lists the ones that the provider offers."));
    }
    run(runtime, home, "save", setup).await.map(drop)
}

async fn run(runtime: &Runtime, home: &Home, action: &str, setup: &ProviderSetup) -> Result<Value> {
    let (provider, base_url, key_variable) = match setup.kind {
        ProviderKind::Openrouter => ("openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        ProviderKind::Anthropic => ("anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
        ProviderKind::Openai => ("openai-api", "https://api.openai.com/v1", "OPENAI_API_KEY"),
        ProviderKind::Custom => ("custom", setup.base_url.trim().trim_end_matches('/'), "CUSTOM_PROVIDER_API_KEY"),
    };
    let key = setup.key.trim();
    if !["http://", "https://"].iter().any(|scheme| base_url.starts_with(scheme)) {
        return Err(Error::invalid(
            "The address must start with http:// or https://, as in http://localhost:11434/v1.",
        ));
    }
    if key.is_empty() && setup.kind != ProviderKind::Custom {
        return Err(Error::invalid("This provider needs an API key."));
    }
    if !key.chars().all(|c| c.is_ascii_graphic()) {
        return Err(Error::invalid("The key holds a space or an unusual character. Copy it again."));
    }
    let request = json!({
        "action": action, "provider": provider, "base_url": base_url,
        "key": key, "key_variable": key_variable, "model": setup.model.trim(),
    });
    let failed = |cause: &dyn std::fmt::Display| home.error(ErrorCode::Unavailable, format!("Hermes failed: {cause}"));
    let mut command = runtime.command("stoa_provider.py", home, &Config::read(home)?);
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().map_err(|error| failed(&error))?;
    let mut input = child.stdin.take().expect("stdin is piped");
    input.write_all(request.to_string().as_bytes()).await.map_err(|error| failed(&error))?;
    drop(input);
    let output = child.wait_with_output().await.map_err(|error| failed(&error))?;
    let last_line = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().lines().last().unwrap_or_default().to_owned();
    let answer: Value =
        serde_json::from_str(&last_line(&output.stdout)).map_err(|_| failed(&last_line(&output.stderr)))?;
    match answer["problem"].as_str() {
        Some(problem) => Err(Error::invalid(problem)),
        None => Ok(answer),
    }
}
