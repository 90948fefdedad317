"""A profile's scheduled jobs, through Hermes' own store and scheduler."""

import re
from datetime import datetime

from stoa_compat import hermes, install

from . import Json, errors, files
from .schedule_words import in_words

SHOWN_RUNS = 3
DELAY = re.compile(r"(?:in\s+)?(\d+\s*[a-z]+)", re.IGNORECASE)


def _time(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone(hermes.now().tzinfo).strftime("%a %d %b %Y, %H:%M")


def _timing(schedule: Json, first: str | None) -> Json:
    runs = [first] if first else []
    while 0 < len(runs) < SHOWN_RUNS and (later := hermes.next_run(schedule, runs[-1])):
        runs.append(later)
    words = f"Once, on {_time(schedule['run_at'])}" if schedule.get("run_at") else in_words(schedule)
    return {"words": words, "next_runs": list(map(_time, runs)), "zone": str(hermes.now().tzinfo)}


def _job(job: Json) -> Json:
    schedule = job["schedule"] if isinstance(job.get("schedule"), dict) else {}
    paused = job.get("state") == "paused"
    return {
        "id": job["id"],
        "name": job.get("name") or job["id"],
        "prompt": job.get("prompt") or "",
        "schedule": _as_typed(schedule),
        "timing": _timing(schedule, job.get("next_run_at") if job.get("enabled", True) else None),
        "paused": paused,
        "last_run": job.get("last_run_at") and _time(job["last_run_at"]),
        "last_error": job.get("last_error") or job.get("last_delivery_error"),
    }


def _as_typed(schedule: Json) -> str:
    return str(schedule.get("expr") or schedule.get("run_at") or f"every {schedule.get('minutes')}m")


def _for_hermes(schedule: str) -> str:
    """A schedule as this Hermes must be told it.

    To Stoa, `30m` and `in 30m` both mean once. Hermes 0.19 knows only the first, which later means
    every 30m.
    """
    delay = DELAY.fullmatch(schedule.strip())
    if delay is None:
        return schedule
    return f"in {delay[1]}" if install.declares_protocol() else delay[1]


def list_all(_: Json) -> list[Json]:
    # Hermes would make the folders of its store when it read it.
    if not (files.home() / "cron/jobs.json").exists():
        return []
    return [_job(job) for job in hermes.list_jobs(include_disabled=True)]


def explain(request: Json) -> Json:
    schedule = hermes.parse_schedule(_for_hermes(request["schedule"]))
    return _timing(schedule, hermes.next_run(schedule))


def _found(job_id: str) -> Json:
    job: Json | None = hermes.get_job(job_id)
    if job is None:
        raise errors.job_gone()
    return job


def save(request: Json) -> str:
    name = request["name"].strip()
    prompt = request["prompt"].strip()
    schedule = request["schedule"].strip()
    old = _found(request["id"]) if request["id"] else {}
    if not prompt and not (old.get("script") or old.get("skills")):
        raise errors.job_prompt_missing()
    if not old:
        return str(hermes.create_job(prompt, _for_hermes(schedule), name=name or None)["id"])
    updates: Json = {"name": name or old["name"], "prompt": prompt}
    # An unchanged interval would start counting anew.
    if schedule != _as_typed(old["schedule"]):
        parsed = hermes.parse_schedule(_for_hermes(schedule))
        updates["schedule"] = parsed
        if "once" in (parsed["kind"], old["schedule"].get("kind")):
            updates["repeat"] = {"times": 1 if parsed["kind"] == "once" else None, "completed": 0}
    return str(hermes.update_job(old["id"], updates)["id"])


def act(request: Json) -> None:
    job_id = _found(request["id"])["id"]
    actions = {"pause": hermes.pause_job, "resume": hermes.resume_job, "delete": hermes.remove_job}
    actions[request["action"]](job_id)


def run(request: Json) -> None:
    """Runs a job here and now, with or without a gateway."""
    files.require_own_database()
    hermes.load_env()
    hermes.apply_terminal_config()
    result = hermes.run_job(_found(request["id"]))
    if not result["success"] and result["error"]:
        raise errors.job_run_failed(result["error"])
