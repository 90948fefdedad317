//! The errors of accounts. A function's name is its error's reason, and never changes.

stoa_model::errors! {
    // Signing in.
    Unauthorized wrong_sign_in_link() =
        "That link has been used, or is wrong. \
         Use the newest one that Stoa has printed where it was started.";
    Unauthorized sign_in_link_replaced_by_password() =
        "That link has been used, or is wrong. The owner has a password, so Stoa prints no link. \
         Sign in with the password.";
    Unauthorized wrong_name_or_password() = "That name and password do not go together.";
    Unauthorized invitation_spent() =
        "That link has been used, or has run out. Ask the owner for a new one.";
    RateLimited too_many_guesses() = "Too many wrong tries. Wait a minute.";
    NotFound device_not_signed_in() = "That device is not signed in.";

    // Passwords.
    Conflict password_is_fixed() =
        "The owner's password comes from STOA_PASSWORD. Change it there.";
    Forbidden wrong_current_password() = "That is not your current password.";
    Invalid bad_password_length(min, max) = "A password has {min} to {max} characters.";
    Unavailable password_not_hashed(cause) = "The password could not be hashed: {cause}.";

    // Members.
    Forbidden not_the_owner() = "Only the owner of this Stoa may do that.";
    Invalid bad_account_name(limit) =
        "A name has 1 to {limit} letters, digits and - _ . @, with no space.";
    Conflict account_name_taken(name) =
        "There is an account named {name} already. Choose another name.";
    NotFound no_account(name) = "There is no account named {name}.";
    Invalid access_not_grantable() = "A member may read, chat or manage.";
    Invalid owner_is_no_member() = "The owner always has every profile, and cannot be removed.";
}
