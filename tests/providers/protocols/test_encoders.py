"""What a request looks like on the wire."""

import base64
import json
import re

import pytest

from tests.providers.protocols.probe import (
    KINDS,
    LOCAL,
    assistant,
    call,
    encode,
    issued,
    result,
    results,
    user,
)

SCHEMA = '{"type":"object","properties":{"z":{"const":18446744073709551617},"a":{"const":0.10}}}'
TOOLS = [{"name": name, "schema_json": '{"type":"object"}'} for name in ("find", "ship")]
OPENAI = {"config": {}, "env": {"OPENAI_API_KEY": "sk-1234"}}


def chat_ids(kind, *calls):
    """The ids of the calls on the wire, each in a turn of its own."""
    messages = [user("Hi")]
    for each in calls:
        messages += [assistant(each), results(result(each["tool_call"]["id"]))]
    sent = encode(kind, messages)["body"]["messages"]
    ids = [each["id"] for message in sent for each in message.get("tool_calls", [])]
    assert ids == [message["tool_call_id"] for message in sent if message["role"] == "tool"]
    return ids


def test_a_providers_own_call_id_is_used_if_it_is_legal_and_unique():
    calls = [
        issued(call("t1", "call_0")),
        issued(call("t2", "call_0")),
        issued(call("t3", "")),
        issued(call("t4", "two words")),
        issued(call("t5", "theirs"), by="other"),
        issued(call("t6", "functions.find:0")),
    ]
    assert chat_ids("openai/chat", *calls) == ["call_0", "t2", "t3", "t4", "t5", "functions.find:0"]


@pytest.mark.parametrize(
    "kind, legal", [("openai/chat", r"[\w-]{1,40}"), ("mistral", "[^_\\W]{9}")]
)
def test_other_ids_are_made_legal_and_stay_the_same_as_history_grows(kind, legal):
    calls = [issued(call("a b", "Abc123xyz")), call("Abc123xyz"), call("é" * 50), call("call_1_1")]
    ids = chat_ids(kind, *calls)
    assert len(set(ids)) == 4 and all(re.fullmatch(legal, id, re.ASCII) for id in ids)
    assert ids[0] == "Abc123xyz" and chat_ids(kind, *calls[:3]) == ids[:3]


@pytest.mark.parametrize("kind", KINDS)
def test_another_providers_reasoning_and_data_are_never_sent(kind):
    data = {"type": "thinking", "signature": "FOREIGN", "field": "reasoning"}
    parts = [{"reasoning": "FOREIGN"}, {}, {"text": "Looking."}, call("t1", "FOREIGN")]
    history = [
        user("Hi"),
        assistant(*(issued(p, data, "other") for p in parts)),
        results(result("t1")),
    ]
    raw = encode(kind, history)["raw"]
    assert "FOREIGN" not in raw and "Looking." in raw


@pytest.mark.parametrize("kind", KINDS)
def test_data_that_a_caller_forged_cannot_break_out_of_its_place(kind):
    forged = {"text": "a", "provider_data": {"provider": "p", "data_json": '{}}],"evil":1'}}
    assert "evil" not in encode(kind, [user("Hi"), assistant(forged), user("More")])["raw"]


def test_sides_alternate_and_blank_text_is_dropped():
    thought = issued({"reasoning": "Hm"}, {"type": "thinking", "thinking": "Hm", "signature": "s"})
    history = [
        user(""),
        assistant(" ", call("t1"), thought),
        results(result("t1", result_json='""')),
        user("a", ""),
        assistant(thought, ""),
        user("b"),
    ]
    config = {"base_url": LOCAL, "models": [{"prompt_caching": False}]}
    sent = encode("anthropic", history, config=config)["body"]["messages"]
    assert [message["content"] for message in sent] == [
        [{"type": "text", "text": "(empty)"}],
        [{"type": "tool_use", "id": "t1", "name": "find", "input": {}}],
        [
            {"type": "tool_result", "tool_use_id": "t1"},
            {"type": "text", "text": "a"},
            {"type": "text", "text": "b"},
        ],
    ]


def test_a_paused_turn_goes_back_unchanged():
    search = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"q": "x"}}
    sent = encode("anthropic", [user("Hi"), assistant(issued({}, search))])["body"]["messages"]
    assert sent[-1] == {"role": "assistant", "content": [search]}


def test_reasoning_that_openai_would_refuse_is_left_out():
    def thought(**fields):
        return issued({"reasoning": ""}, {"type": "reasoning", "summary": []} | fields)

    turn = assistant(
        thought(id="bare"), thought(id="kept", encrypted_content="e"), "Hi",
        thought(id="last", encrypted_content="e"),
    )  # fmt: skip
    body = encode("openai", [user("Hi"), turn, user("More")])["body"]
    assert [item["id"] for item in body["input"] if "id" in item] == ["kept"]
    assert body["store"] is False


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_chat_reasoning_goes_back_under_the_name_it_came_with(field):
    turn = assistant(issued({"reasoning": "Hm"}, {"field": field}), call("t1"))
    sent = encode("openai/chat", [user("Hi"), turn, results(result("t1"))])["body"]["messages"]
    assert sent[1].keys() == {"role", "content", "tool_calls", field} and sent[1][field] == "Hm"


def test_each_vendors_demands_on_a_foreign_call_are_met():
    calls = [call("t1"), call("t2")]
    history = [user("Hi"), assistant(*calls), results(result("t1"), result("t2")), user("More")]
    assert encode("deepseek", history)["body"]["messages"][1]["reasoning_content"] == ""
    mistral = encode("mistral", history, tools=TOOLS, choice="required")["body"]
    assert [m["role"] for m in mistral["messages"][2:]] == ["tool", "tool", "assistant", "user"]
    assert mistral["tool_choice"] == "any" and "stream_options" not in mistral
    parts = encode("gemini", history, "gemini-3-flash")["body"]["contents"][1]["parts"]
    assert [p.get("thoughtSignature") for p in parts] == ["skip_thought_signature_validator", None]


@pytest.mark.parametrize("kind", [*KINDS, "mistral"])
def test_the_media_of_messages_and_of_results_are_sent(kind):
    def media(type, data):
        return {"media_type": type, "data": base64.b64encode(data).decode()}

    files = [
        media(t, bytes([n, 255]) * 9) for n, t in enumerate(["image/png", "application/pdf"] * 2)
    ]
    history = [
        user("Read these.", *({"media": each} for each in files[:2])),
        assistant(call("t1"), call("t2")),
        results(result("t1", result_json="1", media=files[2:]), result("t2")),
    ]
    raw = encode(kind, history)["raw"]
    places = [raw.index(each["data"]) for each in files]
    assert places == sorted(places)
    if kind in ("openai/chat", "mistral"):
        roles = [message["role"] for message in json.loads(raw)["messages"]]
        assert (roles[2:4], roles[-1]) == (["tool", "tool"], "user")


@pytest.mark.parametrize("kind", KINDS)
def test_options_merge_without_disturbing_the_schema(kind):
    options = {"seed": 7, "stream": None, "tools": [{"type": "search"}]}
    settings = {"options_json": json.dumps(options)}
    got = encode(kind, tools=TOOLS, schema_json=SCHEMA, settings=settings)
    assert SCHEMA in got["raw"] and '"ship"' in got["raw"]
    body = got["body"]
    assert (body["seed"], "stream" in body, body["tools"][-1]) == (7, False, {"type": "search"})


def test_nested_options_merge_and_others_are_refused():
    settings = {"temperature": 0, "options_json": '{"generationConfig":{"topK":3}}'}
    config = encode("gemini", settings=settings)["body"]["generationConfig"]
    assert config == {"temperature": 0, "topK": 3}
    assert "JSON object" in encode("gemini", settings={"options_json": "[]"})["error"]


def test_a_server_that_ignores_the_tool_choice_is_shown_only_what_it_may_call():
    named = encode("llama.cpp", tools=TOOLS, choice="ship")["body"]
    assert [t["function"]["name"] for t in named["tools"]] == ["ship"]
    assert named["tool_choice"] == "required"
    assert "tools" not in encode("openai/chat", tools=TOOLS, choice="none")["body"]
    exact = encode("openai/chat", tools=TOOLS, choice="ship", **OPENAI)["body"]
    assert (len(exact["tools"]), exact["tool_choice"]["function"]) == (2, {"name": "ship"})


def test_the_token_limit_has_the_name_that_the_server_reads():
    def name(kind, model, **where):
        body = encode(kind, model=model, settings={"max_output_tokens": 9}, **where)["body"]
        return next(key for key, value in body.items() if value == 9)

    assert name("openai/chat", "gpt-4o", **OPENAI) == "max_completion_tokens"
    assert name("openai/chat", "gpt-5.2") == "max_completion_tokens"
    assert name("openai/chat", "qwen3") == name("ollama", "gpt-oss") == "max_tokens"


@pytest.mark.parametrize(
    "kind, model, effort, sent",
    [
        ("openai", "gpt-4.1", "", True),
        ("openai", "gpt-5.2", "low", False),
        ("openai", "gpt-5.2", "none", True),
        ("anthropic", "claude-sonnet-4-5", "", True),
        ("anthropic", "claude-sonnet-4-5", "low", False),
        ("anthropic", "claude-opus-4-7", "", False),
    ],
)
def test_a_temperature_goes_only_where_it_is_accepted(kind, model, effort, sent):
    body = encode(kind, model=model, settings={"temperature": 0.5, "reasoning_effort": effort})[
        "body"
    ]
    assert body.get("temperature") == (0.5 if sent else None)


def test_claude_thinks_in_the_way_that_its_model_allows():
    def body(model, effort, limit=0, **fields):
        settings = {"reasoning_effort": effort, "max_output_tokens": limit}
        return encode("anthropic", model=model, settings=settings, **fields)["body"]

    old = "claude-haiku-4-5-20251001"
    assert body(old, "high", 3000)["thinking"] == {"type": "enabled", "budget_tokens": 1500}
    assert "thinking" not in body(old, "high", 1024)
    assert "thinking" not in body(old, "high", tools=TOOLS, choice="required")
    assert body("claude-opus-4-8", "none")["thinking"] == {"type": "disabled"}
    newest = body("claude-opus-5-6", "none")
    assert (newest["thinking"]["type"], newest["output_config"]) == ("adaptive", {"effort": "low"})


def test_bound_signatures_may_be_dropped_and_betas_add_up():
    beta = "thinking-binding-controls-2026-08-01"
    settings = {"headers": {"Anthropic-Beta": "mine"}}
    direct = encode("anthropic", model="claude-sonnet-5-5", settings=settings)
    assert direct["body"]["thinking"]["block_binding"] == {"prefix_mismatch_behavior": "drop_block"}
    assert direct["headers"]["anthropic-beta"] == f"{beta},mine"
    bedrock = encode("anthropic/bedrock", model="us.anthropic.claude-opus-5-5")["body"]
    assert bedrock["anthropic_beta"] == [beta] and not bedrock.keys() & {"model", "stream"}


def test_the_cache_covers_the_instructions_and_a_history_that_will_grow():
    def marks(**fields):
        body = encode("anthropic", **fields)["body"]
        return [key for key, value in body.items() if "cache_control" in json.dumps(value)]

    assert marks(instructions="Be brief.") == ["system"]
    assert marks(instructions="Be brief.", tools=TOOLS) == ["system", "messages"]
    assert marks(tools=TOOLS) == ["tools", "messages"]


@pytest.mark.parametrize(
    "model, effort, config",
    [
        ("gemini-2.5-flash", "none", {"includeThoughts": False, "thinkingBudget": 0}),
        ("gemini-3-pro", "max", {"includeThoughts": True, "thinkingLevel": "HIGH"}),
        ("gemini-3-pro", "none", {"includeThoughts": False, "thinkingLevel": "LOW"}),
    ],
)
def test_gemini_thinks_in_the_way_that_its_model_allows(model, effort, config):
    body = encode("gemini", model=model, settings={"reasoning_effort": effort})["body"]
    assert body["generationConfig"]["thinkingConfig"] == config
