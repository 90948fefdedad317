//! The errors of the shell, the browser's services and the way to the server.

stoa_model::errors! {
    Offline stoa_unreachable() =
        "Stoa cannot be reached. Check the connection, and that it is running.";
    Invalid bad_function_arguments(cause) = "The request is not what this function takes: {cause}.";
    /// Leptos could not carry the call, and says why in its own words.
    Invalid function_call_failed(cause) = "{cause}";
    Invalid clipboard_refused() =
        "The browser allows copying only over HTTPS or on localhost. Select the text instead.";
    NotFound no_page_at_address() = "There is no page at this address.";
}
