"""Checks a profile's archive, and has Hermes unpack it in a staging folder."""

import gzip
import json
import os
import tarfile
import tempfile
import zlib
from pathlib import Path, PurePosixPath

from stoa_compat import hermes

from . import Json, archive, errors, files

# Hermes takes a folder for a profile if it has one of these.
MARKERS = {"config.yaml", "SOUL.md", "profile.yaml", "state.db", ".env", "auth.json"}
# Any project may have one of these, but few have two.
SIGNS = {"config.yaml", "profile.yaml", "state.db", "memories", "sessions", "skills", "cron"}
# What else Hermes makes in a profile that is hardly used.
INCIDENTAL = {"logs", "cache", "workspace", "plans", "skins", "home"}
# These name the processes of the profile that was exported.
RUNTIME_FILES = ("gateway.pid", "gateway.lock", "gateway_state.json", "processes.json")
SKILL_PATTERNS = ("SKILL.md", "*/SKILL.md", "*/*/SKILL.md")


def unpack(request: Json) -> Json:
    """Makes the profile under the Hermes home `staging`. Returns where it was, and the links that were left out."""
    source = Path(request["archive"])
    staging = Path(request["staging"])
    members = _read_members(source)
    folder = _only_folder(members)
    _require_profile({archive.top_of(archive.inner_path(member)) for member in members} - {""})
    links = [member for member in members if member.issym()]
    # The system's temporary folder may be in memory.
    tempfile.tempdir = str(staging)
    archive.use_root(staging)
    plain = _without_links(source) if links else source
    home = Path(hermes.import_profile(str(plain), request["name"])).resolve()
    former_home = _former_home(home, folder)
    left_out = _restore_links(home, former_home, links)
    for name in RUNTIME_FILES:
        (home / name).unlink(missing_ok=True)
    if not any((home / marker).exists() for marker in MARKERS):
        (home / files.ENV).touch(mode=0o600)
    return {"former_home": str(former_home), "left_out": left_out}


def _read_members(source: Path) -> list[tarfile.TarInfo]:
    try:
        with gzip.open(source) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            members = tar.getmembers()
            # The checksum is at the very end.
            while stream.read(1 << 20):
                pass
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise errors.profile_archive_damaged(error) from None
    for member in members:
        path = PurePosixPath(member.name)
        if path.is_absolute() or ".." in path.parts:
            raise errors.profile_archive_leads_out(member.name)
    return members


def _only_folder(members: list[tarfile.TarInfo]) -> str:
    """The name of the one folder that holds everything."""
    paths = [PurePosixPath(member.name) for member in members]
    folders = {path.parts[0] for path in paths if len(path.parts) > 1}
    # The `tar` of macOS puts a file named `._FOLDER` beside the folder.
    beside = {archive.top_of(path) for path in paths if not path.name.startswith("._")} - folders
    if len(folders) != 1 or beside:
        raise errors.profile_archive_not_one_folder()
    return folders.pop()


def _require_profile(names: set[str]) -> None:
    """Refuses a folder with these names in it, unless they are a profile's."""
    if "SOUL.md" in names or archive.OWN_FOLDER in names or len(names & SIGNS) >= 2:
        return
    if not names & SIGNS or not names <= SIGNS | MARKERS | INCIDENTAL:
        raise errors.profile_archive_not_a_profile()


def _without_links(source: Path) -> Path:
    """A copy of the archive that Hermes takes: it refuses any link."""
    copy = source.with_name("without-links.tar.gz")
    with tarfile.open(source, "r:gz") as tar, tarfile.open(copy, "w:gz", compresslevel=0) as plain:
        for member in tar:
            if not member.issym():
                plain.addfile(member, tar.extractfile(member) if member.isfile() else None)
    return copy


def _former_home(home: Path, folder: str) -> Path:
    """Where the profile was. An archive that does not say is taken to be from this Hermes home."""
    manifest = home / archive.MANIFEST
    if not manifest.is_file():
        root = files.home().resolve()
        return root if folder == "default" else root / "profiles" / folder
    try:
        return Path(json.loads(manifest.read_bytes())["home"])
    except (ValueError, LookupError, TypeError):
        raise errors.profile_archive_damaged(f"{archive.MANIFEST} cannot be read") from None


def _restore_links(home: Path, former_home: Path, links: list[tarfile.TarInfo]) -> list[str]:
    """Makes the links, and returns those that were left out."""
    # Each is judged before any is made, so that none can lead out through another.
    targets = {archive.inner_path(link): _new_target(home, former_home, link) for link in links}
    for path, target in targets.items():
        link = home / path
        if os.path.lexists(link) or os.path.realpath(link.parent) != str(link.parent):
            raise errors.profile_archive_leads_out(str(path))
        if target is not None:
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)
    return [str(path) for path, target in targets.items() if target is None]


def _new_target(home: Path, former_home: Path, link: tarfile.TarInfo) -> str | None:
    """What a link should lead to now. `None` if what it led to is neither in the archive nor on this machine."""
    path = archive.inner_path(link)
    top = archive.top_of(path)
    if top == archive.OWN_FOLDER:
        raise errors.profile_archive_leads_out(str(path))
    is_work = top in archive.WORK_FOLDERS
    target = Path(os.path.normpath(former_home / path.parent / link.linkname))
    was_inside = target.is_relative_to(former_home)
    if was_inside:
        inner = PurePosixPath(target.relative_to(former_home))
        # A link in a work folder may lead anywhere, so no other link may lead into one.
        if not is_work and archive.top_of(inner) in (*archive.WORK_FOLDERS, ""):
            return None
        unpacked = home / inner
        if is_work or unpacked.exists():
            return os.path.relpath(unpacked, home / path.parent)
    if is_work or (top == "skills" and _holds_skill(target)):
        return str(target)
    if was_inside or (top == "skills" and not target.exists()):
        return None
    raise errors.profile_archive_leads_out(str(path))


def _holds_skill(target: Path) -> bool:
    if target.name == "SKILL.md":
        return target.is_file()
    if Path.home().is_relative_to(target):
        return False
    return any(any(target.glob(pattern)) for pattern in SKILL_PATTERNS)
