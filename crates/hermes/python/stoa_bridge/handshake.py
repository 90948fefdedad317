"""Tells Stoa which Hermes this is, what it lacks, and which files it uses."""

import os
from collections.abc import Iterable

from stoa_compat import hermes, names, storage
from stoa_compat.install import declares_protocol, source_files, version
from stoa_compat.live import LiveSession

from . import rpc
from .rpc import Json


def install() -> None:
    in_worker = [feature for feature in names.FEATURES if feature.used_by == "worker"]
    rpc.register(hello=lambda _: hello(in_worker), paths=lambda _: paths(None))


def hello(features: Iterable[names.Feature]) -> Json:
    declared = declares_protocol()
    gaps = [gap for feature in features if declared or not feature.since_0_21 for gap in names.missing(feature)]
    return {
        "version": version(),
        "dialect": "declared" if declared else "legacy",
        "missing": [{"feature": gap.feature.title, "name": gap.name, "required": gap.feature.required} for gap in gaps],
        "methods": sorted(hermes.methods),
        "source_files": source_files(),
    }


def paths(session: LiveSession | None) -> Json:
    """The home and the database that this worker, or this session's agent, really uses."""
    database = (session and session.database) or storage.path()
    return {"home": os.path.realpath(hermes.home()), "database": os.path.realpath(database)}
