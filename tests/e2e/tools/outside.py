"""Installs and starts servers that others wrote."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from tests.support import clean_env, need_program
from tests.support.needs import skip_or_fail

HERE = Path(__file__).parent
TOOLS = Path(os.environ.get("TENON_TOOLS", Path.home() / ".cache/tenon"))


def install(folder, program, *args):
    """Runs an installer once in a copy of go/ or node/, outside the checkout. Returns the copy."""
    files = sorted((HERE / folder).iterdir())
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    copy = TOOLS / "servers" / f"{folder}-{digest[:12]}"
    if not (copy / "installed").exists():
        command = [need_program(program), *args]
        shutil.copytree(HERE / folder, copy, dirs_exist_ok=True)
        done = subprocess.run(command, cwd=copy, capture_output=True, text=True)
        if done.returncode:
            skip_or_fail(f"{program} cannot install {folder}/: {done.stderr[-300:]}")
        (copy / "installed").touch()
    return copy


def start(cleanup, folder, command, ready, env=None):
    """Starts a server until `cleanup`, and returns its first line of output that has `ready`."""
    process = cleanup.enter_context(
        subprocess.Popen(
            command, cwd=folder, env=clean_env(folder, env), stdout=subprocess.PIPE, text=True
        )
    )
    cleanup.callback(process.kill)
    return next(line.strip() for line in process.stdout if ready in line)
