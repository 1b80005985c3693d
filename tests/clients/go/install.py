"""Adds the client to an empty Go module, by path as docs/clients-go.md says."""

import functools
import shutil

from tests.clients.projects import copy_sources, project, sh, toolchain
from tests.support import ROOT

CLIENT = "clients/go"
MODULE = "tenon.invalid/tenon"


def go(*args, cwd, env=None):
    return sh(toolchain("go", "go"), *args, cwd=cwd, env=env)


def build_with(folder, replacement, env=None):
    """Makes `folder` a module, and builds its program as ./main."""
    go("mod", "init", "app", cwd=folder)
    go("mod", "edit", f"-replace={MODULE}={replacement}", cwd=folder)
    go("mod", "tidy", cwd=folder, env=env)
    go("build", "-o", "main", ".", cwd=folder, env=env)


def built(name, inputs, write):
    """The command of the program that `write(path)` saves, which depends on those files."""

    def build(folder):
        copy_sources(folder / "tenon", CLIENT)
        write(folder / "main.go")
        build_with(folder, f"./tenon/{CLIENT}")

    return [str(project(f"go-{name}", [CLIENT, *inputs], build) / "main")]


@functools.cache
def command(name="scenario", parent="tests/clients/go"):
    source = f"{parent}/{name}/main.go"
    return built(name, [source], lambda path: shutil.copy(ROOT / source, path))
