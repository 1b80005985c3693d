"""`grpc` sources that are a tenon.v1.ToolService."""

import json
import re
import tempfile
import threading
from concurrent import futures

import grpc
import pytest

from tests.e2e.tools import eventually, offered, use, value
from tests.support import Daemon, ToolError, ToolServer, call, obj, pb, reply


class CountingServer(ToolServer):
    lists = 0

    def ListTools(self, request, context):
        self.lists += 1
        return super().ListTools(request, context)

    def restart(self):
        self._server.stop(None).wait()
        self._start()


@pytest.fixture
def tools(cleanup):
    return cleanup.enter_context(CountingServer())


def test_a_call_carries_the_context_and_its_own_idempotency_key(agent, model, tools):
    tools.add("stock", lambda sku: {"left": 3}, obj(sku="string"))
    daemon = agent()

    for _ in range(2):
        assert value(use(daemon, model, "stock", {"sku": "K7"}, context={"tenant": "acme"}))

    assert [dict(c.context) for c in tools.calls] == [{"tenant": "acme"}] * 2
    assert len({c.idempotency_key for c in tools.calls} - {""}) == 2
    assert "acme" not in model.requests[-1].raw


def test_an_error_and_a_status_both_go_to_the_model(agent, model, tools):
    def refuse():
        raise ToolError("No such invoice.")

    tools.add("refuse", refuse)
    tools.add("abort", lambda: tools.context.abort(grpc.StatusCode.PERMISSION_DENIED, "Not yours."))
    daemon = agent()

    assert use(daemon, model, "refuse").error == "No such invoice."
    assert use(daemon, model, "abort").error == "PERMISSION_DENIED: Not yours."


def test_the_list_is_read_again_while_one_connection_lasts(agent, model, tools):
    tools.add("old")
    daemon = agent(tools=[tools.source | {"refresh_interval": "100ms"}])
    assert list(offered(daemon, model)) == ["old"]

    tools.add("new")

    eventually(lambda: "new" in offered(daemon, model))


def test_runs_share_one_listing_until_the_server_restarts(serve, model, tools):
    tools.add("old")
    daemon = serve(model.config(tools=[tools.source]) | {"workers": 3})
    model.always(reply("Done."))
    with futures.ThreadPoolExecutor(9) as pool:
        assert all(run.response.text for run in pool.map(daemon.run, ["Hello."] * 9))
    assert tools.lists == 1

    tools.add("new")
    tools.restart()

    eventually(lambda: daemon.run() and "new" in model.requests[-1].tools)


def test_a_run_waits_for_a_server_that_starts_after_the_daemon(agent, model, tools):
    daemon = agent(tools=[tools.source | {"connect_timeout": "60s"}])
    threading.Timer(0.3, tools.add, ["late"]).start()
    assert value(use(daemon, model, "late")) == "done"


def test_a_run_fails_with_the_name_of_a_server_that_stays_down(agent, model, tools):
    daemon = agent(tools=[tools.source | {"name": "billing", "connect_timeout": "0.2s"}])

    run = daemon.run()

    assert run.code == grpc.StatusCode.UNAVAILABLE
    assert 'tool server "billing": cannot connect' in run.details
    assert not model.requests


def test_a_relative_socket_is_beside_the_config_and_no_proxy_gets_loopback(model, cleanup):
    folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tenon %41 "))
    near = cleanup.enter_context(ToolServer())
    near.address = f"unix:{folder.replace('%', '%25')}/tools.sock"
    near.add("near")
    local = grpc.server(futures.ThreadPoolExecutor(1))
    pb.add_ToolServiceServicer_to_server(near, local)
    port = local.add_insecure_port("127.0.0.1:0")
    local.start()
    cleanup.callback(local.stop, None)
    sources = [{"grpc": "unix:tools.sock", "name": "a"}, {"grpc": f"127.0.0.1:{port}", "name": "b"}]
    proxy = {"grpc_proxy": model.url.removesuffix("/v1")}  # It refuses CONNECT.

    with Daemon(model.config(tools=sources), folder, env=proxy) as daemon:
        assert len(offered(daemon, model)) == 2


def test_allow_hides_the_rest_and_overrides_change_one_tool(agent, model, tools):
    tools.add("read")
    tools.add("erase")
    tools.add("broken", schema="{")
    settings = {"allow": ["read"], "overrides": {"read": {"description": "Reads."}}}
    daemon = agent(tools=[tools.source | settings])

    assert {n: t.description for n, t in offered(daemon, model).items()} == {"read": "Reads."}
    assert use(daemon, model, "erase").error
    assert not tools.calls


def test_a_misspelt_override_fails_the_run_rather_than_skip_an_approval(agent, tools):
    tools.add("refund")
    daemon = agent(tools=[tools.source | {"overrides": {"refnud": {"approval": "required"}}}])
    assert 'no such tool (did you mean "refund"?)' in daemon.run().details


def test_awkward_names_get_stable_aliases_and_events_keep_the_real_ones(
    agent, model, tools, cleanup
):
    long_names = ["x" * 79 + "a", "x" * 79 + "b"]
    other = cleanup.enter_context(ToolServer())
    for name in ["depot.list", "depot_list", "find", *long_names]:
        tools.add(name, lambda name=name, **_: name, {"properties": {"rows": {"type": "array"}}})
    other.add("find", lambda: "the other find")
    sources = [tools.source | {"name": "depot"}, other.source | {"name": "library"}]
    daemon = agent(tools=sources)

    aliases = list(offered(daemon, model))
    model.script(reply(*[call(alias) for alias in aliases]), reply("Done."))
    run = daemon.stream()

    assert len(aliases) == 6
    assert all(re.fullmatch(r"[\w-]{1,64}", alias) for alias in aliases)
    results = {value(result): result.name for result in run.of("tool_result")}
    assert results.pop("find") != results.pop("the other find")
    assert results == {name: name for name in ["depot.list", "depot_list", *long_names]}
    assert [c.name for c in model.requests[-1].calls] == aliases
    assert list(offered(agent(tools=sources), model)) == aliases


def test_a_five_megabyte_prompt_and_result_pass_whole(agent, model, tools):
    big = "x" * (5 << 20)
    tools.add("dump", lambda: big)

    assert value(use(agent(), model, "dump", prompt=big)) == big
    assert model.requests[-1].turns[0].text == big
    assert model.requests[-1].results[0].text == big


def test_a_result_over_the_limit_is_an_error_or_visibly_cut(agent, model, tools):
    tools.add("dump", lambda: "x" * 5000)
    source = tools.source | {"max_result_bytes": 1000}

    assert "1000" in use(agent(tools=[source]), model, "dump").error
    use(agent(tools=[source | {"oversize": "cut"}]), model, "dump")
    assert re.search(r"x{900,1000}[^x].*cut", model.requests[-1].results[0].text, re.DOTALL)


def test_a_result_that_does_not_fit_its_schema_is_an_error(agent, model, tools):
    tools.add("stock", lambda: {"left": "3"}, result_schema_json=json.dumps(obj(left="integer")))
    assert "/left" in use(agent(), model, "stock").error


def test_a_time_out_cancels_the_call_on_the_server(agent, model, tools):
    tools.add("slow", tools.hang)
    daemon = agent(tools=[tools.source | {"timeout": "1s"}])

    assert "time" in use(daemon, model, "slow").error
    tools.abandoned.wait_for(1)


def test_a_caller_that_pings_stays_connected_through_a_slow_tool(agent, model, tools):
    # By default gRPC hangs up at the third ping on a quiet call.
    tools.add("slow", lambda: threading.Event().wait(2))
    daemon = agent()
    options = [("grpc.keepalive_time_ms", 200), ("grpc.http2.max_pings_without_data", 0)]
    with grpc.insecure_channel(daemon.address, options) as daemon.channel:
        assert value(use(daemon, model, "slow")) is False
