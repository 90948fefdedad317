"""Makes a venv that has Hermes fit for the tests. Run it with that venv's Python.

It holds the venv to loopback, and makes `<venv>/user`: a user's home folder as Hermes' installer leaves it, in which
`.local/bin/hermes` works. From 0.22 on that is a launcher of Hermes' own making, with no Python beside it that can
import Hermes. Before, it is a shell script that runs the venv's `hermes`.
"""

import importlib.metadata
import importlib.util
import json
import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

VENV = Path(sys.prefix)
PACKAGES = Path(site.getsitepackages()[0])
HOME = VENV / "user"
COMMANDS = HOME / ".local/bin"


def hold_to_loopback():
    shutil.copy(Path(__file__).with_name("loopback_only.py"), PACKAGES)
    (PACKAGES / "loopback_only.pth").write_text("import loopback_only\n")


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def copy_source(code):
    code.mkdir(parents=True)
    owner = importlib.metadata.packages_distributions()["tui_gateway"][0]
    for name in {file.parts[0] for file in importlib.metadata.files(owner)}:
        if name.endswith(".py"):
            os.link(PACKAGES / name, code / name)
        elif name.isidentifier() and name != "__pycache__":
            shutil.copytree(PACKAGES / name, code / name, copy_function=os.link)


def lay_out_launcher():
    from pm.environments import install_key

    root = HOME / ".hermes"
    code = root / "hermes-agent"
    copy_source(code)
    write_json(root / "tools/facts.json", {"packages": {"python": {"entry": "python-3.14"}}})
    (root / "tools/python-3.14").symlink_to(sys.base_prefix)

    install = root / "installs" / install_key(code)
    generation = install / "environments/g1/venv"
    shutil.copytree(
        VENV, generation, symlinks=True, copy_function=os.link, ignore=lambda at, _: ["user"] * (at == str(VENV))
    )
    write_json(install / "facts.json", {"packages": {"venv": {"environment": str(generation)}}})

    write_launchers = (
        "import sys; from pathlib import Path; from hermes_cli._launchers import ensure_install_launchers;"
        "ensure_install_launchers(Path(sys.argv[1]), Path(sys.argv[2]))"
    )
    command = [sys.executable, "-c", write_launchers, code, COMMANDS]
    subprocess.run(command, env={"HOME": str(HOME), "PATH": os.defpath}, cwd=code, check=True)


def lay_out_wrapper():
    wrapper = COMMANDS / "hermes"
    wrapper.write_text(f'#!/usr/bin/env bash\nunset PYTHONPATH\nexec "{VENV}/bin/hermes" "$@"\n')
    wrapper.chmod(0o755)


def list_tools():
    """From 0.21 on, Hermes spends a second on this in each new home, and keeps the list. The tests copy it."""
    launched = [COMMANDS / "hermes", "--run-module"] if importlib.util.find_spec("pm") else [sys.executable, "-m"]
    subprocess.run([*launched, "model_tools"], env={"HOME": str(HOME), "PATH": os.defpath}, cwd=HOME, check=True)


hold_to_loopback()
COMMANDS.mkdir(parents=True)
if importlib.util.find_spec("pm"):
    lay_out_launcher()
else:
    lay_out_wrapper()
list_tools()
