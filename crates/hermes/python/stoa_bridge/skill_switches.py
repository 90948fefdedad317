"""Keeps each skill enabled or disabled as it was, although `skills.disabled` lists names and not folders."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from stoa_admin.files import set_value
from stoa_admin.skill_folders import Skill
from stoa_admin.skill_list import Listing
from stoa_compat import hermes

from . import rpc


class Switches(Listing):
    """A listing whose disabled skills can be changed."""

    def off(self) -> set[Path]:
        return {skill.folder for skill in self.names if self.is_off(skill)}

    def entries_of(self, names: set[str]) -> set[str]:
        """All that could be listed for the skills with these names."""
        return names | {self.entry(skill) for skill, name in self.names.items() if name in names}

    def list_anew(self, names: set[str], off: set[Path]) -> None:
        """Of the skills with these names, lists just those whose folders are in `off`."""
        wanted = {self.entry(skill) for skill, name in self.names.items() if name in names and skill.folder in off}
        self.listed = (self.listed - self.entries_of(names)) | wanted

    def save(self) -> None:
        if self.listed != set(hermes.disabled_skills(hermes.load_config())):
            set_value(["skills", "disabled"], sorted(self.listed))
        hermes.forget_skills_prompt(clear_snapshot=True)


def switch(skill: Skill, *, enabled: bool) -> None:
    switches = Switches()
    name = switches.names[skill]
    off = switches.off() - {skill.folder} if enabled else switches.off() | {skill.folder}
    # Hermes uses one skill of a name. Those that it shadows, in other roots, go with it.
    if enabled:
        off -= {other.folder for other, own in switches.names.items() if own == name and other.root != skill.root}
    switches.list_anew({name}, off)
    namesakes = [other for other, own in switches.names.items() if own == name and other.root == skill.root]
    if any(switches.is_off(other) != (other.folder in off) for other in namesakes):
        paths = " and ".join(other.path for other in namesakes)
        advice = "Give one another name in its SKILL.md first"
        raise rpc.Refusal(rpc.CONFLICT, f"Hermes would switch {paths} together, as each is named {name}. {advice}")
    switches.save()


@contextlib.contextmanager
def kept() -> Iterator[set[Path]]:
    """Around a change that adds, renames or removes a skill. It gives the disabled folders, which may be added to."""
    before = Switches()
    off = before.off()
    yield off
    after = Switches()
    changed = {name for _skill, name in before.names.items() ^ after.names.items()}
    after.listed -= before.entries_of(changed)
    after.list_anew(changed, off)
    after.save()
