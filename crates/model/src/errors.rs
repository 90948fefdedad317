//! The errors of the model's own types.

crate::errors! {
    NotFound no_profile(name) = "There is no profile named {name}. Check the name, or create it.";
    Unauthorized signed_out() = "Sign in first, or send STOA_TOKEN as a bearer token.";
    /// `name` comes in quotes and escaped, since it may hold anything.
    Invalid invalid_profile_name(name) =
        "{name} is not a profile name. Use up to 64 lower-case letters, digits, - and _.";
}
