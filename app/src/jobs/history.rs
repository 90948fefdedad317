//! A job's last result, and the runs before it.

use leptos::prelude::*;
use stoa_model::{JobRun, ProfileName, ScheduledJob, Topic, WorkKind, WorkOutcome};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    i18n::{self, t},
    socket,
    ui::{self, icons},
};

/// The newest comes first.
#[endpoint("list_job_runs")]
async fn list_job_runs(profile: ProfileName, id: String) -> Result<Vec<JobRun>, Failure> {
    Ok(stoa_engine::jobs::history(&scope(&profile).await?, id).await?)
}

#[component]
pub fn History(profile: StoredValue<ProfileName>, job: Memo<ScheduledJob>) -> impl IntoView {
    let frame = Frame::get();
    let runs = RwSignal::new(Vec::<JobRun>::new());
    socket::on_change_and_while(
        move |changed, topic| {
            *changed == profile.get_value() && matches!(topic, Topic::Profile | Topic::Activity)
        },
        move || runs.with(|runs| runs.iter().any(|run| run.outcome.is_none())),
        move || {
            let fetched = list_job_runs(profile.get_value(), job.get_untracked().id);
            async move { frame.refresh(runs, fetched.await) }
        },
    );
    // The last run says why it failed. A failure of its delivery or its schedule is the job's own.
    let problem = move || {
        let has_failed = |run: &JobRun| run.outcome == Some(WorkOutcome::Failed);
        job.get()
            .last_error
            .filter(|_| !runs.with(|runs| runs.first().is_some_and(has_failed)))
    };
    let row = move |run| row(frame, &profile.get_value(), run);
    let earlier = move || {
        let count = runs.with(Vec::len).saturating_sub(1);
        t!("{count} earlier run" | "{count} earlier runs", count)
    };
    let last = move || {
        let run = runs.get().into_iter().next()?;
        Some(view! {
            <ul class="work-list last-run" aria-label=t!("Last result")>
                {row(run)}
            </ul>
        })
    };
    view! {
        {ui::problem(Signal::derive(problem))}
        {last}
        <ui::Show when=move || { runs.with(Vec::len) > 1 }>
            <details class="line runs">
                <summary>{ui::icon(icons::LuChevronRight)} {earlier}</summary>
                <ul class="work-list" aria-label=t!("Earlier runs")>
                    {move || runs.get().into_iter().skip(1).map(row).collect_view()}
                </ul>
            </details>
        </ui::Show>
    }
}

fn row(frame: Frame, profile: &ProfileName, run: JobRun) -> AnyView {
    let (mark, headline) = match run.outcome {
        Some(outcome) => (
            ui::outcome_icon(outcome),
            i18n::text(outcome.headline(WorkKind::Job)),
        ),
        None => (
            view! { <span class="pulse"></span> }.into_any(),
            t!("Running"),
        ),
    };
    let is_silent = run.result.is_empty() && run.outcome == Some(WorkOutcome::Finished);
    let result = if is_silent {
        t!("Nothing to report.").to_owned()
    } else {
        run.result
    };
    let link = |id| view! { <a href=frame.chat_href(profile, &id)>{t!("Open and reply")}</a> };
    view! {
        <li>
            {mark} <div>
                <p class="summary literal" dir="auto">
                    {result}
                </p>
                <p class="meta">
                    <span>{headline}</span>
                    {ui::moment(frame, run.at)}
                    {run
                        .spend
                        .filter(|spend| !spend.is_nothing())
                        .map(|spend| view! { <span>{ui::spend(spend)}</span> })}
                    {run.conversation.map(link)}
                </p>
            </div>
        </li>
    }
    .into_any()
}
