"""Helpers for each language's install.py: toolchains, and empty projects outside the checkout."""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import ROOT, need_conda

TOOLS = Path(os.environ.get("TENON_TOOLS", Path.home() / ".cache/tenon"))


def toolchain(program, conda_package):
    """Puts `program` on PATH and returns its path.

    If it is missing the test is skipped, unless TENON_REQUIRE_ALL=1, which installs the package.
    """
    if not shutil.which(program):
        if os.environ.get("TENON_REQUIRE_ALL") != "1":
            pytest.skip(f"{program} is not installed")
        os.environ["PATH"] += os.pathsep + os.path.dirname(need_conda(conda_package, program))
    return shutil.which(program)


def sh(*command, cwd, env=None):
    """Runs a command that must succeed, and returns its standard output."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{command}:\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def sources(*paths):
    """The files under these paths of the checkout that git does not ignore."""
    names = sh("git", "ls-files", "-zco", "--exclude-standard", *paths, cwd=ROOT).split("\0")
    return sorted({Path(name) for name in names if (ROOT / name).is_file()})


def project(name, paths, build):
    """Returns a folder in which `build(folder)` has run since the files under `paths` changed."""
    digest = hashlib.sha256()
    for file in sources(*paths):
        digest.update(bytes(file) + (ROOT / file).read_bytes())
    # One for each checkout, so that the cache does not grow with every edit.
    folder = TOOLS / "clients" / f"{name}-{hashlib.sha256(bytes(ROOT)).hexdigest()[:8]}"
    stamp = folder / ".built"
    if not stamp.exists() or stamp.read_text() != digest.hexdigest():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        build(folder)
        stamp.write_text(digest.hexdigest())
    return folder


def copy_sources(folder, *paths):
    """Copies those files into `folder`, each under its path in the checkout."""
    for file in sources(*paths):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, folder / file)


def git_url(folder, *paths):
    """Makes `folder` a repository of those files as they are now, and returns its file:// URL."""
    copy_sources(folder, *paths)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in ["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Snapshot"]:
        sh("git", *step, cwd=folder)
    return folder.as_uri()


def examples(page, language):
    """The code blocks of one language in docs/PAGE."""
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S)
