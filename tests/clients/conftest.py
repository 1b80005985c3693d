"""`client`: each language's scenario program. README.md gives its contract."""

import importlib
import json
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support import PATIENCE, clean_env

HERE = Path(__file__).parent


def pytest_collection_modifyitems(items):
    for item in items:
        if HERE in item.path.parents:
            item.add_marker(pytest.mark.timeout(900))  # The first one installs a client.


def programs():
    for file in sorted(HERE.glob("*/install.py")):
        language = file.parent.name
        install = importlib.import_module(f"tests.clients.{language}.install")
        for variant in getattr(install, "VARIANTS", [None]):
            args = [variant] if variant else []
            yield pytest.param((install, args), id="-".join([language, *args]))


class Client:
    def __init__(self, process, home):
        self.process = process
        # The program's HOME and XDG_RUNTIME_DIR.
        self.home = home

    def send(self, **command):
        print(json.dumps(command), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, "the scenario program ended"
        return json.loads(line)

    def run(self, daemon, mode="run", **command):
        defaults = {"address": daemon.address, "timeout_ms": PATIENCE * 1000}
        prompt = {} if "resume" in command else {"prompt": "Hello."}
        return self.send(mode=mode, **(defaults | prompt | command))


@pytest.fixture(scope="module", params=programs())
def client(request):
    install, args = request.param
    command = [*install.command(), *args]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with (
        tempfile.TemporaryDirectory(prefix="tenon-") as home,
        subprocess.Popen(command, cwd=home, env=clean_env(home), **pipes) as process,
    ):
        yield Client(process, Path(home))
        process.stdin.close()
        try:
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
