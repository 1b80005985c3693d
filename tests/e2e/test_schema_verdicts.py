"""`tenon schema validate` against Python's jsonschema, on generated schemas and values."""

import json
import random

import jsonschema
import pytest

DRAFTS = {
    4: jsonschema.Draft4Validator,
    6: jsonschema.Draft6Validator,
    7: jsonschema.Draft7Validator,
    2020: jsonschema.Draft202012Validator,
}
NAMES = ["a", "b", "ab", "c"]
# Numbers that a double holds exactly. Python takes 0 and 1 for booleans in places.
SCALARS = [None, True, False, -2, 2, 3, 2.5, 12, "", "a", "ab", "倉📦", "b7"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]


def some_value(rng, depth=2):
    kind = rng.randrange(3) if depth else 0
    if kind == 0:
        return rng.choice(SCALARS)
    if kind == 1:
        return [some_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {name: some_value(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}


def assertions(rng):
    """Each entry is the first draft that has some keywords, and a maker of them."""
    counts = [side + what for side in ("min", "max") for what in ("Length", "Items", "Properties")]
    return [
        (4, lambda: {"type": rng.sample(TYPES, rng.randint(1, 4))}),
        (4, lambda: {"enum": [some_value(rng, 1), rng.choice(SCALARS)]}),
        (4, lambda: {rng.choice(counts): rng.randint(1, 2)}),
        (4, lambda: {rng.choice(["minimum", "maximum", "multipleOf"]): rng.choice([2, 2.5, 3])}),
        (4, lambda: {"pattern": rng.choice(["^a", "b$", "^.{2}$", "[0-9]"])}),
        (4, lambda: {"required": rng.sample(NAMES, 1)}),
        (4, lambda: {"uniqueItems": True}),
        (6, lambda: {"const": some_value(rng, 1)}),
        (6, lambda: {rng.choice(["exclusiveMinimum", "exclusiveMaximum"]): 2}),
        (2020, lambda: {"dependentRequired": {"a": ["b"]}}),
    ]


def applicators(rng, draft, sub, reference):
    pair = ("prefixItems", "items") if draft == 2020 else ("items", "additionalItems")
    dependent = "dependentSchemas" if draft == 2020 else "dependencies"
    return [
        (4, lambda: {"properties": {name: sub() for name in rng.sample(NAMES, 2)}}),
        (4, lambda: {"properties": {"a": reference}}),
        (4, lambda: {"patternProperties": {"^a": sub()}}),
        (4, lambda: {"additionalProperties": rng.choice([False, sub()])}),
        (4, lambda: {"items": sub()}),
        (4, lambda: {pair[0]: [sub()], pair[1]: rng.choice([False, sub()])}),
        (4, lambda: {rng.choice(["allOf", "anyOf", "oneOf"]): [sub(), sub()]}),
        (4, lambda: {"not": sub()}),
        (4, lambda: {dependent: {"b": sub()}}),
        (6, lambda: {rng.choice(["contains", "propertyNames"]): sub()}),
        (7, lambda: {"if": sub(), rng.choice(["then", "else"]): sub()}),
        (2020, lambda: {"contains": sub(), rng.choice(["minContains", "maxContains"]): 2}),
        (2020, lambda: {"unevaluatedProperties": rng.choice([False, sub()])}),
        (2020, lambda: {"unevaluatedItems": rng.choice([False, sub()])}),
    ]


def some_schema(rng, draft, reference, depth=3):
    makers = assertions(rng)
    if depth:
        makers += 2 * applicators(
            rng, draft, lambda: some_schema(rng, draft, reference, rng.randrange(depth)), reference
        )
    schema = {}
    for _ in range(rng.randint(1, 3)):
        schema |= rng.choice([make for since, make in makers if since <= draft])()
    return schema


@pytest.mark.parametrize("draft", DRAFTS)
def test_verdicts_agree_with_jsonschema(cli, tmp_path, draft):
    rng, count = random.Random(draft), 300
    # One schema with a property for each case, so that one process judges them all.
    cases = {str(i): some_schema(rng, draft, {"$ref": f"#/properties/{i}"}) for i in range(count)}
    meta = DRAFTS[draft].META_SCHEMA
    schema = {"$schema": meta["$schema"], "properties": cases}
    (tmp_path / "schema.json").write_text(json.dumps(schema))
    values = [(name, some_value(rng)) for name in cases for _ in range(12)]

    lines = "".join(json.dumps({name: value}) + "\n" for name, value in values)
    done = cli("schema", "validate", "schema.json", stdin=lines)

    verdicts = [json.loads(line)["valid"] for line in done.stdout.splitlines()]
    assert len(verdicts) == len(values), done.stderr
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8
    peer = DRAFTS[draft](schema)
    for (name, value), verdict in zip(values, verdicts, strict=True):
        assert verdict == peer.evolve(schema=cases[name]).is_valid(value), (cases[name], value)
