"""What the export and the import of a profile's archive share.

An archive is Hermes' own `.tar.gz`: one folder, named after the profile. Stoa adds `OWN_FOLDER` to it.
"""

import tarfile
from pathlib import Path, PurePosixPath

from stoa_compat import hermes

OWN_FOLDER = ".stoa-export"
# Says where the profile was, so that a path inside it can follow.
MANIFEST = f"{OWN_FOLDER}/manifest.json"
# The folders that hold the agent's own work. A link there stays a link, wherever it leads.
WORK_FOLDERS = ("workspace", "home", "sandboxes")


def use_root(root: Path) -> None:
    """Has Hermes' profile code take this folder for the Hermes home."""
    hermes.replace("default_home", lambda: root)


def inner_path(member: tarfile.TarInfo) -> PurePosixPath:
    """Where a member is inside the profile."""
    return PurePosixPath(*PurePosixPath(member.name).parts[1:])


def top_of(path: PurePosixPath) -> str:
    """The first name in a path. It is empty for the profile's folder itself."""
    return path.parts[0] if path.parts else ""
