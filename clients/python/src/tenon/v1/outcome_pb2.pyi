from google.protobuf import any_pb2 as _any_pb2
from tenon.v1 import message_pb2 as _message_pb2
from tenon.v1 import retrieval_pb2 as _retrieval_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GuardrailStage(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GUARDRAIL_STAGE_UNSPECIFIED: _ClassVar[GuardrailStage]
    GUARDRAIL_STAGE_INPUT: _ClassVar[GuardrailStage]
    GUARDRAIL_STAGE_OUTPUT: _ClassVar[GuardrailStage]
GUARDRAIL_STAGE_UNSPECIFIED: GuardrailStage
GUARDRAIL_STAGE_INPUT: GuardrailStage
GUARDRAIL_STAGE_OUTPUT: GuardrailStage

class Response(_message.Message):
    __slots__ = ("output_json", "text", "output", "usage", "turns", "attempts", "provider", "model", "messages", "sources")
    OUTPUT_JSON_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    output_json: str
    text: str
    output: _any_pb2.Any
    usage: _message_pb2.Usage
    turns: int
    attempts: int
    provider: str
    model: str
    messages: _containers.RepeatedCompositeFieldContainer[_message_pb2.Message]
    sources: _containers.RepeatedCompositeFieldContainer[_retrieval_pb2.Passage]
    def __init__(self, output_json: _Optional[str] = ..., text: _Optional[str] = ..., output: _Optional[_Union[_any_pb2.Any, _Mapping]] = ..., usage: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ..., turns: _Optional[int] = ..., attempts: _Optional[int] = ..., provider: _Optional[str] = ..., model: _Optional[str] = ..., messages: _Optional[_Iterable[_Union[_message_pb2.Message, _Mapping]]] = ..., sources: _Optional[_Iterable[_Union[_retrieval_pb2.Passage, _Mapping]]] = ...) -> None: ...

class Interaction(_message.Message):
    __slots__ = ("id", "approvals", "questions", "usage")
    ID_FIELD_NUMBER: _ClassVar[int]
    APPROVALS_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    id: str
    approvals: _containers.RepeatedCompositeFieldContainer[_message_pb2.ToolCall]
    questions: _containers.RepeatedCompositeFieldContainer[Question]
    usage: _message_pb2.Usage
    def __init__(self, id: _Optional[str] = ..., approvals: _Optional[_Iterable[_Union[_message_pb2.ToolCall, _Mapping]]] = ..., questions: _Optional[_Iterable[_Union[Question, _Mapping]]] = ..., usage: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ...) -> None: ...

class Question(_message.Message):
    __slots__ = ("call_id", "text", "choices")
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    call_id: str
    text: str
    choices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, call_id: _Optional[str] = ..., text: _Optional[str] = ..., choices: _Optional[_Iterable[str]] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("call_id", "approve", "deny", "answer_json")
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVE_FIELD_NUMBER: _ClassVar[int]
    DENY_FIELD_NUMBER: _ClassVar[int]
    ANSWER_JSON_FIELD_NUMBER: _ClassVar[int]
    call_id: str
    approve: bool
    deny: str
    answer_json: str
    def __init__(self, call_id: _Optional[str] = ..., approve: _Optional[bool] = ..., deny: _Optional[str] = ..., answer_json: _Optional[str] = ...) -> None: ...

class Blocked(_message.Message):
    __slots__ = ("guardrail", "stage", "reason", "usage")
    GUARDRAIL_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    guardrail: str
    stage: GuardrailStage
    reason: str
    usage: _message_pb2.Usage
    def __init__(self, guardrail: _Optional[str] = ..., stage: _Optional[_Union[GuardrailStage, str]] = ..., reason: _Optional[str] = ..., usage: _Optional[_Union[_message_pb2.Usage, _Mapping]] = ...) -> None: ...
