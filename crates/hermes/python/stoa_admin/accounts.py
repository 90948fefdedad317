"""A profile's sign-ins to providers, which Hermes keeps in `auth.json`."""

import contextlib
import json
import os
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

from stoa_compat import hermes

from . import Json, env_text, errors, files

# Hermes copies a sign-in to Nous into this folder, and by default every profile has the same one.
SHARED_FOLDER = "HERMES_SHARED_AUTH_DIR"
NOUS_COPY = "shared/nous_auth.json"


def _store(home: Path) -> Json:
    try:
        return dict(json.loads((home / "auth.json").read_text(encoding="utf-8-sig")))
    except (OSError, ValueError):
        return {}


def _pooled(store: Json, provider: str) -> list[Json]:
    """The provider's credentials that came of a sign-in, and not of a key."""
    entries = (store.get("credential_pool") or {}).get(provider) or []
    return [entry for entry in entries if entry.get("auth_type") == "oauth" or "pkce" in str(entry.get("source"))]


def _credential(home: Path, provider: str) -> Json | None:
    store = _store(home)
    state = (store.get("providers") or {}).get(provider) or {}
    candidates = [*reversed(_pooled(store, provider)), state.get("tokens") or state]
    return next((each for each in candidates if each.get("access_token")), None)


def _root() -> Path:
    home = files.home()
    return home.parents[1] if home.parent.name == "profiles" else home


def of(provider: str) -> Json | None:
    """A profile with no sign-in of its own uses that of `default`, by Hermes' rule."""
    own = _credential(files.home(), provider)
    credential = own or _credential(_root(), provider)
    if credential is None:
        return None
    return {"expires_at": _expiry(credential), "renews": bool(credential.get("refresh_token")), "inherited": not own}


def _expiry(credential: Json) -> float | None:
    if milliseconds := credential.get("expires_at_ms"):
        return float(milliseconds) / 1000
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(str(credential.get("expires_at"))).timestamp()
    expiry = hermes.token_claims(credential["access_token"]).get("exp")
    return float(expiry) if isinstance(expiry, int | float) else None


def _see_this_profile_alone() -> None:
    """Otherwise Hermes reads the credentials of `default` too, and may copy them here or save these there."""
    hermes.replace("root_home", lambda *_, **__: files.home())


def keep_apart(home: Path) -> None:
    """Points a profile's `.env` at its own folder for Hermes' copy of a sign-in to Nous."""
    variables = files.read(home).get(files.ENV, "")
    files.write(home / files.ENV, env_text.changed(variables, SHARED_FOLDER, str(home / "shared")))


def sign_in(provider: str) -> None:
    """Runs `hermes auth add`. The new sign-in takes the place of the profile's earlier ones."""
    earlier = {entry["id"] for entry in _pooled(_store(files.home()), provider)}
    _see_this_profile_alone()
    if provider == "nous":
        os.environ.pop(SHARED_FOLDER, None)
        # Otherwise Hermes offers to take this up again, in place of a sign-in.
        (files.home() / NOUS_COPY).unlink(missing_ok=True)
    hermes.add_credential(SimpleNamespace(provider=provider, auth_type="oauth", no_browser=True))
    if _credential(files.home(), provider) is None:
        raise errors.sign_in_failed("Hermes stored no credential.")
    if provider == "nous" and files.home() != _root():
        keep_apart(files.home())
    now = {entry["id"] for entry in _pooled(_store(files.home()), provider)}
    if now - earlier:
        _remove(provider, earlier & now)


def _remove(provider: str, ids: set[str]) -> None:
    for own in ids:
        hermes.remove_credential(SimpleNamespace(provider=provider, target=own))


def sign_out(provider: str) -> None:
    """Keys that were added to Hermes' pool stay, and so do the other profiles' sign-ins."""
    if _credential(files.home(), provider) is None:
        raise errors.not_signed_in()
    hermes.load_env()
    _see_this_profile_alone()
    _remove(provider, {entry["id"] for entry in _pooled(_store(files.home()), provider)})
    if _credential(files.home(), provider):
        hermes.clear_credentials(provider)
    if provider == "nous":
        (files.home() / NOUS_COPY).unlink(missing_ok=True)
