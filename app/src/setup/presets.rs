//! The providers that head the list, before the rest of those that Hermes knows.

use stoa_model::ProviderKind;

/// A provider that the form offers.
#[derive(Clone, Copy)]
pub struct Preset {
    pub name: &'static str,
    pub kind: ProviderKind,
    /// The address that choosing it fills in.
    pub base_url: &'static str,
}

impl Preset {
    const fn hosted(name: &'static str, kind: ProviderKind) -> Self {
        Self {
            name,
            kind,
            base_url: "",
        }
    }

    const fn custom(name: &'static str, base_url: &'static str) -> Self {
        Self {
            name,
            kind: ProviderKind::Custom,
            base_url,
        }
    }
}

pub const PRESETS: [Preset; 7] = [
    Preset::hosted("OpenRouter", ProviderKind::Openrouter),
    Preset::hosted("Anthropic", ProviderKind::Anthropic),
    Preset::hosted("OpenAI", ProviderKind::Openai),
    Preset::custom("Ollama", "http://localhost:11434/v1"),
    Preset::custom("LM Studio", "http://localhost:1234/v1"),
    Preset::custom("llama.cpp", "http://localhost:8080/v1"),
    Preset::custom("Another OpenAI-compatible URL", ""),
];
