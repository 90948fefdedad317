"""Creates, renames and deletes profiles. It runs in the Hermes home itself."""

import contextlib
import shutil
from pathlib import Path

import psutil
from stoa_compat import hermes

from . import Json, accounts, env_text, errors, files, freshness, gateway, secrets

# Hermes would take ~/.hermes for the root of any home that lies inside it.
hermes.replace("default_home", files.home)

PARTS = {
    "config": ["config.yaml", "SOUL.md"],
    "keys": [".env", "auth.json"],
    "skills": ["skills"],
    "memory": ["memories/MEMORY.md", "memories/USER.md"],
}


def describe(request: Json) -> list[Json]:
    """For each home, what only Hermes or the system can say."""
    freshness.depends_on_the_moment()
    hermes.skill_counts.clear()
    return [
        {
            "skills": hermes.count_skills(Path(each["home"])),
            "gateway": gateway.serves(each["name"]),
            "worker_bytes": each["worker"] and _memory_of(each["worker"]),
        }
        for each in request["profiles"]
    ]


def _memory_of(pid: int) -> int | None:
    with contextlib.suppress(psutil.Error):
        worker = psutil.Process(pid)
        return sum(int(process.memory_info().rss) for process in [worker, *worker.children(recursive=True)])
    return None


def create(request: Json) -> None:
    """Makes a blank profile, and copies the chosen parts. Hermes' own clone takes all or none."""
    home = hermes.create_profile(request["name"])
    try:
        for part in request["parts"]:
            for name in PARTS[part]:
                _copy(Path(request["source"]) / name, home / name)
        if accounts.SHARED_FOLDER in env_text.load(files.read(home).get(files.ENV, "")):
            accounts.keep_apart(home)
        if "keys" not in request["parts"] and (config := files.read(home).get(files.CONFIG)):
            files.write(home / files.CONFIG, secrets.without_keys(config))
    except Exception:
        shutil.rmtree(home)
        raise
    if "skills" not in request["parts"]:
        hermes.seed_skills(home, quiet=True)


def _copy(source: Path, target: Path) -> None:
    """Copies a file or a folder. A link is followed, or the two profiles would write to one file."""
    if source.is_dir():
        shutil.copytree(source, target, ignore_dangling_symlinks=True, dirs_exist_ok=True)
    elif source.exists():
        shutil.copy2(source, target)
        if source.name in PARTS["keys"]:
            target.chmod(0o600)


def check_new_name(request: Json) -> str:
    name: str = hermes.normalize_profile_name(request["name"])
    hermes.validate_profile_name(name)
    if hermes.profile_home(name).exists():
        raise errors.profile_name_taken(name)
    return name


def rename(request: Json) -> None:
    hermes.rename_profile(request["old"], request["new"])


def delete(request: Json) -> None:
    home = hermes.profile_home(request["name"])
    if home.is_symlink():
        home.unlink()
        return
    try:
        hermes.delete_profile(request["name"], yes=True)
    except RuntimeError:
        # Hermes 0.22 raises once the folder is gone, because it could not tidy the database that was in it.
        if home.exists():
            raise
