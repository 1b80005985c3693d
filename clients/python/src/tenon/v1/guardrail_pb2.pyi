import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from tenon.v1 import outcome_pb2 as _outcome_pb2
from tenon.v1 import tool_pb2 as _tool_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GuardrailMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GUARDRAIL_MODE_UNSPECIFIED: _ClassVar[GuardrailMode]
    GUARDRAIL_MODE_ENFORCE: _ClassVar[GuardrailMode]
    GUARDRAIL_MODE_OBSERVE: _ClassVar[GuardrailMode]

class GuardrailAction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GUARDRAIL_ACTION_UNSPECIFIED: _ClassVar[GuardrailAction]
    GUARDRAIL_ACTION_ALLOW: _ClassVar[GuardrailAction]
    GUARDRAIL_ACTION_BLOCK: _ClassVar[GuardrailAction]
    GUARDRAIL_ACTION_REWRITE: _ClassVar[GuardrailAction]
    GUARDRAIL_ACTION_REPAIR: _ClassVar[GuardrailAction]
GUARDRAIL_MODE_UNSPECIFIED: GuardrailMode
GUARDRAIL_MODE_ENFORCE: GuardrailMode
GUARDRAIL_MODE_OBSERVE: GuardrailMode
GUARDRAIL_ACTION_UNSPECIFIED: GuardrailAction
GUARDRAIL_ACTION_ALLOW: GuardrailAction
GUARDRAIL_ACTION_BLOCK: GuardrailAction
GUARDRAIL_ACTION_REWRITE: GuardrailAction
GUARDRAIL_ACTION_REPAIR: GuardrailAction

class Guardrail(_message.Message):
    __slots__ = ("name", "stage", "mode", "pattern", "max_length", "grpc", "action", "replacement", "message", "timeout", "tls")
    NAME_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    GRPC_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    REPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    TLS_FIELD_NUMBER: _ClassVar[int]
    name: str
    stage: _outcome_pb2.GuardrailStage
    mode: GuardrailMode
    pattern: str
    max_length: int
    grpc: str
    action: GuardrailAction
    replacement: str
    message: str
    timeout: _duration_pb2.Duration
    tls: _tool_pb2.ClientTls
    def __init__(self, name: _Optional[str] = ..., stage: _Optional[_Union[_outcome_pb2.GuardrailStage, str]] = ..., mode: _Optional[_Union[GuardrailMode, str]] = ..., pattern: _Optional[str] = ..., max_length: _Optional[int] = ..., grpc: _Optional[str] = ..., action: _Optional[_Union[GuardrailAction, str]] = ..., replacement: _Optional[str] = ..., message: _Optional[str] = ..., timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., tls: _Optional[_Union[_tool_pb2.ClientTls, _Mapping]] = ...) -> None: ...
