"""Daemon CPU for one tool call on each transport, and for a run that has 200 tools.

    scripts/bench tools

The model is scripted, so no HTTP is counted. Calls come one at a time, and share no wake-up. A
call's cost is that of a run with CALLS of them, less that of a run whose calls name no tool, so it
covers checking the arguments, the transport and checking the result. The cases take turns, and each
figure is the median of its rounds. Exits with 1 if a reflected call costs over twice a ToolService
call.
"""

import contextlib
import dataclasses
import json
import queue
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from tests.bench.process import BenchError, cpu_ms
from tests.e2e.tools import mcp_server
from tests.e2e.tools.depot import Depot
from tests.support import Daemon, Run, ToolServer, obj, pb

CALLS = 20
ROUNDS = 7
CRATE = {"serial": "0", "label": "tea", "packed": "1970-01-02T00:00:00Z"}
LABEL = obj(label="string")


@dataclasses.dataclass
class Case:
    sources: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    # What the model calls, if anything.
    tool: str = ""
    arguments: dict[str, Any] = dataclasses.field(default_factory=lambda: {"label": "tea"})
    # The tools that the caller declares. Such a case uses Converse.
    declared: list[Any] = dataclasses.field(default_factory=list)
    runs: int = 20

    def script(self) -> list[dict[str, Any]]:
        calls = [{"name": self.tool, "arguments": self.arguments}] * CALLS
        return [{"tool_calls": calls}] * bool(self.tool) + [{"text": "Done."}]

    def run(self, daemon: Daemon, agent: str) -> None:
        request = pb.RunRequest(agent_id=agent, prompt="Go.", context={"tenant": "acme"})
        if self.declared:
            run = self._converse(daemon, request)
        else:
            run = Run.of_stream(daemon.agents.StreamRun(request))
        good = [result for result in run.of("tool_result") if not result.HasField("error")]
        if run.response.text != "Done." or len(good) != CALLS * (self.tool not in ("", "none")):
            raise BenchError(f"a run went wrong: {run.events[-4:]}")

    def _converse(self, daemon: Daemon, request: Any) -> Run:
        inputs: queue.Queue[Any] = queue.Queue()
        inputs.put(pb.ConverseRequest(start={"run": request, "tools": self.declared}))

        def serve(event: Any) -> None:
            if event.HasField("tool_request"):
                result = {"call_id": event.tool_request.call.id, "result_json": json.dumps(CRATE)}
                inputs.put(pb.ConverseRequest(tool_result=result))

        run = Run.of_stream(daemon.agents.Converse(iter(inputs.get, None)), serve)
        inputs.put(None)
        return run


def call_cases(stack: contextlib.ExitStack) -> dict[str, Case]:
    service = stack.enter_context(ToolServer())
    service.add("Find", lambda label: CRATE, LABEL)
    depot = stack.enter_context(Depot()).start()
    bound = depot.source({"method": "Ship", "bind": {"tenant_id": "tenant"}})
    http = stack.enter_context(mcp_server.HttpServer())
    answer = {"text": json.dumps(mcp_server.structured(CRATE))}
    stdio = {"mcp": {"command": [sys.executable, mcp_server.__file__]}}
    declared = [pb.Tool(name="Find", input_schema_json=json.dumps(LABEL))]
    return {
        "none": Case([service.source], "none"),
        "ToolService": Case([service.source], "Find"),
        "reflected": Case([depot.source("Find")], "Find"),
        "reflected, with a bound field": Case([bound], "Ship"),
        "Converse": Case(tool="Find", declared=declared),
        "MCP stdio": Case([stdio], "answer", answer),
        "MCP HTTP, a connection for each call": Case(
            [{"mcp": {"url": http.url}}], "answer", answer
        ),
        "exec": Case([{"exec": "cat", "name": "Find", "input_schema": LABEL}], "Find", runs=5),
    }


def declaration_cases(stack: contextlib.ExitStack) -> dict[str, Case]:
    """Schema work would grow with the number of properties."""
    cases = {}
    for count, width in ((1, 2), (200, 2), (200, 40)):
        server = stack.enter_context(ToolServer())
        for number in range(count):
            server.add(
                f"t{number}", schema=obj(**{f"p{number}_{i}": "string" for i in range(width)})
            )
        title = f"{count} with {width} properties"
        cases[f"ToolService, {title}"] = Case([server.source], runs=100)
        cases[f"Converse, {title}"] = Case(
            declared=list(server.ListTools(None, None).tools), runs=50
        )
    return dict(sorted(cases.items()))


def measure(cases: dict[str, Case]) -> dict[str, float]:
    """Microseconds of daemon CPU for one run of each case."""
    with tempfile.TemporaryDirectory() as folder:
        providers, agents = {}, {}
        for number, case in enumerate(cases.values()):
            name = f"case{number}"
            Path(folder, name).write_text(json.dumps(case.script()))
            providers[name] = {"kind": "scripted", "script": name}
            agents[name] = {"provider": name, "model": "script", "max_parallel_tools": 1}
            agents[name]["tools"] = case.sources
        daemon = Daemon({"providers": providers, "agents": agents, "workers": 1}, folder)
        samples: dict[str, list[float]] = {title: [] for title in cases}
        with contextlib.ExitStack() as stack:
            stack.callback(daemon.stop)
            for _ in range(1 + ROUNDS):
                for agent, (title, case) in zip(agents, cases.items(), strict=True):
                    before = cpu_ms(daemon.process.pid)
                    for _ in range(case.runs):
                        case.run(daemon, agent)
                    samples[title].append((cpu_ms(daemon.process.pid) - before) * 1000 / case.runs)
    # The first round connects and compiles.
    return {title: statistics.median(costs[1:]) for title, costs in samples.items()}


def print_table(heading: str, unit: str, costs: dict[str, float]) -> None:
    print(f"| {heading} | {unit} |\n| --- | --- |")
    print(*(f"| {title} | {cost:.0f} |" for title, cost in costs.items()), "", sep="\n")


def main() -> int:
    with contextlib.ExitStack() as stack:
        runs = measure(call_cases(stack))
        floor = runs.pop("none")
        calls = {title: (cost - floor) / CALLS for title, cost in runs.items()}
        print_table("Transport", "µs of CPU for a call", calls)
        print_table("Tools", "µs of CPU for a run", measure(declaration_cases(stack)))
    ratio = (
        max(cost for title, cost in calls.items() if "reflected" in title) / calls["ToolService"]
    )
    print(f"A reflected call costs at most {ratio:.2f} times a ToolService call; the limit is 2.")
    return int(ratio > 2)


sys.exit(main())
