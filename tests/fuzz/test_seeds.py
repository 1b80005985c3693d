"""Keeps the fuzz targets working between runs of scripts/fuzz."""

import subprocess

from tests.fuzz.seeds import write_seeds
from tests.support import BUILD, clean_env


def test_every_target_has_seeds_that_keep_its_properties(tmp_path):
    def fuzz(*files, **env):
        done = subprocess.run(
            [BUILD / "bin/fuzz", *files], env=clean_env(tmp_path, env), capture_output=True
        )
        assert done.returncode == 0, (done.stdout.splitlines()[-1:], done.stderr)
        return done.stdout.decode().splitlines()

    write_seeds(tmp_path)

    assert fuzz() == sorted(folder.name for folder in tmp_path.iterdir())
    for folder in tmp_path.iterdir():
        assert fuzz(*folder.iterdir(), TENON_FUZZ_TARGET=folder.name)
