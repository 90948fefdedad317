"""The forms for speech to text (`stt`) and text to speech (`tts`), from Hermes' own list of services."""

from dataclasses import dataclass
from typing import Any

from stoa_compat import hermes, install, v0_19

from . import Json, env_text, errors, files, secret_rules, yaml_text
from .files import CONFIG, ENV, Texts
from .variables import NO_KEY

# Hermes' provider `openai`, at an address of the user's.
OWN_SERVER = "own-server"
SETTINGS = {"model": "Model", "model_id": "Model", "voice": "Voice", "voice_id": "Voice"}
LANGUAGE = "Language code. Leave it empty to detect the language"


@dataclass(frozen=True)
class Service:
    id: str
    name: str
    about: str
    keys: list[str]
    # The label of each setting, by its dotted name.
    settings: dict[str, str]


def _services(direction: str) -> list[Service]:
    listed = hermes.toolset_services.get(direction, {}).get("providers") or v0_19.transcription_services()
    services = [
        Service(
            id=each[f"{direction}_provider"],
            name=each["name"],
            about=each.get("tag", ""),
            keys=[variable["key"] for variable in each["env_vars"]],
            settings=_settings(direction, each[f"{direction}_provider"]),
        )
        for each in listed
        if not each.get("managed_nous_feature")
    ]
    settings = {f"{direction}.openai.base_url": "Base URL", **_settings(direction, "openai")}
    about = "Any server with OpenAI's audio routes, on this machine or elsewhere. Its URL usually ends in /v1"
    return [*services, Service(OWN_SERVER, "Your own server", about, [_own_key(direction)], settings)]


def _own_key(direction: str) -> str:
    """Hermes 0.19 reads no key from the settings of `tts`."""
    is_fixed = direction == "tts" and not install.declares_protocol()
    return "VOICE_TOOLS_OPENAI_KEY" if is_fixed else f"{direction.upper()}_SERVER_API_KEY"


def _settings(direction: str, provider: str) -> dict[str, str]:
    defaults = hermes.default_config[direction]
    own = defaults.get(provider, {})
    settings = {f"{direction}.{provider}.{name}": label for name, label in SETTINGS.items() if name in own}
    if direction == "stt" and "language" in defaults:
        settings["stt.language"] = LANGUAGE
    elif direction == "stt" and "language" in own:
        settings[f"stt.{provider}.language"] = LANGUAGE
    return settings


def _chosen(direction: str, config: Json) -> str | None:
    provider = yaml_text.value_at(config, [direction, "provider"])
    if not provider or yaml_text.value_at(config, [direction, "enabled"]) is False:
        return None
    has_address = provider == "openai" and yaml_text.value_at(config, [direction, "openai", "base_url"])
    return OWN_SERVER if has_address else str(provider)


def _offered(direction: str, config: Json) -> list[Service]:
    """With the one in use, which may be a command or a plugin."""
    services = _services(direction)
    chosen = _chosen(direction, config)
    if chosen and all(service.id != chosen for service in services):
        services.append(Service(chosen, chosen, "Set up in config.yaml", [], {}))
    return services


def forms(_: Json) -> list[Json]:
    texts = files.current()
    config = yaml_text.load(texts[CONFIG])
    variables = env_text.load(texts[ENV])
    return [
        {
            "direction": direction,
            "chosen": _chosen(direction, config),
            "services": [
                {"id": each.id, "name": each.name, "about": each.about, "fields": _fields(each, config, variables)}
                for each in _offered(direction, config)
            ],
        }
        for direction in ("stt", "tts")
    ]


def _fields(service: Service, config: Json, variables: dict[str, str]) -> list[Json]:
    fields = []
    for name, label in service.settings.items():
        own = yaml_text.value_at(config, name.split("."))
        value = str((yaml_text.value_at(hermes.default_config, name.split(".")) if own is None else own) or "")
        shown = "" if secret_rules.parts(tuple(name.split(".")), value) else value
        field = {"name": name, "label": label, "set": bool(value), "value": shown}
        fields.append({**field, "about": "", "secret": False, "required": name.endswith("base_url")})
    for name in service.keys:
        is_set = variables.get(name, "") not in ("", NO_KEY)
        field = {"name": name, "label": "API key", "set": is_set, "value": ""}
        fields.append({**field, "about": name, "secret": True, "required": service.id != OWN_SERVER})
    return fields


def choice(request: Json, texts: Texts) -> tuple[list[Json], dict[str, str]]:
    """The changes to the config, and the variables to set, that choose a service."""
    direction = request["direction"]
    config = yaml_text.load(texts[CONFIG])
    if request["service"] is None:
        return _as_changes({f"{direction}.provider": None}), {}
    service = next((each for each in _offered(direction, config) if each.id == request["service"]), None)
    if service is None:
        raise errors.speech_service_unknown(request["service"])
    typed = {name: value.strip() for name, value in request["values"].items()}
    keys = {name: typed[name] for name in service.keys if typed.get(name)}
    _check_key_is_not_shared(direction, service, keys, config)
    settings: Json = {f"{direction}.provider": "openai" if service.id == OWN_SERVER else service.id}
    if yaml_text.value_at(config, [direction, "enabled"]) is False:
        settings[f"{direction}.enabled"] = True
    for name in filter(typed.__contains__, service.settings):
        # An empty language is a choice. Any other empty field leaves the setting to Hermes.
        settings[name] = typed[name] or ("" if name.endswith(".language") else None)
    address = f"{direction}.openai.base_url"
    if service.id == OWN_SERVER:
        stored = yaml_text.value_at(config, address.split("."))
        if not str(settings.get(address, stored)).startswith(("http://", "https://")):
            raise errors.speech_address_not_http()
        keys = _own_server_keys(direction, keys, is_new=settings.get(address, stored) != stored, texts=texts)
        settings |= {f"{direction}.openai.api_key": f"${{{name}}}" for name in keys}
    elif service.id == "openai" and yaml_text.value_at(config, address.split(".")):
        settings |= {address: None, f"{direction}.openai.api_key": None}
    return _as_changes(settings), keys


def _check_key_is_not_shared(direction: str, service: Service, keys: dict[str, str], config: Json) -> None:
    """On 0.19, an own server for `tts` takes the variable that holds OpenAI's key for `stt`."""
    name = _own_key("tts")
    if direction == "stt":
        is_shared = name in keys and _chosen("tts", config) == OWN_SERVER
    else:
        listening = _chosen("stt", config)
        is_in_use = any(each.id == listening and name in each.keys for each in _services("stt"))
        is_shared = service.id == OWN_SERVER and is_in_use
    if is_shared:
        raise errors.speech_key_shared(name)


def _own_server_keys(direction: str, typed: dict[str, str], *, is_new: bool, texts: Texts) -> dict[str, str]:
    """A new address gets no stored key. It does get some key, or Hermes would send it OpenAI's."""
    if typed or not is_new:
        return typed
    name = _own_key(direction)
    if env_text.load(texts[ENV]).get(name, NO_KEY) != NO_KEY:
        raise errors.speech_key_needed_again(name)
    return {name: NO_KEY}


def _as_changes(settings: dict[str, Any]) -> list[Json]:
    return [{"path": name.split("."), "value": value} for name, value in settings.items()]
