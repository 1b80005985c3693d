"""Agents sent over gRPC, and the rule that only the config file names commands and addresses."""

import socket

import grpc
import pytest

from tests.support import API_KEY, call, pb, reply


@pytest.fixture
def daemon(serve, model, tools):
    tools.add("stock")
    config = model.config(None, tools=[tools.source], settings={"headers": {"x-team": "HIDDEN"}})
    return serve(config | {"tools": {"depot": tools.source}})


@pytest.fixture
def define(model):
    main = model.config(None)["agents"]["main"]
    return lambda **fields: pb.Agent(
        **{"provider": main["provider"], "model": main["model"]} | fields
    )


def refusal(method, request):
    with pytest.raises(grpc.RpcError) as failure:
        method(request)
    return failure.value.code().name, failure.value.details()


def test_a_registered_agent_runs_is_listed_replaced_and_deleted(model, tools, daemon, define):
    model.script(reply(call("stock")), reply("One."), reply("Two."))
    first = define(id="clerk", instructions="Be brief.", tools=[{"use": "depot"}])

    daemon.agents.RegisterAgent(pb.RegisterAgentRequest(agent=first))
    assert daemon.run(agent_id="clerk").response.text == "One."
    assert len(tools.calls) == 1
    assert daemon.agents.GetAgent(pb.GetAgentRequest(id="clerk")).agent == first
    listed = daemon.agents.ListAgents(pb.ListAgentsRequest()).agents
    assert [(a.id, a.registered) for a in listed] == [("clerk", True), ("main", False)]

    daemon.agents.RegisterAgent(
        pb.RegisterAgentRequest(agent=define(id="clerk", instructions="New."))
    )
    daemon.run(agent_id="clerk")
    assert model.requests[2].system == "New."

    daemon.agents.DeleteAgent(pb.DeleteAgentRequest(id="clerk"))
    daemon.run(agent_id="clerk").failed("NOT_FOUND", "NOT_FOUND")


def test_a_configured_agent_cannot_be_replaced_or_deleted(daemon, define):
    replace = refusal(daemon.agents.RegisterAgent, pb.RegisterAgentRequest(agent=define(id="main")))
    delete = refusal(daemon.agents.DeleteAgent, pb.DeleteAgentRequest(id="main"))

    assert replace[0] == delete[0] == "FAILED_PRECONDITION"


def test_get_agent_shows_no_address_or_header(tools, daemon):
    shown = str(daemon.agents.GetAgent(pb.GetAgentRequest(id="main")))

    assert 'id: "main"' in shown
    assert not [secret for secret in (tools.address, "HIDDEN", API_KEY) if secret in shown]


def test_an_unknown_name_gets_the_nearest_one(daemon, define):
    assert '"main"' in daemon.run(agent_id="mian").failed("NOT_FOUND", "NOT_FOUND").message
    run = daemon.run(agent=define(tools=[{"use": "deopt"}]))
    assert '"depot"' in run.failed("INVALID_REQUEST", "INVALID_ARGUMENT").message


def test_a_request_cannot_run_a_command_read_a_file_or_dial(model, daemon, define, tmp_path):
    ran, secret = tmp_path / "ran", tmp_path / "secret.yaml"
    secret.write_text("- text: SECRET\n")
    touch = {"argv": ["touch", str(ran)]}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        refused = [
            define(tools=[{"exec": touch, "name": "touch"}]),
            define(tools=[{"mcp": {"command": touch}}]),
            define(tools=[{"mcp": {"url": f"http://{address}/mcp"}}]),
            define(tools=[{"grpc": address}]),
            define(tools=[{"use": "depot", "types": {"proto": str(secret)}}]),
            define(tools=[{"agent": "main", "tls": {"ca_file": str(secret)}}]),
            define(guardrails=[{"stage": "GUARDRAIL_STAGE_INPUT", "grpc": address}]),
            define(retrieval=[{"grpc": address}]),
            define(provider=f"http://{address}"),
            define(provider="scripted", model=str(secret)),
            define(settings={"headers": {"host": address}}),
            define(settings={"options_json": '{"store":true}'}),
            define(output_schema={"json": f'{{"$ref":"http://{address}/schema"}}'}),
            define(output_schema={"json": f'{{"$ref":"file://{secret}"}}'}),
            define(output_schema={"json": f"file:{secret}"}),
        ]
        for agent in refused:
            run = daemon.run(agent=agent)
            run.failed("INVALID_REQUEST", "INVALID_ARGUMENT")
            assert not run.mentions("SECRET")
            agent.id = "sly"
            request = pb.RegisterAgentRequest(agent=agent)
            assert refusal(daemon.agents.RegisterAgent, request)[0] == "INVALID_ARGUMENT"

        model.script(reply("Hello."), reply("Hello."))
        for instructions in f"file:{secret}", f"exec:touch {ran}":
            daemon.run(agent=define(instructions=instructions))
            assert model.requests[-1].system == instructions

        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not ran.exists()
