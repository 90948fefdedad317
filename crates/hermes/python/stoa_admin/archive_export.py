"""Writes a profile's archive: Hermes' own, with what that lacks for the profile to come back whole."""

import contextlib
import io
import json
import os
import re
import shutil
import sqlite3
import tarfile
import tempfile
import time
from pathlib import Path, PurePosixPath

from stoa_compat import hermes

from . import Json, Refusal, archive, files, secrets

DATABASE = "state.db"
DATABASE_FILES = (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", f"{DATABASE}-journal")
# The database and Stoa's own folder are added afresh. The previous settings hold keys, and the last two sign-ins.
LEFT_OUT = (*DATABASE_FILES, archive.OWN_FOLDER, files.PREVIOUS, "shared", "mcp-tokens")
# What a link in one of these leads to is part of the profile, and goes into the archive.
CONTENT_FOLDERS = ("skills", "plugins", "scripts", "hooks", "memories", "knowledge", "preferences", "cron", "skins")
# So is what a link leads to that is directly in the profile, and has one of these endings.
CONTENT_SUFFIXES = (".md", ".yaml")
# No link is followed to or into one of these.
CREDENTIALS = {".env", "auth.json", ".ssh", ".gnupg", ".aws"}
# The staged writes, which Hermes leaves out of the archive of `default`.
PENDING = "pending"
# The folders whose JSON Hermes has to be able to read again.
JSON_FOLDERS = ("cron", PENDING)
JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
# A word that is long enough to be a key, and is not the name in a `${NAME}`.
LONG_WORD = re.compile(r"(?<![\w{-])[\w-]{16,}")


def write(request: Json) -> None:
    home = Path(request["home"])
    scratch = Path(request["archive"]).parent
    # The system's temporary folder may be in memory.
    tempfile.tempdir = str(scratch)
    with tarfile.open(request["archive"], "w:gz", compresslevel=6) as tar:
        writer = Writer(tar, request["name"], home)
        to_copy = writer.add_export(_hermes_export(files.home(), request["name"], scratch))
        if request["name"] == "default" and (home / PENDING).is_dir():
            to_copy.append(PurePosixPath(PENDING))
        if to_copy:
            writer.add_export(_export_of_copies(home, to_copy, scratch))
        if (home / DATABASE).is_file():
            writer.add_file(DATABASE, _snapshot(home / DATABASE, scratch))
        writer.add_bytes(archive.MANIFEST, json.dumps({"home": str(home)}).encode())
        for name, path in request["own"].items():
            if Path(path).exists():
                writer.add_file(f"{archive.OWN_FOLDER}/{name}", Path(path).resolve())


class Writer:
    """Adds members to the archive of the profile that is at `home`."""

    def __init__(self, tar: tarfile.TarFile, name: str, home: Path) -> None:
        self._tar = tar
        self._root = PurePosixPath(name)
        self._home = home

    def add_export(self, export: Path) -> list[PurePosixPath]:
        """Moves the members of one of Hermes' archives in. Returns the links whose targets are wanted instead."""
        to_copy = []
        with tarfile.open(export, "r:gz") as source:
            for member in source:
                path = archive.inner_path(member)
                if archive.top_of(path) in LEFT_OUT:
                    continue
                content = source.extractfile(member) if member.isfile() else None
                if member.issym() and _is_content(path) and not self._stays_in_its_folder(path):
                    to_copy.append(path)
                elif member.issym():
                    self._add_link(path, member.linkname)
                elif content and str(path) == files.CONFIG:
                    self.add_bytes(files.CONFIG, _config(self._home, content.read()))
                elif content and path.suffix == ".json" and archive.top_of(path) in JSON_FOLDERS:
                    self.add_bytes(str(path), _json(self._home / path, content.read()))
                else:
                    self._tar.addfile(self._renamed(member, path), content)
        export.unlink()
        return to_copy

    def add_file(self, path: str, source: Path) -> None:
        self._tar.add(source, str(self._root / path))

    def add_bytes(self, path: str, content: bytes) -> None:
        member = self._new_member(PurePosixPath(path))
        member.size = len(content)
        self._tar.addfile(member, io.BytesIO(content))

    def _stays_in_its_folder(self, link: PurePosixPath) -> bool:
        """Whether a link leads to something that is in the archive anyway, as those in `node_modules/.bin` do."""
        return Path(os.path.realpath(self._home / link)).is_relative_to(self._home / archive.top_of(link))

    def _add_link(self, path: PurePosixPath, written: str) -> None:
        """Adds a link, unless it leads out of the profile from a place where an import allows none."""
        link = self._home / path
        target = Path(os.path.realpath(link))
        member = self._new_member(path)
        member.type = tarfile.SYMTYPE
        if target.is_relative_to(self._home):
            member.linkname = os.path.relpath(target, link.parent)
        elif archive.top_of(path) in archive.WORK_FOLDERS:
            member.linkname = written
        else:
            return
        self._tar.addfile(member)

    def _new_member(self, path: PurePosixPath) -> tarfile.TarInfo:
        member = tarfile.TarInfo(str(self._root / path))
        member.mode = 0o600
        member.mtime = int(time.time())
        return member

    def _renamed(self, member: tarfile.TarInfo, path: PurePosixPath) -> tarfile.TarInfo:
        member.name = str(self._root / path)
        # A long name is kept here too, and would win.
        member.pax_headers = {}
        return member


def _is_content(path: PurePosixPath) -> bool:
    if archive.top_of(path) in CONTENT_FOLDERS:
        return True
    return len(path.parts) == 1 and path.suffix in CONTENT_SUFFIXES


def _hermes_export(root: Path, name: str, scratch: Path) -> Path:
    archive.use_root(root)
    return Path(hermes.export_profile(name, str(scratch / "hermes.tar.gz")))


def _export_of_copies(home: Path, paths: list[PurePosixPath], scratch: Path) -> Path:
    """Exports a profile that holds only copies of these paths, so that Hermes keeps keys out of them too."""
    root = scratch / "copies"
    profile = root / "profiles" / "copies"
    profile.mkdir(parents=True)
    for path in paths:
        _copy_following(home / path, profile / path, [home, Path.home().resolve(), scratch.resolve()])
    return _hermes_export(root, profile.name, scratch)


def _copy_following(source: Path, copy: Path, around: list[Path]) -> None:
    """Copies a file or a folder, and what its links lead to. A link to a folder that holds one of `around` is not
    followed: that would take in a whole home, or never end."""
    real = Path(os.path.realpath(source))
    if CREDENTIALS.intersection(real.parts) or any(folder.is_relative_to(real) for folder in around):
        return
    if real.is_file():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(real, copy)
    elif real.is_dir():
        copy.mkdir(parents=True, exist_ok=True)
        for entry in real.iterdir():
            if entry.name != ".git":
                _copy_following(entry, copy / entry.name, [*around, real])


def _snapshot(database: Path, scratch: Path) -> Path:
    """A copy of the database as of one moment. Hermes copies its files one by one, while they may be written to."""
    copy = scratch / DATABASE
    try:
        with (
            contextlib.closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as source,
            contextlib.closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        # A damaged one goes as it is, so that it can still be repaired.
        return database.resolve()
    return copy


def _json(original: Path, exported: bytes) -> bytes:
    """A JSON file for the archive. Where Hermes' blanking of keys has broken it, each string is blanked by itself."""

    def blanked(string: re.Match[str]) -> str:
        return json.dumps(hermes.redact(json.loads(string[0]), force=True))

    try:
        json.loads(exported)
    except ValueError:
        return JSON_STRING.sub(blanked, original.read_text(encoding="utf-8")).encode()
    return exported


def _config(home: Path, exported: bytes) -> bytes:
    """The config for the archive. Hermes blanks keys by patterns, which also eat a `${NAME}` or a closing brace.
    So where it has blanked any, they are taken out of the parsed document instead."""
    original = files.read(home)[files.CONFIG]
    blanked = exported.decode("utf-8", "surrogateescape")
    if blanked == original:
        return exported
    try:
        text = secrets.without_keys(original)
    except Refusal:
        return exported
    text = LONG_WORD.sub(lambda word: word[0] if word[0] in blanked else "", text)
    return text.encode("utf-8", "surrogateescape")
