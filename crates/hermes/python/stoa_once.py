"""Calls one function of `stoa_admin` with Hermes' own code, and exits.

It reads one JSON request, and prints one JSON answer. Unlike a worker, it runs in a profile whose
config is broken.
"""

import gc
import importlib
import json
import sys

from stoa_admin import Refusal, errors
from stoa_compat import Unsupported, install


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Unsupported):
        return errors.admin_feature_unsupported(error.feature.title, error.name)
    if isinstance(error, FileExistsError):
        return errors.hermes_found_file_in_the_way(error)
    if isinstance(error, ValueError):
        return errors.hermes_rejected_value(error)
    return errors.hermes_raised(type(error).__name__, error)


install.bootstrap()
module, function = sys.argv[1].split(".")
# Hermes prints as it works, and the answer must not be mixed with that.
output = sys.stdout
sys.stdout = sys.stderr
try:
    handler = getattr(importlib.import_module(f"stoa_admin.{module}"), function)
    answer = {"result": handler(json.load(sys.stdin))}
except Exception as error:  # Whatever Hermes raises, Stoa is waiting for an answer.
    answer = as_refusal(error).as_json()
print(json.dumps(answer, default=str), file=output, flush=True)
# Otherwise the answer waits while Python collects what the system is about to take back.
gc.freeze()
