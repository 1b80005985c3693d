"""pydantic's and zod's own schemas, and what else the two clients share beyond the scenarios.

Each test runs the function of the same name in python/cases.py and in typescript/cases.mjs.
"""

import json
import socket
import stat
from pathlib import Path

import jsonschema
import pytest

from tests.clients.projects import sh
from tests.clients.python import install as python
from tests.clients.typescript import install as typescript
from tests.support import PATIENCE, Gate, answer, call, obj, reply

HERE = Path(__file__).parent
# An Order in OpenAI's strict form: null for absent, a list for a map, an object for a tuple.
ORDER = {
    "pets": [{"kind": "dog", "chip": 7}, {"kind": "cat", "lives": 9}],
    "reference": "A-1",
    "note": None,
    "parent": None,
    "stock": [{"key": "tea", "value": 2}, {"key": "__proto__", "value": 1}],
    "corner": {"0": 1.5, "1": "north"},
    "tree": {"name": "a", "size": 2**64, "children": [{"name": "b", "size": 1, "children": []}]},
    "due": "2027-02-28",
    "placed": "2027-01-02T03:04:05+01:00",
    "email": "ana@example.com",
}


@pytest.fixture(params=["python", "typescript"])
def case(request, tmp_path):
    """case(name, daemon) runs one function, whose assertions must hold."""
    if request.param == "python":
        command = [python.python(), "-W", "error", HERE / "python/cases.py"]
    else:
        command = typescript.node(HERE / "typescript/cases.mjs")
    return lambda name, daemon=None: sh(
        *command, name, daemon.address if daemon else "", cwd=tmp_path
    )


def test_rich_types_come_back_typed_through_strict_mode(case, model, native_agent):
    model.script(
        reply(call("place", {"order": ORDER})),
        answer(ORDER | {"email": "ana at home"}),
        answer(ORDER),
    )

    case("rich_types", native_agent(retries={}))

    first, _, repair = model.requests
    assert first.body["response_format"]["json_schema"]["strict"] and first.tools["place"].strict
    jsonschema.validate(ORDER, first.schema)
    jsonschema.validate({"order": ORDER}, first.tools["place"].schema)
    assert json.loads(repair.results[0].text) == [2**64]
    assert "/email" in repair.last_text


def test_the_output_may_be_a_list_or_left_to_the_agent(case, model, native_agent):
    model.script(answer({"value": [1, 2**70]}), answer({"id": 2**70}))

    case("other_outputs", native_agent(output_schema=obj(id="integer")))


def test_a_rule_that_only_the_type_knows_is_never_skipped(case, model, native_agent):
    model.script(reply(call("halve", {"n": 3})), answer({"n": 3}))

    case("own_rules", native_agent())

    assert "must be even" in model.requests[1].results[0].text


def test_a_tool_is_stopped_when_it_times_out_and_when_its_run_is_cancelled(case, model, agent):
    model.script(reply(call("brief")), reply(call("endless")))

    case("stopped_tools", agent())

    assert "timed out" in model.requests[1].results[0].text


def test_leaving_the_loop_cancels_the_run(case, model, agent):
    def once_it_has_hung_up(_):
        return reply(str(model.requests[0].hung_up.wait(PATIENCE)))

    model.script(reply("Half of it", ending="stall"), once_it_has_hung_up)

    case("leaving_the_loop", agent())


def test_a_run_without_a_stream_can_be_cancelled(case, model, agent):
    model.always(reply("Never.", gate=Gate()))

    case("cancelled_call", agent())


def test_an_agent_can_be_defined_in_the_request_and_steered(case, model, agent):
    model.script(reply(call("pause")), reply("Fertig."))

    case("steering", agent())

    assert model.requests[0].system == "Be brief."
    assert model.requests[1].last_text.endswith("In German.")


def test_a_client_certificate_is_presented_and_the_token_is_read_for_each_call(
    case, model, guarded
):
    model.script(reply("Welcome."))

    case("credentials", guarded(client_ca_file="ca.pem"))


def test_tools_are_served_only_locally_and_over_a_stale_socket(case, tmp_path):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(tmp_path / "tools.sock"))

    assert int(case("serving")) == stat.S_IFSOCK | 0o600


def test_a_default_folder_of_another_user_is_refused(case):
    case("foreign_folder")


def test_what_is_particular_to_the_language(case, model, agent):
    def call_everything(request):
        return reply(*[call(name, {"schema": "x"}) for name in request.tools])

    model.script(call_everything, lambda request: reply(request.last_text))

    case("particulars", agent())


def test_a_write_that_races_with_the_end_changes_no_outcome(case, model, guarded):
    model.always(reply("Hi."))

    case("late_writes", guarded())
