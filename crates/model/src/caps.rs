//! What work has cost, and the most that it may cost.

use std::ops::Add;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Spend {
    /// Every token that was read or written, cached ones too.
    pub tokens: u64,
    /// In US dollars. Null when Hermes knew no price.
    pub cost: Option<f64>,
}

impl Spend {
    /// What has been added to an earlier total.
    pub fn since(self, earlier: Self) -> Self {
        let earlier_cost = earlier.cost.unwrap_or_default();
        Self {
            tokens: self.tokens.saturating_sub(earlier.tokens),
            cost: self.cost.map(|cost| (cost - earlier_cost).max(0.0)),
        }
    }

    pub fn is_nothing(self) -> bool {
        self.tokens == 0 && self.cost.unwrap_or_default() == 0.0
    }
}

impl Add for Spend {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tokens: self.tokens + other.tokens,
            cost: self.cost.into_iter().chain(other.cost).reduce(f64::add),
        }
    }
}

/// A limit on tokens, on US dollars, on both or on neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cap {
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Cap {
    pub fn is_set(self) -> bool {
        self != Self::default()
    }

    /// The limit that has been reached, in words such as `50,000 tokens`.
    pub fn reached_by(self, spend: Spend) -> Option<String> {
        if let Some(tokens) = self.tokens
            && spend.tokens >= tokens
        {
            return Some(stoa_i18n::phrase!(
                "{number} tokens",
                number = with_commas(tokens)
            ));
        }
        let cost = self.cost?;
        (spend.cost? >= cost).then(|| dollars(cost))
    }
}

/// A profile's caps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Caps {
    pub day: Cap,
    /// For each goal that has none of its own.
    pub goal: Cap,
    /// The IANA time zone at whose midnight a day begins. Empty for UTC.
    pub zone: String,
}

/// A profile's caps, and how near it is to that of the day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Budget {
    pub caps: Caps,
    pub today: Spend,
}

/// An amount such as `$1.20`. One of less than a cent keeps the digits that it needs.
pub fn dollars(amount: f64) -> String {
    let hundredths_of_cents = (amount * 10_000.0).round() as u64;
    if (1..100).contains(&hundredths_of_cents) {
        let digits = format!("$0.{hundredths_of_cents:04}");
        return digits.trim_end_matches('0').to_owned();
    }
    let cents = hundredths_of_cents.saturating_add(50) / 100;
    format!("${}.{:02}", with_commas(cents / 100), cents % 100)
}

/// A number such as `1,200,000`.
pub fn with_commas(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_is_reached_at_either_limit_and_never_by_an_unknown_price() {
        let cap = Cap {
            tokens: Some(50_000),
            cost: Some(0.005),
        };
        let reached = |tokens, cost| cap.reached_by(Spend { tokens, cost });

        assert_eq!(reached(49_999, None), None);
        assert_eq!(reached(49_999, Some(0.004)), None);
        assert_eq!(reached(50_000, None).unwrap(), "50,000 tokens");
        assert_eq!(reached(1, Some(0.005)).unwrap(), "$0.005");
        assert_eq!([0.0, 1234.567].map(dollars), ["$0.00", "$1,234.57"]);
    }
}
