"""Calls one function of `stoa_admin` with Hermes' own code, and exits.

It reads one line of JSON, and prints one as its answer. Unlike a worker, it runs in a profile whose
config is broken.
"""

import gc
import json
import sys

from stoa_admin import calls
from stoa_compat import install

install.bootstrap()
calls.keep_output_for_answers()
calls.send(calls.answer(sys.argv[1], json.loads(sys.stdin.readline())))
# Otherwise the answer waits while Python collects what the system is about to take back.
gc.freeze()
