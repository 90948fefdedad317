//! Shells in pseudo-terminals, which outlive the tabs that show them.
