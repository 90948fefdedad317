"""Fetches skills from Hermes' hub, a git repository, a folder or an archive, as files in memory."""

import os
import re
import stat
import subprocess
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from stoa_admin import secrets
from stoa_admin.skill_folders import GENERATED_FOLDERS, INDEX
from stoa_compat import hermes

from . import rpc

Files = dict[str, bytes]
# A file's path, its size, and the way to read it.
Entry = tuple[PurePosixPath, int, Callable[[], bytes]]

MAX_ENTRIES = 20_000
MAX_BYTES = 20 << 20
MAX_SKILLS = 30
CLONE_SECONDS = 120
# What Hermes' lock file calls the source of a skill that is not from its hub.
LOCATION = "location"
GITHUB_FOLDER = re.compile(r"(https://github\.com/[^/]+/[^/]+)/(?:tree|blob)/([^/]+)/?(.*?)(?:/?SKILL\.md)?/?")


@dataclass(frozen=True)
class Fetched:
    name: str
    files: Files
    # Where it can be fetched again, if anywhere, as Hermes' lock file records it.
    source: str = ""
    identifier: str = ""
    trust: str = "community"


def from_hub(identifier: str, source: str = "") -> Fetched:
    """With a `source`, no other is asked, since another may have a different skill of that name."""
    sources = [each for each in hermes.hub_sources() if not source or hermes.is_hub_source(each, source)]
    _, bundle, _ = hermes.fetch_from_hub(identifier, sources)
    if not bundle or not bundle.name:
        raise rpc.Refusal(
            rpc.NOT_FOUND, f"{identifier} could not be fetched from the hub. Check the name and the network"
        )
    files = {path: text.encode() if isinstance(text, str) else text for path, text in bundle.files.items()}
    return Fetched(bundle.name, files, bundle.source, bundle.identifier, bundle.trust_level)


def from_location(typed: str) -> list[Fetched]:
    """A repository's URL, or the path of a folder or an archive. `#folder` narrows it."""
    location, _, folder = typed.strip().partition("#")
    if location.startswith(("https://", "http://", "ssh://", "git@", "file://")):
        return _from_repository(location, folder)
    path = Path(location).expanduser()
    if not path.is_absolute():
        raise ValueError(f"{location} is neither a repository's URL nor a full path")
    if not path.exists():
        raise ValueError(f"{location} does not exist on the server")
    if path.name == INDEX:
        path = path.parent
    return (
        _skills_in(_walk(path), folder, path.name, str(path))
        if path.is_dir()
        else from_archive(path, path.name, folder)
    )


def _from_repository(url: str, folder: str) -> list[Fetched]:
    repository, branch = url, []
    if page := GITHUB_FOLDER.fullmatch(url):
        repository, branch, folder = page[1], ["--branch", page[2]], folder or page[3]
    with tempfile.TemporaryDirectory(prefix="stoa-clone-") as clone:
        command = ["git", "clone", "--quiet", "--depth=1", *branch, "--", repository, clone]
        variables = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                env=variables,
                timeout=CLONE_SECONDS,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            raise ValueError(f"the repository was not cloned within {CLONE_SECONDS} seconds") from None
        if done.returncode:
            raise ValueError(f"the repository could not be cloned: {secrets.scrubbed(done.stderr.strip())[-300:]}")
        name = repository.rstrip("/").rpartition("/")[2].removesuffix(".git")
        # A password in the URL is not recorded.
        return _skills_in(_walk(Path(clone)), folder, name, re.sub(r"(https?://)[^/]*@", r"\1", url))


def from_archive(path: Path, name: str, folder: str = "") -> list[Fetched]:
    stem = re.sub(r"\.(zip|skill|tgz|tar(\.\w+)?)$", "", name)
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zipped:
                return _skills_in(_zipped(zipped), folder, stem)
        with tarfile.open(path) as tarred:
            return _skills_in(_tarred(tarred), folder, stem)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, RuntimeError):
        raise ValueError(f"{name} is not a zip or tar archive, or is damaged or encrypted") from None


def _walk(root: Path) -> Iterator[Entry]:
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in (".git", *GENERATED_FOLDERS)]
        for path in (Path(parent, name) for name in names):
            if path.is_file() and not path.is_symlink():
                yield PurePosixPath(path.relative_to(root)), path.stat().st_size, path.read_bytes


def _zipped(archive: zipfile.ZipFile) -> Iterator[Entry]:
    def reader(member: zipfile.ZipInfo) -> Callable[[], bytes]:
        return lambda: archive.read(member)

    for member in archive.infolist():
        if not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16):
            # Some of Windows' tools write backslashes.
            yield PurePosixPath(member.filename.replace("\\", "/")), member.file_size, reader(member)


def _tarred(archive: tarfile.TarFile) -> Iterator[Entry]:
    for member in archive:
        if member.isfile() and (content := archive.extractfile(member)):
            yield PurePosixPath(member.name), member.size, content.read


def _usable(entries: Iterable[Entry]) -> Iterator[Entry]:
    for count, entry in enumerate(entries):
        path = entry[0]
        if count == MAX_ENTRIES:
            raise ValueError(f"that holds more than {MAX_ENTRIES:,} files. Name the skill's own folder")
        if path.is_absolute() or ".." in path.parts:
            raise ValueError(f"{path} leads out of the archive")
        if "__MACOSX" not in path.parts and not path.name.startswith("."):
            yield entry


def _skills_in(entries: Iterable[Entry], within: str, name: str, origin: str = "") -> list[Fetched]:
    """Each folder that has a SKILL.md. Links and hidden files are left out. `name` stands for the top folder's."""
    usable = [entry for entry in _usable(entries) if entry[0].is_relative_to(within.strip("/"))]
    roots = sorted(path.parent for path, _, _ in usable if path.name == INDEX)
    if not roots:
        raise ValueError(f"there is no {INDEX} in {within or name}")
    if len(roots) > MAX_SKILLS:
        raise ValueError(f"that holds {len(roots)} skills. Add #folder to name one, such as #{roots[0]}")
    found: dict[PurePosixPath, Files] = {root: {} for root in roots}
    total = 0
    for path, size, read in usable:
        root = next((parent for parent in path.parents if parent in found), None)
        if root is None or any(part.startswith(".") for part in path.relative_to(root).parts):
            continue
        total += size
        if total > MAX_BYTES:
            raise ValueError(f"those skills hold more than {MAX_BYTES >> 20} MB")
        found[root][str(path.relative_to(root))] = read()
    return [
        Fetched(_name_of(files, root.name or name), files, LOCATION, f"{origin}#{root}" if origin else "")
        for root, files in found.items()
    ]


def _name_of(files: Files, folder: str) -> str:
    """The name in its header, if that can be a folder's. A download's folder is often `name-main`."""
    header = hermes.parse_frontmatter(files[INDEX].decode("utf-8-sig", errors="replace"))[0]
    named = str(header.get("name") or "")
    return folder if hermes.check_skill_name(named) else named
