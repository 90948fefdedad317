"""The internal functions, classes and constants of Hermes' that Stoa uses, under the feature that needs each.

A name is `module:attribute`. Alternatives are separated by `|`, and the first that exists is used. The module `store`
stands for the open session store. Nothing is imported until it is used or checked.
"""

import functools
import importlib
import importlib.util
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

SERVER = "tui_gateway.server"


@dataclass(frozen=True)
class Feature:
    title: str
    names: dict[str, str]
    # A worker checks its own features when it starts. Settings and `stoa doctor` check those of the helpers too,
    # among which is what a worker loads only when it is asked for.
    used_by: Literal["worker", "helper"] = "worker"
    # Without it a turn could run unapproved, unrecorded or in another profile, so the worker refuses to start.
    required: bool = False
    # Hermes 0.19 has no such thing, so there is nothing to miss.
    since_0_21: bool = False


FEATURES = (
    Feature(
        "Chat",
        {
            "serve": "tui_gateway.entry:main",
            "server": f"{SERVER}:",
            "methods": f"{SERVER}:_methods",
            "pooled_methods": f"{SERVER}:_LONG_HANDLERS",
            "handle_request": f"{SERVER}:handle_request",
            "emit": f"{SERVER}:_emit",
            "live_sessions": f"{SERVER}:_sessions",
            "start_agent_build": f"{SERVER}:_start_agent_build",
            "new_session_id": f"{SERVER}:_new_session_key",
            "default_model": f"{SERVER}:_resolve_model",
            "create_session": "store:create_session | store:sessions.create",
            "get_session": "store:get_session | store:sessions.get",
            "load_config": "hermes_cli.config:load_config",
        },
        required=True,
    ),
    Feature("Command approvals", {"enable_prompts": f"{SERVER}:_enable_gateway_prompts"}, required=True),
    Feature(
        "Keeping profiles apart",
        {
            "home": "hermes_constants:get_hermes_home",
            "database_path": "store:db_path | persistence_assembly:store_location",
            "apply_terminal_config": "hermes_cli.config:apply_terminal_config_to_env",
            "register_cwd": f"{SERVER}:_register_session_cwd",
            "terminal_cwd": f"{SERVER}:_terminal_task_cwd",
        },
        required=True,
    ),
    Feature(
        "Using a home that Hermes was not installed in",
        {"point_temporary_files_at_home": "hermes_bootstrap:export_scratch_tmp_env"},
        used_by="helper",
        since_0_21=True,
    ),
    Feature(
        "Refusing a state.db from a newer Hermes",
        {
            "schema_version": "hermes_state_common:SCHEMA_VERSION | hermes_state:SCHEMA_VERSION"
            " | persistence.sqlite._schema_ddl:SCHEMA_VERSION"
        },
    ),
    Feature(
        "Keeping the directory after `cd`",
        {
            "shell_cwd": "tools.terminal_tool:get_session_cwd",
            "store_cwd": "store:update_session_cwd | store:sessions.update_cwd",
        },
    ),
    Feature(
        "Handing an idle conversation to the terminal",
        {"claim": f"{SERVER}:_ensure_active_session_slot", "release": f"{SERVER}:_release_active_session_slot"},
        since_0_21=True,
    ),
    Feature(
        "Going back to the profile's model",
        {
            "resolve_provider": "hermes_cli.runtime_provider:resolve_runtime_provider",
            "default_reasoning": f"{SERVER}:_load_reasoning_config",
        },
    ),
    Feature(
        "Attachments from outside the working directory",
        {
            "resolve_reference": "agent.context_references:_resolve_path",
            "pastes_folder": "agent.context_references:COMPOSER_PASTES_DIRNAME",
            "path_for_tools": "agent.context_references:_agent_visible_path",
        },
        since_0_21=True,
    ),
    Feature(
        "Following what other programs add, with background work left running",
        {"read_history": "store:get_messages_as_conversation"},
    ),
    Feature("Sending a late steer only once", {"take_steer": "run_agent:AIAgent._drain_pending_steer"}),
    Feature("Stopping a compression", {"cancel_compression": "run_agent:AIAgent.hard_interrupt"}, since_0_21=True),
    Feature("A quicker first message", {"prompt_parts": "agent.system_prompt:build_system_prompt_parts"}),
    Feature("Renaming", {"set_title": "store:set_session_title | store:sessions.set_title"}),
    Feature("Resetting after an overflow", {"end_session": "store:end_session | store:sessions.end"}),
    Feature(
        "Telling an outage from an overflow",
        {"on_provider_error": "run_agent:AIAgent._invoke_api_request_error_hook"},
    ),
    Feature(
        "Undo, edit and retry",
        {"user_turn_of": "agent.context_compressor:user_originated_turn_view"},
        since_0_21=True,
    ),
    Feature("Reviewing what a turn changed", {"run_tools": "run_agent:AIAgent._execute_tool_calls"}),
    Feature("Undoing a rewind", {"write_store": "store:_execute_write"}),
    Feature(
        "Branching and importing",
        {
            "read_messages": "store:get_messages | store:messages.read_transcript",
            "compact": "store:archive_and_compact | store:messages.compact",
            "import_sessions": "store:import_sessions | store:maintenance.import_sessions",
            "session_by_title": "store:get_session_by_title | store:sessions.get_by_title",
            "next_title": "store:get_next_title_in_lineage | store:sessions.next_title_in_lineage",
            "clean_title": "store:sanitize_title | persistence.conversation.sessions:sanitize_title",
        },
    ),
    Feature(
        "Background tasks",
        {
            "Agent": "run_agent:AIAgent",
            "background_agent_options": f"{SERVER}:_background_agent_kwargs",
            "enter_session": f"{SERVER}:_set_session_context",
            "leave_session": f"{SERVER}:_clear_session_context",
            "set_task_environment": "tools.terminal_tool:register_task_env_overrides",
            "set_approval_session": "tools.approval_context:set_current_session_key"
            " | tools.approval:set_current_session_key",
        },
    ),
    Feature(
        "Goals",
        {
            "GoalManager": "hermes_cli.goals:GoalManager",
            "judge_turn": "hermes_cli.goals:GoalManager.evaluate_after_turn",
            "load_goal": "hermes_cli.goals:load_goal",
            "save_goal": "hermes_cli.goals:save_goal",
        },
    ),
    Feature("Knowing a turn's cost as it ends", {"flush_usage": "store:flush_token_counts"}, since_0_21=True),
    Feature(
        "Stopping an idle worker",
        {
            "running_delegations": "tools.async_delegation:active_count",
            "processes": "tools.process_registry:process_registry",
        },
    ),
    Feature("Showing a command's output", {"hide_secrets": "agent.redact:redact_terminal_output"}),
    Feature(
        "Following a command while it runs",
        {
            "ShellEnvironment": "tools.environments.base:BaseEnvironment",
            "OutputCollector": "tools.environments.base_output:_BoundedOutputCollector"
            " | tools.environments.base:_BoundedOutputCollector",
            "tool_call_id": "tools.approval_context:_approval_tool_call_id | tools.approval:_approval_tool_call_id",
            "session_variable": "gateway.session_context:get_session_env",
        },
    ),
    Feature(
        "The Memory page",
        {
            "load_memory": "tools.memory_tool:load_on_disk_store",
            "memory_delimiter": "tools.memory_tool:ENTRY_DELIMITER",
            "memory_path": "tools.memory_tool:MemoryStore._path_for",
            "memory_limit": "tools.memory_tool:MemoryStore._char_limit",
            "lock_memory": "tools.memory_tool:MemoryStore._file_lock",
            "write_memory": "tools.memory_tool:MemoryStore._write_file",
            "soul_limit": "agent.prompt_builder:CONTEXT_FILE_MAX_CHARS",
        },
    ),
    Feature(
        "The Skills page",
        {
            "find_skill": "tools.skill_manager_tool:_find_skill",
            "apply_skill_write": "tools.skill_manager_tool:apply_skill_pending",
            "check_skill_name": "tools.skill_manager_tool:_validate_name",
            "refuse_pinned_skill": "tools.skill_manager_tool:_pinned_guard",
            "skill_roots": "agent.skill_utils:get_all_skills_dirs",
            "skill_indexes": "agent.skill_utils:iter_skill_index_files",
            "excluded_skill_folders": "agent.skill_utils:EXCLUDED_SKILL_DIRS",
            "parse_frontmatter": "agent.skill_utils:parse_frontmatter",
            "disabled_skills": "hermes_cli.skills_config:get_disabled_skills",
            "forget_skills_prompt": "agent.prompt_builder:clear_skills_system_prompt_cache",
        },
    ),
    Feature("Keeping the versions that the agent replaces", {"manage_skill": "tools.skill_manager_tool:skill_manage"}),
    Feature(
        "Reviewing staged writes",
        {
            "writes_command": "hermes_cli.write_approval_commands:handle_pending_subcommand",
            "apply_memory_write": "tools.memory_tool:apply_memory_pending",
            "override_home": "hermes_constants:set_hermes_home_override",
            "restore_home": "hermes_constants:reset_hermes_home_override",
            "skill_usage": "tools.skill_usage:load_usage",
            "is_excluded_skill": "agent.skill_utils:is_excluded_skill_path",
            "new_skill_folder": "tools.skill_manager_tool:_resolve_skill_dir",
        },
    ),
    Feature(
        "Sharing pins and read marks with Hermes",
        {
            "set_pinned": "store:set_session_pinned | store:sessions.set_pinned",
            "set_read": "store:set_session_read | store:sessions.set_read",
        },
        used_by="helper",
        since_0_21=True,
    ),
    Feature(
        "Settings",
        {
            "load_yaml": "hermes_yaml:safe_load | yaml:safe_load",
            "default_config": "hermes_cli.config:DEFAULT_CONFIG",
            "forbidden_variables": "hermes_cli.config:_ENV_VAR_NAME_DENYLIST",
            "toolsets": "hermes_cli.tools_config:CONFIGURABLE_TOOLSETS",
            "enabled_toolsets": "hermes_cli.tools_config:_get_platform_tools",
            "cached_context_length": "agent.model_metadata:get_cached_context_length",
        },
        used_by="helper",
    ),
    Feature(
        "Built-in personalities",
        {"personalities": "hermes_cli.personality:available_personalities"},
        used_by="helper",
        since_0_21=True,
    ),
    Feature(
        "Testing a provider",
        {
            "read_raw_config": "hermes_cli.config:read_raw_config",
            "least_context_length": "agent.model_metadata:MINIMUM_CONTEXT_LENGTH",
            "fetch_models": "agent.model_metadata:fetch_endpoint_model_metadata",
        },
        used_by="helper",
    ),
    Feature(
        "Choosing a provider",
        {
            "providers": "hermes_cli.provider_catalog:provider_catalog",
            "provider_registry": "hermes_cli.auth:PROVIDER_REGISTRY",
            "provider_models": "hermes_cli.models:provider_model_ids",
            "provider_client": "agent.auxiliary_client:resolve_provider_client",
            "fallback_chain": "hermes_cli.fallback_config:get_fallback_chain",
            "model_registry": "agent.models_dev:fetch_models_dev",
            "model_info": "agent.models_dev:get_model_info",
        },
        used_by="helper",
    ),
    Feature(
        "Signing in to a provider",
        {
            "oauth_providers": "hermes_cli.auth_commands:_OAUTH_CAPABLE_PROVIDERS",
            "add_credential": "hermes_cli.auth_commands:auth_add_command",
            "remove_credential": "hermes_cli.auth_commands:auth_remove_command",
            "clear_credentials": "hermes_cli.auth:clear_provider_auth",
            "root_home": "hermes_constants:get_default_hermes_root",
            "token_claims": "hermes_cli.auth:_decode_jwt_claims",
        },
        used_by="helper",
    ),
    Feature(
        "MCP servers",
        {
            "probe_server": "hermes_cli.mcp_config:_probe_single_server",
            "check_server": "hermes_cli.mcp_security:validate_mcp_server_entry",
            "server_states": "tools.mcp_tool_discovery:get_mcp_status | tools.mcp_tool:get_mcp_status",
            "mcp_catalog": "hermes_cli.mcp_catalog:list_catalog",
            "catalog_server_config": "hermes_cli.mcp_catalog:_build_server_config",
            "sign_in_to_server": "hermes_cli.mcp_config:_reauth_oauth_server",
            "as_if_interactive": "tools.mcp_oauth:force_interactive_oauth",
            "ServerTokens": "tools.mcp_oauth:HermesTokenStorage",
        },
        used_by="helper",
    ),
    Feature(
        "Plugins, and the keys of toolsets",
        {
            "plugins": "hermes_cli.plugins_cmd:_discover_all_plugins",
            "toolset_services": "hermes_cli.tools_config:TOOL_CATEGORIES",
            "toolset_variables": "hermes_cli.tools_config:TOOLSET_ENV_REQUIREMENTS",
            "toolset_works": "model_tools:registry.is_toolset_available",
        },
        used_by="helper",
    ),
    Feature(
        "Messaging platforms",
        {
            "platforms": "hermes_cli.web_server_messaging:_messaging_platform_catalog"
            " | hermes_cli.web_server:_messaging_platform_catalog",
            "platform_variable": "hermes_cli.web_routers.messaging:_messaging_env_info"
            " | hermes_cli.web_server:_messaging_env_info",
            "PairingStore": "gateway.pairing:PairingStore",
        },
        used_by="helper",
    ),
    Feature(
        "Installing a skill",
        {
            "hub_sources": "tools.skills_hub_search:create_source_router | tools.skills_hub:create_source_router",
            "search_hub": "tools.skills_hub_search:unified_search | tools.skills_hub:unified_search",
            "is_hub_source": "tools.skills_hub_install:_source_matches | tools.skills_hub:_source_matches",
            "fetch_from_hub": "hermes_cli.skills_hub:_resolve_source_meta_and_bundle",
            "SkillBundle": "tools.skills_hub_models:SkillBundle | tools.skills_hub:SkillBundle",
            "quarantine": "tools.skills_hub_install:quarantine_bundle | tools.skills_hub:quarantine_bundle",
            "install_bundle": "tools.skills_hub_install:install_from_quarantine"
            " | tools.skills_hub:install_from_quarantine",
            "hash_skill": "tools.skills_guard:content_hash",
            "HubLock": "tools.skills_hub:HubLockFile",
            "scan_skill": "tools.skills_guard:scan_skill",
            "allows_install": "tools.skills_guard:should_allow_install",
        },
        used_by="helper",
    ),
    Feature(
        "Scheduled jobs",
        {
            "now": "hermes_time:now",
            "forget_time_zone": "hermes_time:reset_cache",
            "parse_schedule": "cron.jobs:parse_schedule",
            "next_run": "cron.jobs:compute_next_run",
            "list_jobs": "cron.jobs:list_jobs",
            "lock_jobs": "cron.jobs:_jobs_lock",
            "load_jobs": "cron.jobs:load_jobs",
            "save_jobs": "cron.jobs:save_jobs",
            "get_job": "cron.jobs:get_job",
            "create_job": "cron.jobs:create_job",
            "update_job": "cron.jobs:update_job",
            "pause_job": "cron.jobs:pause_job",
            "resume_job": "cron.jobs:resume_job",
            "remove_job": "cron.jobs:remove_job",
        },
        used_by="helper",
    ),
    Feature(
        "Delivering a job to a platform",
        {
            "delivery_targets": "cron.scheduler_delivery:cron_delivery_targets | cron.scheduler:cron_delivery_targets",
            "is_platform": "cron.scheduler_delivery:_is_known_delivery_platform"
            " | cron.scheduler:_is_known_delivery_platform",
        },
        used_by="helper",
    ),
    Feature(
        "Blueprints of jobs",
        {
            "blueprints": "cron.blueprint_catalog:list_blueprints | cron.blueprint_catalog:CATALOG",
            "describe_blueprint": "cron.blueprint_catalog:blueprint_form_schema",
            "fill_blueprint": "cron.blueprint_catalog:fill_blueprint",
        },
        used_by="helper",
    ),
    Feature(
        "Running a job now",
        {"load_env": "hermes_cli.env_loader:load_hermes_dotenv", "run_job": "tools.cronjob_tools:_execute_job_now"},
        used_by="helper",
    ),
    Feature(
        "Managing profiles",
        {
            "default_home": "hermes_cli.profiles:_get_default_hermes_home",
            "count_skills": "hermes_cli.profiles:_count_skills",
            "skill_counts": "hermes_cli.profiles:_SKILL_COUNT_CACHE",
            "create_profile": "hermes_cli.profiles:create_profile",
            "seed_skills": "hermes_cli.profiles:seed_profile_skills",
            "normalize_profile_name": "hermes_cli.profiles:normalize_profile_name",
            "validate_profile_name": "hermes_cli.profiles:validate_profile_name",
            "profile_home": "hermes_cli.profiles:get_profile_dir",
            "rename_profile": "hermes_cli.profiles:rename_profile",
            "delete_profile": "hermes_cli.profiles:delete_profile",
            "export_profile": "hermes_cli.profiles:export_profile",
            "redact": "agent.redact:redact_sensitive_text",
            "import_profile": "hermes_cli.profiles:import_profile",
        },
        used_by="helper",
    ),
    Feature(
        "The gateway",
        {
            "gateway_is_running": "hermes_cli.profiles:_check_gateway_running",
            "gateway_status": "gateway.status:read_runtime_status",
            "gateway_pid": "gateway.status:get_running_pid",
            "end_gateway": "gateway.status:terminate_pid",
        },
        used_by="helper",
    ),
    Feature(
        "One gateway for all profiles",
        {
            "has_standalone_gateway": "hermes_cli.profiles:profile_is_standalone",
            "is_parked": "hermes_cli.profiles:profile_is_parked",
        },
        used_by="helper",
        since_0_21=True,
    ),
    Feature(
        "Speech",
        {
            "transcribe": "tools.transcription_tools:transcribe_audio",
            "transcription_endpoint": "tools.transcription_cloud:_resolve_openai_audio_client_config"
            " | tools.transcription_tools:_resolve_openai_audio_client_config",
            "speak": "tools.tts_tool:text_to_speech_tool",
            "built_in_voices": "tools.tts_command_provider:BUILTIN_TTS_PROVIDERS"
            " | tools.tts_tool:BUILTIN_TTS_PROVIDERS",
            "command_voice": "tools.tts_tool:_resolve_command_provider_config",
            "plugin_voice": "agent.tts_registry:get_provider",
            "load_plugins": "hermes_cli.plugins:_ensure_plugins_discovered",
            "voice_provider": "tools.tts_tool:_get_provider",
        },
        used_by="helper",
    ),
    Feature(
        "The version number",
        {"version": "hermes_cli.version_info:get_version_info | hermes_cli:__version__"},
    ),
    Feature(
        "Checking the protocol",
        {"contracts": "tui_gateway.contracts.registry:"},
        used_by="helper",
        since_0_21=True,
    ),
)

_FEATURE_OF = {alias: feature for feature in FEATURES for alias in feature.names}


class Unsupported(Exception):
    """This Hermes lacks a name, so the feature that needs it is switched off."""

    def __init__(self, feature: Feature, name: str) -> None:
        super().__init__(f"Switched off: {feature.title}. This Hermes has no {name}. Update Stoa.")
        self.feature = feature
        self.name = name


def find(name: str) -> Any:
    """Raises ImportError or AttributeError when this Hermes lacks it."""
    module, _, path = name.strip().partition(":")
    found = store() if module == "store" else importlib.import_module(module)
    return functools.reduce(getattr, filter(None, path.split(".")), found)


@functools.cache
def _has_module(module: str) -> bool:
    """Python would search for a missing one anew each time."""
    try:
        return module == "store" or module in sys.modules or importlib.util.find_spec(module) is not None
    except ImportError:
        return False


def exists(name: str) -> bool:
    if not _has_module(name.strip().partition(":")[0]):
        return False
    try:
        find(name)
    except (ImportError, AttributeError):
        return False
    return True


def disables_skills_by_path() -> bool:
    """From 0.22 on, `skills.disabled` can tell two skills of one name apart."""
    return exists("agent.skill_utils:is_disabled_entry")


def store() -> Any:
    """The session store: in a worker the one that its agents write to, and in a helper its own."""
    if SERVER not in sys.modules:
        return _own_store()
    opened = sys.modules[SERVER]._get_db()
    if opened is None:
        reason = getattr(sys.modules[SERVER], "_db_error", None) or "no reason given"
        raise OSError(f"Hermes cannot open state.db: {reason}")
    return opened


@functools.cache
def _own_store() -> Any:
    if exists("persistence_assembly:"):
        assembly = find("persistence_assembly:")
        return assembly.open_persistence(assembly.profile_scope())
    return find("hermes_state:SessionDB")()


class _Hermes:
    """Hermes' names as attributes, by their keys in `FEATURES`."""

    def __getattr__(self, alias: str) -> Any:
        feature = _FEATURE_OF[alias]
        names = feature.names[alias].split("|")
        found = next(filter(exists, names), None)
        if found is None:
            raise Unsupported(feature, names[0].strip().replace("store:", "SessionDB.").replace(":", ".").strip("."))
        return find(found)

    def has(self, alias: str) -> bool:
        return any(map(exists, _FEATURE_OF[alias].names[alias].split("|")))

    def replace(self, alias: str, value: Any) -> None:
        """Sets an attribute of a module, which must exist."""
        getattr(self, alias)
        module, _, attribute = _FEATURE_OF[alias].names[alias].partition(":")
        setattr(sys.modules[module], attribute, value)


hermes = _Hermes()


def missing(feature: Feature) -> Iterator[Unsupported]:
    for alias in feature.names:
        try:
            getattr(hermes, alias)
        except Unsupported as gap:
            yield gap
