"""The three ways in which a run ends without failing."""

import dataclasses
from collections.abc import Sequence
from typing import Generic, TypeVar

from tenon.v1 import outcome_pb2
from tenon.v1.message_pb2 import ToolCall, Usage

T = TypeVar("T")


@dataclasses.dataclass(slots=True)
class Response(Generic[T]):
    """A finished answer."""

    output: T
    run_id: str
    # Usage, turns, attempts, messages and sources.
    details: outcome_pb2.Response


@dataclasses.dataclass(slots=True)
class Interaction:
    """A run that waits for a person. Continue it with `resume(id, ...)`."""

    id: str
    approvals: Sequence[ToolCall]
    questions: Sequence[outcome_pb2.Question]
    run_id: str
    usage: Usage


@dataclasses.dataclass(slots=True)
class Blocked:
    """A run that a guardrail stopped."""

    guardrail: str
    reason: str
    stage: outcome_pb2.GuardrailStage
    run_id: str
    usage: Usage


Outcome = Response[T] | Interaction | Blocked
