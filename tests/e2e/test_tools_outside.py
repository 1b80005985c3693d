"""Unmodified servers that others wrote, as tools. Python's reflection is in test_tools_methods."""

import tempfile

import pytest

from tests.e2e.tools import eventually, free_port, offered, outside, use, value
from tests.support import need_conda, need_program

# The first use installs the server.
pytestmark = pytest.mark.timeout(900)


def test_temporal_starts_and_describes_a_workflow_in_a_bound_namespace(
    agent, model, cleanup, tmp_path
):
    temporal, port = need_conda("temporalio-cli=1.7.0", "temporal"), free_port()
    flags = f"--headless --ip 127.0.0.1 --port {port} --namespace acme --log-level never".split()
    env = {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}
    outside.start(cleanup, tmp_path, [temporal, "server", "start-dev", *flags], f":{port}", env)
    service = "temporal.api.workflowservice.v1.WorkflowService"
    names = ["DescribeNamespace", "StartWorkflowExecution", "DescribeWorkflowExecution"]
    methods = [{"method": f"{service}/{name}", "bind": {"namespace": "tenant"}} for name in names]
    daemon = agent(tools=[{"grpc": f"127.0.0.1:{port}", "methods": methods}])

    def temporal_says(name, arguments, tenant="acme"):
        return use(daemon, model, name, arguments, context={"tenant": tenant})

    assert value(temporal_says("DescribeNamespace", {"id": ""}))["namespaceInfo"]["name"] == "acme"
    start = {
        "workflowId": "order-7",
        "workflowType": {"name": "Ship"},
        "taskQueue": {"name": "orders", "kind": "TASK_QUEUE_KIND_NORMAL", "normalName": ""},
        "workflowRunTimeout": "60s",
        "identity": "test",
        "requestId": "one",
        "workflowIdReusePolicy": "WORKFLOW_ID_REUSE_POLICY_UNSPECIFIED",
        "workflowIdConflictPolicy": "WORKFLOW_ID_CONFLICT_POLICY_UNSPECIFIED",
        "cronSchedule": "",
        "requestEagerExecution": False,
        "completionCallbacks": [],
        "links": [],
    }
    run_id = value(temporal_says("StartWorkflowExecution", start))["runId"]
    which = {"execution": {"workflowId": "order-7", "runId": run_id}}
    described = value(temporal_says("DescribeWorkflowExecution", which))
    assert described["workflowExecutionInfo"]["status"] == "WORKFLOW_EXECUTION_STATUS_RUNNING"
    assert temporal_says("DescribeWorkflowExecution", which, "default").error.startswith(
        "NOT_FOUND"
    )


def test_go_s_reflection_service(agent, model, cleanup):
    server = outside.install("go", "go", "build", "-o", "server", ".") / "server"
    folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tenon-"))
    outside.start(cleanup, folder, [server, "go.sock"], "listening")
    methods = ["grpc.health.v1.Health/Check", "grpc.channelz.v1.Channelz/GetServers"]
    source = {"grpc": f"unix:{folder}/go.sock", "methods": [{"method": m} for m in methods]}
    daemon = agent(tools=[source])

    assert value(use(daemon, model, "Check", {"service": "billing"})) == {"status": "NOT_SERVING"}
    assert use(daemon, model, "Check", {"service": "other"}).error == "NOT_FOUND: unknown service"
    servers = value(use(daemon, model, "GetServers", {"startServerId": "0", "maxResults": "5"}))
    assert int(servers["server"][0]["data"]["callsStarted"]) > 2


@pytest.fixture(params=["stdio", "http"])
def node_source(request, cleanup, tmp_path):
    """node_source(script, mode) is a source for a script in node/, whose HTTP `mode` is given."""
    node = need_program("node")
    folder = outside.install("node", "npm", "ci", "--ignore-scripts", "--engine-strict")

    def start(script, http_mode):
        if request.param == "stdio":
            return {"mcp": {"command": [node, str(folder / script), "stdio"]}}
        command = [node, "--import", folder / "loopback.js", folder / script, http_mode]
        return {"mcp": {"url": outside.start(cleanup, tmp_path, command, "http://")}}

    return lambda *args: start(*args) | {"connect_timeout": "60s"}


def test_mcp_s_reference_server(agent, model, node_source):
    script = "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
    daemon = agent(tools=[node_source(script, "streamableHttp")])

    assert value(use(daemon, model, "echo", {"message": "héllo\n"})) == "Echo: héllo\n"
    assert "is 5" in value(use(daemon, model, "get-sum", {"a": 2, "b": 3}))
    weather = value(use(daemon, model, "get-structured-content", {"location": "Chicago"}))
    assert set(weather) == {"temperature", "conditions", "humidity"}
    assert use(daemon, model, "get-tiny-image").media[0].data.startswith(b"\x89PNG")
    assert "demo://" in value(use(daemon, model, "get-resource-links", {"count": 1}))
    slow = {"duration": 0.1, "steps": 2}
    assert "completed" in value(use(daemon, model, "trigger-long-running-operation", slow))


def test_the_mcp_sdk_s_stateless_protocol(agent, model, node_source):
    daemon = agent(tools=[node_source("stateless.js", "http")])

    for region in ("north", " Zürich\n"):
        assert value(use(daemon, model, "greet", {"region": region})) == f"Hello, {region}."
    assert value(use(daemon, model, "grow")) == "grown"
    eventually(lambda: "grown" in offered(daemon, model))
