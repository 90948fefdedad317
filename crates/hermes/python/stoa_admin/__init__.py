"""Looks after a profile: its settings, its scheduled jobs, its gateway, and the profile as a whole."""

from typing import Any

Json = dict[str, Any]


class Refusal(ValueError):
    """The message is shown to the user. The code is one of Stoa's error codes."""

    def __init__(self, message: str, code: str = "invalid") -> None:
        super().__init__(message)
        self.code = code
