//! Compares what Stoa sends and reads with what Hermes declares.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    events,
    extensions::{Gap, Hello},
    methods, requests,
};

/// The features without which a turn could not run, or could run unapproved.
const REQUIRED_FEATURES: [&str; 2] = ["Chat", "Command approvals"];

/// A method, a request or an event that Stoa uses.
pub struct Use {
    pub feature: &'static str,
    pub name: &'static str,
    pub sends: &'static [&'static str],
    pub reads: &'static [&'static str],
}

/// Hermes' own description of its protocol, which it has from 0.21 on.
#[derive(Clone, Debug, Deserialize)]
pub struct Contract {
    methods: BTreeMap<String, Shape>,
    requests: BTreeMap<String, Shape>,
    events: BTreeMap<String, Shape>,
}

#[derive(Clone, Debug, Deserialize)]
struct Shape {
    params: DeclaredFields,
    result: DeclaredFields,
}

/// For each field, whether it is required.
type DeclaredFields = BTreeMap<String, bool>;

/// What a comparison found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    /// How many methods, requests and events were compared.
    pub compared: usize,
    pub differences: Vec<String>,
}

impl Hello {
    /// All that this Hermes lacks: its internal names, and then its methods.
    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = self.missing.clone();
        for used in methods::USED {
            if !self.methods.iter().any(|method| method == used.name) {
                gaps.push(Gap {
                    feature: used.feature.to_owned(),
                    name: format!("method {}", used.name),
                    required: REQUIRED_FEATURES.contains(&used.feature),
                });
            }
        }
        gaps
    }
}

impl Contract {
    /// Compares this contract with what Stoa uses. A method that Hermes does not declare is passed
    /// over: either Stoa's bridge provides it, or it is a gap.
    pub fn compare(&self) -> Comparison {
        let mut found = Comparison::default();
        for used in methods::USED {
            if let Some(shape) = self.methods.get(used.name) {
                found.compare(used, &shape.params, &shape.result);
            }
        }
        found.compare_incoming(requests::USED, &self.requests);
        found.compare_incoming(events::USED, &self.events);
        found
    }
}

impl Comparison {
    /// Compares requests or events, of which Stoa reads the parameters and sends the result.
    fn compare_incoming(&mut self, uses: &[Use], declared: &BTreeMap<String, Shape>) {
        for used in uses {
            match declared.get(used.name) {
                Some(shape) => self.compare(used, &shape.result, &shape.params),
                None => self
                    .differences
                    .push(format!("{} is no longer declared", used.name)),
            }
        }
    }

    fn compare(&mut self, used: &Use, accepted: &DeclaredFields, offered: &DeclaredFields) {
        self.compared += 1;
        let name = used.name;
        self.note_unknown_fields(name, used.sends, accepted);
        self.note_unknown_fields(name, used.reads, offered);
        if used.sends.is_empty() {
            return;
        }
        for (field, required) in accepted {
            if *required && !used.sends.contains(&field.as_str()) {
                self.differences
                    .push(format!("{name} now requires {field}"));
            }
        }
    }

    fn note_unknown_fields(&mut self, name: &str, fields: &[&str], declared: &DeclaredFields) {
        for field in fields {
            let field = field.trim_start_matches("r#");
            if !declared.contains_key(field) {
                self.differences
                    .push(format!("{name} has no field {field}"));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renamed_field_and_a_newly_required_one_are_both_named() {
        let used = Use {
            feature: "Chat",
            name: "a.b",
            sends: &["id", "text"],
            reads: &["r#type", "gone"],
        };
        let fields = |all: &[(&str, bool)]| {
            all.iter()
                .map(|(name, required)| (name.to_string(), *required))
                .collect()
        };
        let mut found = Comparison::default();

        found.compare(
            &used,
            &fields(&[("id", true), ("body", true), ("extra", false)]),
            &fields(&[("type", true)]),
        );

        assert_eq!(
            found.differences,
            [
                "a.b has no field text",
                "a.b has no field gone",
                "a.b now requires body"
            ]
        );
    }
}
