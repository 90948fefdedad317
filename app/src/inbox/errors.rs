//! The errors that the inbox raises itself.

stoa_model::errors! {
    Invalid notifications_not_allowed() =
        "The browser did not allow notifications. It needs HTTPS or localhost, and your permission \
         for this site.";
    Invalid push_unsupported() =
        "This browser cannot take pushes here. It needs HTTPS or localhost, and an iPhone needs Stoa \
         added to its Home Screen.";
    Unavailable browser_did_not_subscribe(cause) = "The browser could not subscribe: {cause}";
}
