"""Hermes' own worker, with the methods and events that Stoa adds to it."""

from tui_gateway import entry

from stoa_bridge import asks, history, memory, models, sessions, skills, tasks, turns, writes

for part in (sessions, turns, asks, tasks, history, models, writes, skills, memory):
    part.install()
entry.main()
