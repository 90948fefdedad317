//! Picks a schedule from lists. It writes the typed form, and follows what is typed there.

use leptos::prelude::*;

use crate::{
    i18n::{self, Text, msg, t, verbatim},
    ui,
};

pub const WEEKDAYS: [Text; 7] = [
    msg!("Sunday"),
    msg!("Monday"),
    msg!("Tuesday"),
    msg!("Wednesday"),
    msg!("Thursday"),
    msg!("Friday"),
    msg!("Saturday"),
];
/// Each way to repeat: its name, its label, and the schedule with which it starts.
const KINDS: [(&str, Text, &str); 8] = [
    ("daily", msg!("Every day"), "0 8 * * *"),
    ("weekdays", msg!("On weekdays"), "0 9 * * 1-5"),
    ("weekly", msg!("Every week"), "0 9 * * 1"),
    ("monthly", msg!("Every month"), "0 9 1 * *"),
    ("hours", msg!("Every few hours"), verbatim("every 1h")),
    ("minutes", msg!("Every few minutes"), verbatim("every 30m")),
    ("delay", msg!("Once, after a delay"), verbatim("in 30m")),
    ("date", msg!("Once, on a date"), ""),
];

/// A schedule of a shape that the lists can show. A time is written `08:00`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picked {
    pub kind: &'static str,
    /// The time of day, which for a date includes that.
    pub time: String,
    /// The weekday from Sunday as 0, the day of the month, or the count of hours or minutes.
    pub number: String,
}

impl Picked {
    pub fn parse(typed: &str) -> Option<Self> {
        let is_number = |text: &str| text.parse::<u32>().is_ok();
        let picked = |kind, time: String, number: &str| {
            let number = number.to_owned();
            Some(Self { kind, time, number })
        };
        let counted = |kind, text: &str, unit| {
            let count = text.strip_suffix(unit).filter(|count| is_number(count))?;
            picked(kind, String::new(), count)
        };
        match typed.split_whitespace().collect::<Vec<_>>()[..] {
            ["every", length] => counted("hours", length, 'h').or(counted("minutes", length, 'm')),
            ["in", length] => counted("delay", length, 'm'),
            [date, time] if date.len() == 10 && time.len() == 5 => {
                picked("date", format!("{date}T{time}"), "")
            }
            [minute, hour, day, "*", weekday] if is_number(minute) && is_number(hour) => {
                let time = format!("{hour:0>2}:{minute:0>2}");
                match (day, weekday) {
                    ("*", "*") => picked("daily", time, ""),
                    ("*", "1-5") => picked("weekdays", time, ""),
                    ("*", "0" | "1" | "2" | "3" | "4" | "5" | "6") => {
                        picked("weekly", time, weekday)
                    }
                    (_, "*") if is_number(day) => picked("monthly", time, day),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn typed(&self) -> String {
        let Self { kind, time, number } = self;
        let (hour, minute) = time.split_once(':').unwrap_or_default();
        let unpadded = |part: &str| part.parse::<u32>().unwrap_or_default();
        let cron = |day: &str, weekday: &str| {
            format!("{} {} {day} * {weekday}", unpadded(minute), unpadded(hour))
        };
        let length = |word: &str, unit: char| format!("{word} {number}{unit}");
        match *kind {
            "daily" => cron("*", "*"),
            "weekdays" => cron("*", "1-5"),
            "weekly" => cron("*", number),
            "monthly" => cron(number, "*"),
            "hours" => length("every", 'h'),
            "minutes" => length("every", 'm'),
            "delay" => length("in", 'm'),
            _ => time.replace('T', " "),
        }
    }
}

/// Tomorrow at nine, by the browser's calendar.
fn tomorrow_morning() -> String {
    let day = js_sys::Date::new_0();
    day.set_date(day.get_date() + 1);
    format!(
        "{}-{:02}-{:02} 09:00",
        day.get_full_year(),
        day.get_month() + 1,
        day.get_date()
    )
}

#[component]
pub fn SchedulePicker(schedule: RwSignal<String>) -> impl IntoView {
    let picked = Memo::new(move |_| Picked::parse(&schedule.get()).unwrap_or_default());
    let kind = Memo::new(move |_| picked.get().kind);
    let set = move |field: fn(&mut Picked) -> &mut String, value: String| {
        let mut changed = picked.get_untracked();
        *field(&mut changed) = value;
        // A field that is half typed leaves the schedule as it was.
        if !field(&mut changed).is_empty() && Picked::parse(&changed.typed()).is_some() {
            schedule.set(changed.typed());
        }
    };
    let kinds = || {
        let kinds = KINDS.map(|(name, label, _)| (name.to_owned(), i18n::text(label).to_owned()));
        [
            &[(String::new(), t!("As typed below").to_owned())],
            &kinds[..],
        ]
        .concat()
    };
    let choose = move |name: String| match KINDS.into_iter().find(|kind| kind.0 == name) {
        Some(("date", ..)) => schedule.set(tomorrow_morning()),
        Some((.., first)) => schedule.set(first.to_owned()),
        None => {}
    };
    let input =
        move |label: &'static str, kind: &'static str, field: fn(&mut Picked) -> &mut String| {
            let value = move || field(&mut picked.get()).clone();
            let on_input = move |event| set(field, event_target_value(&event));
            view! { <label>{label} <input type=kind prop:value=value on:input=on_input /></label> }
                .into_any()
        };
    let number = move |label| input(label, "number", |own| &mut own.number);
    let time = move || input(t!("At" as time), "time", |own| &mut own.time);
    let weekday = move || {
        let days = || {
            (0..)
                .zip(WEEKDAYS)
                .map(|(index, day): (u8, _)| (index.to_string(), i18n::text(day).to_owned()))
                .collect()
        };
        let chosen = Signal::derive(move || picked.get().number);
        ui::select(t!("On" as weekday), days, chosen, move |day| {
            set(|own| &mut own.number, day)
        })
    };
    let details = move |kind| match kind {
        "daily" | "weekdays" => vec![time()],
        "weekly" => vec![weekday(), time()],
        "monthly" => vec![number(t!("On day")), time()],
        "hours" => vec![number(t!("Hours"))],
        "minutes" | "delay" => vec![number(t!("Minutes"))],
        "date" => vec![input(t!("On" as date), "datetime-local", |own| {
            &mut own.time
        })],
        _ => Vec::new(),
    };
    view! {
        <div class="fields">
            {ui::select(t!("Repeat"), kinds, Signal::derive(move || kind.get().to_owned()), choose)}
            <ui::For each=move || [kind.get()] key=|kind| *kind children=details />
        </div>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_lists_can_show_is_written_back_as_it_was_typed() {
        let first = KINDS.map(|(name, _, first)| (name, first));
        let others = [("date", "2027-01-31 09:05"), ("weekly", "5 17 * * 0")];
        for (kind, typed) in first[..7].iter().chain(&others) {
            let picked = Picked::parse(typed).unwrap();
            assert_eq!((picked.kind, picked.typed()), (*kind, typed.to_string()));
        }
        for typed in [
            "*/5 * * * *",
            "0 8 1 1 *",
            "0 8 * * 1,3",
            "every 2d",
            "30m",
            "",
        ] {
            assert_eq!(Picked::parse(typed), None, "{typed}");
        }
    }
}
