//! Why a subscription, a preference or a push is refused.

stoa_model::errors! {
    Unavailable push_not_served() = "Only a Stoa that is serving can push.";
    Invalid bad_push_keys() =
        "The subscription's keys are not valid. p256dh is a P-256 point and auth 16 bytes, both in base64url.";
    Conflict too_many_subscriptions(limit) =
        "You have notifications on in {limit} browsers already. Sign some out in your account.";
    NotFound not_subscribed() = "Notifications are not on in this browser.";
    Conflict subscription_gone() =
        "The push service no longer knows this browser. Switch notifications on again.";
    Unavailable push_failed(cause) = "The push service did not take the notification: {cause}.";
    Invalid bad_quiet_time(time) = "{time} is not a time of day. Write it as 22:00.";
    Invalid empty_quiet_hours() = "Quiet hours must begin and end at different times.";
}
