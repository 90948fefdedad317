"""Installs a skill in two steps, so that what is installed is what was shown and scanned.

An offer is a folder in the profile's home, with a record and the skill's files.
"""

import hashlib
import json
import secrets
import shutil
import stat
import time
from pathlib import Path

from stoa_admin import files as settings_files
from stoa_admin import skill_folders
from stoa_admin.skill_folders import LARGEST_SHOWN_FILE, Skill, own_root
from stoa_compat import hermes

from . import rpc, skill_history, skill_names, skill_sources, skill_switches
from .rpc import Json
from .skill_sources import Fetched, Files

OFFERS = ".stoa-skill-offers"
RECORD = "record.json"
KEPT_SECONDS = 3600
SEARCH_RESULTS = 30
SEVERITIES = {"critical": 0, "high": 1, "medium": 2}


def install() -> None:
    rpc.register(
        search_hub=_search,
        skill_paths=_paths,
        skill_history=_history,
        keep_skills=_keep,
        offer_skills=_offer,
        install_skill=_install,
    )


def _paths(params: Json) -> Json:
    return {name: str(path) for name, path in skill_names.find(params["id"]).files().items()}


def _search(params: Json) -> list[Json]:
    return [
        {"id": hit.identifier, "name": hit.name, "description": hit.description, "source": hit.source}
        for hit in hermes.search_hub(params["query"], hermes.hub_sources(), limit=SEARCH_RESULTS)
    ]


def _origin(skill: Skill) -> Json:
    """What Hermes' lock file says of where the skill came from."""
    entry = hermes.HubLock().get_installed(skill.folder.name) or {}
    return entry if entry.get("identifier") and entry.get("install_path") == skill.path else {}


def _history(params: Json) -> Json:
    skill = skill_names.find(params["id"])
    return {"origin": _origin(skill).get("identifier"), "versions": skill_history.listed(skill)}


def _keep(params: Json) -> None:
    """Before a command of Hermes' hub, keeps each skill that it may replace."""
    for skill in skill_folders.installed():
        if _origin(skill) or skill.folder.name in {Path(word).name for word in params["words"]}:
            skill_history.keep(skill)


def _offer(params: Json) -> list[Json]:
    for old in _offers().glob("*"):
        if old.stat().st_mtime < time.time() - KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    ((kind, source),) = params["source"].items()
    match kind:
        case "hub":
            return [_stage(skill_sources.from_hub(source))]
        case "location":
            return list(map(_stage, skill_sources.from_location(source)))
        case "upload":
            return list(map(_stage, skill_sources.from_archive(Path(source["path"]), source["name"])))
        case "files":
            files = {name: Path(path).read_bytes() for name, path in source["paths"].items()}
            return [_stage(Fetched(source["name"], files), is_own=True)]
        case "update":
            return [_stage(_newest(skill := skill_names.find(source)), skill)]
        case _:
            skill = skill_names.find(source["id"])
            return [
                _stage(Fetched(skill.folder.name, skill_history.version(skill, source["version"])), skill, is_own=True)
            ]


def _newest(skill: Skill) -> Fetched:
    origin = _origin(skill)
    if not origin:
        raise ValueError(f"{skill.path} was not installed from the hub, a repository or a folder")
    if origin["source"] == skill_sources.LOCATION:
        return skill_sources.from_location(origin["identifier"])[0]
    return skill_sources.from_hub(origin["identifier"], origin["source"])


def _offers() -> Path:
    return Path(hermes.home()) / OFFERS


def _replaced_by(name: str) -> Skill | None:
    """The skill whose place one of this name would take. It must be alone in a folder of the profile's own."""
    skills = skill_folders.installed()
    namesakes = [skill for skill in skills if skill.folder.name == name]
    folder = namesakes[0].folder if namesakes else own_root() / name
    holds_others = any(skill.folder != folder and skill.folder.is_relative_to(folder) for skill in skills)
    is_foreign = any(skill.root != own_root() or skill.folder.is_symlink() for skill in namesakes)
    is_in_the_way = not namesakes and folder.exists() and any(folder.iterdir())
    if len(namesakes) > 1 or holds_others or is_foreign or is_in_the_way:
        raise rpc.Refusal(rpc.CONFLICT, f"this profile has something named {name} that an install cannot replace")
    return namesakes[0] if namesakes else None


def _digest(files: Files) -> str:
    return hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()


def _as_shown(content: bytes | None) -> str | None:
    if content is None:
        return None
    text = content.decode(errors="replace")
    if len(content) <= LARGEST_SHOWN_FILE and "\0" not in text:
        return text
    return f"(Not shown: {len(content):,} bytes, binary or very large. SHA-256 {hashlib.sha256(content).hexdigest()})"


def _stage(fetched: Fetched, replaced: Skill | None = None, *, is_own: bool = False) -> Json:
    """`is_own` is for what a profile has had already, which Hermes' scan does not hold back."""
    name = replaced.folder.name if replaced else fetched.name
    if (
        "/" in name
        or name.startswith(".")
        or any(Path(path).is_absolute() or ".." in Path(path).parts for path in fetched.files)
    ):
        raise ValueError(f"{name} has a name or a file that leads out of its folder")
    replaced = replaced or _replaced_by(name)
    before = skill_history.files_of(replaced) if replaced else {}
    place = _offers() / secrets.token_hex(12)
    skill_history.write_folder(place / "files" / name, fetched.files)
    record = {**vars(fetched), "name": name, "files": None, "is_own": is_own}
    record |= {"replaces": replaced and replaced.path, "before": _digest(before), "after": _digest(fetched.files)}
    (place / RECORD).write_text(json.dumps(record), encoding="utf-8")
    paths = sorted({*before, *fetched.files}, key=lambda path: (path != skill_folders.INDEX, path))
    return {
        "id": place.name,
        "name": name,
        "origin": fetched.identifier.removesuffix("#."),
        "replaces": record["replaces"],
        "changes": [
            {"path": path, "before": _as_shown(before.get(path)), "after": _as_shown(fetched.files.get(path))}
            for path in paths
            if before.get(path) != fetched.files.get(path)
        ],
        "scan": _scan(place, record)[1],
    }


def _scan(place: Path, record: Json) -> tuple[object, Json]:
    """Hermes' own result, and that as it is shown. Hermes trusts a source by its name, so only the hub's counts."""
    is_from_hub = record["source"] not in ("", skill_sources.LOCATION)
    source = "official" if record["source"] == "official" else record["identifier"] if is_from_hub else "community"
    result = hermes.scan_skill(place / "files" / record["name"], source=source)
    if hermes.allows_install(result)[0]:
        ruling = "allowed"
    else:
        ruling = "risky" if record["is_own"] or hermes.allows_install(result, force=True)[0] else "blocked"
    findings = [
        {"severity": each.severity, "file": each.file, "line": each.line, "about": each.description, "text": each.match}
        for each in sorted(result.findings, key=lambda each: SEVERITIES.get(each.severity, len(SEVERITIES)))
    ]
    return result, {"verdict": result.verdict, "ruling": ruling, "findings": findings}


def _install(params: Json) -> str:
    """Returns the skill's path."""
    place = next((place for place in _offers().glob("*") if place.name == params["offer"]), None)
    if place is None:
        raise rpc.Refusal(rpc.NOT_FOUND, "that preview has expired, or was installed already. Preview the skill again")
    record = json.loads((place / RECORD).read_text(encoding="utf-8"))
    name = record["name"]
    is_restore = record["is_own"] and record["replaces"]
    replaced = skill_names.find(record["replaces"]) if is_restore else _replaced_by(name)
    files = skill_history.read_folder(place / "files" / name)
    before = skill_history.files_of(replaced) if replaced else {}
    if (_digest(before), _digest(files)) != (record["before"], record["after"]):
        raise rpc.Refusal(rpc.CONFLICT, f"{name} has changed since it was shown. Preview it again")
    result, scan = _scan(place, record)
    if scan["ruling"] == "blocked":
        raise ValueError(f"Hermes' scan finds {name} dangerous, and does not allow it")
    if scan["ruling"] == "risky" and not params["accept_risk"]:
        raise ValueError(f"Hermes' scan warns of {name}. Read its findings, and accept the risk to install it")
    with skill_switches.kept():
        folder = replaced.folder if replaced else own_root() / name
        if replaced and not skill_history.keep(replaced):
            raise ValueError(f"{replaced.path} is too large for its history, so it is not replaced")
        if replaced or record["is_own"]:
            _write_in_place(folder, before, files)
        else:
            bundle = hermes.SkillBundle(name, files, record["source"], record["identifier"], record["trust"])
            hermes.install_bundle(hermes.quarantine(bundle), name, "", bundle, result)
        if replaced and not record["is_own"]:
            _record_origin(replaced, record, scan["verdict"], list(files))
        _make_scripts_runnable(folder, {path: files[path] for path in files.keys() - before.keys()})
    shutil.rmtree(place)
    return replaced.path if replaced else str(name)


def _write_in_place(folder: Path, before: Files, files: Files) -> None:
    """Keeps a link, each file's mode, and what was not shown, such as a `.env`. Hermes' install would delete that."""
    for relative in before.keys() - files.keys():
        (folder / relative).unlink()
    for relative, content in files.items():
        if relative not in before:
            skill_history.write_folder(folder, {relative: content})
        elif content != before[relative]:
            settings_files.write(folder / relative, content.decode("utf-8", "surrogateescape"))


def _record_origin(skill: Skill, record: Json, verdict: str, paths: list[str]) -> None:
    hermes.HubLock().record_install(
        name=skill.folder.name,
        source=record["source"],
        identifier=record["identifier"],
        trust_level=record["trust"],
        scan_verdict=verdict,
        skill_hash=hermes.hash_skill(skill.folder),
        install_path=skill.path,
        files=paths,
    )


def _make_scripts_runnable(folder: Path, files: Files) -> None:
    for relative, content in files.items():
        if content.startswith(b"#!"):
            script = folder / relative
            script.chmod(script.stat().st_mode | stat.S_IXUSR)
