"""Failed runs, as exceptions."""

from collections.abc import Sequence
from typing import Any

import grpc
from google.protobuf import any_pb2, empty_pb2
from google.protobuf.unknown_fields import UnknownFieldSet

from tenon.v1.error_pb2 import ErrorKind, RunError
from tenon.v1.schema_pb2 import Violation

_STATUS_DETAILS_FIELD = 3


class TenonError(Exception):
    """A failed run. If the daemon gave no reason, `error` has only a message."""

    def __init__(self, code: grpc.StatusCode, error: RunError) -> None:
        super().__init__(code, error)
        self.code = code
        self.error = error

    @property
    def kind(self) -> ErrorKind:
        return self.error.kind

    def __str__(self) -> str:
        return f"{self.code.name}: {self.error.message}"


class StructuredOutputError(TenonError):
    """No attempt gave an answer that fits the schema."""

    @property
    def attempt(self) -> int:
        return self.error.structured_output.attempt

    @property
    def max_attempts(self) -> int:
        return self.error.structured_output.max_attempts

    @property
    def violations(self) -> Sequence[Violation]:
        return self.error.structured_output.violations


class OutputTypeError(ValueError):
    """The answer fits the schema, but breaks a rule of the type that a schema cannot state."""

    def __init__(self, message: str, output_json: str = "") -> None:
        super().__init__(message)
        self.output_json = output_json


def cancelled() -> TenonError:
    error = RunError(kind="ERROR_KIND_CANCELLED", message="the caller cancelled the run")
    return TenonError(grpc.StatusCode.CANCELLED, error)


def from_failure(failure: Any, sent: RunError | None = None) -> TenonError:
    """Converts a grpc.RpcError. `sent` is the stream's error event, which is never shortened."""
    error = sent or _from_trailer(failure) or RunError(message=failure.details())
    kind = StructuredOutputError if error.HasField("structured_output") else TenonError
    return kind(failure.code(), error)


def _from_trailer(failure: Any) -> RunError | None:
    # Reading google.rpc.Status by field number spares the user two more packages.
    trailer = next(
        (v for k, v in failure.trailing_metadata() or () if k == "grpc-status-details-bin"), b""
    )
    error = RunError()
    status: Any = UnknownFieldSet(empty_pb2.Empty.FromString(trailer))
    for field in status:
        if field.field_number == _STATUS_DETAILS_FIELD:
            detail = any_pb2.Any.FromString(field.data)
            if detail.Unpack(error):
                return error
    return None
