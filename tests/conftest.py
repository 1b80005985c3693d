"""Fixtures for every Python test. tests/support/__init__.py shows how they fit together."""

import contextlib

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support import Daemon, MockProvider, ToolServer, run_cli  # noqa: E402
from tests.support.postgres import Postgres  # noqa: E402


@pytest.fixture
def cleanup():
    """Closes what a test started, newest first."""
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def protocol():
    """The kind of provider that `model` is. Parametrize it to test the others."""
    return "openai/chat"


@pytest.fixture
def new_model(cleanup):
    """new_model(kind, model=None) starts a strict provider."""
    return lambda *args, **options: cleanup.enter_context(MockProvider(*args, **options))


@pytest.fixture
def model(new_model, protocol):
    return new_model(protocol)


@pytest.fixture
def tools(cleanup):
    return cleanup.enter_context(ToolServer())


@pytest.fixture
def serve(cleanup, tmp_path):
    """serve(config, env=None, listen=None) starts a daemon whose config file is in `tmp_path`."""
    return lambda config, **options: cleanup.enter_context(Daemon(config, tmp_path, **options))


@pytest.fixture
def agent(serve, model, tools):
    """agent(**fields) starts a daemon with one agent, `main`, on `model` and `tools`.

    The fields are the agent's in the config file; `provider_fields` are its provider's.
    """

    def start(provider_fields=None, **fields):
        sources = {"tools": [tools.source]} if tools.names else {}
        return serve(model.config(provider_fields, **(sources | fields)))

    return start


@pytest.fixture
def native_agent(agent):
    """Like `agent`, on a model declared to take a schema beside tools, as OpenAI's do."""
    abilities = {"native_output_with_tools": True, "forced_tool": True, "strict_tools": True}
    return lambda **fields: agent({"models": [abilities]}, **fields)


@pytest.fixture
def cli(tmp_path):
    """cli(*args, stdin="", env=None) runs `tenon` in `tmp_path`."""
    return lambda *args, **options: run_cli(*args, cwd=tmp_path, **options)


@pytest.fixture(scope="session")
def postgres():
    """One PostgreSQL for all tests. A test that crashes it must start it again."""
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def store_url(request, tmp_path):
    """The `store` setting for an empty database: the test runs once on each kind."""
    if request.param == "sqlite":
        return f"sqlite:{tmp_path}/state.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def replica(serve, model, tools, store_url):
    """Like `agent`, but each call starts one more daemon on the same store, with short leases."""

    def start(**fields):
        sources = {"tools": [tools.source]} if tools.names else {}
        shared = {"store": store_url, "lease_time": "2s"}
        return serve(model.config(None, **(sources | fields)) | shared)

    return start
