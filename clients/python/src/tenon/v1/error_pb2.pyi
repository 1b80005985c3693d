import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from tenon.v1 import message_pb2 as _message_pb2
from tenon.v1 import schema_pb2 as _schema_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ErrorKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ERROR_KIND_UNSPECIFIED: _ClassVar[ErrorKind]
    ERROR_KIND_INVALID_REQUEST: _ClassVar[ErrorKind]
    ERROR_KIND_NOT_FOUND: _ClassVar[ErrorKind]
    ERROR_KIND_STRUCTURED_OUTPUT: _ClassVar[ErrorKind]
    ERROR_KIND_REFUSAL: _ClassVar[ErrorKind]
    ERROR_KIND_MAX_TURNS: _ClassVar[ErrorKind]
    ERROR_KIND_BUDGET: _ClassVar[ErrorKind]
    ERROR_KIND_PROVIDER: _ClassVar[ErrorKind]
    ERROR_KIND_DEADLINE: _ClassVar[ErrorKind]
    ERROR_KIND_CANCELLED: _ClassVar[ErrorKind]
    ERROR_KIND_UNAVAILABLE: _ClassVar[ErrorKind]
    ERROR_KIND_OVERLOADED: _ClassVar[ErrorKind]
    ERROR_KIND_TRUNCATED: _ClassVar[ErrorKind]
    ERROR_KIND_CONFLICT: _ClassVar[ErrorKind]
    ERROR_KIND_FORBIDDEN: _ClassVar[ErrorKind]
    ERROR_KIND_INTERNAL: _ClassVar[ErrorKind]

class OutputPhase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUTPUT_PHASE_UNSPECIFIED: _ClassVar[OutputPhase]
    OUTPUT_PHASE_PARSE: _ClassVar[OutputPhase]
    OUTPUT_PHASE_SCHEMA: _ClassVar[OutputPhase]
    OUTPUT_PHASE_TRUNCATED: _ClassVar[OutputPhase]
    OUTPUT_PHASE_GUARDRAIL: _ClassVar[OutputPhase]
ERROR_KIND_UNSPECIFIED: ErrorKind
ERROR_KIND_INVALID_REQUEST: ErrorKind
ERROR_KIND_NOT_FOUND: ErrorKind
ERROR_KIND_STRUCTURED_OUTPUT: ErrorKind
ERROR_KIND_REFUSAL: ErrorKind
ERROR_KIND_MAX_TURNS: ErrorKind
ERROR_KIND_BUDGET: ErrorKind
ERROR_KIND_PROVIDER: ErrorKind
ERROR_KIND_DEADLINE: ErrorKind
ERROR_KIND_CANCELLED: ErrorKind
ERROR_KIND_UNAVAILABLE: ErrorKind
ERROR_KIND_OVERLOADED: ErrorKind
ERROR_KIND_TRUNCATED: ErrorKind
ERROR_KIND_CONFLICT: ErrorKind
ERROR_KIND_FORBIDDEN: ErrorKind
ERROR_KIND_INTERNAL: ErrorKind
OUTPUT_PHASE_UNSPECIFIED: OutputPhase
OUTPUT_PHASE_PARSE: OutputPhase
OUTPUT_PHASE_SCHEMA: OutputPhase
OUTPUT_PHASE_TRUNCATED: OutputPhase
OUTPUT_PHASE_GUARDRAIL: OutputPhase

class RunError(_message.Message):
    __slots__ = ("kind", "message", "structured_output", "refusal", "provider", "usage", "transcript", "tools_ran", "run_id", "retry_after")
    KIND_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    STRUCTURED_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    TRANSCRIPT_FIELD_NUMBER: _ClassVar[int]
    TOOLS_RAN_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    RETRY_AFTER_FIELD_NUMBER: _ClassVar[int]
    kind: ErrorKind
    message: str
    structured_output: StructuredOutputError
    refusal: RefusalError
    provider: ProviderError
    usage: _message_pb2.Usage
    transcript: _containers.RepeatedCompositeFieldContainer[_message_pb2.Message]
    tools_ran: bool
    run_id: str
    retry_after: _duration_pb2.Duration
    def __init__(self, kind: _Optional[_Union[ErrorKind, str]] = ..., message: _Optional[str] = ..., structured_output: _Optional[_Union[StructuredOutputError, _Mapping]] = ..., refusal: _Optional[_Union[RefusalError, _Mapping]] = ..., provider: _Optional[_Union[ProviderError, _Mapping]] = ..., usage: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ..., transcript: _Optional[_Iterable[_Union[_message_pb2.Message, _Mapping]]] = ..., tools_ran: _Optional[bool] = ..., run_id: _Optional[str] = ..., retry_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class StructuredOutputError(_message.Message):
    __slots__ = ("phase", "attempt", "max_attempts", "violations")
    PHASE_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    MAX_ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    phase: OutputPhase
    attempt: int
    max_attempts: int
    violations: _containers.RepeatedCompositeFieldContainer[_schema_pb2.Violation]
    def __init__(self, phase: _Optional[_Union[OutputPhase, str]] = ..., attempt: _Optional[int] = ..., max_attempts: _Optional[int] = ..., violations: _Optional[_Iterable[_Union[_schema_pb2.Violation, _Mapping]]] = ...) -> None: ...

class RefusalError(_message.Message):
    __slots__ = ("reason", "text")
    REASON_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    reason: str
    text: str
    def __init__(self, reason: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class ProviderError(_message.Message):
    __slots__ = ("provider", "model", "http_status", "code", "retryable")
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    HTTP_STATUS_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    RETRYABLE_FIELD_NUMBER: _ClassVar[int]
    provider: str
    model: str
    http_status: int
    code: str
    retryable: bool
    def __init__(self, provider: _Optional[str] = ..., model: _Optional[str] = ..., http_status: _Optional[int] = ..., code: _Optional[str] = ..., retryable: _Optional[bool] = ...) -> None: ...
