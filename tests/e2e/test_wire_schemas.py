"""A schema means the same whatever the provider made of it."""

import json

import pytest

from tests.support import PROTOCOLS, answer, array, call, obj, pb, reply

ITEM = obj(["note"], sku="string", note="string", eta={"type": ["string", "null"]})
WIRE_ITEM = {"sku": "K7", "note": None, "eta": None}
RESTORED_ITEM = {"sku": "K7", "eta": None}
DIGITS = '{"id":9007199254740993,"wide":18446744073709551617,"price":0.10}'


def test_only_a_null_that_the_adaptation_allowed_is_removed(model, tools, native_agent):
    schema = obj(
        one=ITEM,
        list=array(ITEM),
        ref={"$ref": "#/$defs/Item"},
        union={"anyOf": [{"type": "string"}, ITEM]},
    ) | {"$defs": {"Item": ITEM}}

    def filled(item):
        return {"one": item, "list": [item], "ref": item, "union": item}

    tools.add("ship", schema=schema)
    model.script(reply(call("ship", filled(WIRE_ITEM))), answer(filled(WIRE_ITEM)))

    run = native_agent(output_schema=schema).run()

    assert run.output == filled(RESTORED_ITEM)
    assert tools.arguments("ship") == [filled(RESTORED_ITEM)]
    assert model.requests[0].tools["ship"].strict


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_property_order_survives_from_every_notation(model, agent):
    names = ["working", "result", "aside"]
    flat = dict.fromkeys(names, "string")
    schema = obj(**flat | {"result": obj(**flat)})

    def typed(**inner):
        properties = [
            {"name": name, "schema": inner.get(name, {"string": {}}), "required": True}
            for name in names
        ]
        return {"object": {"properties": properties, "additional_properties": False}}

    text = '{"working":"a","result":{"working":"b","result":"c","aside":"d"},"aside":"e"}'
    model.always(answer(text))
    daemon = agent(output_schema=schema)

    for source in [None, {"json": json.dumps(schema)}, {"typed": typed(result=typed())}]:
        assert daemon.run(output_schema=source).response.output_json == text
        wire = model.requests[-1].schema["properties"]
        assert list(wire) == list(wire["result"]["properties"]) == names


def test_names_and_data_that_look_like_keywords_survive(model, agent):
    data = {"$ref": "plain data"}
    named = obj(default="string", type="string", properties=obj(required="string"))
    value = {"default": "a", "type": "b", "properties": {"required": "c"}}
    model.script(answer(value), answer({"fixed": data}), answer({"fixed": {"$ref": "other"}}))
    daemon = agent(output_schema=named, output_mode="native")
    source = {"json": json.dumps(obj(fixed={"const": data}))}
    prompted = pb.Agent(
        provider="mock", model="m", output_schema=source, output_mode="OUTPUT_MODE_PROMPTED"
    )

    assert daemon.run().output == value
    assert model.requests[0].schema == named
    assert daemon.run(agent=prompted).output == {"fixed": data}
    daemon.run(agent=prompted).failed("STRUCTURED_OUTPUT")
    assert "plain data" in model.requests[1].system
    adapted = daemon.schemas.Adapt(pb.AdaptRequest(schema=source, provider="openai/chat"))
    assert "plain data" in adapted.schema_json


@pytest.mark.parametrize(
    ("schema", "value"),
    [({"type": "boolean"}, False), ({"type": "integer"}, 0), (array("string"), [])],
)
def test_a_root_that_is_no_object_is_wrapped_and_unwrapped(model, agent, schema, value):
    def wrapped(inner):
        return lambda request: reply(json.dumps(dict.fromkeys(request.schema["properties"], inner)))

    model.script(wrapped("wrong"), wrapped(value))

    run = agent(output_schema=schema, retries={}).stream()

    assert run.response.output_json == json.dumps(value)
    assert [violation.pointer for violation in run.of("repair")[0].violations] == [""]


@pytest.mark.parametrize("protocol", ["openai/chat", "openai", "anthropic"])
def test_every_digit_survives_as_arguments_result_and_output(model, tools, native_agent):
    schema = obj(id="integer", wide="integer", price="number")
    tools.add("echo", lambda **_: pb.CallToolResponse(result_json=DIGITS), schema)
    model.script(reply(call("echo", DIGITS)), answer(DIGITS))

    run = native_agent(output_schema=schema).run()

    assert tools.calls[0].arguments_json == DIGITS
    assert model.requests[1].results[0].text == DIGITS
    assert model.requests[1].raw.count("0.10}") == 2
    assert run.response.output_json == DIGITS


def test_bounds_are_exact_and_whole_numbers_arrive_as_integers(model, tools, native_agent):
    schema = obj(n={"type": "integer", "maximum": 9007199254740992})
    tools.add("take", schema=schema)
    model.script(reply(call("take", '{"n":3.0}')), answer('{"n":3.0}'))
    model.script(answer('{"n":9007199254740993}'))
    daemon = native_agent(output_schema=schema)

    assert daemon.run().response.output_json == tools.calls[0].arguments_json == '{"n":3}'
    failure = daemon.run().failed("STRUCTURED_OUTPUT").structured_output
    assert failure.violations[0].keyword == "maximum"


@pytest.mark.parametrize("protocol", ["anthropic", "anthropic/bedrock"])
def test_bounds_that_anthropic_lacks_are_described_and_enforced_here(model, agent):
    model.script(answer({"stars": 99}), answer({"stars": 42}))
    schema = obj(stars={"type": "integer", "minimum": 17, "maximum": 58})

    run = agent(output_schema=schema, retries={}).stream()

    assert run.output == {"stars": 42}
    assert run.of("repair")[0].violations[0].keyword == "maximum"
    description = model.requests[0].schema["properties"]["stars"]["description"]
    assert "17" in description and "58" in description


@pytest.mark.parametrize("protocol", ["anthropic"])
def test_past_anthropics_limits_tools_lose_strictness_before_the_output(model, tools, agent):
    for number in range(25):
        tools.add(f"tool{number}", schema=obj(["a", "b"], a="string", b="integer"))
    model.script(reply(call("tool24", {"b": "x"}), call("tool24", {"b": 1})), answer({"a": "x"}))

    run = agent(output_schema=obj(["b"], a="string", b="string")).stream()

    assert run.output == {"a": "x"}
    assert tools.arguments("tool24") == [{"b": 1}]
    assert len(model.requests[0].tools) == 25 and model.requests[0].schema
    assert not run.of("mode_changed")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_recursive_schema_works_everywhere(model, agent):
    tree = obj(name="string", children=array({"$ref": "#"}))
    value = {"name": "a", "children": [{"name": "b", "children": []}]}
    model.script(answer(value))

    assert agent(output_schema=tree).run().output == value


def test_a_map_travels_as_pairs_and_a_repeated_key_is_invalid(model, agent):
    def pairs(*entries):
        def respond(request):
            fields = request.schema["properties"]["counts"]["items"]["properties"]
            return answer({"counts": [dict(zip(fields, e, strict=True)) for e in entries]})(request)

        return respond

    model.script(pairs(("a", 1), ("a", 2)), pairs(("b", 1), ("a", 2)))
    schema = obj(counts={"type": "object", "additionalProperties": {"type": "integer"}})

    response = agent(output_schema=schema, retries={}).run().response

    assert (response.output_json, response.attempts) == ('{"counts":{"b":1,"a":2}}', 2)
