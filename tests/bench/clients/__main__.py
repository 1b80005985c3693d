"""Caller CPU for one run, through each client and through its raw stubs. See README.md."""

import importlib
import json
import statistics
import sys
import tempfile
from pathlib import Path

from tests.bench.process import Process
from tests.support import Daemon

ROUNDS = 21
RUNS = 100
MOST_ADDED = 0.25
STOCK = {"name": "stock", "arguments": {"sku": "K7"}}
ANSWER = {
    "answer": "You were charged twice on March 3. I have refunded $49.00. " * 8,
    "actionsTaken": ["Looked up the account", "Listed its invoices", "Refunded inv_2207"],
    "needsHuman": False,
}
SCRIPTS = {
    "plain": [{"json": ANSWER}],
    "tools": [{"tool_calls": [STOCK, STOCK]}, {"tool_calls": [STOCK]}, {"json": ANSWER}],
}


def start_daemon(folder: str) -> Daemon:
    for work, script in SCRIPTS.items():
        Path(folder, f"{work}.json").write_text(json.dumps(script))
    providers = {work: {"kind": "scripted", "script": f"{work}.json"} for work in SCRIPTS}
    agents = {work: {"provider": work, "model": "any"} for work in SCRIPTS}
    return Daemon({"providers": providers, "agents": agents}, folder)


def cpu_per_run(program: Process, layer: str, work: str, runs: int) -> float:
    before = program.cpu_ms()
    program.ask({"layer": layer, "work": work, "runs": runs})
    return (program.cpu_ms() - before) / runs


def compare(name: str, program: Process, work: str, warm_up_runs: int) -> float:
    """Prints a row, and returns the share that the thin layer adds."""
    figures: dict[str, list[float]] = {"raw": [], "thin": []}
    for layer in figures:
        cpu_per_run(program, layer, work, warm_up_runs)
    for turn in range(ROUNDS):
        for layer in sorted(figures, reverse=turn % 2 == 1):
            figures[layer].append(cpu_per_run(program, layer, work, RUNS))
    raw, thin = map(statistics.median, figures.values())
    print(f"| {name} | {work} | {raw:.3f} | {thin:.3f} | {thin / raw - 1:+.0%} |", flush=True)
    return thin / raw - 1


def main() -> int:
    known = sorted(file.parent.name for file in Path(__file__).parent.glob("*/start.py"))
    if not set(sys.argv[1:]) <= set(known):
        sys.exit(f"usage: scripts/bench clients [{' | '.join(known)}]...")
    print("| Client | Run | Raw stubs, ms | Thin layer, ms | Added |\n" + "| --- " * 5 + "|")
    added = []
    with tempfile.TemporaryDirectory() as folder:
        daemon = start_daemon(folder)
        try:
            for language in sys.argv[1:] or known:
                start = importlib.import_module(f"tests.bench.clients.{language}.start")
                warm_up = getattr(start, "WARM_UP_RUNS", 300)
                for args in [[variant] for variant in getattr(start, "VARIANTS", [])] or [[]]:
                    name = " ".join([language, *args])
                    with Process(*start.command(), *args, daemon.address) as program:
                        added += [compare(name, program, work, warm_up) for work in SCRIPTS]
        finally:
            daemon.stop()
    return int(max(added) > MOST_ADDED)


sys.exit(main())
