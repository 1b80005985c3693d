"""What the Go and Java clients do beyond the shared scenarios. Each has a program of cases."""

import json
import socket
import stat
import subprocess

import pytest

from tests.clients.conftest import Client
from tests.clients.go import install as go
from tests.clients.java import install as java
from tests.support import answer, call, reply

LARGE = 2**53 + 1
LEAF = {
    "size": -128,
    "id": LARGE,
    "colour": "RED",
    "at": "2027-01-02T03:04:05Z",
    "counts": {"a": 1},
    "note": "Last.",
    "next": None,
}
OWN_TYPES = {
    "go": {"A": {"value": "::1"}, "B": {"other": "127.0.0.1"}, "C": {"value": None}, "D": [LARGE]},
    "java": {
        "payments": [{"kind": "card", "last4": "4242"}, {"kind": "cash", "amount": 1.5}],
        "at": "2027-01-02T03:04:05",
        "data": "AQI=",
        "count": 7,
    },
}


@pytest.fixture(scope="module", params=["go", "java"])
def language(request):
    return request.param


@pytest.fixture(scope="module")
def case(language):
    command = go.command("cases") if language == "go" else java.command("Cases")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        yield lambda name, address: Client(process, None).send(case=name, address=address)
        process.kill()


def test_recursion_optionals_maps_dates_and_enums_come_back_typed(case, model, agent):
    model.script(answer(LEAF | {"next": LEAF}))

    assert case("node", agent().address) == {"value": LEAF | {"next": LEAF}}


def test_an_optional_field_may_be_left_out(case, model, agent):
    model.script(answer({key: value for key, value in LEAF.items() if key != "note"}))

    assert case("node", agent().address)["value"].get("note") is None


@pytest.mark.parametrize(
    "wrong", [{"size": 128}, {"id": 2**63}, {"counts": {"a": 2**31}}, {"at": "noon"}], ids=str
)
def test_a_value_that_the_type_cannot_hold_is_repaired(case, model, agent, wrong):
    model.script(answer(LEAF | wrong), answer(LEAF))

    assert case("node", agent(retries={}).address) == {"value": LEAF}


def test_an_integer_written_with_a_point_keeps_its_digits(case, model, agent):
    written = LEAF | {"note": 'Version "2.0"'}
    model.script(answer(json.dumps(written).replace(str(LARGE), f"{LARGE}.0")))

    assert case("node", agent().address) == {"value": written}


def test_the_languages_own_types_come_back(case, language, model, agent):
    model.script(answer(OWN_TYPES[language]))

    assert case("own_types", agent().address) == {"value": OWN_TYPES[language]}


def test_a_protobuf_message_is_an_output_type(case, model, agent):
    counts = ["input", "output", "cacheRead", "cacheWrite", "reasoning"]
    usage = {f"{name}Tokens": str(LARGE) for name in counts} | {"requests": 1, "incomplete": False}
    model.script(answer({"id": "i1", "approvals": [], "questions": [], "usage": usage}))
    daemon = agent()

    assert case("protobuf", daemon.address) == {"value": ["i1", LARGE]}
    assert "whole output type" in case("nested_protobuf", daemon.address)["error"]


def test_an_answer_that_its_type_refuses_is_kept_in_the_error(case, model, agent):
    model.script(answer({}))

    assert case("picky", agent().address) == {"value": "{}"}


def test_a_late_tool_is_stopped_and_a_crash_is_a_tool_error(case, model, agent):
    model.script(reply(*map(call, ["slow", "watch", "crash", "message"])), reply("Done."))

    assert case("trouble", agent().address) == {"value": "Done."}
    slow, watch, crash, message = (result.text for result in model.requests[1].results)
    assert slow != "late" and watch == "stopped"
    assert "the tool failed" in crash and "secret" not in crash
    assert json.loads(message) == {"callId": "", "text": "a < b", "choices": []}


def test_a_run_can_be_steered_until_it_ends(case, model, agent):
    model.script(reply(call("nudge")), reply("Bonjour."))

    assert case("steer", agent().address) == {"value": ["Bonjour.", False]}
    assert model.requests[1].last_text.endswith("In French.")


def test_a_socket_path_is_not_read_as_a_url(case, model, serve, tmp_path_factory):
    model.script(answer(LEAF))
    folder = tmp_path_factory.mktemp("s")
    serve(model.config(), listen=f"unix:{folder}/plain")
    (folder / "a b#1?%41").symlink_to("plain")

    assert case("node", f"unix:{folder}/a b#1?%41") == {"value": LEAF}


def test_tools_are_served_privately_and_replace_only_a_dead_socket(case, tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    (folder / "file").write_text("Mine.")
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(f"{folder}/dead")

    assert case("serve", f"unix:{folder}/dead") == {"value": "serving"}
    assert stat.S_IMODE((folder / "dead").stat().st_mode) == 0o600
    assert "in use" in case("serve", f"unix:{folder}/dead")["error"]
    assert "in use" in case("serve", f"unix:{folder}/file")["error"]
    assert (folder / "file").read_text() == "Mine."
    assert case("serve", "127.0.0.1:0") == {"value": "serving"}
    assert "anyone could call" in case("serve", "0.0.0.0:0")["error"]
