"""A profile's scheduled jobs, through Hermes' own store and scheduler."""

from datetime import datetime

from cron import jobs
from hermes_time import now

from . import Json, Refusal, files
from .schedule_words import in_words

SHOWN_RUNS = 3


def _time(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone(now().tzinfo).strftime("%a %d %b %Y, %H:%M")


def _timing(schedule: Json, first: str | None) -> Json:
    runs = [first] if first else []
    while 0 < len(runs) < SHOWN_RUNS and (later := jobs.compute_next_run(schedule, runs[-1])):
        runs.append(later)
    words = f"Once, on {_time(schedule['run_at'])}" if schedule.get("run_at") else in_words(schedule)
    return {"words": words, "next_runs": list(map(_time, runs)), "zone": str(now().tzinfo)}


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


def list_all(_: Json) -> list[Json]:
    """Hermes makes the folders of its store when it reads it."""
    return list(map(_job, jobs.list_jobs(include_disabled=True))) if (files.home() / "cron/jobs.json").exists() else []


def explain(request: Json) -> Json:
    schedule = jobs.parse_schedule(request["schedule"])
    return _timing(schedule, jobs.compute_next_run(schedule))


def _found(job_id: str) -> Json:
    job: Json | None = jobs.get_job(job_id)
    if job is None:
        raise Refusal("That job no longer exists.", "not_found")
    return job


def save(request: Json) -> str:
    name, prompt, schedule = (request[field].strip() for field in ("name", "prompt", "schedule"))
    old = _found(request["id"]) if request["id"] else {}
    if not prompt and not (old.get("script") or old.get("skills")):
        raise Refusal("Say what the job should do.")
    if not old:
        return str(jobs.create_job(prompt, schedule, name=name or None)["id"])
    updates: Json = {"name": name or old["name"], "prompt": prompt}
    # An unchanged interval would start counting anew.
    if schedule != _as_typed(old["schedule"]):
        parsed = jobs.parse_schedule(schedule)
        updates["schedule"] = parsed
        if "once" in (parsed["kind"], old["schedule"].get("kind")):
            updates["repeat"] = {"times": 1 if parsed["kind"] == "once" else None, "completed": 0}
    return str(jobs.update_job(old["id"], updates)["id"])


def act(request: Json) -> None:
    job_id = _found(request["id"])["id"]
    {"pause": jobs.pause_job, "resume": jobs.resume_job, "delete": jobs.remove_job}[request["action"]](job_id)


def run(request: Json) -> None:
    """Runs it here and now, with or without a gateway."""
    from hermes_cli.config import apply_terminal_config_to_env
    from hermes_cli.env_loader import load_hermes_dotenv

    load_hermes_dotenv()
    apply_terminal_config_to_env()
    from tools.cronjob_tools import _execute_job_now

    result = _execute_job_now(_found(request["id"]))
    if not result["success"] and result["error"]:
        raise Refusal(f"The job did not run to its end: {result['error']}", "conflict")
