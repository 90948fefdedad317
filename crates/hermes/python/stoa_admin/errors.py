"""The refusals of this package. A function's name is its reason, which never changes."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec

from . import ErrorCode, Refusal

Values = ParamSpec("Values")


def _refusal(code: ErrorCode) -> Callable[[Callable[Values, str]], Callable[Values, Refusal]]:
    """Turns a function that words a message into one that makes a `Refusal` with its arguments."""

    def decorate(wording: Callable[Values, str]) -> Callable[Values, Refusal]:
        def make(*args: Values.args, **kwargs: Values.kwargs) -> Refusal:
            arguments = inspect.signature(wording).bind(*args, **kwargs).arguments
            values = {name: str(value) for name, value in arguments.items()}
            return Refusal(wording(*args, **kwargs), code, wording.__name__, values)

        return make

    return decorate


def database_schema_too_new(database: Path, message: str) -> Refusal:
    """A newer Hermes has written to the database. `stoa_compat` words the message."""
    return Refusal(message, "conflict", "database_schema_too_new", {"database": str(database)})


# What Hermes itself raises.


@_refusal("unavailable")
def admin_feature_unsupported(feature: str, name: str) -> str:
    return f"Switched off: {feature}. This Hermes has no {name}. Update Stoa."


@_refusal("conflict")
def hermes_found_file_in_the_way(cause: object) -> str:
    return str(cause)


@_refusal("invalid")
def hermes_rejected_value(cause: object) -> str:
    return str(cause)


@_refusal("unavailable")
def hermes_raised(exception: str, cause: object) -> str:
    return f"Hermes failed: {exception}: {cause}"


# Previews of staged writes.


@_refusal("invalid")
def write_goes_through_link(link: Path) -> str:
    return f"{link} is a link, so this write would change another file than the one that it names."


@_refusal("conflict")
def write_holds_other_skills(name: str) -> str:
    return f"The folder {name} holds other skills, which Hermes would delete along with this one."


@_refusal("conflict")
def write_names_ambiguous_skill(name: str) -> str:
    return f"Several skills are named {name}, and it is not certain which of them this write would change."


@_refusal("unavailable")
def write_leaves_preview(path: Path | str) -> str:
    return f"This write cannot be previewed, since Hermes would change {path}."


# Settings.


@_refusal("conflict")
def settings_changed_since_shown() -> str:
    return "Another program has changed the settings since they were shown. Look at them again."


@_refusal("conflict")
def settings_changed_during_save() -> str:
    return "Another program has just changed the settings. Look at them again."


@_refusal("conflict")
def settings_edited_since_save() -> str:
    return (
        "The settings have been edited since the last save, and a restore would undo that too. Preview the restore,"
        " and pass its version."
    )


@_refusal("invalid")
def context_length_too_small(tokens: int, needed: int) -> str:
    return f"Hermes refuses every turn with a context length of {tokens:,}. It needs {needed:,} tokens or more."


@_refusal("invalid")
def context_length_not_a_number() -> str:
    return "model.context_length must be a whole number of tokens, such as 128000."


@_refusal("not_found")
def no_earlier_settings() -> str:
    return "There is no earlier version to restore."


@_refusal("invalid")
def setting_not_editable_alone(setting: str) -> str:
    return (
        f"{setting} cannot be changed alone: an anchor shares it with another setting, or it is written in an "
        "unusual way. Change it in the YAML editor."
    )


@_refusal("invalid")
def yaml_not_a_mapping() -> str:
    return "config.yaml, line 1: its top level is not a mapping of settings."


@_refusal("invalid")
def yaml_problem(problem: str) -> str:
    return f"config.yaml: {problem}."


@_refusal("invalid")
def yaml_problem_at(line: int, column: int, problem: str) -> str:
    return f"config.yaml, line {line}, column {column}: {problem}."


@_refusal("invalid")
def yaml_bad_character(line: int) -> str:
    return f"config.yaml, line {line}: it holds a control character, or is not UTF-8."


@_refusal("invalid")
def yaml_bad_scalar(cause: object) -> str:
    return f"config.yaml has a date or a number that cannot be read: {cause}."


# Keys and other variables.


@_refusal("invalid")
def env_name_invalid() -> str:
    return "A key's name has letters, digits and _ alone, and does not begin with a digit."


@_refusal("invalid")
def env_value_invalid() -> str:
    return "The value holds a line break, an invisible character or ${, which Hermes would not read back."


@_refusal("invalid")
def env_value_not_read_back(name: str) -> str:
    return f"{name} would not be read back as it was typed. Look for an unclosed quote in .env."


@_refusal("invalid")
def env_variable_forbidden(name: str) -> str:
    return f"{name} decides which programs run, so Hermes does not let a page set it. Edit .env by hand."


@_refusal("invalid")
def unknown_secret_placeholder(placeholder: str) -> str:
    return f"{placeholder} stands for nothing in this file. Type the value itself."


@_refusal("invalid")
def secret_placeholder_misplaced(placeholder: str, place: str) -> str:
    return f"{placeholder} stands for another setting's secret, so it cannot go in {place}. Type the value itself."


@_refusal("invalid")
def stored_key_redirected(url: str) -> str:
    return f"A stored key would now be sent to {url}. Enter the key again along with that address."


@_refusal("invalid")
def env_key_redirected(name: str) -> str:
    return f"{name} would now be sent to another address. Remove it first, and enter it again afterwards."


# Providers.


@_refusal("invalid")
def provider_unreachable(url: str, cause: object) -> str:
    return f"Could not reach {url}: {cause}. Check the address, and that the server is running."


@_refusal("invalid")
def provider_refused_key(status: int) -> str:
    return f"The provider refused the key (HTTP {status}). Check it and try again."


@_refusal("invalid")
def provider_key_variable_unset(name: str) -> str:
    return f"The stored key is the variable {name}, which is not set. Type the key."


@_refusal("invalid")
def provider_http_error(url: str, status: int, body: str) -> str:
    return f"{url} answered HTTP {status}: {body}"


@_refusal("invalid")
def provider_answer_not_json(url: str) -> str:
    return f"{url} did not answer with JSON. The address usually ends in /v1."


@_refusal("invalid")
def provider_context_too_small(tokens: int, needed: int) -> str:
    return (
        f"The server gives a context of {tokens:,} tokens, and Hermes needs {needed:,}. Start it with more, or"
        " choose a model that has more."
    )


# Jobs.


@_refusal("not_found")
def job_gone() -> str:
    return "That job no longer exists."


@_refusal("invalid")
def job_prompt_missing() -> str:
    return "Say what the job should do."


@_refusal("invalid")
def job_interval_too_short() -> str:
    return "A job cannot repeat more often than once a minute. Write every 1m or longer."


@_refusal("invalid")
def job_time_passed(time: str) -> str:
    return f"{time} has passed. Choose a later time."


@_refusal("invalid")
def job_schedule_not_understood(typed: str) -> str:
    return f"Invalid schedule {typed!r}. Try `in 2h`, `every 30m`, `0 9 * * 1` or `2030-01-31 09:00`."


@_refusal("invalid")
def job_never_due() -> str:
    return "That schedule names no date that will ever come. Check its numbers."


@_refusal("conflict")
def job_schedule_unreadable() -> str:
    return "Hermes cannot use this job's schedule as it is written in cron/jobs.json. Edit the job, and save it."


@_refusal("conflict")
def job_finished() -> str:
    return "That job has finished. To schedule it again, edit it and give it a new time."


@_refusal("invalid")
def job_skill_missing(skill: str) -> str:
    return f"This profile has no skill named {skill}. Install it, or leave it out."


@_refusal("invalid")
def job_directory_missing(path: str) -> str:
    return f"The directory {path} does not exist. Give its whole path, which begins with / or ~."


@_refusal("invalid")
def job_destination_unknown(destination: str) -> str:
    return f"Hermes cannot deliver to {destination}. Choose local, push, or a platform such as telegram."


@_refusal("not_found")
def job_blueprint_missing(key: str) -> str:
    return f"This Hermes has no blueprint named {key}."


@_refusal("conflict")
def job_run_failed(cause: object) -> str:
    return f"The job did not run to its end: {cause}"


# Profiles.


@_refusal("conflict")
def profile_name_taken(name: str) -> str:
    return f"There is a profile named {name} already. Choose another name."


@_refusal("invalid")
def profile_archive_damaged(cause: object) -> str:
    return f"That is not a whole .tar.gz archive of a profile: {cause}."


@_refusal("invalid")
def profile_archive_not_one_folder() -> str:
    return "That archive is not a profile: a profile's has one folder, with everything in it. Nothing was imported."


@_refusal("invalid")
def profile_archive_not_a_profile() -> str:
    return (
        "That archive is not a profile: its folder has no SOUL.md, and no config.yaml beside a profile's memories, "
        "skills or state.db. Nothing was imported."
    )


@_refusal("invalid")
def profile_archive_leads_out(path: str) -> str:
    return f"{path} in the archive is a link or a path that leads out of the profile. Take it out, and import again."


# The gateway.


@_refusal("unavailable")
def gateway_does_not_serve(name: str) -> str:
    return f"The gateway is running, but does not serve {name}. Run `hermes gateway status` to see why."


@_refusal("conflict")
def gateway_command_refused(cause: object) -> str:
    return f"Hermes refused: {cause}"


@_refusal("unavailable")
def gateway_did_not_start(log: str, name: str) -> str:
    return f"The gateway did not start. {log}, in the logs of {name}, says why."


@_refusal("conflict")
def gateway_is_shared() -> str:
    return "The default profile's gateway serves this one. Stop it there."


@_refusal("conflict")
def gateway_did_not_stop() -> str:
    return "The gateway is still running. If it is a service, use `hermes gateway stop`."


# Providers and sign-ins.


@_refusal("not_found")
def provider_unknown(provider: str) -> str:
    return f"This Hermes knows no provider named {provider}."


@_refusal("invalid")
def provider_takes_no_key(provider: str) -> str:
    return f"{provider} takes no API key."


@_refusal("invalid")
def provider_needs_address(provider: str) -> str:
    return f"{provider} needs your endpoint's address, which starts with https://."


@_refusal("invalid")
def provider_needs_sign_in(provider: str) -> str:
    return f"Sign in to {provider} first."


@_refusal("invalid")
def provider_has_no_credential() -> str:
    return "Hermes finds no key or sign-in for this provider."


@_refusal("invalid")
def provider_test_failed(cause: str) -> str:
    return f"The model did not answer: {cause}"


@_refusal("invalid")
def sign_in_failed(cause: str) -> str:
    return f"The sign-in failed. {cause}"


@_refusal("not_found")
def not_signed_in() -> str:
    return "This profile has no sign-in of its own to that provider."


def provider_has_no_key() -> Refusal:
    """The reason is one that Stoa's own check of a key has too."""
    return Refusal("This provider needs an API key.", "invalid", "provider_key_missing", {})


# MCP servers, plugins and platforms.


@_refusal("not_found")
def mcp_server_unknown(name: str) -> str:
    return f"This profile has no MCP server named {name}."


@_refusal("invalid")
def mcp_server_failed(name: str, cause: str) -> str:
    return f"{name} does not work: {cause}"


@_refusal("invalid")
def mcp_server_refused(cause: str) -> str:
    return f"Hermes will not run this: {cause}"


@_refusal("invalid")
def mcp_server_needs_sign_in(name: str) -> str:
    return f"Sign in to {name} first."


@_refusal("invalid")
def mcp_server_takes_no_sign_in(name: str) -> str:
    return f"{name} is not set up for OAuth."


@_refusal("not_found")
def mcp_server_not_in_catalog(name: str) -> str:
    return f"Hermes' catalogue has no server named {name} that runs without being built."


@_refusal("unavailable")
def mcp_not_installed() -> str:
    return "This Hermes was installed without MCP. Install its `mcp` extra."


@_refusal("invalid")
def mcp_name_invalid() -> str:
    return "Give the server a name of letters, digits, dots, hyphens and underscores."


@_refusal("conflict")
def mcp_name_taken(name: str) -> str:
    return f"There is a server named {name} already."


@_refusal("invalid")
def mcp_target_missing() -> str:
    return "A server needs a command or a URL, and its env and headers must be objects."


@_refusal("invalid")
def mcp_quote_not_closed() -> str:
    return "The command has a quotation mark that is not closed."


@_refusal("invalid")
def mcp_json_invalid(line: int, cause: str) -> str:
    return f"That is not valid JSON. Line {line}: {cause}."


@_refusal("invalid")
def mcp_line_invalid(line: int, form: str) -> str:
    return f"Line {line} is not of the form {form}."


@_refusal("invalid")
def mcp_value_missing(label: str) -> str:
    return f"This server needs a value for: {label}"


@_refusal("invalid")
def mcp_variables_need_command() -> str:
    return "Variables are for a command. A server at a URL takes headers."


@_refusal("invalid")
def mcp_headers_need_url() -> str:
    return "Headers and OAuth are for a server at a URL. A command takes variables."


@_refusal("invalid")
def mcp_last_tool() -> str:
    return "Keep one tool on, or switch the whole server off."


@_refusal("invalid")
def mcp_tool_under_pattern(tool: str) -> str:
    return f"A list or a pattern under this server's `tools` decides {tool}. Change it in config.yaml."


@_refusal("not_found")
def plugin_unknown(name: str) -> str:
    return f"This profile has no plugin named {name}."


@_refusal("not_found")
def pairing_not_found() -> str:
    return "There is no such request or person. The code may be wrong, or have expired."


@_refusal("not_found")
def speech_service_unknown(name: str) -> str:
    return f"This Hermes has no speech service named {name}."


@_refusal("invalid")
def speech_address_not_http() -> str:
    return "The base URL begins with http:// or https://, as in http://127.0.0.1:8000/v1."


@_refusal("invalid")
def speech_key_needed_again(variable: str) -> str:
    return f"The stored {variable} is not sent to a new address. Fill in API key again, with any text if none is used."


@_refusal("conflict")
def speech_key_shared(variable: str) -> str:
    return f"Hermes 0.19 would also send {variable} to your own server for text to speech. Update Hermes first."
