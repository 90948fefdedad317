//! A turn's footer: when, how long and where it ran.

use leptos::prelude::*;
use stoa_model::{Footer, Message, MessageId, Notice, Role, Timestamp};

use super::{Thread, rows::Row};
use crate::{i18n::t, ui};

/// When the turn that ends with the row `key` ended, and when it began if that is shown.
fn times(rows: &[Row], key: MessageId) -> Option<(Option<Timestamp>, Timestamp)> {
    let index = rows.iter().rposition(|row| row.key == key)?;
    let start_of_turn = |message: &Message| match message.role {
        Role::User if message.notice != Some(Notice::Steer) => Some(Some(message.at)),
        // Hermes began this turn by itself, after the one that ends here.
        Role::Assistant if message.footer.is_some() => Some(None),
        _ => None,
    };
    let mut earlier = rows[..index].iter().rev();
    let start = earlier.find_map(|row| row.message.with_untracked(start_of_turn));
    Some((start.flatten(), rows[index].message.read_untracked().at))
}

/// The turn's time and duration. It opens to where the turn really ran, as its worker reported it.
pub fn turn_details(thread: Thread, key: MessageId, footer: Footer) -> AnyView {
    let line = move || {
        let (start, end) = times(&thread.rows.read(), key)?;
        let moment = thread.frame.clock.get().moment(end);
        Some(match start {
            Some(start) => format!("{moment} · {}", ui::rough_duration(end - start)),
            None => moment,
        })
    };
    let usage = footer.usage;
    let used = ui::short_number(usage.context_used);
    let limit = ui::short_number(usage.context_limit);
    let input = ui::short_number(usage.input_tokens);
    let output = ui::short_number(usage.output_tokens);
    let facts = vec![
        (t!("Profile" as noun), thread.profile().to_string()),
        (t!("Model"), footer.model),
        (t!("Context"), t!("{used} of {limit}", used, limit)),
        (
            t!("Tokens"),
            t!("{input} in, {output} out" as tokens, input, output),
        ),
        (t!("Directory"), footer.cwd),
        (t!("Home" as directory), footer.home),
        (t!("Database"), footer.database),
    ];
    view! {
        <details class="proof">
            <summary>{line}</summary>
            {ui::facts(facts)}
        </details>
    }
    .into_any()
}
