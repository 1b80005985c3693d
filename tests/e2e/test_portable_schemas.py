"""The portable subset and the `interlocutor:` config, from the file to the wire and back."""

import json

import pytest

from tests.support import API_KEY, answer, array, obj, pb

INTERLOCUTOR = """\
interlocutor:
  name: Assistant
  provider: {provider}
  model: {model}
  prompt: Return JSON only.
  output_schema: {schema}
"""
INLINE = """
    type: object
    properties:
      answer:
        type: string
    required: [answer]
    additionalProperties: false"""
NOTES = {"description": "A value."}

# Every key of the subset: a schema, a value that fits it, and one that does not.
SUBSET = [
    ({"type": "string", "enum": ["a", "b"], "default": "a"}, "b", "c"),
    ({"type": "string", "pattern": "^[A-Z][0-9]$"}, "K7", "k7"),
    ({"type": "string", "contentMediaType": "text/html"}, "<p>", 1),
    ({"type": "string", "format": "date-time"}, "2026-03-03T10:00:00Z", "2026-03-03 10:00"),
    ({"type": "string", "format": "time"}, "10:00:00+01:00", "25:00:00Z"),
    ({"type": "string", "format": "date"}, "2024-02-29", "2026-02-29"),
    ({"type": "string", "format": "duration"}, "P1DT2H", "1 day"),
    ({"type": "string", "format": "email"}, "dana@example.com", "dana"),
    ({"type": "string", "format": "hostname"}, "api.example.com", "-api.example.com"),
    ({"type": "string", "format": "ipv4"}, "192.0.2.1", "192.0.2.256"),
    ({"type": "string", "format": "ipv6"}, "2001:db8::1", "2001:db8:::1"),
    ({"type": "string", "format": "uuid"}, "123e4567-e89b-12d3-a456-426614174000", "123e4567"),
    ({"type": "number", "minimum": 0.5, "maximum": 2, "default": 1}, 0.5, 2.01),
    ({"type": "number", "enum": [1.5, 2]}, 1.5, 1),
    ({"type": "integer", "minimum": 1, "maximum": 5, "default": 1}, 5, 0),
    ({"type": "integer", "enum": [1, 2]}, 2, 1.5),
    ({"type": "boolean", "enum": [True], "default": True}, True, False),
    ({"type": "null", "enum": [None], "default": None}, None, 0),
    (array("integer", default=[]), [1], ["1"]),
    (obj(a="integer") | {"default": {"a": 1}}, {"a": 1}, {"a": 1, "b": 2}),
    ({"anyOf": [{"type": "string"}, {"type": "integer"}], "default": 1}, 3, True),
]
OUTSIDE = [
    ("oneOf", {"oneOf": [{"type": "string"}]}),
    ("allOf", {"allOf": [{"type": "string"}]}),
    ("not", {"type": "string", "not": {"type": "null"}}),
    ("const", {"type": "string", "const": "a"}),
    ("minLength", {"type": "string", "minLength": 1}),
    ("maxLength", {"type": "string", "maxLength": 1}),
    ("minItems", array("string", minItems=1)),
    ("maxItems", array("string", maxItems=1)),
    ("uniqueItems", array("string", uniqueItems=True)),
    ("patternProperties", obj() | {"patternProperties": {}}),
    ("dependencies", obj() | {"dependencies": {}}),
    ("format", {"type": "string", "format": "uri"}),
    ("minimum", {"type": "string", "minimum": 1}),
    ("items", {"type": "array"}),
    ("properties", {"type": "object"}),
]


def inline_agent(model, schema, **fields):
    source = {"json": json.dumps(schema)}
    return pb.Agent(provider="mock", model=model.model, output_schema=source, **fields)


@pytest.mark.parametrize(
    ("protocol", "key", "url"),
    [
        ("openai", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
        ("openai/chat", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
        ("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    ],
)
def test_an_interlocutor_block_runs_as_it_is(model, serve, key, url):
    model.script(answer({"answer": "42"}))
    config = INTERLOCUTOR.format(provider=model.kind, model=model.model, schema=INLINE)

    run = serve(config, env={key: API_KEY, url: model.url}).run(agent_id="Assistant")

    assert run.output == {"answer": "42"}
    assert model.requests[0].system == "Return JSON only."
    assert model.requests[0].schema == obj(answer="string")


@pytest.mark.parametrize("source", ["file:s.yaml", "file:s.json", "exec:cat $FOLDER/s.yaml"])
def test_a_schema_loads_from_a_file_or_a_command(model, serve, tmp_path, source):
    (tmp_path / "s.yaml").write_text(INLINE)
    (tmp_path / "s.json").write_text(json.dumps(obj(answer="string")))
    model.script(answer({"answer": "42"}))

    daemon = serve(model.config(output_schema=source), env={"FOLDER": str(tmp_path)})

    assert daemon.run().output == {"answer": "42"}
    assert model.requests[0].schema == obj(answer="string")


def test_a_loaded_schema_is_checked_before_the_daemon_starts(model, cli, tmp_path):
    (tmp_path / "s.yaml").write_text("type: object\nproperties: {a: {type: string, patern: x}}")
    (tmp_path / "c.yaml").write_text(json.dumps(model.config(output_schema="file:s.yaml")))

    done = cli("serve", "-c", "c.yaml", "--listen", "127.0.0.1:0")

    assert done.returncode == 2
    assert "patern" in done.stderr and "pattern" in done.stderr


@pytest.mark.parametrize("protocol", ["openai/chat", "openai", "anthropic", "anthropic/bedrock"])
def test_each_key_of_the_subset_is_accepted_and_enforced(model, agent):
    daemon = agent()
    for schema, good, bad in SUBSET:
        target = inline_agent(
            model, obj(v=schema | NOTES), schema_profile="SCHEMA_PROFILE_PORTABLE"
        )
        model.script(answer({"v": good}), answer({"v": bad}))

        assert daemon.run(agent=target).output == {"v": good}
        failure = daemon.run(agent=target).failed("STRUCTURED_OUTPUT").structured_output
        assert failure.violations[0].pointer.startswith("/v"), schema
        assert "A value." in model.requests[-1].raw


def test_the_portable_profile_rejects_other_keys_before_any_request(model, agent):
    daemon = agent()
    for key, schema in OUTSIDE:
        target = inline_agent(model, obj(v=schema), schema_profile="SCHEMA_PROFILE_PORTABLE")

        message = daemon.run(agent=target).failed("INVALID_REQUEST", "INVALID_ARGUMENT").message

        assert key in message and "/properties/v" in message
        assert daemon.schemas.Check(pb.CheckRequest(schema=target.output_schema)).valid
    assert not model.requests


def test_an_unknown_key_is_rejected_with_its_path_and_the_nearest_known_key(model, agent):
    daemon = agent()
    model.script(answer({"v": "a"}))

    typo = daemon.stream(agent=inline_agent(model, obj(v={"type": "string", "maxLenght": 3})))
    extension = daemon.run(agent=inline_agent(model, obj(v={"type": "string", "x-order": 3})))

    message = typo.failed("INVALID_REQUEST", "INVALID_ARGUMENT").message
    assert "/properties/v" in message and "maxLenght" in message and "maxLength" in message
    assert extension.output == {"v": "a"}
    assert len(model.requests) == 1


@pytest.mark.parametrize("protocol", ["openai/chat", "openai"])
def test_openai_gets_closed_objects_with_every_property_required(model, agent):
    inner = {"type": "object", "properties": {"page": {"type": "integer", "default": 25}}}
    model.script(answer({"query": {"page": None}}))

    run = agent(output_schema={"type": "object", "properties": {"query": inner}}).run()

    assert run.response.output_json == '{"query":{}}'
    wire = model.requests[0].schema
    query, null = wire["properties"]["query"]["anyOf"]
    assert (wire["required"], query["required"], null) == (["query"], ["page"], {"type": "null"})
    assert wire["additionalProperties"] is query["additionalProperties"] is False
    page = json.dumps(query["properties"]["page"])
    assert '"default":' not in page and "25" in page
    assert '"strict":true' in model.requests[0].raw.replace(" ", "")
