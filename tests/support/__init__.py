"""The harness for tests that drive the real `tenon` binary over real sockets.

    from tests.support import call, obj, pb, reply

    def test_the_answer_follows_a_tool_call(model, tools, agent):
        tools.add("stock", lambda sku: {"left": 3}, obj(sku="string"))
        model.script(reply(call("stock", {"sku": "K7"})), reply('{"left":3}'))
        daemon = agent(output_schema=obj(left="integer"), output_mode="native")

        run = daemon.stream("How many K7 are left?")  # or daemon.run(...), the unary call

        assert run.output == {"left": 3}
        assert [c.name for c in run.of("tool_call")] == ["stock"]
        assert tools.arguments("stock") == [{"sku": "K7"}]
        assert model.requests[1].results[0].text == '{"left":3}'

The fixtures (`model`, `tools`, `agent`, `native_agent`, `serve`, `cli`, `new_model`, `protocol`)
are in tests/conftest.py. A test fails if its daemon crashes or exits badly, or if a provider
rejected one of its requests.

    daemon.py       Daemon, Run, run_cli, clean_env
    protos.py       `pb`: every message, enum value and stub of proto/, as in pb.RunRequest
    tool_server.py  a ToolService made of plain functions
    providers/      strict providers; script.py has the replies, request.py what they record
    operations.py   a daemon's log, metrics, health and reloads, and a collector of its spans
    dialects.py     what each provider accepts as a schema
    needs.py        the corpus and optional programs
"""

from tests.support.daemon import Daemon, Run, clean_env, run_cli, write_config
from tests.support.needs import BUILD, ROOT, TENON, need_conda, need_corpus, need_program
from tests.support.protos import pb
from tests.support.providers.script import (
    Gate,
    HttpError,
    Raw,
    Reasoning,
    Refusal,
    Usage,
    answer,
    call,
    overloaded,
    reply,
)
from tests.support.providers.server import API_KEY, PROTOCOLS, MockProvider
from tests.support.schemas import array, obj
from tests.support.tool_server import ToolError, ToolServer
from tests.support.waiting import PATIENCE

__all__ = [
    "API_KEY",
    "BUILD",
    "PATIENCE",
    "PROTOCOLS",
    "ROOT",
    "TENON",
    "Daemon",
    "Gate",
    "HttpError",
    "MockProvider",
    "Raw",
    "Reasoning",
    "Refusal",
    "Run",
    "ToolError",
    "ToolServer",
    "Usage",
    "answer",
    "array",
    "call",
    "clean_env",
    "need_conda",
    "need_corpus",
    "need_program",
    "obj",
    "overloaded",
    "pb",
    "reply",
    "run_cli",
    "write_config",
]
