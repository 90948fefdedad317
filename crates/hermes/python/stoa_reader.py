"""Calls the functions of `stoa_admin` that only read, a line each, until its input ends."""

import json
import sys

from stoa_admin import calls, freshness
from stoa_compat import install

install.bootstrap()
calls.keep_output_for_answers()
for line in sys.stdin:
    call = json.loads(line)
    freshness.begin()
    answer = calls.answer(call["function"], call["request"])
    calls.send({"answer": answer, "code": install.version_files(), "depends_on": freshness.files()})
