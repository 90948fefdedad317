//! The fields of a cap, and a profile's caps as they are shown and changed on its Usage page.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{Budget, Cap, Caps, ProfileName, Spend, Topic, with_commas};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Answer, Failure, endpoint},
    browser,
    frame::Frame,
    i18n::{self, t},
    socket, ui,
};

/// The profile's caps, and what it has spent.
#[endpoint("read_caps")]
async fn read_caps(profile: ProfileName) -> Result<Budget, Failure> {
    Ok(stoa_engine::caps::budget(&scope(&profile).await?).await?)
}

/// Sets the profile's caps on tokens and cost.
#[endpoint("save_caps")]
async fn save_caps(profile: ProfileName, caps: Caps) -> Result<(), Failure> {
    Ok(stoa_engine::caps::set(&scope(&profile).await?, caps).await?)
}

/// What is typed for a cap's two limits.
#[derive(Clone, Copy)]
pub struct CapFields {
    tokens: RwSignal<String>,
    cost: RwSignal<String>,
    kept: StoredValue<[ui::KeptField; 2]>,
}

impl CapFields {
    /// The tab keeps what is typed under `name`, until it is saved.
    pub fn new(profile: &ProfileName, name: &str, saved: Cap) -> Self {
        let kept = ["tokens", "cost"]
            .map(|unit| ui::KeptField::new(profile, &format!("cap/{name}/{unit}")));
        Self {
            tokens: kept[0].text(
                saved
                    .tokens
                    .map(with_commas)
                    .map(swap_marks)
                    .unwrap_or_default(),
            ),
            cost: kept[1].text(
                saved
                    .cost
                    .map(|cost| swap_marks(cost.to_string()))
                    .unwrap_or_default(),
            ),
            kept: StoredValue::new(kept),
        }
    }

    pub fn forget_draft(self) {
        for field in self.kept.try_get_value().into_iter().flatten() {
            field.forget();
        }
    }

    pub fn cap(self) -> Answer<Cap> {
        Ok(Cap {
            tokens: parse_tokens(&self.tokens.get_untracked(), has_decimal_comma())?,
            cost: parse_cost(&self.cost.get_untracked(), has_decimal_comma())?,
        })
    }

    pub fn view(self, legend: &'static str) -> AnyView {
        view! {
            <fieldset class="fields">
                <legend>{legend}</legend>
                <label>
                    {t!("Tokens")} <input placeholder=t!("No cap") bind:value=self.tokens />
                </label>
                <label>
                    {t!("US dollars")}
                    <input inputmode="decimal" placeholder=t!("No cap") bind:value=self.cost />
                </label>
            </fieldset>
        }
        .into_any()
    }
}

fn has_decimal_comma() -> bool {
    i18n::locale().number(0.5, 1).contains(',')
}

/// Writes an English number as the locale does.
fn swap_marks(number: String) -> String {
    if has_decimal_comma() {
        swapped(&number)
    } else {
        number
    }
}

fn swapped(number: &str) -> String {
    let swap = |mark| match mark {
        ',' => '.',
        '.' => ',',
        other => other,
    };
    number.chars().map(swap).collect()
}

/// A typed number with English marks. Where the comma is the decimal mark, a point that cannot group
/// thousands is taken for one too.
fn in_english(typed: &str, has_decimal_comma: bool) -> String {
    let text = typed.trim().to_lowercase();
    let groups_thousands = text.split_once('.').is_some_and(|(whole, rest)| {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        digits == 3 && whole.contains(|digit| matches!(digit, '1'..='9'))
    });
    if has_decimal_comma && (text.contains(',') || groups_thousands) {
        swapped(&text)
    } else {
        text
    }
}

/// Reads `50000`, `50,000`, `50k` or `1.5M`. An empty field is no cap.
fn parse_tokens(typed: &str, has_decimal_comma: bool) -> Answer<Option<u64>> {
    let text = in_english(typed, has_decimal_comma);
    let amount = if text.is_empty() {
        return Ok(None);
    } else if let Some(thousands) = text.strip_suffix('k') {
        parse_number(thousands).map(|number| number * 1e3)
    } else if let Some(millions) = text.strip_suffix('m') {
        parse_number(millions).map(|number| number * 1e6)
    } else {
        // Many write fifty thousand as 50.000, which must not be taken for fifty.
        parse_number(&text).filter(|_| !text.contains('.'))
    };
    let amount = amount.ok_or_else(|| errors::not_a_token_count(typed.trim()))?;
    Ok(Some(amount.round() as u64))
}

fn parse_cost(typed: &str, has_decimal_comma: bool) -> Answer<Option<f64>> {
    let text = typed.trim();
    if text.is_empty() {
        return Ok(None);
    }
    let amount = parse_number(in_english(text, has_decimal_comma).trim_matches('$'));
    Ok(Some(amount.ok_or_else(|| errors::not_an_amount(text))?))
}

/// A number whose thousands may be set apart by commas or spaces.
fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let whole = text.split('.').next()?;
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    let is_grouped = whole
        .split(is_separator)
        .skip(1)
        .all(|group| group.len() == 3);
    let digits = text.replace(is_separator, "");
    let is_plain = digits.chars().all(|c| c.is_ascii_digit() || c == '.');
    // `0,005` is somebody's half a cent, and not five.
    let is_decimal_comma = whole.starts_with("0,");
    digits
        .parse()
        .ok()
        .filter(|_| is_grouped && is_plain && !is_decimal_comma)
}

/// A cap in words, such as `50,000 tokens or $2.00`. `None` if it has no limit.
pub fn in_words(cap: Cap) -> Option<String> {
    match (cap.tokens, cap.cost.map(ui::money)) {
        (Some(count), Some(cost)) => Some(t!(
            "{count} token or {cost}" | "{count} tokens or {cost}",
            count,
            cost
        )),
        (Some(count), None) => Some(t!("{count} token" | "{count} tokens", count)),
        (None, cost) => cost,
    }
}

/// Says which limit of the day's cap has been reached, if one has.
fn reached_warning(cap: Cap, today: Spend) -> Option<String> {
    cap.reached_by(today)?;
    if let Some(count) = cap.tokens.filter(|tokens| today.tokens >= *tokens) {
        return Some(t!(
            "Today's cap of {count} token has been reached, so new turns wait."
                | "Today's cap of {count} tokens has been reached, so new turns wait.",
            count
        ));
    }
    let cost = ui::money(cap.cost?);
    Some(t!(
        "Today's cap of {cost} has been reached, so new turns wait.",
        cost
    ))
}

/// Says so if a cap in dollars cannot hold, because what has been spent has no price.
pub fn unpriced_warning(cap: Cap, spend: Spend) -> Option<AnyView> {
    let is_unpriced = cap.cost.is_some() && spend.cost.is_none() && spend.tokens > 0;
    let advice = t!("Hermes knows no price for this model, so only a cap in tokens can hold.");
    is_unpriced.then(|| view! { <p class="warning small">{advice}</p> }.into_any())
}

#[component]
pub fn CapsCard(profile: ProfileName) -> impl IntoView {
    let show = |profile, first| view! { <CapsForm profile first /> }.into_any();
    ui::loaded(move || Ok(profile.clone()), read_caps, show, ui::failed)
}

#[component]
fn CapsForm(profile: ProfileName, first: Budget) -> impl IntoView {
    let frame = Frame::get();
    let day = CapFields::new(&profile, "day", first.caps.day);
    let goal = CapFields::new(&profile, "goal", first.caps.goal);
    let profile = StoredValue::new(profile);
    let budget = RwSignal::new(first);
    socket::on_change(
        move |changed, topic| *changed == profile.get_value() && topic == Topic::Activity,
        move || async move { frame.refresh(budget, read_caps(profile.get_value()).await) },
    );
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let profile = profile.get_value();
        let caps = day.cap().and_then(|day| {
            Ok(Caps {
                day,
                goal: goal.cap()?,
                zone: browser::time_zone(),
            })
        });
        frame.act(async move {
            save_caps(profile, caps?).await?;
            day.forget_draft();
            goal.forget_draft();
            frame.tell(t!("The caps are saved."));
            Ok(())
        });
    };
    let unpriced = move || {
        let Budget { caps, today } = budget.get();
        unpriced_warning(caps.day, today).or_else(|| unpriced_warning(caps.goal, today))
    };
    let reached = move || {
        let Budget { caps, today } = budget.get();
        let warning = reached_warning(caps.day, today)?;
        Some(view! { <p class="warning">{warning}</p> })
    };
    view! {
        <form class="card form" aria-label=t!("Caps") on:submit=save>
            <header>
                <h2>{t!("Caps")}</h2>
                <span class="aside">{move || spent_today(budget.get())}</span>
            </header>
            {reached}
            {unpriced}
            <fieldset
                class="form"
                disabled=move || frame.access(&profile.get_value()) < ui::Access::Manage
            >
                {day.view(t!("For a day"))}
                {goal.view(t!("For each goal"))}
            </fieldset>
            <p class="muted small">
                {t!(
                    "At a cap, Stoa's turns, goals and tasks pause, and the inbox says so. The call \
                 that passes it is still paid. A cap cannot stop Hermes' own gateway, its \
                 scheduled jobs or its terminal, though they count toward the day. A cap in \
                 dollars holds only for models whose price Hermes knows."
                )}
            </p>
            <div class="buttons needs-manage">
                <button class="button primary">{t!("Save the caps")}</button>
            </div>
        </form>
    }
}

fn spent_today(Budget { caps, today }: Budget) -> String {
    let zone = if caps.zone.is_empty() {
        "UTC"
    } else {
        &caps.zone
    };
    t!("Today ({zone}): {spent}", zone, spent = ui::spend(today))
}

mod errors {
    stoa_model::errors! {
        Invalid not_a_token_count(typed) = "{typed} is not a number of tokens. Write it as 50,000, 50k or 1.5M.";
        Invalid not_an_amount(typed) = "{typed} is not an amount in dollars. Write it as 2.50.";
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_is_read_as_people_type_it_or_refused() {
        for typed in ["50000", " 50,000 ", "50\u{a0}000", "50k", "50 K", "0.05M"] {
            assert_eq!(parse_tokens(typed, false), Ok(Some(50_000)), "{typed}");
        }
        for typed in ["50.000", "1,5M", "-5", "1e9", "inf", "k", "many"] {
            assert!(parse_tokens(typed, false).is_err(), "{typed}");
        }
        assert_eq!(
            ["$2.50", "1,000", " "].map(|typed| parse_cost(typed, false)),
            [Ok(Some(2.5)), Ok(Some(1000.0)), Ok(None)]
        );
        assert!(parse_cost("2,50", false).is_err() && parse_cost("0,005", false).is_err());
    }

    #[test]
    fn a_cap_is_read_with_a_decimal_comma_where_the_locale_has_one() {
        for typed in ["50000", "50.000", "50\u{202f}000", "0,05M", "0.05M"] {
            assert_eq!(parse_tokens(typed, true), Ok(Some(50_000)), "{typed}");
        }
        assert!(parse_tokens("50,000", true).is_err());
        assert_eq!(
            ["2,50 $", "2.50", "0,005", "0.005", "1.000", "1.000,5"]
                .map(|typed| parse_cost(typed, true)),
            [2.5, 2.5, 0.005, 0.005, 1000.0, 1000.5].map(|cost| Ok(Some(cost)))
        );
    }
}
