"""Keeps many runs in flight on loopback while providers and tools fail and callers vanish."""

import argparse
import asyncio
import collections
import contextlib
import itertools
import json
import random
import statistics
import tempfile
import time

import grpc
import jsonschema

from tests.stress import usage
from tests.stress.crowd import connect, error_of, run_numbered, until
from tests.stress.faulty_peers import REJECTED, SCHEMA, FaultyPeers
from tests.support import PROTOCOLS, Daemon, pb

AGENTS = {kind.replace("/", "-"): kind for kind in PROTOCOLS}
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
EXPECTED_ERRORS = {"PROVIDER", "STRUCTURED_OUTPUT", "UNAVAILABLE"}
SAMPLES = 40


class Soak:
    def __init__(self, seconds, runs, pace, seed=1):
        self.seconds, self.runs, self.pace = seconds, runs, pace
        # Room for runs whose callers have only just left.
        self.max_runs = runs + runs // 10 + 10
        self.peers = FaultyPeers(pace, 0.2, seed)
        self.outcomes = collections.Counter()
        self.in_flight = 0
        # Runs in flight, MiB and descriptors.
        self.samples = []
        self._random = random.Random(seed)
        self._numbers = itertools.count()

    def config(self, tool_address):
        wait = f"{round(2500 * self.pace) + 1000}ms"
        tools = [{"grpc": tool_address}, {"mcp": {"url": f"{self.peers.url}/mcp"}}]
        agent = {
            "output_schema": SCHEMA,
            "output_mode": "native",
            "retries": {},
            "timeouts": {"first_token": wait, "idle": wait, "total": "1h"},
            "tools": [{"use": "t0"}, {"use": "t1"}],
        }
        abilities = {"models": [{"native_output": True, "native_output_with_tools": True}]}
        return {
            "max_runs": self.max_runs,
            "providers": {
                f"p-{name}": self.peers.provider(kind) | abilities for name, kind in AGENTS.items()
            },
            "tools": {f"t{i}": tool | {"timeout": wait} for i, tool in enumerate(tools)},
            "agents": {
                name: agent | {"provider": f"p-{name}", "model": PROTOCOLS[kind].MODEL}
                for name, kind in AGENTS.items()
            },
        }

    async def finish(self, channel, number):
        """Reads one run to its end, and checks it."""
        request = pb.RunRequest(prompt=f"run-{number}", agent_id=self._random.choice([*AGENTS]))
        request.session_id = f"s{number}" if number % 10 == 0 else ""
        agents = pb.AgentServiceStub(channel)
        try:
            if number % 3 == 0:
                last = await agents.Run(request)
            else:
                async for last in agents.StreamRun(request):
                    assert REJECTED.encode() not in last.SerializeToString(), last
        except grpc.aio.AioRpcError as failure:
            assert error_of(failure), failure
            kind = pb.ErrorKind.Name(error_of(failure).kind).removeprefix("ERROR_KIND_")
            assert kind in EXPECTED_ERRORS and REJECTED not in failure.details(), failure
            return kind
        output = json.loads(last.response.output_json)
        VALIDATOR.validate(output)
        assert output["run"] == number, f"run {number} got {output}"
        return "response"

    async def vanish(self, daemon, channel, number):
        """Leaves in mid-run, by cancelling the call or by dropping the whole connection."""
        async with contextlib.AsyncExitStack() as stack:
            if self._random.random() < 0.5:
                channel = await stack.enter_async_context(connect(daemon))
            run = asyncio.create_task(self.finish(channel, number))
            await asyncio.wait([run], timeout=self._random.uniform(0, 5 * self.pace))
            if run.done():
                return run.result()
        run.cancel()
        await asyncio.gather(run, return_exceptions=True)
        return "caller left"

    async def caller(self, daemon, channel, end):
        await asyncio.sleep(self._random.uniform(0, 3 * self.pace))
        while time.monotonic() < end:
            number = next(self._numbers)
            leaves = self._random.random() < 0.1
            self.in_flight += 1
            # Longer than every attempt of every turn could take.
            async with asyncio.timeout(100 * self.pace + 120):
                run = (
                    self.vanish(daemon, channel, number) if leaves else self.finish(channel, number)
                )
                outcome = await run
            self.in_flight -= 1
            self.outcomes[outcome] += 1

    async def sample(self, daemon):
        for count in range(1, SAMPLES + 1):
            await asyncio.sleep(self.seconds / SAMPLES)
            self.samples.append(
                (self.in_flight, usage.memory_mib(daemon), usage.descriptors(daemon))
            )
            line = "{:5.0f} s {:7} ended {:6} in flight {:7.1f} MiB {:6} descriptors"
            elapsed = count * self.seconds / SAMPLES
            print(line.format(elapsed, self.outcomes.total(), *self.samples[-1]), flush=True)

    async def check_nothing_is_held(self, channel):
        """No request to a peer is left open, and every place for a run is free again."""
        await until(lambda: self.peers.open == self.peers.open_tool_calls == 0)
        self.peers.flowing.clear()
        agents = pb.AgentServiceStub(channel)
        agent = {"provider": "p-openai-chat", "model": "m"}
        runs = [
            asyncio.create_task(run_numbered(agents, n, agent=agent)) for n in range(self.max_runs)
        ]
        await until(lambda: self.peers.open == self.max_runs or any(run.done() for run in runs))
        assert not [run.result() for run in runs if run.done()]
        for run in runs:
            run.cancel()
        await asyncio.wait(runs)
        self.peers.flowing.set()
        await until(lambda: self.peers.open == 0)

    async def run(self):
        async with contextlib.AsyncExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="tenon-"))
            await stack.enter_async_context(self.peers)
            tools = grpc.aio.server()
            pb.add_ToolServiceServicer_to_server(self.peers, tools)
            tools.add_insecure_port(f"unix:{folder}/tools.sock")
            await tools.start()
            stack.push_async_callback(tools.stop, None)
            daemon = await asyncio.to_thread(
                Daemon, self.config(f"unix:{folder}/tools.sock"), folder
            )
            stack.push_async_callback(asyncio.to_thread, daemon.stop)
            usage.allow_many_sockets()
            channel = await stack.enter_async_context(connect(daemon))

            end = time.monotonic() + self.seconds
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self.sample(daemon))
                for _ in range(self.runs):
                    tasks.create_task(self.caller(daemon, channel, end))
            print(dict(self.outcomes), dict(sorted(self.peers.counts.items())), sep="\n")
            await self.check_nothing_is_held(channel)
        assert set(self.peers.calls.values()) == {1}, "a tool ran twice for one call"
        assert self.outcomes["response"] > self.outcomes.total() / 2

    def check_flat(self):
        """The first quarter is warm-up. The last uses at most a tenth more than the second."""
        quarter = SAMPLES // 4
        for column, name in [(1, "MiB"), (2, "descriptors")]:
            values = [sample[column] for sample in self.samples]
            early, late = map(statistics.mean, (values[quarter : 2 * quarter], values[-quarter:]))
            print(f"{name}: {early:.1f} in the second quarter, {late:.1f} in the last")
            assert late <= 1.1 * early


def main():
    parser = argparse.ArgumentParser("scripts/test soak", description=__doc__)
    parser.add_argument("--seconds", type=float, default=1200, help="how long new runs start")
    parser.add_argument("--runs", type=int, default=1000, help="runs in flight")
    parser.add_argument("--pace", type=float, default=12, help="a peer's mean pause in seconds")
    parser.add_argument("--seed", type=int, default=1)
    soak = Soak(**vars(parser.parse_args()))
    asyncio.run(soak.run())
    soak.check_flat()


if __name__ == "__main__":
    main()
