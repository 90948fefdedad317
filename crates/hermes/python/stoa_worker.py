"""Hermes' own worker, with the methods and events that Stoa adds to it."""

from stoa_bridge import asks, history, memory, models, sessions, skills, tasks, turns, writes
from tui_gateway import entry

for part in (sessions, turns, asks, tasks, history, models, writes, skills, memory):
    part.install()
entry.main()
