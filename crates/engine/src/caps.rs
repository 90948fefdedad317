//! Counts what a profile spends in a day, and holds that against its cap.

use jiff::{ZonedDateTime, tz::TimeZone};
use stoa_i18n::phrase;
use stoa_model::{Budget, Cap, Caps, ConversationId, Result, Spend, Timestamp, Topic};

use crate::{
    profile::Profile,
    scope::{Manage, Read, Scope},
};

/// Far beyond any real cap, and well within what SQLite counts.
const HIGHEST_CAP: u64 = 1_000_000_000_000;

pub async fn budget(scope: &Scope<Read>) -> Result<Budget> {
    scope
        .blocking(|profile| {
            let caps = profile.store().caps()?;
            let today = profile.store().spent_since(start_of_day(&caps)?)?;
            Ok(Budget { caps, today })
        })
        .await
}

pub async fn set(scope: &Scope<Manage>, caps: Caps) -> Result<()> {
    check(caps.day)?;
    check(caps.goal)?;
    now_in(&caps.zone)?;
    scope
        .blocking(move |profile| profile.store().set_caps(&caps))
        .await?;
    let entry = phrase!("Changed the caps");
    scope.audit(entry).await;
    scope.announce(Topic::Activity);
    Ok(())
}

pub(crate) fn check(cap: Cap) -> Result<()> {
    let is_valid = |limit: f64| limit > 0.0 && limit <= HIGHEST_CAP as f64;
    let limits = [cap.tokens.map(|tokens| tokens as f64), cap.cost];
    if !limits.into_iter().flatten().all(is_valid) {
        return Err(errors::cap_out_of_range());
    }
    Ok(())
}

/// The present time in an IANA time zone, or in UTC for an empty name.
pub(crate) fn now_in(zone: &str) -> Result<ZonedDateTime> {
    let zone = match zone {
        "" => TimeZone::UTC,
        name => TimeZone::get(name).map_err(|_| errors::unknown_time_zone(name))?,
    };
    Ok(jiff::Timestamp::now().to_zoned_datetime(zone))
}

fn start_of_day(caps: &Caps) -> Result<Timestamp> {
    let midnight = now_in(&caps.zone)?.start_of_day();
    let midnight = midnight.map_err(|_| errors::unknown_time_zone(&caps.zone))?;
    Ok(midnight.timestamp().as_second() as f64)
}

/// The day's limit that has been reached, in words. Blocks.
pub(crate) fn day_limit_reached(profile: &Profile) -> Result<Option<String>> {
    let caps = profile.store().caps()?;
    if !caps.day.is_set() {
        return Ok(None);
    }
    let today = profile.store().spent_since(start_of_day(&caps)?)?;
    Ok(caps.day.reached_by(today))
}

/// Refuses work that cannot wait in a queue for the cap to be raised. Blocks.
pub(crate) fn refuse_at_day_cap(profile: &Profile) -> Result<()> {
    match day_limit_reached(profile)? {
        Some(limit) => Err(errors::day_cap_reached(limit).in_profile(profile.name())),
        None => Ok(()),
    }
}

/// Books what a conversation and its tasks have spent since that was last done, and returns it.
/// Blocks.
pub(crate) fn book(profile: &Profile, id: &ConversationId) -> Result<Spend> {
    book_at(profile, id, stoa_hermes::now())
}

/// The same, for what was spent by an earlier time.
pub(crate) fn book_at(profile: &Profile, id: &ConversationId, at: Timestamp) -> Result<Spend> {
    // Otherwise a total that was read earlier could be stored later.
    let _one_at_a_time = profile.memory.booking.lock();
    let (lineage, total) = profile.state(|db| {
        let mut summary = db.summary(id.as_str())?;
        while let Some(parent) = summary.origin.filter(|origin| origin.subagent) {
            summary = db.summary(parent.id.as_str())?;
        }
        Ok((summary.lineage.clone(), db.spend(&summary.lineage)?))
    })?;
    // Of a conversation from an earlier day, nothing tells which part of its total is today's.
    let first = if lineage.started_at >= start_of_day(&profile.store().caps()?)? {
        Spend::default()
    } else {
        let handle = profile.memory.conversations.get(&lineage.id());
        let start = handle.and_then(|handle| handle.feed().start);
        start.map_or(total, |start| start.spend)
    };
    profile
        .store()
        .advance_meter(&lineage.id(), total, first, at)
}

pub(crate) mod errors {
    stoa_model::errors! {
        Unavailable turn_not_begun_at_cap(limit) =
            "Today's cap of {limit} was reached before this message's turn.";
        Invalid cap_out_of_range() =
            "A cap must be more than zero, and at most a trillion. Leave it empty for no cap.";
        Invalid unknown_time_zone(name) =
            "{name} is not a time zone. Use a name such as Europe/Paris.";
        RateLimited day_cap_reached(limit) =
            "Today's cap of {limit} has been reached. Raise it on the Usage page, or wait until tomorrow.";
    }
}
