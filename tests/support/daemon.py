"""Runs the `tenon` binary: as a daemon with gRPC stubs, or as one command."""

import dataclasses
import json
import os
import subprocess
import tempfile
import threading
from pathlib import Path

import grpc
from grpc_status import rpc_status

from tests.support.needs import TENON
from tests.support.protos import pb
from tests.support.providers.server import API_KEY, API_KEY_ENV
from tests.support.waiting import PATIENCE, Record

_READY = "tenon: listening on "
_LAST_EVENTS = {"response", "interaction", "blocked", "error"}
_INHERITED = ("PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS", "LLVM_PROFILE_FILE")


def clean_env(home, extra=None):
    """An environment with no real key, proxy or state. All that Tenon keeps goes under `home`."""
    env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    env |= {"HOME": str(home), "XDG_RUNTIME_DIR": str(home), "XDG_STATE_HOME": f"{home}/state"}
    return env | {"LANG": "C.UTF-8", API_KEY_ENV: API_KEY} | (extra or {})


def write_config(config, folder):
    """Writes a dict or YAML text as a config file, and returns its path."""
    if not isinstance(config, str):
        config = json.dumps(config, indent=1, ensure_ascii=False)
    path = Path(folder, "tenon.yaml")
    path.write_text(config)
    return path


def run_cli(*args, cwd, stdin="", env=None):
    """Runs `tenon ARGS` and returns the CompletedProcess. A crash fails the test."""
    done = subprocess.run(
        [TENON, *map(str, args)],
        cwd=cwd,
        env=clean_env(cwd, env),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode >= 0, f"tenon died of signal {-done.returncode}:\n{done.stderr}"
    return done


def run_error(failure):
    """The RunError in a failed call's rich-status trailer, or None."""
    status, error = rpc_status.from_call(failure), pb.RunError()
    return error if status and any(detail.Unpack(error) for detail in status.details) else None


@dataclasses.dataclass
class Run:
    """How one call ended, and the events that it sent."""

    events: list = dataclasses.field(default_factory=list)
    # The unary call's reply, or the stream's last event.
    outcome: object = None
    code: grpc.StatusCode = grpc.StatusCode.OK
    details: str = ""
    # The RunError from the trailer.
    error: object = None

    @classmethod
    def of_call(cls, method, request, **options):
        try:
            return cls(outcome=method(request, **options))
        except grpc.RpcError as failure:
            return cls(code=failure.code(), details=failure.details(), error=run_error(failure))

    @classmethod
    def of_stream(cls, stream, on_event=None, after=0):
        """Reads a stream of RunEvents to its end, and checks what holds for every stream.

        `after` is the sequence before the first event's, or None if that is not known.
        """
        run = cls()
        try:
            for event in stream:
                run.events.append(event)
                run.outcome = event
                if on_event:
                    on_event(event)
        except grpc.RpcError as failure:
            run.code, run.details, run.error = failure.code(), failure.details(), run_error(failure)
        sequences = [event.sequence for event in run.events]
        first = sequences[0] if after is None else after + 1
        assert sequences == list(range(first, first + len(sequences)))
        # Only a stored run's events have the pauses that were resumed.
        ends = _LAST_EVENTS if after == 0 else _LAST_EVENTS - {"interaction"}
        assert not ends & set(run.kinds[:-1]), run.kinds
        if run.error:
            assert run.kinds[-1:] == ["error"], f"no error event came before {run.details!r}"
        elif run.code == grpc.StatusCode.OK:
            assert run.kinds[-1] in _LAST_EVENTS - {"error"}
        return run

    @property
    def kinds(self):
        return [event.WhichOneof("event") for event in self.events]

    def of(self, kind):
        """The payloads of the events of one kind."""
        return [getattr(event, kind) for event in self.events if event.HasField(kind)]

    @property
    def response(self):
        assert self.code == grpc.StatusCode.OK, f"{self.details}\n{self.error}"
        assert self.outcome.HasField("response"), self.outcome
        return self.outcome.response

    @property
    def output(self):
        return json.loads(self.response.output_json)

    def failed(self, kind, code="FAILED_PRECONDITION"):
        """Checks that the run failed with ERROR_KIND_<kind> and this status. Returns the error."""
        assert self.error, self.outcome or self.details
        found = pb.ErrorKind.Name(self.error.kind), self.code.name
        assert found == (f"ERROR_KIND_{kind}", code), self.error
        return self.error

    def mentions(self, text):
        """Whether any byte that the caller received spells `text`."""
        messages = [m for m in (*self.events, self.outcome, self.error) if m]
        return text in self.details or any(text.encode() in m.SerializeToString() for m in messages)

    @property
    def text(self):
        """Every text delta, joined."""
        return "".join(delta.text for delta in self.of("text_delta"))


class Daemon:
    """`tenon serve`. Use it in `with`: it must still be running at the end, and stop cleanly.

    `agents`, `completions` and `schemas` are gRPC stubs; `channel` serves for any other.
    """

    def __init__(self, config, folder, env=None, listen=None, args=()):
        # Socket paths are short, so this is not under pytest's folder.
        self._home = tempfile.TemporaryDirectory(prefix="tenon-")
        self.config = write_config(config, folder)
        listen = listen or f"unix:{self._home.name}/tenon.sock"
        self.process = subprocess.Popen(
            [TENON, "serve", "-c", self.config, "--listen", listen, *args],
            cwd=self._home.name,
            env=clean_env(self._home.name, env),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )
        self._lines = Record()
        self._stopped = False
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()
        try:
            self.address = self.wait_for_log(_READY).partition(_READY)[2].strip()
        except BaseException:
            self.kill()
            raise
        self.channel = grpc.insecure_channel(
            self.address, [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
        )
        self.schemas = pb.SchemaServiceStub(self.channel)

    @property
    def agents(self):
        return pb.AgentServiceStub(self.channel)

    @property
    def completions(self):
        return pb.CompletionServiceStub(self.channel)

    @property
    def conversations(self):
        return pb.ConversationServiceStub(self.channel)

    def run(self, prompt="Hello.", timeout=PATIENCE, metadata=None, **fields):
        """AgentService.Run. The fields are RunRequest's."""
        request = pb.RunRequest(prompt=prompt, **fields)
        return Run.of_call(self.agents.Run, request, timeout=timeout, metadata=metadata)

    def start(self, prompt="Hello.", timeout=PATIENCE, metadata=None, **fields):
        """AgentService.StreamRun, not yet read: iterate over it, or cancel it."""
        request = pb.RunRequest(prompt=prompt, **fields)
        return self.agents.StreamRun(request, timeout=timeout, metadata=metadata)

    def stream(self, prompt="Hello.", on_event=None, after=0, **fields):
        """AgentService.StreamRun, read to its end."""
        return Run.of_stream(self.start(prompt, **fields), on_event, after)

    def watch(self, run_id, after=None, on_event=None):
        """AgentService.WatchRun, read to its end."""
        request = pb.WatchRunRequest(run_id=run_id, after_sequence=after)
        return Run.of_stream(self.agents.WatchRun(request, timeout=PATIENCE), on_event, after)

    @property
    def log(self):
        """Standard error so far; all of it after `stop`."""
        return "".join(self._lines)

    def wait_for_log(self, text, count=1):
        """Returns line number `count`, from 1, of those on standard error that contain `text`."""

        def found():
            return [line for line in self._lines if text in line][count - 1 :]

        self._lines.wait_until(lambda: found() or "" in self._lines)
        assert found(), f"tenon ended without printing {text!r}:\n{self.log}"
        return found()[0]

    def stop(self):
        """Sends SIGTERM, and expects exit status 0."""
        if self._stopped:
            return
        self.channel.close()
        self.process.terminate()
        try:
            status = self.process.wait(PATIENCE)
        finally:
            self.kill()
        assert status == 0, f"tenon ended with status {status}:\n{self.log}"

    def kill(self):
        """Ends the daemon as a crash would. The test does not fail for it."""
        self._stopped = True
        self.process.kill()
        self.process.wait()
        self._reader.join(5)  # A child of the daemon may keep the pipe open.
        self._home.cleanup()

    def _read_log(self):
        with self.process.stderr as lines:
            for line in lines:
                self._lines.append(line)
        self._lines.append("")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.channel.close()
        print(self.log[-4000:])  # pytest shows it if the test failed.
