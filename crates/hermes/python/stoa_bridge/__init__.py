"""The `stoa.*` methods, for what Hermes' protocol has no method for. They reach Hermes through `stoa_compat`."""

from stoa_compat import hermes, v0_19
from stoa_compat.install import declares_protocol

from . import (
    attachments,
    goals,
    handshake,
    history,
    imports,
    mcp,
    memory,
    models,
    processes,
    rpc,
    sessions,
    skill_history,
    skill_offers,
    skills,
    speech,
    tasks,
    turns,
    writes,
)

# The thread that reads requests runs these too, where a slow one would hold up every conversation.
SLOW_METHODS = (
    "approval.respond",
    "command.dispatch",
    "commands.catalog",
    "config.set",
    "image.attach",
    "model.options",
    "prompt.submit",
    "session.archive",
    "session.close",
    "session.context_breakdown",
    "session.delete",
    "session.workspace.move",
)


def install() -> None:
    rpc.keep_off_main_thread(*SLOW_METHODS)
    # Hermes' launcher does this for its own worker. Without it, a remote back end is taken for local.
    hermes.apply_terminal_config()
    if not declares_protocol():
        v0_19.install()
    conversing = (handshake, sessions, turns, attachments, goals, tasks, processes)
    knowing = (writes, skills, skill_history, skill_offers, memory)
    for part in (*conversing, *knowing, history, imports, models, mcp, speech):
        part.install()
