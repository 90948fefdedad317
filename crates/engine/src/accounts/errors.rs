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
    Unauthorized sign_in_took_too_long() =
        "That took too long, or was begun in another browser. Try again.";
    Forbidden sign_in_not_recent(minutes) =
        "To add a way in, you must have signed in within the last {minutes} minutes. \
         Sign in again first.";
    Conflict last_way_in() = "That is your only way to sign in. Set a password first.";
    Invalid no_language(language, languages) =
        "Stoa has no language {language}. It has: {languages}.";

    // Passkeys.
    Invalid passkey_needs_name() =
        "A passkey needs HTTPS and a host name, or localhost. An IP address will not do.";
    Invalid passkey_refused(cause) = "The passkey was refused: {cause}.";
    Unauthorized passkey_unknown() =
        "That passkey has been removed from Stoa, or was never added. Sign in another way.";
    Conflict passkey_known() = "That passkey has been added already.";
    NotFound no_passkey() = "You have no such passkey.";
    Invalid bad_passkey_name(limit) = "A passkey's name has 1 to {limit} characters.";
    Conflict too_many_passkeys(limit) = "You can have {limit} passkeys. Remove one first.";

    // The code for a phone.
    Unauthorized phone_code_spent() =
        "That code has been used, or has run out. Show a new one on the device that is signed in.";
    Invalid bad_site_address() = "Give Stoa's own address, such as https://stoa.example.com.";

    // The OpenID provider.
    Forbidden identity_not_invited(name) =
        "{name} has not been invited to this Stoa, and is in no group that has access. \
         Ask its owner.";
    Conflict identity_taken(name) = "{name} already signs in to another account here.";
    NotFound no_identity() = "That identity is not linked to your account.";
    Forbidden account_belongs_to_provider() =
        "This account signs in through its provider alone. For a password or a passkey, ask the \
         owner for an invitation.";
    Invalid bad_group_name(limit) = "A group's name has 1 to {limit} characters.";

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
