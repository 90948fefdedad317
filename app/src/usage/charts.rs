//! Sums of tokens and cost, as columns by day and as bars by model, source and profile.

use std::collections::BTreeMap;

use leptos::prelude::*;
use stoa_model::{Spend, Spent};

use crate::{frame::Frame, i18n::t, ui};

/// The tokens and the cost of some rows, added up.
#[derive(Clone, Copy, Default)]
struct Sum {
    tokens: u64,
    /// The cost of the rows that have a price, in millionths of a dollar. `None` if none has.
    known_cost: Option<u64>,
    /// Whether any row has no price.
    any_unknown: bool,
}

impl Sum {
    fn plus(self, row: &Spent) -> Self {
        let cost = row
            .cost
            .map(|cost| (cost * 1e6).round() as u64 + self.known_cost.unwrap_or_default());
        Self {
            tokens: self.tokens + row.input_tokens + row.output_tokens + row.cached_tokens,
            known_cost: cost.or(self.known_cost),
            any_unknown: self.any_unknown || row.cost.is_none(),
        }
    }

    fn tokens_in_words(self) -> String {
        ui::spend(Spend {
            tokens: self.tokens,
            cost: None,
        })
    }

    /// The cost as text, rounded to cents.
    fn cost(self) -> String {
        let amount = match self.known_cost {
            None if self.any_unknown => return t!("cost unknown").to_owned(),
            Some(1..5000) => format!("< {}", ui::money(0.01)),
            micros => {
                let cents = (micros.unwrap_or_default() + 5000) / 10_000;
                ui::money(cents as f64 / 100.0)
            }
        };
        if self.any_unknown {
            t!("{amount} + unknown", amount)
        } else {
            amount
        }
    }
}

/// Adds up the rows of each group.
fn sums(rows: &[Spent], group: fn(&Spent) -> String) -> BTreeMap<String, Sum> {
    let mut sums = BTreeMap::<_, Sum>::new();
    for row in rows {
        let sum = sums.entry(group(row)).or_default();
        *sum = sum.plus(row);
    }
    sums
}

/// One column of a chart by day.
struct Day {
    date: String,
    sum: Sum,
}

/// The sums of the last `count` days, oldest first, with the days on which nothing was spent.
fn last_days(frame: Frame, rows: &[Spent], count: u32) -> Vec<Day> {
    let by_day = sums(rows, |row| row.day.clone());
    let clock = frame.clock.get_untracked();
    let day = |ago| {
        let sum = by_day
            .get(&clock.utc_date(ago))
            .copied()
            .unwrap_or_default();
        let date = clock.utc_day(ago);
        Day { date, sum }
    };
    (0..count).rev().map(day).collect()
}

fn model_name(row: &Spent) -> String {
    if row.model.is_empty() {
        return t!("Unknown" as model).to_owned();
    }
    row.model.clone()
}

/// Every chart of the last `days` days.
pub fn all(frame: Frame, rows: &[Spent], days: u32) -> AnyView {
    let total = rows.iter().fold(Sum::default(), Sum::plus);
    let days = last_days(frame, rows, days);
    let by_profile = sums(rows, |row| row.profile.to_string());
    let total_cost = if total.known_cost.is_none() && total.any_unknown {
        t!("Unknown" as cost).to_owned()
    } else {
        total.cost()
    };
    let no_price = || {
        view! { <p class="muted small">{t!("Hermes knows no price for these models.")}</p> }
            .into_any()
    };
    view! {
        <div class="charts">
            <section class="card">
                <header>
                    <h2>{t!("Tokens by day")}</h2>
                    <strong class="total">{ui::short_number(total.tokens)}</strong>
                </header>
                {columns(t!("Tokens by day"), &days, |sum| sum.tokens)}
            </section>
            <section class="card">
                <header>
                    <h2>{t!("Cost by day")}</h2>
                    <strong class="total">{total_cost}</strong>
                </header>
                {if total.known_cost.is_some() {
                    columns(t!("Cost by day"), &days, |sum| sum.known_cost.unwrap_or_default())
                } else {
                    no_price()
                }}
            </section>
            {bars(t!("By model"), sums(rows, model_name))}
            {bars(t!("By source"), sums(rows, |row| ui::source_name(&row.source)))}
            {(by_profile.len() > 1).then(|| bars(t!("By profile"), by_profile))}
        </div>
        <p class="muted small">
            {t!(
                "A session counts on the day, in UTC, on which it began. Costs are Hermes' estimates \
             unless the provider reported them."
            )}
        </p>
    }
    .into_any()
}

fn columns(label: &'static str, days: &[Day], measure: fn(&Sum) -> u64) -> AnyView {
    let most = days
        .iter()
        .map(|day| measure(&day.sum))
        .max()
        .unwrap_or_default()
        .max(1);
    let column = |Day { date, sum }: &Day| {
        let title = format!("{date}: {}, {}", sum.tokens_in_words(), sum.cost());
        view! {
            <div title=title>
                <span style:height=format!("{}%", (measure(sum) * 100).div_ceil(most))></span>
            </div>
        }
    };
    let first = days.first().map(|day| day.date.clone());
    let last = days.last().map(|day| day.date.clone());
    view! {
        <div class="columns" role="img" aria-label=label>
            {days.iter().map(column).collect_view()}
        </div>
        <p class="buttons label">
            <span>{first}</span>
            <span class="aside">{last}</span>
        </p>
    }
    .into_any()
}

fn bars(title: &'static str, sums: BTreeMap<String, Sum>) -> AnyView {
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|(_, sum)| std::cmp::Reverse(sum.tokens));
    let most = sums.first().map_or(1, |(_, sum)| sum.tokens.max(1));
    let bar = |(name, sum): (String, Sum)| {
        view! {
            <li style=format!("--share: {}%", (sum.tokens * 100).div_ceil(most))>
                <span class="cut">{name}</span>
                <span class="aside">{format!("{} · {}", sum.tokens_in_words(), sum.cost())}</span>
            </li>
        }
    };
    view! {
        <section class="card" aria-label=title>
            <header>
                <h2>{title}</h2>
            </header>
            <ul class="bars">{sums.into_iter().map(bar).collect_view()}</ul>
        </section>
    }
    .into_any()
}
