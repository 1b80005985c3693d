"""Real schemas in each dialect. Run with -s to see the share that stays strict."""

import json

import pytest

from tests.runtime.shape.round_trip import CHECKS, adapt, expressed, failed_trips, rejections
from tests.support import need_corpus


@pytest.fixture(scope="module")
def adapted():
    cases = {}
    for file in sorted(need_corpus("real-world-schemas", "data").glob("*.json")):
        case = json.loads(file.read_bytes())
        cases[file.name] = case["schema"], [t["data"] for t in case.get("tests", []) if t["valid"]]
    return adapt(cases)


@pytest.mark.parametrize("dialect", CHECKS)
def test_the_provider_accepts_every_adapted_schema(adapted, dialect):
    assert rejections(adapted, dialect) == {}


@pytest.mark.parametrize("dialect", CHECKS)
def test_declared_values_are_restored_to_themselves(adapted, dialect):
    assert failed_trips(adapted, dialect) == []


@pytest.mark.parametrize(
    ("dialect", "least"), [("openai", 0.9), ("anthropic", 0.7), ("gemini", 0.9), ("loose", 1)]
)
def test_most_schemas_stay_strict(adapted, dialect, least):
    count = len(expressed(adapted, dialect))
    print(f"{dialect}: {count} of {len(adapted)} schemas")
    assert count >= least * len(adapted)
