"""Starts Tenon or a peer, and puts load on it.

Each has a loader: the peer itself, or driver/ for Tenon. A loader takes the path of a Plan, prints
`{}` when it is ready, and answers each line of standard input with one line:

    {"model", "runs", "seconds", "concurrency"}
        Starts runs until it has started `runs` and `seconds` have passed, checks each output, and
        answers {"latencies_ms", "tool_calls", "error"}.
    "collect"
        Collects garbage, even during a load, and answers {}.
"""

import contextlib
import dataclasses
import functools
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tests.bench.plan import HERE, Plan
from tests.bench.process import BenchError, Process

Result = dict[str, Any]


@dataclasses.dataclass
class Contender:
    plan: Plan
    loader: Process
    # The process whose cost is reported, and the time.monotonic() at which it was started.
    measured: Process
    started: float

    def begin(self, concurrency: int, runs: int = 0, seconds: float = 0, **more: object) -> None:
        runs = max(runs, concurrency)
        command = {"model": self.plan.models[0], "runs": runs, "seconds": seconds}
        self.loader.send(command | {"concurrency": concurrency} | more)

    def finish(self) -> Result:
        result = self.loader.receive()
        calls = len(result["latencies_ms"]) * self.plan.calls_per_run
        if result["error"]:
            raise BenchError(result["error"])
        if result["tool_calls"] != calls:
            raise BenchError(f"{result['tool_calls']} tool calls ran, not {calls}")
        return result

    def load(self, concurrency: int, **options: Any) -> Result:
        self.begin(concurrency, **options)
        return self.finish()

    def settled_kb(self) -> int:
        if answer := self.loader.ask("collect"):
            raise BenchError(answer["error"] or "the runs ended too soon")
        return self.measured.resident_kb()


@contextlib.contextmanager
def peer(command: list[object], plan: Plan, folder: Path) -> Iterator[Contender]:
    trust = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"] if plan.ca_file else []
    path, started = plan.write(folder), time.monotonic()
    with Process(*command, path, env=dict.fromkeys(trust, plan.ca_file)) as process:
        process.receive()
        yield Contender(plan, process, process, started)


def tenon_config(plan: Plan, tools_address: str) -> dict[str, Any]:
    provider = {
        "kind": plan.kind,
        "base_url": plan.base_url,
        "api_key_env": "MOCK_API_KEY",
        # As on OpenAI's own host, so that the requests equal the peers'.
        "models": [{"native_output": True, "native_output_with_tools": True}],
    } | ({"ca_file": plan.ca_file} if plan.ca_file else {})
    if plan.kind == "anthropic/bedrock":
        provider["region"] = "us-east-1"
    if plan.script:
        provider = {"kind": plan.kind, "script": plan.script}
    agent = {"provider": "mock", "instructions": plan.instructions, "output_schema": plan.schema}
    if plan.tools:
        agent["tools"] = [{"grpc": tools_address}]
    if plan.max_repairs:
        agent["retries"] = {"max_attempts": plan.max_repairs + 1}
    agents = {model: agent | {"model": model} for model in plan.models}
    optional = {"store": plan.store, "workers": plan.workers}
    return {"providers": {"mock": provider}, "agents": agents} | {
        key: value for key, value in optional.items() if value
    }


def wait_until_listening(daemon: Process) -> None:
    log = ""
    while "listening on" not in log:
        line = daemon.child.stderr.readline()
        if not line:
            raise BenchError(f"tenon did not start:\n{log}")
        log += line
    # A full pipe would block the daemon.
    threading.Thread(target=daemon.child.stderr.read, daemon=True).start()


@contextlib.contextmanager
def tenon(plan: Plan, folder: Path) -> Iterator[Contender]:
    programs = Path(os.environ["TENON_BUILD"], "bin")
    address, tools_address = f"unix:{folder}/tenon.sock", f"unix:{folder}/tools.sock"
    config = folder / "tenon.yaml"
    config.write_text(json.dumps(tenon_config(plan, tools_address)))
    serve = [programs / "tenon", "serve", "-c", config, "--listen", address]
    env = {"HOME": str(folder), "MOCK_API_KEY": "mock"}

    with Process(programs / "bench_driver", plan.write(folder), address, tools_address) as driver:
        driver.receive()
        started = time.monotonic()
        with Process(*serve, env=env, stderr=subprocess.PIPE) as daemon:
            wait_until_listening(daemon)
            yield Contender(plan, driver, daemon, started)


def floor(plan: Plan, folder: Path) -> contextlib.AbstractContextManager[Contender]:
    program = Path(os.environ["TENON_BUILD"], "bin/bench_floor")
    return peer([program], dataclasses.replace(plan, calls_per_run=0), folder)


Start = Callable[[Plan, Path], contextlib.AbstractContextManager[Contender]]


def node(name: str) -> Start:
    return functools.partial(peer, ["node", "--expose-gc", HERE / "peers" / f"{name}.mjs"])


CONTENDERS: dict[str, Start] = {
    "tenon": tenon,
    "openai_agents": node("openai_agents"),
    "vercel_ai": node("vercel_ai"),
    "pydantic_ai": functools.partial(peer, [sys.executable, HERE / "peers/pydantic_agent.py"]),
    "bare_node": node("bare_node"),
    "floor": floor,
}
