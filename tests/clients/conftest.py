"""`client`: each language's scenario program. README.md gives its contract."""

import importlib
import json
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support import PATIENCE, clean_env
from tests.support.tls import Authority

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


@pytest.fixture
def guarded(serve, model, tmp_path):
    """guarded(**tls) starts a daemon with TLS, which wants the token in the file `token`.

    `ca.pem` in `tmp_path` signed `cert.pem`, whose key is `key.pem`.
    """
    certificate, key = Authority(tmp_path).issue()
    (tmp_path / "cert.pem").write_bytes(certificate)
    (tmp_path / "key.pem").write_bytes(key)
    (tmp_path / "token").write_text("token-0123456789abcdef\n")

    def start(**tls):
        tls |= {"cert_file": "cert.pem", "key_file": "key.pem"}
        access = {"tls": tls, "tokens": [{"file": "token"}]}
        return serve(model.config(max_turns=1) | access, listen="127.0.0.1:0")

    return start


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
