"""Looks after a profile: its settings, its scheduled jobs, its gateway, and the profile as a whole."""

from typing import Any, Literal

Json = dict[str, Any]
ErrorCode = Literal["invalid", "not_found", "conflict", "unavailable"]


class Refusal(ValueError):
    """An error whose message is shown to the user. Each one is defined in `errors`."""

    def __init__(self, message: str, code: ErrorCode, reason: str, values: dict[str, str]) -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason
        # Not `args`, which every exception has already.
        self.values = values

    def as_json(self) -> Json:
        """The refusal as Stoa's `Error` reads it."""
        return {"code": self.code, "message": str(self), "reason": self.reason, "args": self.values}
