"""Builds the wheel, and installs it into an empty virtual environment."""

import functools
import sys
from pathlib import Path

from tests.clients.projects import project, sh
from tests.support import ROOT

VARIANTS = ["blocking", "asyncio"]


def pip(*args, cwd):
    return sh(sys.executable, "-m", "pip", "--disable-pip-version-check", *args, cwd=cwd)


def install_into(folder, *requirements):
    sh(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
    pip("--python", "venv", "install", *requirements, cwd=folder)


def build(folder):
    pip("wheel", "--no-deps", ROOT / "clients/python", cwd=folder)
    install_into(folder, *folder.glob("*.whl"), "email-validator")


@functools.cache
def python():
    return project("python", ["clients/python"], build) / "venv/bin/python"


def command():
    return [python(), Path(__file__).with_name("scenario.py")]
