//! The keys of a config: those that a log must not show, and those that it names but lacks.

use std::env;

use serde_json::Value;
use stoa_model::{Error, Result};

use super::Config;

/// A setting or a variable holds a secret if its name has one of these.
const SECRET_WORDS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASS", "AUTHORIZATION", "COOKIE"];
const MIN_SECRET_BYTES: usize = 8;
/// The variables that a key's path may begin with, which need no setting.
const FOLDERS: [&str; 3] = ["HOME", "userHome", "workspaceFolder"];

impl Config {
    /// The values that a log must not show.
    pub(crate) fn secrets(&self) -> Vec<&str> {
        let variables = self.variables.iter();
        let mut named: Vec<_> = variables.map(|(name, value)| (&**name, &**value)).collect();
        named.extend(texts(&self.yaml));
        let within: Vec<_> = named.iter().flat_map(|(_, text)| parts(text)).collect();
        named
            .into_iter()
            .chain(within)
            .filter(|(name, value)| names_secret(name) && value.len() >= MIN_SECRET_BYTES)
            .map(|(_, value)| value.strip_prefix("Bearer ").unwrap_or(value))
            .collect()
    }

    /// Refuses a provider whose key is an unset variable, as Hermes would send `${NAME}` itself.
    ///
    /// `provider` is the one that was chosen in place of the profile's, if any. `listed` names the
    /// variables of Stoa's own environment that every worker gets.
    pub fn require_model_key(&self, provider: Option<&str>, listed: &[String]) -> Result<()> {
        let own = self.provider();
        let provider = provider.unwrap_or(&own);
        let mut sections = self.named_providers(provider);
        if provider == own {
            sections.push(&self.yaml["model"]);
        }
        let mut unset = sections.iter().flat_map(|each| self.unset(each, listed));
        match unset.next() {
            Some(name) => Err(errors::key_variable_unset(name).in_profile(self.home.name())),
            None => Ok(()),
        }
    }

    /// Says which key is an unset variable, if any is: the provider's, a tool's or a server's.
    pub fn missing_key(&self, listed: &[String]) -> Option<Error> {
        if let Err(error) = self.require_model_key(None, listed) {
            return Some(error);
        }
        let mut in_use = self.yaml.clone();
        if let Some(servers) = in_use.get_mut("mcp_servers").and_then(Value::as_object_mut) {
            servers.retain(|_, server| server["enabled"] != false);
        }
        let name = *self.unset(&in_use, listed).first()?;
        Some(errors::key_variable_unset(name).in_profile(self.home.name()))
    }

    /// The entries of `providers` and `custom_providers` that a provider's name stands for.
    fn named_providers(&self, provider: &str) -> Vec<&Value> {
        let name = provider.strip_prefix("custom:").unwrap_or(provider);
        let is_named = |entry: &&Value| {
            let own = entry["name"].as_str().unwrap_or_default();
            own.replace(' ', "-").eq_ignore_ascii_case(name)
        };
        let listed = self.yaml["custom_providers"].as_array().into_iter();
        let by_key = self.yaml["providers"].get(name);
        listed.flatten().filter(is_named).chain(by_key).collect()
    }

    /// The variables that stand for keys in a section, and that a worker would not have.
    fn unset<'a>(&self, section: &'a Value, listed: &[String]) -> Vec<&'a str> {
        let mut unset = Vec::new();
        for (setting, text) in texts(section) {
            for variable in references(text) {
                let is_prose = text.contains(' ');
                let is_key = names_secret(setting) || (names_secret(variable) && !is_prose);
                if is_key && !self.has_variable(variable, listed) {
                    unset.push(variable);
                }
            }
        }
        unset
    }

    fn has_variable(&self, name: &str, listed: &[String]) -> bool {
        let is_listed = listed.iter().any(|listed| listed == name);
        let is_passed = is_listed || self.passed_variables().any(|passed| passed == name);
        // A vault gives Hermes variables at its start, and only it knows which.
        let mut vaults = self.yaml["secrets"].as_object().into_iter().flatten();
        self.variables.contains_key(name)
            || FOLDERS.contains(&name)
            || (is_passed && env::var_os(name).is_some())
            || vaults.any(|(_, vault)| vault["enabled"] == true)
    }
}

fn names_secret(name: &str) -> bool {
    let name = name.to_uppercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// Each text in a section, after its name. An argument's name is the flag before it.
fn texts(section: &Value) -> Vec<(&str, &str)> {
    let mut texts = Vec::new();
    let mut nodes = vec![("", section)];
    while let Some((name, node)) = nodes.pop() {
        match node {
            Value::String(text) => texts.push((name, text.as_str())),
            Value::Object(fields) => {
                nodes.extend(fields.iter().map(|(name, inner)| (name.as_str(), inner)));
            }
            Value::Array(items) => {
                let mut flag = None;
                for item in items {
                    nodes.push((flag.unwrap_or(name), item));
                    flag = item.as_str().filter(|text| text.starts_with('-'));
                }
            }
            _ => {}
        }
    }
    texts
}

/// The named parts of a URL or an argument: its password, and each `name=value`.
fn parts(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let assignments = text.split(['?', '&', ' ']);
    let named = assignments.filter_map(|part| part.split_once('='));
    named.chain(url_password(text).map(|password| ("password", password)))
}

fn url_password(url: &str) -> Option<&str> {
    let (_, rest) = url.split_once("://")?;
    let (user, _) = rest.split('/').next()?.rsplit_once('@')?;
    let (_, password) = user.split_once(':')?;
    Some(password)
}

/// The variables that a text refers to, as `${NAME}` or `${env:NAME}`.
fn references(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |name: &&str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_';
        !name.is_empty() && name.chars().all(is_allowed)
    };
    text.split("${")
        .skip(1)
        .filter_map(|rest| rest.split_once('}'))
        .map(|(inner, _)| inner.trim().trim_start_matches("env:").trim())
        .filter(is_name)
}

mod errors {
    stoa_model::errors! {
        Conflict key_variable_unset(name) =
            "config.yaml takes a key from the variable {name}, which is not set. Set it under \
             Keys, in the profile's settings.";
    }
}

#[cfg(test)]
mod tests {
    use crate::config::tests::config;

    #[test]
    fn a_key_in_a_url_a_header_or_an_argument_is_kept_out_of_logs() {
        let yaml = "s:\n  url: https://me:secret-one@host/?mode=read-only&api_key=secret-two\n  \
            headers: {Authorization: Bearer secret-three}\n  \
            args: [--token, secret-four, harmless-word, --password=secret-five]";
        let config = config(yaml, "").unwrap();

        let mut secrets = config.secrets();

        secrets.sort_unstable();
        let expected = ["five", "four", "one", "three", "two"].map(|n| format!("secret-{n}"));
        assert_eq!(secrets, expected);
    }

    #[test]
    fn only_the_provider_in_use_needs_its_key() {
        let yaml = "model: {provider: 'custom:my-own'}\n\
            custom_providers: [{name: My Own, api_key: '${MINE}'}]\n\
            providers: {other: {api_key: '${env:OTHER}'}}";
        let refusal = |env, provider| {
            let checked = config(yaml, env).unwrap().require_model_key(provider, &[]);
            checked.err().map(|error| error.message).unwrap_or_default()
        };

        assert!(refusal("", None).contains("MINE"));
        assert_eq!(refusal("MINE=1", None), "");
        assert!(refusal("MINE=1", Some("other")).contains("OTHER"));
        assert_eq!(refusal("", Some("openrouter")), "");
    }
}
