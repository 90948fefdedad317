//! The errors of the browser's side of a passkey.

stoa_model::errors! {
    Invalid passkey_not_made() =
        "No passkey was made. It was cancelled, or this device has one for this account already.";
}
