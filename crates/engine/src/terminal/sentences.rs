//! Why a terminal has ended. The page and the audit log both say it.

stoa_model::sentences! {
    shell_exited(code) = "The shell exited with code {code}.";
    shell_killed(signal) = "The shell was ended by a signal: {signal}.";
    terminal_closed() = "The shell was ended on request.";
    terminal_idle() = "The shell was ended, since no page had shown it for a long time.";
    terminal_access_lost() =
        "The shell was ended, since the sign-in or the right to manage that began it is gone.";
    terminal_conversation_deleted() = "The shell was ended with its conversation.";
    terminal_profile_retired() = "The shell was ended, since its profile was renamed or deleted.";
    terminal_stoa_stopping() = "The shell was ended, since Stoa was stopped.";
}
