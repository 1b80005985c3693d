"""What is measured. Every figure is a cost: less is better."""

import contextlib
import dataclasses
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tests.bench.contenders import Contender, Start
from tests.bench.plan import HERE, Plan
from tests.bench.process import BenchError, Process


@dataclasses.dataclass
class Trial:
    """A fresh contender and a fresh mock."""

    contender: Contender
    mock: Process
    concurrency: int
    # How long to warm up, and then to measure.
    seconds: float

    def load(self, **options: object) -> dict:
        return self.contender.load(self.concurrency, seconds=self.seconds, **options)


def cpu_per_run(trial: Trial) -> float:
    trial.load()
    before = trial.contender.measured.cpu_ms()
    runs = len(trial.load()["latencies_ms"])
    return (trial.contender.measured.cpu_ms() - before) / runs


def cpu_per_megabyte(trial: Trial) -> float:
    return cpu_per_run(trial) / trial.mock.ask("reply_bytes") * 1e6


def median_latency(trial: Trial) -> float:
    trial.load()
    return statistics.median(trial.load()["latencies_ms"])


def memory_per_held_run(trial: Trial) -> float:
    contender = trial.contender
    # A narrow warm-up leaves no large heap for the held runs to reuse.
    contender.load(1, runs=20)
    before = contender.settled_kb()
    contender.begin(trial.concurrency, model="hold")
    deadline = time.monotonic() + 100
    while (held := trial.mock.ask("held")) < trial.concurrency:
        if time.monotonic() > deadline:
            raise BenchError(f"only {held} runs reached the provider in 100 s")
        time.sleep(0.2)
    growth = contender.settled_kb() - before
    trial.mock.ask("release")
    contender.finish()
    return growth / trial.concurrency


def idle_memory(trial: Trial) -> float:
    resident = trial.contender.settled_kb()
    trial.contender.load(1)
    return resident / 1024


def start_to_first_result(trial: Trial) -> float:
    trial.contender.load(1)
    return (time.monotonic() - trial.contender.started) * 1000


def end_to_response_p99(trial: Trial) -> float:
    """From the mock's last write to the caller's last event, so validation and gRPC count too."""
    trial.load()
    finished = trial.load(numbered=True)["finished_at"]
    ends = trial.mock.ask("ends")
    delays = [(when - ends[str(number)]) * 1000 for number, when in enumerate(finished)]
    return statistics.quantiles(delays, n=100, method="inclusive")[98]


@dataclasses.dataclass
class Scenario:
    title: str
    measure: Callable[[Trial], float]
    workload: str = "support"
    concurrency: int = 1
    # Between the mock's chunks.
    delay_ms: int = 0
    tls: bool = False
    # How many times less than the OpenAI Agents SDK Tenon aims for.
    target: float | None = None
    tenon_only: bool = False
    kind: str = "openai/chat"
    durable: bool = False

    def suits(self, contender: str) -> bool:
        if contender == "floor" and (self.tls or self.measure not in (cpu_per_run, median_latency)):
            return False
        return contender == "tenon" or not self.tenon_only

    def run(self, start: Start, seconds: float) -> float:
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tenon-")))
            pem = make_certificate(folder) if self.tls else ""
            flags = [f"--delay-ms={self.delay_ms}", f"--tls={pem}"]
            mock = stack.enter_context(Process("node", HERE / "mock_provider.mjs", *flags))
            url = f"{'https' if self.tls else 'http'}://127.0.0.1:{mock.receive()}/v1"
            plan = Plan.of(self.workload, self.kind, url, pem)
            if self.durable:
                plan.store = os.environ.get("TENON_BENCH_STORE", "sqlite:state.db")
            contender = stack.enter_context(start(plan, folder))
            # A paced run takes seconds, and a JIT compiler needs hundreds of runs.
            seconds *= 3 if self.delay_ms else 1
            figure = self.measure(Trial(contender, mock, self.concurrency, seconds))
            is_tenon = contender.measured is not contender.loader
            if self.tls and is_tenon and mock.ask("versions") != ["2.0"]:
                raise BenchError("Tenon did not use HTTP/2")
            return figure


def make_certificate(folder: Path) -> str:
    pem = str(folder / "mock.pem")
    command = "openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=mock"
    more = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
    subprocess.run(command.split() + more, check=True, capture_output=True)
    return pem


PACED = {"concurrency": 50, "delay_ms": 10}

SCENARIOS = {
    "paced": Scenario(
        "CPU ms per run: support, a chunk every 10 ms, 50 at once", cpu_per_run, target=15, **PACED
    ),
    "support": Scenario(
        "CPU ms per run: support, no delay, 32 at once", cpu_per_run, concurrency=32, target=8
    ),
    "durable": Scenario(
        "CPU ms per run: the same, durable",
        cpu_per_run,
        concurrency=32,
        tenon_only=True,
        durable=True,
    ),
    "large": Scenario("CPU ms per run: large, 4 at once", cpu_per_run, "large", 4, target=15),
    "repair": Scenario("CPU ms per run: repair, 32 at once", cpu_per_run, "repair", 32),
    "tls-paced": Scenario(
        "CPU ms per run: support over TLS, a chunk every 10 ms", cpu_per_run, tls=True, **PACED
    ),
    "tls": Scenario(
        "CPU ms per run: support over TLS, no delay", cpu_per_run, concurrency=32, tls=True
    ),
    "hold": Scenario("KB per held run, 2,000 at once", memory_per_held_run, "hold", 2000, target=2),
    "idle": Scenario("Idle memory, MB", idle_memory, target=4),
    "start": Scenario("Start to first result, ms", start_to_first_result, target=10),
    "latency": Scenario("Median latency, one run at a time, ms", median_latency, target=2),
    "notice": Scenario(
        "End of the reply to the response, p99 ms", end_to_response_p99, tenon_only=True, **PACED
    ),
}
SCENARIOS |= {
    kind: Scenario(
        f"CPU ms per streamed MB: {kind}", cpu_per_megabyte, "large", 4, tenon_only=True, kind=kind
    )
    for kind in ["openai/chat", "openai", "anthropic", "anthropic/bedrock", "gemini"]
}
