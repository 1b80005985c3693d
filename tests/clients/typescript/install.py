"""Packs the client with npm, and installs it into an empty project."""

import functools
import json
import shutil
from pathlib import Path

from tests.clients.projects import copy_sources, project, sh, toolchain
from tests.support import ROOT

CLIENT = "clients/typescript"
PINNED = json.loads((ROOT / CLIENT / "package.json").read_text())["devDependencies"]


def npm(*args, cwd):
    return sh(toolchain("npm", "nodejs=24"), *args, "--no-audit", "--no-fund", cwd=cwd)


def install_into(folder, *packages):
    (folder / "package.json").write_text('{"type": "module"}')
    npm("install", *packages, cwd=folder)


def build(folder):
    source = folder / "source"
    copy_sources(source, CLIENT)
    npm("ci", "--ignore-scripts", cwd=source / CLIENT)
    npm("pack", "--pack-destination", folder, cwd=source / CLIENT)
    shutil.rmtree(source)
    others = [f"{name}@{PINNED[name]}" for name in ("zod", "typescript", "@types/node")]
    install_into(folder, *folder.glob("*.tgz"), *others)


@functools.cache
def installed():
    return project("typescript", [CLIENT], build)


def node(script):
    """The command that runs a copy of `script` in the project, where its imports are found."""
    return [toolchain("node", "nodejs=24"), shutil.copy(script, installed())]


def command():
    return node(Path(__file__).with_name("scenario.mjs"))
