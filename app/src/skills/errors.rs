//! The errors that the skills page raises itself.

stoa_model::errors! {
    NotFound skill_not_listed(id) = "This profile has no skill named {id}.";
}
