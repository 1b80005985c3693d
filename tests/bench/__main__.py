"""Runs Tenon and its peers in turn against one mock, and prints medians and ratios."""

import argparse
import itertools
import json
import resource
import sys
from pathlib import Path

from tests.bench.contenders import CONTENDERS
from tests.bench.process import BenchError
from tests.bench.report import Figures, number, table
from tests.bench.scenarios import SCENARIOS


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="scenarios:\n" + "\n".join(f"  {n:18} {s.title}" for n, s in SCENARIOS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    peers = [name for name in CONTENDERS if name != "tenon"]
    add = parser.add_argument
    add("-s", "--scenarios", nargs="+", choices=SCENARIOS, metavar="NAME", help="default: all")
    add("-p", "--peers", nargs="*", choices=peers, help="default: all; no name: Tenon alone")
    add("--repeats", type=int, help="trials for each figure; default 3")
    add("--seconds", type=float, help="how long a trial warms up, and then measures; default 4")
    add("--quick", action="store_true", help="short for --repeats 1 --seconds 1 -p openai_agents")
    add("--json", type=Path, metavar="FILE", help="also write every trial's figure here")
    parser.set_defaults(scenarios=list(SCENARIOS), peers=peers, repeats=3, seconds=4)
    if parser.parse_args().quick:
        parser.set_defaults(peers=["openai_agents"], repeats=1, seconds=1)
    return parser.parse_args()


def main() -> int:
    flags = parse_flags()
    # Each held run has a socket.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    contenders = ["tenon", *flags.peers]
    figures: Figures = {name: {who: [] for who in contenders} for name in flags.scenarios}
    failed = False
    # Contenders take turns, so that a change in the machine's speed reaches all of them.
    for name, _, who in itertools.product(figures, range(flags.repeats), contenders):
        if not SCENARIOS[name].suits(who):
            continue
        print(f"{name:18} {who:14}", end=" ", file=sys.stderr, flush=True)
        try:
            figures[name][who].append(SCENARIOS[name].run(CONTENDERS[who], flags.seconds))
            print(number(figures[name][who][-1]), file=sys.stderr)
        except BenchError as error:
            print(f"failed: {error}", file=sys.stderr)
            failed = True

    print(table(figures, contenders))
    if flags.json:
        flags.json.write_text(json.dumps(figures, indent=1))
    return int(failed)


sys.exit(main())
