"""Seeded random schemas, each with values drawn from it, through every dialect."""

import random

import pytest

from tests.runtime.shape.round_trip import CHECKS, adapt, expressed, failed_trips, rejections

NAMES = ["a", "b", "value", "key", "0", "other_properties"]
SCALARS = {
    "string": ["", "x", "null", "[1]", "absent"],
    "integer": [0, 7],
    "number": [0, 1.5],
    "boolean": [False, True],
    "null": [None],
}
ANYTHING = [None, False, 0, "1", [], {}, {"value": [None]}]


class Maker:
    """Each method returns a schema and a function that draws a value, which mostly fits."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def any(self, depth):
        kinds = [self.scalar, self.scalar, self.free, self.listed]
        if depth:
            kinds += [self.record] * 3 + [self.array, self.map, self.tuple] + [self.union] * 2
        return self.random.choice(kinds)(depth - 1)

    def scalar(self, _):
        types = self.random.sample(sorted(SCALARS), self.random.choice([1, 1, 2, 5]))
        return {"type": types}, lambda: self.random.choice(SCALARS[self.random.choice(types)])

    def free(self, _):
        schema = self.random.choice([{}, {"type": "object"}, {"type": ["array", "null"]}])
        return schema, lambda: self.random.choice(ANYTHING)

    def listed(self, _):
        values = self.random.sample([None, True, 2, "x", "X", [], {"a": None}], 2)
        return {"enum": values}, lambda: self.random.choice(values)

    def record(self, depth):
        fields = {name: self.any(depth) for name in self.random.sample(NAMES, 2)}
        required = [name for name in fields if self.random.random() < 0.5]
        schema = {"type": "object", "required": required}
        schema["properties"] = {name: field[0] for name, field in fields.items()}
        if self.random.random() < 0.2:
            fields["extra"] = self.any(depth)
            schema["additionalProperties"] = fields["extra"][0]
        if self.random.random() < 0.1:
            schema["properties"]["self"] = {"$ref": "#"}

        def draw():
            present = [name for name in fields if name in required or self.random.random() < 0.5]
            return {name: fields[name][1]() for name in present}

        return schema, draw

    def array(self, depth):
        item, draw = self.any(depth)
        return {"type": "array", "items": item}, lambda: [draw() for _ in self.some()]

    def map(self, depth):
        item, draw = self.any(depth)
        schema = {"type": "object", "additionalProperties": item}
        return schema, lambda: {NAMES[i]: draw() for i in self.some()}

    def tuple(self, depth):
        items = [self.any(depth) for _ in range(3)]
        schema = {"type": "array", "prefixItems": [items[0][0], items[1][0]]}
        schema["items"] = self.random.choice([False, items[2][0]])
        return schema, lambda: [items[i][1]() for i in self.some()]

    def union(self, depth):
        branches = [self.any(depth) for _ in range(2)]
        schema = {self.random.choice(["anyOf", "oneOf"]): [branch[0] for branch in branches]}
        return schema, lambda: self.random.choice(branches)[1]()

    def some(self):
        return range(self.random.randrange(4))


@pytest.fixture(scope="module")
def adapted():
    made = {seed: Maker(seed).any(3) for seed in range(1000)}
    # As the parameters of a tool, a root of {} stands for an object.
    made = {seed: pair for seed, pair in made.items() if pair[0] != {}}
    return adapt({seed: (s, [draw() for _ in range(6)]) for seed, (s, draw) in made.items()})


@pytest.mark.parametrize("dialect", CHECKS)
def test_the_provider_accepts_every_adapted_schema(adapted, dialect):
    assert len(expressed(adapted, dialect)) > 600
    assert rejections(adapted, dialect) == {}


@pytest.mark.parametrize("dialect", CHECKS)
def test_declared_values_are_restored_to_themselves(adapted, dialect):
    assert failed_trips(adapted, dialect) == []
