//! The errors of the channels. A function's name is its error's reason, and never changes.

stoa_model::errors! {
    // The API.
    Unauthorized wrong_api_key() =
        "That key does not open this profile. Make one on its Channels page.";
    Invalid bad_api_key_name(limit) =
        "Give the key a name of up to {limit} characters, to know it by.";

    // Telegram.
    Invalid bad_bot_token() = "A bot's token looks like 123456:ABC-def. Copy it from @BotFather.";
    Invalid bad_route_place() = "A chat's id is not 0, and a topic's is above 0. \
        Leave the topic out for the whole chat.";
    Conflict routed_elsewhere(answering, wanted) =
        "The profile {answering} answers there. Route it to {wanted} first.";
}
