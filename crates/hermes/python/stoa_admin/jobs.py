"""A profile's scheduled jobs, through Hermes' own store and scheduler."""

import contextlib
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from stoa_compat import hermes, install

from . import Json, errors, files, freshness, job_options, job_store
from .schedule_words import in_words

SHOWN_RUNS = 3
DELAY = re.compile(r"(?:in\s+)?(\d+\s*[a-z]+)", re.IGNORECASE)
SHOWN_TIME = "%a %d %b %Y, %H:%M"
TYPED_TIME = "%Y-%m-%d %H:%M"
FINISHED = {"state": "completed", "enabled": False, "next_run_at": None}
SCHEDULED = {"state": "scheduled", "enabled": True}


def _time(moment: Any, form: str = SHOWN_TIME) -> str:
    """A stored time in the profile's zone. One that is no time is shown as it is written."""
    try:
        return datetime.fromisoformat(moment).astimezone(hermes.now().tzinfo).strftime(form)
    except (TypeError, ValueError, OverflowError):
        return str(moment)


def _is_usable(schedule: Any) -> bool:
    """Whether Hermes can fire a stored schedule, which it cannot if that is plain text."""
    try:
        if schedule["kind"] == "once":
            return bool(datetime.fromisoformat(schedule["run_at"]))
        if schedule["kind"] == "interval" and schedule["minutes"] <= 0:
            return False
        return hermes.next_run(schedule) is not None
    except (KeyError, TypeError, ValueError, OverflowError):
        return False


def _timing(schedule: Json, first: str | None) -> Json:
    runs = [first] if first else []
    # The calendar ends with the year 9999.
    with contextlib.suppress(OverflowError):
        while 0 < len(runs) < SHOWN_RUNS and (later := hermes.next_run(schedule, runs[-1])):
            runs.append(later)
    words = f"Once, on {_time(schedule['run_at'])}" if schedule["kind"] == "once" else in_words(schedule)
    return {"words": words, "next_runs": list(map(_time, runs)), "zone": str(hermes.now().tzinfo)}


def _job(job: Json) -> Json:
    schedule: Any = job.get("schedule")
    shown = {
        "id": job["id"],
        "name": job.get("name") or job["id"],
        "prompt": job.get("prompt") or "",
        "schedule": _as_typed(schedule),
        "paused": job.get("state") == "paused",
        "finished": _is_finished(job),
        "last_run": _time(job["last_run_at"]) if job.get("last_run_at") else None,
        "last_error": job.get("last_error") or job.get("last_delivery_error"),
        **job_options.shown(job),
    }
    if not _is_usable(schedule):
        timing = {"words": "Never", "next_runs": [], "zone": str(hermes.now().tzinfo)}
        return {**shown, "timing": timing, "last_error": str(errors.job_schedule_unreadable())}
    first = None
    if job.get("enabled", True):
        if not job.get("next_run_at"):
            freshness.depends_on_the_moment()
        first = job.get("next_run_at") or hermes.next_run(schedule, job.get("last_run_at"))
    return {**shown, "timing": _timing(schedule, first)}


def _is_finished(job: Json) -> bool:
    return job.get("state") == "completed"


def _as_typed(schedule: Any) -> str:
    if not isinstance(schedule, dict):
        return str(schedule or "")
    if schedule.get("run_at"):
        return _time(schedule["run_at"], TYPED_TIME)
    if schedule.get("minutes") is not None:
        return f"every {schedule['minutes']}m"
    return str(schedule.get("expr") or schedule.get("display") or "")


def _for_hermes(schedule: str) -> str:
    """A schedule as this Hermes must be told it.

    To Stoa, `30m` and `in 30m` both mean once. Hermes 0.19 knows only the first, which later means
    every 30m.
    """
    delay = DELAY.fullmatch(schedule.strip())
    if delay is None:
        return schedule
    return f"in {delay[1]}" if install.declares_protocol() else delay[1]


def _parsed(typed: str) -> Json:
    """A typed schedule as Hermes stores it. One that would never fire, or never stop firing, is refused."""
    try:
        schedule: Json = hermes.parse_schedule(_for_hermes(typed))
    except OverflowError:
        raise errors.job_never_due() from None
    except ValueError as error:
        # Its list of examples reads `30m` in another way than Stoa does.
        if "Interval:" in str(error):
            raise errors.job_schedule_not_understood(typed) from None
        raise
    if schedule["kind"] == "interval" and schedule["minutes"] < 1:
        raise errors.job_interval_too_short()
    if schedule["kind"] == "once" and hermes.next_run(schedule) is None:
        raise errors.job_time_passed(_time(schedule["run_at"]))
    if not _is_usable(schedule):
        raise errors.job_never_due()
    return schedule


def list_all(_: Json) -> list[Json]:
    hermes.forget_time_zone()
    return [_job(job) for job in job_store.all_jobs()]


def explain(request: Json) -> Json:
    schedule = _parsed(request["schedule"])
    return _timing(schedule, hermes.next_run(schedule))


def save(request: Json) -> str:
    name = request["name"].strip()
    prompt = request["prompt"].strip()
    typed = request["schedule"].strip()
    old = job_store.find(request["id"]) if request["id"] else {}
    options = job_options.changed(request, old)
    if not prompt and not (old.get("script") or options.get("skills", old.get("skills"))):
        raise errors.job_prompt_missing()
    if not old:
        _parsed(typed)
        return str(hermes.create_job(prompt, _for_hermes(typed), name=name or None, **options)["id"])
    updates: Json = {"name": name or old["name"], "prompt": prompt, **options}
    # An unchanged interval would start counting anew.
    if typed != _as_typed(old.get("schedule")) or not _is_usable(old.get("schedule")):
        updates |= _reschedule(old, _parsed(typed))
    return str(hermes.update_job(old["id"], updates)["id"])


def _reschedule(job: Json, schedule: Json) -> Json:
    """Readies a job for a new schedule, and returns the updates that give it that."""
    is_usable = _is_usable(job.get("schedule"))
    if not is_usable:
        job_store.overwrite(job["id"], {"schedule": schedule})
    if _is_finished(job):
        job_store.overwrite(job["id"], SCHEDULED)
    is_once = schedule["kind"] == "once"
    was_once = is_usable and job["schedule"]["kind"] == "once"
    if is_once or was_once or _is_finished(job):
        return {"schedule": schedule, "repeat": {"times": 1 if is_once else None, "completed": 0}}
    return {"schedule": schedule}


def act(request: Json) -> None:
    job = job_store.find(request["id"])
    action = request["action"]
    if action != "delete" and _is_finished(job):
        raise errors.job_finished()
    if action != "delete" and not _is_usable(job.get("schedule")):
        raise errors.job_schedule_unreadable()
    actions = {"pause": hermes.pause_job, "resume": hermes.resume_job, "delete": hermes.remove_job}
    actions[action](job["id"])


def run(request: Json) -> None:
    """Runs a job here and now, with or without a gateway."""
    files.require_own_database()
    hermes.load_env()
    hermes.apply_terminal_config()
    job = job_store.find(request["id"])
    if not _is_usable(job.get("schedule")):
        raise errors.job_schedule_unreadable()
    if _is_finished(job):
        job_store.overwrite(job["id"], {**SCHEDULED, "repeat": {"times": 1, "completed": 0}})
        job = job_store.find(job["id"])
    with _kept_after_last_run(job):
        result = hermes.run_job(job)
    if not result["success"]:
        raise errors.job_run_failed(result["error"] or "Hermes gave no reason")


@contextlib.contextmanager
def _kept_after_last_run(job: Json) -> Iterator[None]:
    """Keeps a job, with its outcome, that Hermes 0.19 would delete after this run. Later versions keep it."""
    repeat = job.get("repeat") or {}
    times = repeat.get("times")
    if install.declares_protocol() or not times or repeat.get("completed", 0) + 1 < times:
        yield
        return
    job_store.overwrite(job["id"], {"repeat": {**repeat, "times": None}})
    try:
        yield
    finally:
        has_run = (hermes.get_job(job["id"]) or {}).get("last_run_at") != job.get("last_run_at")
        finished = {**FINISHED, "repeat": {"times": times, "completed": times}}
        job_store.overwrite(job["id"], finished if has_run else {"repeat": repeat})
