"""Small helpers for tests of paused and stored runs."""

APPROVE = {"approve": True}


def pause_of(run):
    assert run.outcome and run.outcome.HasField("interaction"), run.error or run.outcome
    return run.outcome.interaction


def resume(daemon, pause, *decisions, **fields):
    return daemon.run("", resume={"interaction_id": pause.id, "decisions": decisions}, **fields)
