"""Finds the skill that a request names."""

from stoa_admin import skill_folders
from stoa_admin.skill_folders import Skill

from . import rpc


def find(wanted: str, code: int = rpc.NOT_FOUND) -> Skill:
    """The skill with this id or path. A name that several have is refused, and never guessed at."""
    skills = skill_folders.by_id(skill_folders.installed())
    if wanted in skills:
        return skills[wanted]
    if namesakes := [own for own, skill in skills.items() if skill.folder.name == wanted]:
        raise rpc.Refusal(rpc.CONFLICT, f"several skills are named {wanted}. Name one of {', '.join(namesakes)}")
    for skill in skills.values():
        if skill.path == wanted:
            return skill
    raise rpc.Refusal(code, f"there is no skill named {wanted}")
