"""Runs a function of this package for Stoa, and sends it the result or the refusal."""

import importlib
import json
import sys

from stoa_compat import Unsupported

from . import Json, Refusal, errors


def keep_output_for_answers() -> None:
    """Hermes prints as it works, and an answer must not be mixed with that."""
    sys.stdout = sys.stderr


def send(line: Json) -> None:
    print(json.dumps(line, default=str), file=sys.__stdout__, flush=True)


def answer(name: str, request: Json) -> Json:
    """Calls `module.function`."""
    module, function = name.split(".")
    try:
        handler = getattr(importlib.import_module(f"stoa_admin.{module}"), function)
        return {"result": handler(request)}
    except Exception as error:  # Whatever Hermes raises, Stoa is waiting for an answer.
        return _as_refusal(error).as_json()


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Unsupported):
        return errors.admin_feature_unsupported(error.feature.title, error.name)
    if isinstance(error, FileExistsError):
        return errors.hermes_found_file_in_the_way(error)
    if isinstance(error, ValueError):
        return errors.hermes_rejected_value(error)
    return errors.hermes_raised(type(error).__name__, error)
