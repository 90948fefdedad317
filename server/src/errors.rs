//! Every error that the server and the command line make. A function's name is its stable reason.

// Requests.
stoa_model::errors! {
    Forbidden host_not_allowed(host) =
        "Stoa does not answer to the name {host}. If that is yours, add it to --allowed-hosts.";
    Forbidden cross_site_request() =
        "That request came from another site. Behind a proxy, have it pass the Host header on, \
         with its port.";
    TooLarge request_body_too_large(megabytes) =
        "That is over the limit of {megabytes} MB, or it did not arrive whole. Send less at once.";
    Unavailable request_task_failed(cause) = "Stoa could not finish that: {cause}. Try again.";
    Invalid page_address_too_long() = "That address is too long.";
    NotFound no_server_function(path) = "There is no function at {path}. Check its name.";
    Invalid server_function_needs_post() = "Call this with POST and a JSON object.";
    /// The words are Leptos' own.
    Unavailable server_function_failed(cause) = "{cause}";
    NotFound asset_of_another_build() =
        "That file belongs to another version of Stoa. Reload the page.";
    Unavailable style_sheets_unreadable(path, cause) =
        "The style sheets in {path} cannot be read: {cause}.";
    Unavailable metrics_not_encoded(cause) = "The metrics cannot be written: {cause}.";
    Unavailable media_file_unreadable(cause) = "The file cannot be read: {cause}.";
    Invalid diagram_not_drawable(cause) = "This diagram could not be drawn: {cause}.";
    Unavailable diagram_not_drawn_now(cause) =
        "This diagram could not be drawn: {cause}. Reload the page to try again.";
    Invalid unknown_export_format() = "The format is one of: md, json, html.";
    Unavailable export_not_rendered(cause) = "The export could not be written: {cause}.";
    Invalid archive_upload_incomplete(cause) = "The file did not arrive whole: {cause}.";
    TooLarge profile_archive_too_large() = "The archive is over 8 GB. Use `hermes profile import`.";
    Invalid spoken_text_missing(cause) = "Send a JSON object with the text to speak: {cause}.";
    Invalid usage_days_not_a_number() = "days is a whole number.";
    /// The engine gives a profile's failure only as text.
    Unavailable usage_export_incomplete(cause) = "{cause}";
}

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
