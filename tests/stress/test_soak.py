"""A short soak. It is over before the daemon is warm, so it says nothing about growth."""

import asyncio

from tests.stress.soak import Soak


def test_every_run_ends_well_while_peers_fail_and_callers_vanish():
    soak = Soak(seconds=10, runs=60, pace=0.2)

    asyncio.run(soak.run())

    assert soak.outcomes["response"] and soak.outcomes["caller left"]
