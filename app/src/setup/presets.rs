//! The providers that head the list, before the rest of those that Hermes knows.

use stoa_model::ProviderKind;

use crate::i18n::{Text, msg, verbatim};

/// A provider that the form offers.
#[derive(Clone, Copy)]
pub struct Preset {
    pub name: Text,
    pub kind: ProviderKind,
    /// The address that choosing it fills in.
    pub base_url: &'static str,
}

impl Preset {
    const fn hosted(name: Text, kind: ProviderKind) -> Self {
        Self {
            name,
            kind,
            base_url: "",
        }
    }

    const fn custom(name: Text, base_url: &'static str) -> Self {
        Self {
            name,
            kind: ProviderKind::Custom,
            base_url,
        }
    }
}

pub const PRESETS: [Preset; 7] = [
    Preset::hosted(Text(verbatim("OpenRouter")), ProviderKind::Openrouter),
    Preset::hosted(Text(verbatim("Anthropic")), ProviderKind::Anthropic),
    Preset::hosted(Text(verbatim("OpenAI")), ProviderKind::Openai),
    Preset::custom(Text(verbatim("Ollama")), "http://localhost:11434/v1"),
    Preset::custom(Text(verbatim("LM Studio")), "http://localhost:1234/v1"),
    Preset::custom(Text(verbatim("llama.cpp")), "http://localhost:8080/v1"),
    Preset::custom(msg!("Another OpenAI-compatible URL"), ""),
];
