from tenon.v1 import guardrail_pb2 as _guardrail_pb2
from tenon.v1 import outcome_pb2 as _outcome_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GuardRequest(_message.Message):
    __slots__ = ("guardrail", "stage", "text", "context", "run_id")
    class ContextEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    GUARDRAIL_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    guardrail: str
    stage: _outcome_pb2.GuardrailStage
    text: str
    context: _containers.ScalarMap[str, str]
    run_id: str
    def __init__(self, guardrail: _Optional[str] = ..., stage: _Optional[_Union[_outcome_pb2.GuardrailStage, str]] = ..., text: _Optional[str] = ..., context: _Optional[_Mapping[str, str]] = ..., run_id: _Optional[str] = ...) -> None: ...

class GuardResponse(_message.Message):
    __slots__ = ("action", "reason", "text")
    ACTION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    action: _guardrail_pb2.GuardrailAction
    reason: str
    text: str
    def __init__(self, action: _Optional[_Union[_guardrail_pb2.GuardrailAction, str]] = ..., reason: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...
