"""Does one thing to a home with Hermes' own code, and exits. It reads one JSON request, and prints one JSON answer.

Unlike a worker, it runs in a profile whose config is broken.
"""

import gc
import importlib
import json
import sys

from stoa_admin import Refusal
from stoa_compat import Unsupported, install

install.bootstrap()
module, function = sys.argv[1].split(".")
# Hermes prints as it works.
output, sys.stdout = sys.stdout, sys.stderr
try:
    answer = {"result": getattr(importlib.import_module(f"stoa_admin.{module}"), function)(json.load(sys.stdin))}
except Refusal as refusal:
    answer = {"code": refusal.code, "message": str(refusal)}
except Unsupported as gap:
    answer = {"code": "unavailable", "message": str(gap)}
except FileExistsError as error:
    answer = {"code": "conflict", "message": str(error)}
except ValueError as error:
    answer = {"code": "invalid", "message": str(error)}
except Exception as error:  # Whatever Hermes raises, Stoa is waiting for an answer.
    answer = {"code": "unavailable", "message": f"Hermes failed: {type(error).__name__}: {error}"}
print(json.dumps(answer, default=str), file=output, flush=True)
# Otherwise the answer waits while Python collects what the system is about to take back.
gc.freeze()
