"""Transcribes and speaks with Hermes' own tools. The worker does it, because it keeps a local model loaded."""

import json
from pathlib import Path
from urllib.parse import urlsplit

from stoa_admin import secrets, yaml_text
from stoa_compat import hermes, preload

from . import footprint, rpc
from .rpc import Json


def install() -> None:
    rpc.register(transcribe=_transcribe, speak=_speak)


@footprint.growing_on_purpose()
def _transcribe(params: Json) -> str:
    _check_address()
    preload.openai_routes()
    return str(_succeeded("stt", hermes.transcribe(params["path"])).get("transcript") or "").strip()


def _own_server(direction: str) -> str | None:
    """The address of the user's own server, if that is the chosen service."""
    config = hermes.load_config()
    address = yaml_text.value_at(config, [direction, "openai", "base_url"])
    is_used = address and yaml_text.value_at(config, [direction, "provider"]) == "openai"
    return str(address) if is_used else None


def _check_address() -> None:
    """Without a key beside it, Hermes may pass over `stt.openai.base_url` and send the audio to OpenAI."""
    address = _own_server("stt")
    if address and hermes.transcription_endpoint()[1] != address:
        raise ValueError("Hermes would not use stt.openai.base_url. Set stt.openai.api_key too, to any text")


@footprint.growing_on_purpose()
def _speak(params: Json) -> list[str]:
    """Returns the files of the sound, in order. A provider may choose another format than the one asked for."""
    _check_voice()
    preload.openai_routes()
    spoken = hermes.speak(params["text"], str(Path(params["folder"]) / "speech.mp3"))
    result = _succeeded("tts", json.loads(spoken))
    return list(result.get("file_paths") or [result["file_path"]])


def _check_voice() -> None:
    """Hermes gives the text to Microsoft if it does not know the provider's name."""
    settings = hermes.load_config()["tts"]
    name = hermes.voice_provider(settings)
    if name in hermes.built_in_voices or hermes.command_voice(name, settings):
        return
    hermes.load_plugins()
    if hermes.plugin_voice(name) is None:
        raise ValueError(f"tts.provider is {name}, which is no service, command or plugin that Hermes knows")


def _succeeded(direction: str, result: Json) -> Json:
    # Newer versions report silence as a failure.
    if result.get("success") or result.get("no_speech"):
        return result
    cause = str(result.get("error") or "Hermes gave no reason").rstrip(".")
    if address := _own_server(direction):
        # Hermes calls it "openai", though OpenAI was not asked.
        host = urlsplit(address).netloc.rpartition("@")[2]
        said = cause.rpartition("(openai): ")[2]
        cause = f"{said}. Check that the server at {host} is running, and its URL in the Speech settings"
    raise ValueError(secrets.scrubbed(cause))
