"""More runs than usual, more than are allowed, and a caller that stops reading."""

import asyncio
import itertools

import grpc

from tests.stress.crowd import HeldProvider, connect, error_of, run_numbered, until
from tests.stress.usage import MIB, allow_many_sockets, measured
from tests.support import Raw, Run, pb, reply
from tests.support.providers import chat


async def crowd(serve, count, admitted, **settings):
    """Starts `count` runs, and lets the provider answer once it holds `admitted` requests."""
    async with HeldProvider() as provider:
        daemon = serve(provider.config() | settings)
        allow_many_sockets()
        async with connect(daemon) as channel:
            agents = pb.AgentServiceStub(channel)
            with measured(daemon, f"{count} runs arrive, {admitted} are admitted"):
                runs = [asyncio.create_task(run_numbered(agents, n)) for n in range(count)]
                await until(lambda: provider.open + sum(run.done() for run in runs) == count, 100)
            assert provider.open == admitted
            refused = [run.result() for run in runs if run.done()]
            held = {number: run for number, run in enumerate(runs) if not run.done()}

            provider.released.set()

            assert await asyncio.gather(*held.values()) == list(map(str, held))
            assert await run_numbered(agents, 7) == "7"
    return refused


def test_ten_thousand_runs_are_in_flight_at_once(serve):
    assert not asyncio.run(crowd(serve, 10_000, 10_000))


def test_at_twice_the_admission_limit_the_excess_is_refused_and_the_rest_finish(serve):
    refused = asyncio.run(crowd(serve, 2000, 1000, max_runs=1000))

    assert len(refused) == 1000
    for failure in refused:
        assert failure.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert "1000 runs in flight (max_runs)" in failure.details()
        assert error_of(failure).retry_after.ToMilliseconds() > 0


def test_a_caller_that_stops_reading_holds_up_only_its_own_run_in_bounded_memory(model, serve):
    model.script(Raw(itertools.repeat(chat.chunk({"content": "a" * 4096}))))
    model.always(reply("Other."))
    daemon = serve(model.config() | {"workers": 1})
    # Without this, the client's library would take in megabytes that nobody has asked for.
    channel = grpc.insecure_channel(daemon.address, [("grpc.http2.bdp_probe", 0)])

    with measured(daemon, "an endless reply to a caller that does not read") as cost:
        unread = pb.AgentServiceStub(channel).StreamRun(pb.RunRequest(prompt="Hello."))
        request = model.requests.wait_for(1)
        while not request.hung_up.wait(0.05):
            assert daemon.run().response.text == "Other."

    assert cost.mib < 100
    assert daemon.run().response.text == "Other."
    run = Run.of_stream(unread)
    assert "16 MiB" in run.failed("PROVIDER").message and len(run.text) < 17 * MIB
