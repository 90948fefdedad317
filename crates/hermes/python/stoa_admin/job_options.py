"""How a job runs and where its result goes, and what its form offers for that."""

from pathlib import Path
from typing import Any

from stoa_compat import hermes

from . import Json, errors

HERE = "local"
# What Hermes takes besides the name of a platform.
DESTINATIONS = (HERE, "origin", "all")


def shown(job: Json) -> Json:
    deliver = job.get("deliver") or HERE
    skills = job.get("skills") or []
    return {
        "deliver": ",".join(map(str, deliver)) if isinstance(deliver, list) else str(deliver),
        "skills": list(map(str, skills)) if isinstance(skills, list) else [str(skills)],
        **{name: str(job.get(name) or "") for name in ("model", "provider", "workdir")},
    }


def changed(request: Json, job: Json) -> Json:
    """The options that differ from the job's own, as Hermes takes them. What stays is not checked again."""
    before = shown(job)
    wanted = {name: _trimmed(request[name]) for name in before if request.get(name) is not None}
    if wanted.get("model", before["model"]) != before["model"]:
        wanted.setdefault("provider", "")
    changes = {name: value for name, value in wanted.items() if value != before[name]}
    for skill in changes.get("skills", ()):
        # A plugin's skill has a colon in its name, and is in no folder of the profile's.
        if skill not in before["skills"] and ":" not in skill and not hermes.find_skill(skill):
            raise errors.job_skill_missing(skill)
    if changes.get("workdir") and not _is_directory(changes["workdir"]):
        raise errors.job_directory_missing(changes["workdir"])
    if "deliver" in changes:
        changes["deliver"] = _destination(changes["deliver"])
    if "skills" in changes:
        # Hermes falls back on this older field when the list is empty.
        changes["skill"] = next(iter(changes["skills"]), None)
    return {name: None if value == "" else value for name, value in changes.items()}


def _trimmed(value: str | list[str]) -> Any:
    return value.strip() if isinstance(value, str) else [each.strip() for each in value if each.strip()]


def _is_directory(path: str) -> bool:
    try:
        expanded = Path(path).expanduser()
    except RuntimeError:  # It names the home of an unknown user.
        return False
    return expanded.is_absolute() and expanded.is_dir()


def _destination(deliver: str) -> str:
    for target in filter(None, deliver.split(",")):
        platform = target.partition(":")[0].strip().lower()
        if platform not in DESTINATIONS and not hermes.is_platform(platform):
            raise errors.job_destination_unknown(target)
    return deliver or HERE


def choices(_: Json) -> Json:
    hermes.load_env()
    # The ids with a colon lead into other profiles.
    targets = [target for target in hermes.delivery_targets() if ":" not in target["id"]]
    return {
        "platforms": [{"id": each["id"], "name": each["name"], "ready": each["home_target_set"]} for each in targets],
        "blueprints": [_blueprint(hermes.describe_blueprint(blueprint)) for blueprint in _blueprints()],
    }


def _blueprints() -> list[Any]:
    return list(hermes.blueprints() if callable(hermes.blueprints) else hermes.blueprints)


def _blueprint(form: Json) -> Json:
    # The job's own form asks where to deliver.
    fields = [_field(field) for field in form["fields"] if field["name"] != "deliver"]
    return {"key": form["key"], "title": form["title"], "description": form["description"], "fields": fields}


def _field(field: Json) -> Json:
    return {
        "name": field["name"],
        "label": field["label"],
        "is_time": field["type"] == "time",
        "default": "" if field["default"] is None else str(field["default"]),
        "options": list(map(str, field["options"])) if field["strict"] else [],
    }


def fill_blueprint(request: Json) -> Json:
    """The draft of a job that a blueprint gives with these values. Nothing is saved."""
    blueprint = next((each for each in _blueprints() if each.key == request["key"]), None)
    if blueprint is None:
        raise errors.job_blueprint_missing(request["key"])
    job = hermes.fill_blueprint(blueprint, request["values"])
    return {"name": job["name"], "prompt": job["prompt"], "schedule": job["schedule"], "skills": job.get("skills", [])}
