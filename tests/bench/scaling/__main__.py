"""Measures two workers against one, and three replicas on one PostgreSQL against one."""

import contextlib
import dataclasses
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tests.bench.contenders import tenon
from tests.bench.plan import HERE, Plan
from tests.bench.process import Process, cpu_ms
from tests.support.postgres import Postgres

SECONDS = 2
TRIALS = 3


@dataclasses.dataclass
class Cost:
    runs_per_second: float
    daemon_ms: float
    server_ms: float


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="tenon-") as folder:
        yield Path(folder)


def measure(plan: Plan, replicas: int, concurrency: int, server_ms: Callable[[], float]) -> Cost:
    with contextlib.ExitStack() as stack:
        daemons = [
            stack.enter_context(tenon(plan, stack.enter_context(scratch())))
            for _ in range(replicas)
        ]

        def load() -> int:
            for daemon in daemons:
                daemon.begin(concurrency // replicas, seconds=SECONDS)
            return sum(len(daemon.finish()["latencies_ms"]) for daemon in daemons)

        def clocks() -> tuple[float, ...]:
            return time.monotonic(), sum(each.measured.cpu_ms() for each in daemons), server_ms()

        load()
        before, runs, after = clocks(), load(), clocks()
    seconds, daemon, server = (end - start for start, end in zip(before, after, strict=True))
    return Cost(runs / seconds, daemon / runs, server / runs)


def report(title: str, trial: Callable[[], Cost]) -> None:
    trials = [dataclasses.astuple(trial()) for _ in range(TRIALS)]
    cost = Cost(*map(statistics.median, zip(*trials, strict=True)))
    server = f"{cost.server_ms:.2f}" if cost.server_ms else ""
    print(
        f"| {title} | {cost.runs_per_second:,.0f} | {cost.daemon_ms:.2f} | {server} |", flush=True
    )


def workers(count: int, repairs: int) -> Cost:
    """The mock would take one of two cores, so a scripted provider plays `large`."""
    with scratch() as folder:
        plan = Plan.of("large", "scripted", "", "")
        plan.script, plan.workers = str(folder / "replies.json"), count
        plan.max_repairs = repairs
        unclosed = plan.expected_json[:-1]
        Path(plan.script).write_text(json.dumps([unclosed] * repairs + [plan.expected_json]))
        return measure(plan, 1, 16, lambda: 0)


def replicas(count: int) -> Cost:
    with Process("node", HERE / "mock_provider.mjs") as mock, Postgres() as postgres:
        plan = Plan.of("support", "openai/chat", f"http://127.0.0.1:{mock.receive()}/v1", "")
        plan.store = postgres.new_database()
        others = "SELECT pid FROM pg_stat_activity WHERE pid != pg_backend_pid()"
        others += " AND backend_type != 'autovacuum worker'"

        def server_ms() -> float:
            return sum(cpu_ms(int(pid)) for pid in postgres.sql(plan.store, others).split())

        return measure(plan, count, 48, server_ms)


print("| | Runs a second | Daemons' CPU ms for a run | PostgreSQL's |\n| --- | --- | --- | --- |")
report("One worker", lambda: workers(1, 0))
report("Two workers", lambda: workers(2, 0))
report("One worker, nine repairs", lambda: workers(1, 9))
report("Two workers, nine repairs", lambda: workers(2, 9))
report("One replica", lambda: replicas(1))
report("Three replicas", lambda: replicas(3))
