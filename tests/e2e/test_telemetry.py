"""Metrics, traces and logs."""

import subprocess

import pytest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from tests.support import (
    API_KEY,
    Gate,
    HttpError,
    Reasoning,
    Refusal,
    Run,
    ToolError,
    Usage,
    answer,
    call,
    obj,
    overloaded,
    pb,
    reply,
)
from tests.support.converse import Conversation, caller_tool
from tests.support.operations import (
    Collector,
    attributes,
    fetch,
    log_entries,
    need_promtool,
    reload,
    samples,
)

METRICS = {"metrics": "127.0.0.1:0"}
TRACE, CALLER = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
PARENT = f"00-{TRACE}-{CALLER}-01"
STARS = {"output_schema": obj(stars="integer"), "output_mode": "prompted", "retries": {}}


@pytest.fixture
def collector(cleanup):
    return cleanup.enter_context(Collector())


@pytest.fixture
def look(tools):
    """Offers the tool `look`, and is the list of the metadata that it got."""
    seen = []
    tools.add("look", lambda **_: seen.append(dict(tools.context.invocation_metadata())))
    return seen


@pytest.fixture
def eventful(model, tools, serve, look):
    """A daemon after a run with a retry, three tool calls and a repair, and a failed run."""

    def fail():
        raise ToolError("No.")

    tools.add("fail", fail)
    model.script(
        overloaded(),
        reply(call("look"), call("fail"), call("invented"), usage=Usage(100, 10, cached=40)),
        answer({"stars": "many"}),
        answer({"stars": 4}),
        HttpError(401),
    )
    daemon = serve(model.config(tools=[tools.source], **STARS) | METRICS)
    daemon.runs = daemon.stream(metadata=[("traceparent", PARENT)]), daemon.run()
    return daemon


def test_metrics_count_what_runs_did(eventful, model):
    def sums(name, *labels):
        return samples(eventful, f"tenon_{name}", *labels)

    assert sums("runs_total", "agent", "outcome") == {"main,response": 1, "main,provider": 1}
    assert sums("run_duration_seconds_count") == {"": 2}
    assert (sums("run_attempts_count"), sums("run_attempts_sum")) == ({"": 1}, {"": 2})
    assert sums("invalid_outputs_total", "phase") == {"schema": 1}
    assert sums("violations_total", "keyword") == {"type": 1}
    assert sums("tokens_total", "type") == {"input": 120, "output": 20, "cache_read": 40}
    assert sums("model_requests_total", "result") == {"503": 1, "ok": 3, "401": 1}
    assert sums("model_request_duration_seconds_count", "provider", "model") == {
        f"mock,{model.model}": 3
    }
    assert sums("tool_calls_total", "tool", "result") == {
        "look,ok": 1,
        "fail,error": 1,
        "(other),not_run": 1,
    }
    assert sums("tool_call_duration_seconds_count", "tool") == {"look": 1, "fail": 1}


@pytest.mark.timeout(600)  # The first run installs promtool.
def test_promtool_accepts_the_metrics(eventful, model):
    promtool = need_promtool()
    model.script(reply("Hello."))
    odd = pb.Agent(provider="mock", model='a"b\\cé')
    assert eventful.run(agent=odd).response.text == "Hello."
    text = fetch(eventful, "/metrics")[1]

    done = subprocess.run(
        [promtool, "check", "metrics"], input=text, text=True, capture_output=True
    )

    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    assert text.count("# TYPE") == 15


def test_queue_depth_and_runs_in_flight_follow_the_load(model, serve):
    gate = Gate()
    model.always(reply("Hello.", gate=gate))
    daemon = serve(model.config({"max_concurrency": 1}) | METRICS | {"workers": 1})
    streams = [daemon.start() for _ in range(3)]
    for stream in streams:
        next(stream)
    # The worker has dealt with all three by the time that it refuses a fourth.
    daemon.run(agent_id="none")
    model.requests.wait_for(1)

    assert samples(daemon, "tenon_provider_queue_depth", "provider") == {"mock": 2}
    assert samples(daemon, "tenon_runs_in_flight")[""] in (3, 4)

    gate.open()
    assert [Run.of_stream(stream, after=1).response.text for stream in streams] == ["Hello."] * 3
    assert samples(daemon, "tenon_provider_queue_depth", "provider") == {"mock": 0}


def test_names_from_requests_make_a_bounded_number_of_series(model, serve):
    model.always(reply("Hello."))
    daemon = serve(model.config() | METRICS)
    names = [f"tool{n}" for n in range(140)]

    for n in range(40):
        daemon.run(agent=pb.Agent(id=f"agent{n}", provider="mock", model=f"model{n}" + "x" * 200))
    for some in (names[:70], names[70:]):
        model.script(reply(*map(call, some), delta=99))
        talk = Conversation(daemon, map(caller_tool, some), prompt="Go.")
        assert talk.serve(**dict.fromkeys(some, dict)).response.text == "Hello."

    models = samples(daemon, "tenon_model_requests_total", "agent", "model")
    assert (len(models), models["(other),(other)"], models[f"main,{model.model}"]) == (34, 8, 4)
    assert max(map(len, models)) == len("(other),") + 128
    tools = samples(daemon, "tenon_tool_calls_total", "tool")
    assert (len(tools), tools["(other)"]) == (129, 12)


def test_each_run_is_one_json_line(eventful, model):
    eventful.stop()
    good, bad = log_entries(eventful, "run")

    for entry in (good, bad):
        assert entry.pop("time").endswith("Z") and entry.pop("duration_ms") >= 0
    common = {"msg": "run", "agent": "main", "provider": "mock", "model": model.model}
    assert good == common | {
        "level": "info",
        "run_id": eventful.runs[0].outcome.run_id,
        "outcome": "response",
        "turns": 2,
        "attempts": 2,
        "input_tokens": 120,
        "output_tokens": 20,
        "trace_id": TRACE,
    }
    assert bad["run_id"] == eventful.runs[1].error.run_id
    assert (bad["level"], bad["outcome"], bad["http_status"]) == ("warn", "provider", 401)


def test_a_reload_sets_the_level_and_adds_error_messages(model, serve):
    model.script(reply("Hello."), HttpError(400, 'Two\nlines, "quoted".'))
    daemon = serve(model.config() | {"log": {"level": "warn"}})

    daemon.run()
    reload(daemon, model.config() | {"log": {"error_messages": True}})
    daemon.run()
    daemon.stop()

    (entry,) = log_entries(daemon, "run")
    assert '"quoted"' in entry["error"]


def test_spans_form_one_tree_from_the_caller_to_the_tool(model, tools, serve, collector, look):
    model.script(
        reply(call("helper", {"prompt": "Look."})),
        reply(call("look"), usage=Usage(100, 10, cached=40)),
        reply("Seen."),
        answer({}),
        answer({"stars": 4}),
    )
    config = model.config(tools=[{"agent": "helper"}], **STARS)
    config["agents"]["helper"] = model.config(tools=[tools.source], description="Looks.")["agents"][
        "main"
    ]
    daemon = serve(config, env=collector.env)

    run = daemon.stream(agent_id="main", metadata=[("traceparent", PARENT), ("tracestate", "a=1")])

    collector.spans.wait_for(9)
    chat = (f"chat {model.model}", [])
    helper = ("invoke_agent helper", [chat, ("execute_tool look", []), chat])
    assert collector.tree(bytes.fromhex(CALLER)) == [
        ("invoke_agent main", [chat, ("execute_tool helper", [helper]), chat, chat])
    ]
    for span in collector.spans:
        assert (span.trace_id.hex(), span.trace_state, span.status.code) == (TRACE, "a=1", 0)
        assert 1e18 < span.start_time_unix_nano <= span.end_time_unix_nano
    _, asking, tool, *_, root = collector.spans
    assert look[0]["traceparent"] == f"00-{TRACE}-{tool.span_id.hex()}-01"
    assert look[0]["tracestate"] == "a=1"
    assert (asking.kind, tool.kind) == (Span.SPAN_KIND_CLIENT, Span.SPAN_KIND_INTERNAL)
    assert attributes(asking) == {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": model.model,
        "gen_ai.usage.input_tokens": 100,
        "gen_ai.usage.output_tokens": 10,
        "gen_ai.usage.cache_read.input_tokens": 40,
        "tenon.provider": "mock",
    }
    assert attributes(tool)["gen_ai.tool.name"] == "look"
    assert attributes(root)["tenon.run.id"] == run.outcome.run_id
    assert [(e.name, attributes(e)) for e in root.events] == [
        ("tenon.invalid_output", {"tenon.phase": "schema"})
    ]


def test_a_cancelled_run_ends_its_spans_as_errors(model, tools, serve, collector):
    tools.add("hang", tools.hang)
    model.script(reply(call("hang")))
    stream = serve(model.config(tools=[tools.source]), env=collector.env).start()
    tools.calls.wait_for(1)

    stream.cancel()

    collector.spans.wait_for(3)
    for span in collector.spans[1:]:
        assert span.status.code == Status.STATUS_CODE_ERROR
        assert attributes(span)["error.type"] == "cancelled"


def test_a_malformed_traceparent_starts_a_new_trace(model, tools, serve, collector, look):
    model.always(lambda request: reply("Seen." if request.results else call("look")))
    daemon = serve(model.config(tools=[tools.source]), env=collector.env)
    malformed = ["", PARENT.upper(), PARENT + "-x", "ff" + PARENT[2:], PARENT[:-1] + "g"]
    malformed += [PARENT.replace(TRACE, "0" * 32), PARENT.replace(CALLER, "0" * 16)]

    for header in malformed:
        daemon.run(metadata=[("traceparent", header), ("tracestate", "a=1")])
    daemon.stop()

    assert len(collector.tree()) == len(malformed)
    assert len({seen["traceparent"][3:35] for seen in look} - {TRACE}) == len(malformed)
    assert not any("tracestate" in seen for seen in look)


@pytest.mark.parametrize(
    "env, traced",
    [
        ({}, [True, False, True]),
        ({"OTEL_TRACES_SAMPLER": "always_on"}, [True, True, True]),
        ({"OTEL_TRACES_SAMPLER": "parentbased_always_off"}, [True, False, False]),
        ({"OTEL_TRACES_SAMPLER": "traceidratio", "OTEL_TRACES_SAMPLER_ARG": "0"}, [False] * 3),
        ({"OTEL_TRACES_SAMPLER": "nonsense", "OTEL_BSP_MAX_QUEUE_SIZE": "x"}, [True, False, True]),
        ({"OTEL_SDK_DISABLED": "TRUE"}, [False] * 3),
        ({"OTEL_TRACES_EXPORTER": "none"}, [False] * 3),
        ({"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, [False] * 3),
    ],
    ids=repr,
)
def test_the_variables_choose_what_is_traced(model, serve, collector, env, traced):
    model.always(reply("Hello."))
    daemon = serve(model.config(), env=collector.env | env)

    headers = [("traceparent", PARENT)], [("traceparent", PARENT[:-1] + "0")], []
    ids = [daemon.stream(metadata=each).outcome.run_id for each in headers]
    daemon.stop()

    exported = {attributes(span).get("tenon.run.id") for span in collector.spans}
    assert [run_id in exported for run_id in ids] == traced


def test_spans_go_in_batches_with_the_given_headers_and_resource(model, serve, collector):
    model.always(reply("Hello."))
    collector.statuses.append(503)
    env = {
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": collector.url + "/mine",
        "OTEL_EXPORTER_OTLP_HEADERS": "x-key=a%20b=c, x-team = ops",
        "OTEL_RESOURCE_ATTRIBUTES": "service.name=loses,zone=eu%2C1",
        "OTEL_SERVICE_NAME": "billing",
        "OTEL_BSP_SCHEDULE_DELAY": "600000",
        "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "4",
    }
    daemon = serve(model.config(), env=collector.env | env)

    for _ in range(3):
        daemon.run()
    collector.spans.wait_for(4)
    daemon.stop()

    assert (len(collector.requests), len(collector.spans)) == (3, 6)
    path, headers, _ = collector.requests[0]
    assert (path, headers["x-key"], headers["x-team"]) == ("/mine", "a b=c", "ops")
    assert headers["content-type"] == "application/x-protobuf"
    assert (collector.resource["service.name"], collector.resource["zone"]) == ("billing", "eu,1")


def test_a_stalled_collector_costs_spans_and_no_run(model, serve, collector):
    model.always(reply("Hello."))
    collector.awake.clear()
    limits = {"OTEL_BSP_MAX_QUEUE_SIZE": "2", "OTEL_EXPORTER_OTLP_TIMEOUT": "600000"}
    limits["OTEL_BSP_SCHEDULE_DELAY"] = "600000"
    daemon = serve(model.config() | METRICS, env=collector.env | limits)
    daemon.run()
    assert collector.requests.wait_for(1)[0] == "/v1/traces"

    assert [daemon.run().response.text for _ in range(4)] == ["Hello."] * 4

    assert samples(daemon, "tenon_telemetry_dropped_total", "signal") == {"spans": 6, "logs": 0}
    collector.awake.set()
    collector.spans.wait_for(4)


def test_no_prompt_output_or_key_reaches_any_of_them(model, tools, serve, collector, tmp_path):
    def fail(**_):
        raise ToolError("PLANTED error")

    (tmp_path / "token").write_text("PLANTED-0123456789abcdef")
    tools.add("look", lambda **_: "PLANTED result", obj(at="string"))
    tools.add("fail", fail)
    calls = call("look", {"at": "PLANTED"}, id="PLANTED"), call("fail"), call("PLANTED")
    model.script(
        reply(Reasoning("PLANTED"), "PLANTED aside", *calls),
        answer({"PLANTED": 1}),
        answer({"note": "PLANTED"}),
        HttpError(400, "Cannot take: PLANTED prompt"),
        reply(Refusal("PLANTED")),
    )
    fields = STARS | {"output_schema": obj(note="string"), "instructions": "PLANTED"}
    config = model.config(tools=[tools.source], **fields) | {"tokens": [{"file": "token"}]}
    env = collector.env | {"OTEL_EXPORTER_OTLP_HEADERS": "x-key=PLANTED"}
    daemon = serve(config | METRICS, env=env)
    sent = {"metadata": [("authorization", "Bearer PLANTED-0123456789abcdef"), ("x", "PLANTED")]}

    for _ in range(3):
        daemon.run("PLANTED prompt", context={"tenant": "PLANTED"}, session_id="PLANTED", **sent)
    daemon.run(agent_id="PLANTED", **sent)
    daemon.run("", resume=pb.Resume(interaction_id="PLANTED"), **sent)
    daemon.run(metadata=[("authorization", "Bearer PLANTED")])
    metrics = fetch(daemon, "/metrics")[1]
    daemon.stop()

    outcomes = [entry["outcome"] for entry in log_entries(daemon, "run")]
    assert outcomes == ["response", "provider", "refusal", "not_found", "not_found"]
    assert len(collector.spans) == 12
    everything = metrics + daemon.log + repr([body for _, _, body in collector.requests])
    assert "planted" not in everything.lower() and API_KEY not in everything
