"""Runs schemas and values through round_trip.cc."""

import json
import subprocess

from tests.support import BUILD, dialects

CHECKS = {
    "openai": dialects.check_openai,
    "anthropic": lambda s: dialects.check_object_root(s) + dialects.check_anthropic(s),
    "gemini": lambda s: dialects.check_object_root(s) + dialects.check_gemini(s),
    "loose": lambda s: dialects.check_openai_loose(s) + dialects.check_gemini(s, enforced=False),
}


def adapt(cases):
    """Takes (schema, values) by name. The result leaves out schemas that do not compile."""
    lines = [json.dumps({"schema": schema, "values": values}) for schema, values in cases.values()]
    output = subprocess.run(
        [BUILD / "bin/shape_round_trip"],
        input="\n".join(lines).encode(),
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    results = zip(cases, map(json.loads, output.splitlines()), strict=True)
    return {name: result for name, result in results if result}


def expressed(adapted, dialect):
    return {name: r[dialect] for name, r in adapted.items() if "obstacle" not in r[dialect]}


def rejections(adapted, dialect):
    problems = {n: CHECKS[dialect](r["schema"]) for n, r in expressed(adapted, dialect).items()}
    return {name: found for name, found in problems.items() if found}


def failed_trips(adapted, dialect):
    trips = [(n, trip) for n, r in expressed(adapted, dialect).items() for trip in r["trips"]]
    ran = [(name, trip) for name, trip in trips if trip != "skipped"]
    print(f"{dialect}: {len(ran)} of {len(trips)} values are valid and declared")
    assert len(ran) > len(trips) / 2
    return [(name, trip) for name, trip in ran if trip != "restored"]
