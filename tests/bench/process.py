"""A child process that exchanges lines of JSON, and what it has cost."""

import ctypes
import json
import os
import re
import subprocess
import time
from pathlib import Path
from typing import Any, Self


class BenchError(Exception):
    """A figure would be wrong, so there is none."""


def cpu_ms(pid: int) -> float:
    """User and system time of all threads, as in /proc/PID/stat but not rounded to ticks."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise BenchError(f"process {pid} has ended")
    return time.clock_gettime(clock.value) * 1000


class Process:
    """Use it in `with`. It gets none of the user's keys, proxies or telemetry settings."""

    def __init__(self, *command: object, env: dict[str, str] | None = None, **options: Any) -> None:
        self.name = " ".join(Path(str(word)).name for word in command)
        self.child = subprocess.Popen(
            [str(word) for word in command],
            env={"PATH": os.environ["PATH"]} | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            **options,
        )

    def send(self, value: object) -> None:
        print(json.dumps(value), file=self.child.stdin, flush=True)

    def receive(self) -> Any:
        line = self.child.stdout.readline()
        if not line:
            raise BenchError(f"{self.name} ended with status {self.child.wait()}")
        return json.loads(line)

    def ask(self, value: object) -> Any:
        self.send(value)
        return self.receive()

    def cpu_ms(self) -> float:
        return cpu_ms(self.child.pid)

    def resident_kb(self) -> int:
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.child.kill()
        self.child.__exit__(None, None, None)
