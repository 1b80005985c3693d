"""Where things are, and what a test does when an optional one is missing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENON_BUILD", ROOT / "build")).resolve()
TENON = BUILD / "bin" / "tenon"


def skip_or_fail(reason):
    """Skips the test visibly. With TENON_REQUIRE_ALL=1, as in CI, fails it instead."""
    if os.environ.get("TENON_REQUIRE_ALL") == "1":
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def need_corpus(*parts):
    """Returns a path inside the outside test data."""
    path = Path(os.environ.get("TENON_CORPUS", ROOT / "../shared/corpus"), *parts)
    if not path.exists():
        skip_or_fail(f"{path} is missing; set TENON_CORPUS")
    return path


def need_program(name):
    """Returns the path of a program on PATH."""
    return shutil.which(name) or skip_or_fail(f"{name} is not installed")


def need_conda(package, program=None):
    """Returns the path of a conda-forge program, installing `package` (NAME[=VERSION]) once."""
    program = program or package.partition("=")[0]
    script = 'source scripts/lib.sh && need_conda "$1" && command -v "$2"'
    done = subprocess.run(
        ["bash", "-c", script, "bash", package, program], cwd=ROOT, capture_output=True, text=True
    )
    if done.returncode:
        skip_or_fail(f"cannot install {package} from conda-forge: {done.stderr.strip()[-300:]}")
    return done.stdout.strip()
