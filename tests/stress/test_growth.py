"""Prints what a run costs at a usual size, and at ten and a hundred times that.

Time is never asserted on. Memory is: ten times the input may take at most twenty times as much.
"""

import asyncio
import json

import pytest

from tests.stress.test_overload import crowd
from tests.stress.usage import measured
from tests.support import answer, array, obj, reply

ROW = obj(sku="string", count="integer")


def schema(size, round):
    fields = {f"field_{round}_{i}": ROW for i in range(size)}
    source = {"json": json.dumps(obj(**fields))}
    value = dict.fromkeys(fields, {"sku": "K7", "count": 1})
    return {"output_schema": source}, answer(value, delta=4096)


def long_answer(size, round):
    source = {"json": json.dumps(obj(rows=array(ROW)))}
    rows = [{"sku": f"K{i}", "count": i} for i in range(size)]
    return {"output_schema": source}, answer({"rows": rows}, delta=64)


def history(size, round):
    roles = ["ROLE_USER", "ROLE_ASSISTANT"] * (size // 2)
    return {"messages": [{"role": r, "parts": [{"text": "word " * 100}]} for r in roles]}, reply(
        "A"
    )


# What grows, its usual size, and a run's fields and reply.
CASES = {
    "schema properties": (30, schema),
    "answer rows": (200, long_answer),
    "history messages": (40, history),
    "tools": (20, lambda *_: ({}, reply("A"))),
}


@pytest.mark.parametrize("name", CASES)
def test_growth(model, tools, serve, name):
    usual, make = CASES[name]
    memory = []
    for size in (usual, 10 * usual, 100 * usual):
        for i in range(size if name == "tools" else 0):
            tools.add(f"tool_{i}", schema=obj(**{f"argument_{i}": ROW}))
        sources = {"tools": [tools.source]} if tools.names else {}
        daemon = serve(model.config(retries={}, **sources) | {"workers": 1})
        model.always(reply("Warm."))
        assert daemon.run(agent={"provider": "mock", "model": "m"}).response.text == "Warm."
        rounds = [make(size, round) for round in range(5)]

        with measured(daemon, f"5 runs with {size} {name}") as cost:
            for fields, said in rounds:
                model.always(said)
                assert daemon.run(**fields).response

        memory.append(max(cost.mib, 1))
        daemon.stop()
    assert memory[1] <= 20 * memory[0] and memory[2] <= 20 * memory[1]


@pytest.mark.parametrize("runs", [100, 1000])
def test_growth_with_concurrency(serve, runs):
    assert not asyncio.run(crowd(serve, runs, runs))
