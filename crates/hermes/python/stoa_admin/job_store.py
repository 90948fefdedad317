"""Finds and mends the records of `cron/jobs.json`, which a person may have written by hand."""

import hashlib
import json

from stoa_compat import hermes

from . import Json, errors, files


def exists() -> bool:
    """Whether there is a store. Hermes would make its folders when it read it."""
    return (files.home() / "cron/jobs.json").exists()


def _ids(records: list[Json]) -> list[str]:
    """An id for each record. One that has none, or another's, gets one that follows from its content."""
    ids: list[str] = []
    for record in records:
        job_id = str(record.get("id") or record.get("job_id") or "")
        while not job_id or job_id in ids:
            content = json.dumps([job_id, record], sort_keys=True)
            job_id = hashlib.sha256(content.encode()).hexdigest()[:12]
        ids.append(job_id)
    return ids


def all_jobs() -> list[Json]:
    """Every job, each with an id of its own. The ids are not written."""
    if not exists():
        return []
    with hermes.lock_jobs():
        ids = _ids(hermes.load_jobs())
        jobs = hermes.list_jobs(include_disabled=True)
    return [{**job, "id": job_id} for job, job_id in zip(jobs, ids, strict=True)]


def find(job_id: str) -> Json:
    """The job that is about to be changed. It first writes the missing ids, without which Hermes finds no job."""
    with hermes.lock_jobs():
        records = hermes.load_jobs()
        named = [{**record, "id": each} for record, each in zip(records, _ids(records), strict=True)]
        if all(record["id"] != job_id for record in named):
            raise errors.job_gone()
        if named != records:
            hermes.save_jobs(named)
        return dict(hermes.get_job(job_id))


def overwrite(job_id: str, fields: Json) -> None:
    """Sets fields that Hermes' own update refuses or fails on: those of a finished job, or a malformed schedule."""
    with hermes.lock_jobs():
        records = hermes.load_jobs()
        hermes.save_jobs([{**record, **fields} if record.get("id") == job_id else record for record in records])
