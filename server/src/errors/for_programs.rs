//! The errors that only a script or a terminal gets. They are not translated.

// The OpenAI-compatible API.
stoa_model::errors! {
    NotFound openai_unknown_route() =
        "Under /v1, Stoa serves chat/completions, responses, runs, models and capabilities.";
    /// The words are axum's own.
    NotFound openai_unreadable_path(cause) = "{cause}";
    Invalid openai_body_not_json(cause) = "The body is not JSON: {cause}.";
    Invalid openai_no_user_message() =
        "messages, or input, must end with a message of the user's.";
    Invalid openai_session_id_is_a_path() = "X-Hermes-Session-Id cannot look like a path.";
    Invalid openai_invalid_header(name, limit) =
        "{name} must be at most {limit} printable characters.";
    Invalid openai_invalid_image_url() = "An image_url is http(s), or data:image/…;base64.";
    Invalid openai_unsupported_part(kind) =
        "A part of type {kind} is not supported. Send text, image_url, input_audio, or a file \
         with its file_data.";
    Invalid openai_invalid_file_data() = "A file's or a recording's data is Base64.";
    Invalid openai_two_histories() = "Send conversation or previous_response_id, and not both.";
    Invalid openai_plain_takes_text() =
        "The plain model takes no file, picture or previous_response_id.";
    NotFound openai_no_model(id) = "This profile has no model {id}. /v1/models lists its two.";
    NotFound openai_no_response(id) = "This profile has no response {id}.";
    NotFound openai_no_run(id) = "This profile has no run {id}.";
    Invalid openai_bad_approval_choice() = "choice is one of: once, session, always, deny.";
    Conflict openai_no_pending_approval() = "This run waits for no such approval.";
    Invalid openai_no_steer_text() = "Send the text as input, message or text.";
    Conflict openai_run_not_running() = "Only a run that is running can be steered.";
    Invalid openai_session_was_reset(cause) = "{cause} The same session id now names a clean one.";
}

// Options, and the start of the server.
stoa_model::errors! {
    Invalid webui_port_not_a_port(port) = "HERMES_WEBUI_PORT is {port}, which is not a port.";
    Invalid allowed_user_not_numeric(id) =
        "STOA_TELEGRAM_ALLOWED_USERS holds {id}, which is not a numeric user id.";
    Invalid no_home_directory() =
        "This user has no home directory. Pass --hermes-home and --data-dir.";
    Invalid option_path_unusable(path, cause) = "{path} is not a usable path: {cause}.";
    NotFound data_dir_never_used(path) =
        "No Stoa has used {path}. Start it once, or pass its --data-dir.";
    Unavailable data_dir_not_lockable(path, cause) =
        "Cannot use {path}: {cause}. Choose a --data-dir that you own.";
    Conflict data_dir_in_use(path) =
        "Another Stoa is using {path}. Stop it, or give this one its own --data-dir.";
    Unavailable cannot_listen(host, port, cause) =
        "Cannot listen on {host}:{port}: {cause}. Choose another --port or --host.";
    Invalid translations_unusable(path, cause) = "Cannot use the translations in {path}: {cause}.";
    Invalid oidc_half_set_up() = "Set both STOA_OIDC_ISSUER and STOA_OIDC_CLIENT_ID, or neither.";
    Invalid oidc_issuer_unusable(issuer) =
        "STOA_OIDC_ISSUER is {issuer}. It must begin with https://, unless it is on this machine.";
    Unavailable server_cannot_start(cause) = "The server cannot start: {cause}.";
}

// The other commands.
stoa_model::errors! {
    Conflict owner_reset_with_fixed_password() =
        "The owner's password comes from STOA_PASSWORD. Change it there.";
    Unavailable demo_setup_failed(cause) =
        "Cannot set the demo up: {cause}. Check the temporary directory.";
    Conflict scripted_home_has_settings(path) =
        "{path} has settings, which this would replace. Name a new folder.";
    Unavailable scripted_model_failed(cause) = "The scripted model cannot run: {cause}.";
    Unavailable doctor_feature_switched_off(missing) =
        "switched off, because this Hermes has no {missing}. Update Stoa.";
    /// The engine gives a profile's problem only as text.
    Conflict doctor_profile_problem(cause) = "{cause}";
    Conflict doctor_found_one_problem() = "1 problem to mend.";
    Conflict doctor_found_problems(count) = "{count} problems to mend.";
}

// The self-test. Most of these follow the name of a check, so they begin in lower case.
stoa_model::errors! {
    Unavailable self_test_no_hermes() =
        "There is no Hermes to test. Install it, or start Stoa to have it do so.";
    Unavailable self_test_setup_failed(cause) =
        "Cannot set the test up: {cause}. Check the temporary directory.";
    Conflict self_test_contract_differs(differences) = "{differences}";
    Unavailable self_test_turn_failed(cause) = "{cause}";
    Unavailable self_test_turn_timed_out(seconds) = "the turn did not end within {seconds} s";
    Conflict self_test_reply_not_stored() = "the reply was not stored as it was given";
    Conflict self_test_ran_unapproved() = "a dangerous command ran with no approval";
    Conflict self_test_no_approval_asked() = "no approval was asked for";
    Conflict self_test_approved_not_run() = "the command did not run after its approval";
    Conflict self_test_nothing_staged() = "nothing was staged";
    Conflict self_test_preview_lacks_change() = "the preview does not show the change";
    Conflict self_test_written_unapproved() = "MEMORY.md was changed with no approval";
    Conflict self_test_rejected_write_waits() = "the rejected write still waits";
    Conflict self_test_written_on_rejection() = "MEMORY.md was changed by a rejection";
    Conflict self_test_no_summary(report) = "no summary was stored. Hermes said: {report}";
    Conflict self_test_messages_changed() = "messages were lost or doubled";
    Conflict self_test_undo_miscounted() = "it did not take back exactly one turn";
    Conflict self_test_undone_turn_in_context() = "the model still sees the undone turn";
}
