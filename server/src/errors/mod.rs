//! Every error that the server and the command line make. A function's name is its stable reason.

mod for_programs;

pub use for_programs::*;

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

// Signing in through the OpenID provider.
stoa_model::errors! {
    NotFound oidc_not_set_up() = "This Stoa has no single sign-on.";
    Unavailable oidc_failed(cause) = "Single sign-on failed: {cause}.";
    Unavailable oidc_no_id_token() = "The provider sent no ID token that is meant for Stoa.";
    Unauthorized oidc_refused(said) = "The provider did not sign you in: {said}";
    Unauthorized oidc_trip_unknown() =
        "That sign-in is over, or was begun in another browser. Try again.";
}
