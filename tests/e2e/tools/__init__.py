"""Servers and shorthands for the tests of tool transports, tests/e2e/test_tools_*.py.

depot.py       an ordinary gRPC service, from depot.proto
mcp_server.py  an MCP server that misbehaves on request
outside.py     installs and starts servers that others wrote, from go/ and node/
"""

import json
import socket
import time

from tests.support import PATIENCE, call, reply


def use(daemon, model, name, arguments="{}", **fields):
    """Makes a run in which the model calls one tool, and returns that call's ToolResult."""
    model.script(reply(call(name, arguments)), reply("Done."))
    run = daemon.stream(**fields)
    assert run.response.text == "Done."
    (result,) = run.of("tool_result")
    return result


def value(result):
    """The JSON value of a ToolResult that is no error."""
    assert not result.HasField("error"), result.error
    return json.loads(result.result_json)


def offered(daemon, model):
    """Makes a run without calls, and returns the tools that the model was offered, by name."""
    model.script(reply("Done."))
    assert daemon.run().response.text == "Done."
    return model.requests[-1].tools


def eventually(condition):
    """Waits for something that announces itself in no way, and returns its first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


def free_port():
    """For a server that cannot report the port that it chose, or that is to start later."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
