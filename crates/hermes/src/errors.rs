//! The errors of finding Hermes, reading a home, and looking after it.

// Finding and starting Hermes.
stoa_model::errors! {
    Unavailable hermes_not_installed() =
        "No Hermes is installed. Install it, or start Stoa again to have it do so.";
    Unavailable hermes_search_failed(cause) = "The search for Hermes failed: {cause}.";
    Unavailable no_hermes_behind_command(command) =
        "{command} is there, but Stoa cannot find a Hermes behind it, and installs none beside \
         it. Check that `hermes --version` works, or pass the Python that has Hermes as \
         --hermes-python.";
    Unavailable home_needs_newer_hermes(database, version) =
        "{database} was written by a newer Hermes than the {version} that Stoa can install, and \
         Stoa cannot find that Hermes. Put its `hermes` command on PATH, or pass its Python as \
         --hermes-python.";
    Unavailable launcher_failed(launcher, cause) =
        "Hermes' launcher {launcher} does not work: {cause}. Check it with `hermes doctor`.";
    Unavailable launcher_timed_out(launcher) =
        "Hermes' launcher {launcher} does not work: it did not answer. Check it with \
         `hermes doctor`.";
    Unavailable launcher_gave_no_command(launcher) =
        "Hermes' launcher {launcher} does not work: its answer is not a command. Check it with \
         `hermes doctor`.";
    Unavailable python_failed(python, cause) =
        "Cannot run {python}: {cause}. Point --hermes-python at the Python that has Hermes.";
    Unavailable python_timed_out(python) =
        "Cannot run {python}: it did not answer. Point --hermes-python at the Python that has \
         Hermes.";
    Unavailable python_lacks_hermes(python, version) =
        "{python} does not have Hermes. Leave out --hermes-python to have Stoa find your own, or \
         install {version}.";
}

// Installing the private Hermes.
stoa_model::errors! {
    Unavailable no_suitable_python() =
        "Hermes needs Python 3.11, 3.12 or 3.13 with its venv module, and none is on PATH. \
         Install one (on Debian: apt install python3 python3-venv), then start Stoa again.";
    Unavailable hermes_install_failed(cause) =
        "Installing Hermes failed: {cause}. Check the network and the disk, then start Stoa again.";
    Unavailable hermes_install_timed_out(minutes) =
        "Installing Hermes failed: it did not finish within {minutes} minutes. Check the network \
         and the disk, then start Stoa again.";
    Unavailable hermes_install_failed_silently() =
        "Installing Hermes failed: no reason given. Check the network and the disk, then start \
         Stoa again.";
}

// Reading a home.
stoa_model::errors! {
    Unavailable home_unreadable(path, cause) = "cannot open {path}: {cause}.";
    Conflict config_unreadable(path, cause) = "{path} cannot be read: {cause}. Mend that file.";
    Conflict config_not_a_mapping(path) =
        "{path} cannot be read: its top level is not a mapping of settings. Mend that file.";
    Conflict configured_cwd_missing(path) =
        "terminal.cwd is {path}, which does not exist. Create it, or change terminal.cwd in the \
         profile's config.yaml.";
    Invalid chosen_cwd_missing(path) =
        "The directory {path} does not exist. Check the path, or create it.";
    NotFound no_log(name) = "there is no log {name}.";
    Unavailable log_unreadable(name, cause) = "{name} cannot be read: {cause}.";
}

// Changing the settings.
stoa_model::errors! {
    Invalid provider_model_missing() =
        "Choose a model. Test lists the ones that the provider offers.";
    Invalid provider_url_not_http() =
        "The address must start with http:// or https://, as in http://localhost:11434/v1.";
    Invalid provider_key_missing() = "This provider needs an API key.";
    Unavailable sign_in_ended() = "Hermes ended before the sign-in did. Try again.";
    Invalid provider_key_malformed() =
        "The key holds a space or an unusual character. Copy it again.";
    Invalid setting_path_missing() =
        "Each change needs the path of a setting, such as [\"terminal\", \"cwd\"].";
}

// Running a helper process.
stoa_model::errors! {
    Unavailable helper_failed(cause) = "Hermes failed: {cause}";
    Unavailable helper_timed_out(minutes) =
        "Hermes did not finish within {minutes} minutes, so it was stopped. Try again, or run \
         `stoa doctor`.";
    Unavailable helpers_busy(minutes) =
        "Hermes was busy with other requests for {minutes} minutes, so this one was not started. \
         Try again.";
}
