//! The errors that the channel pages raise themselves.

stoa_model::errors! {
    Invalid route_ids_not_numbers() =
        "A chat's id and a topic's are numbers, such as -1001234 and 7.";
}
