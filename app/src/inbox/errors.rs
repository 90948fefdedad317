//! The errors that the inbox raises itself.

stoa_model::errors! {
    Invalid notifications_not_allowed() =
        "The browser did not allow notifications. It needs HTTPS or localhost, and your permission \
         for this site.";
}
