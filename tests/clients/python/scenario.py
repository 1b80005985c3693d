"""The scenario program of ../README.md. Its argument is `blocking` or `asyncio`."""

import asyncio
import json
import sys
import threading

import pydantic
import tenon
from tenon.v1.error_pb2 import ErrorKind


class Support(pydantic.BaseModel):
    answer: str
    actions_taken: list[str] = pydantic.Field(alias="actionsTaken")
    needs_human: bool = pydantic.Field(alias="needsHuman")


class Ledger(pydantic.BaseModel):
    id: int


meeting = threading.Barrier(2)


def stock(sku: str):
    """Counts what is left."""
    if sku == "none":
        raise LookupError("no such sku")
    return {"left": 3}


def meet():
    meeting.wait(30)
    return "met"


@tenon.tool(approval=True)
def refund(invoice: str):
    return f"refunded {invoice}"


async def next_id(id: int):
    return Ledger(id=id + 1)


def whoami(context: tenon.ToolContext):
    values = context.values
    return {"tenant": values["tenant"], "user": values.get("user"), "key": context.idempotency_key}


TOOLS = [stock, meet, refund, next_id, whoami]
servers = []


class Job:
    """One command, in the client's terms."""

    def __init__(self, line):
        self.get = get = json.loads(line).get
        self.events = []
        tls = tenon.Tls(get("ca_file")) if get("ca_file") else None
        self.client = {"address": get("address"), "token": get("token"), "tls": tls}
        self.agent = {
            "target": get("agent"),
            "output": {"support": Support, "ledger": Ledger}.get(get("output")),
            "tools": TOOLS if get("tools") else [],
        }
        self.run = {name: get(name) for name in ("prompt", "session_id", "request_id", "context")}
        if get("timeout_ms"):
            self.run["timeout"] = get("timeout_ms") / 1000
        if get("pdf"):
            pdf = tenon.Media(media_type="application/pdf", data=get("pdf").encode())
            self.run["attachments"] = [pdf]
        if get("resume"):
            decision = tenon.answer(get("answer")) if get("answer") else tenon.approve()
            decision = tenon.deny(get("deny")) if get("deny") else decision
            self.run["prompt"] = tenon.resume(get("resume"), decision)

    def see(self, event, stream):
        self.events.append(event)
        if event.WhichOneof("event") == self.get("cancel_after"):
            stream.cancel()

    def report(self, end):
        kinds = [event.WhichOneof("event") for event in self.events]
        deltas = "".join(event.text_delta.text for event in self.events)
        print(json.dumps(describe(end) | {"events": kinds, "deltas": deltas}), flush=True)


def describe(end):
    match end:
        case tenon.Response(output, run_id, details):
            typed = {} if isinstance(output, str) else {"output": output.model_dump(by_alias=True)}
            fields = {"run_id": run_id, "attempts": details.attempts, "text": details.text}
            return {"type": "response"} | fields | typed
        case tenon.Interaction(id, approvals, questions):
            names, texts = [a.name for a in approvals], [q.text for q in questions]
            return {"type": "interaction", "id": id, "approvals": names, "questions": texts}
        case tenon.Blocked(guardrail, reason):
            return {"type": "blocked", "guardrail": guardrail, "reason": reason}
        case tenon.TenonError(kind=ErrorKind.ERROR_KIND_CANCELLED):
            return {"type": "cancelled"}
        case tenon.TenonError(code=code, kind=kind):
            found = end.violations if isinstance(end, tenon.StructuredOutputError) else []
            fields = {"code": code.name, "kind": ErrorKind.Name(kind), "message": str(end)}
            return {"type": "error", "violations": [v.pointer for v in found]} | fields
    return {"type": "serving"}


def blocking(job):
    if job.get("mode") == "serve":
        return servers.append(tenon.ToolService(TOOLS).serve(job.get("address")))
    with tenon.Client(**job.client) as client:
        agent = client.agent(**job.agent)
        if job.get("mode") == "run":
            return agent.run(**job.run)
        stream = agent.stream(**job.run)
        for event in stream:
            job.see(event, stream)
        return stream.outcome()


async def awaiting(job):
    if job.get("mode") == "serve":
        return servers.append(await tenon.AsyncToolService(TOOLS).serve(job.get("address")))
    async with tenon.AsyncClient(**job.client) as client:
        agent = client.agent(**job.agent)
        if job.get("mode") == "run":
            return await agent.run(**job.run)
        stream = agent.stream(**job.run)
        async for event in stream:
            job.see(event, stream)
        return await stream.outcome()


async def main(variant):
    while line := await asyncio.to_thread(sys.stdin.readline):
        job = Job(line)
        try:
            job.report(blocking(job) if variant == "blocking" else await awaiting(job))
        except tenon.TenonError as error:
            job.report(error)
    for server in servers:
        server.stop(None) if variant == "blocking" else await server.stop(None)


asyncio.run(main(sys.argv[1]))
