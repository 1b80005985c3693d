import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from tenon.v1 import guardrail_pb2 as _guardrail_pb2
from tenon.v1 import model_pb2 as _model_pb2
from tenon.v1 import retrieval_pb2 as _retrieval_pb2
from tenon.v1 import schema_pb2 as _schema_pb2
from tenon.v1 import tool_pb2 as _tool_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Agent(_message.Message):
    __slots__ = ("id", "description", "provider", "model", "instructions", "max_turns", "answer_on_last_turn", "retries", "transport_retries", "timeouts", "output_schema", "schema_profile", "output_mode", "finish_doomed_answers", "tools", "max_parallel_tools", "settings", "fallbacks", "budget", "ask_user", "guardrails", "memory", "retrieval")
    ID_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    MAX_TURNS_FIELD_NUMBER: _ClassVar[int]
    ANSWER_ON_LAST_TURN_FIELD_NUMBER: _ClassVar[int]
    RETRIES_FIELD_NUMBER: _ClassVar[int]
    TRANSPORT_RETRIES_FIELD_NUMBER: _ClassVar[int]
    TIMEOUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_PROFILE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_MODE_FIELD_NUMBER: _ClassVar[int]
    FINISH_DOOMED_ANSWERS_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    MAX_PARALLEL_TOOLS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    FALLBACKS_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    ASK_USER_FIELD_NUMBER: _ClassVar[int]
    GUARDRAILS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    RETRIEVAL_FIELD_NUMBER: _ClassVar[int]
    id: str
    description: str
    provider: str
    model: str
    instructions: str
    max_turns: int
    answer_on_last_turn: bool
    retries: Retries
    transport_retries: Retries
    timeouts: Timeouts
    output_schema: _schema_pb2.SchemaSource
    schema_profile: _schema_pb2.SchemaProfile
    output_mode: _model_pb2.OutputMode
    finish_doomed_answers: bool
    tools: _containers.RepeatedCompositeFieldContainer[_tool_pb2.ToolSource]
    max_parallel_tools: int
    settings: _model_pb2.ModelSettings
    fallbacks: _containers.RepeatedCompositeFieldContainer[Fallback]
    budget: Budget
    ask_user: bool
    guardrails: _containers.RepeatedCompositeFieldContainer[_guardrail_pb2.Guardrail]
    memory: Memory
    retrieval: _containers.RepeatedCompositeFieldContainer[_retrieval_pb2.Retrieval]
    def __init__(self, id: _Optional[str] = ..., description: _Optional[str] = ..., provider: _Optional[str] = ..., model: _Optional[str] = ..., instructions: _Optional[str] = ..., max_turns: _Optional[int] = ..., answer_on_last_turn: _Optional[bool] = ..., retries: _Optional[_Union[Retries, _Mapping]] = ..., transport_retries: _Optional[_Union[Retries, _Mapping]] = ..., timeouts: _Optional[_Union[Timeouts, _Mapping]] = ..., output_schema: _Optional[_Union[_schema_pb2.SchemaSource, _Mapping]] = ..., schema_profile: _Optional[_Union[_schema_pb2.SchemaProfile, str]] = ..., output_mode: _Optional[_Union[_model_pb2.OutputMode, str]] = ..., finish_doomed_answers: _Optional[bool] = ..., tools: _Optional[_Iterable[_Union[_tool_pb2.ToolSource, _Mapping]]] = ..., max_parallel_tools: _Optional[int] = ..., settings: _Optional[_Union[_model_pb2.ModelSettings, _Mapping]] = ..., fallbacks: _Optional[_Iterable[_Union[Fallback, _Mapping]]] = ..., budget: _Optional[_Union[Budget, _Mapping]] = ..., ask_user: _Optional[bool] = ..., guardrails: _Optional[_Iterable[_Union[_guardrail_pb2.Guardrail, _Mapping]]] = ..., memory: _Optional[_Union[Memory, _Mapping]] = ..., retrieval: _Optional[_Iterable[_Union[_retrieval_pb2.Retrieval, _Mapping]]] = ...) -> None: ...

class Memory(_message.Message):
    __slots__ = ("compact_after_tokens", "keep_exchanges")
    COMPACT_AFTER_TOKENS_FIELD_NUMBER: _ClassVar[int]
    KEEP_EXCHANGES_FIELD_NUMBER: _ClassVar[int]
    compact_after_tokens: int
    keep_exchanges: int
    def __init__(self, compact_after_tokens: _Optional[int] = ..., keep_exchanges: _Optional[int] = ...) -> None: ...

class Retries(_message.Message):
    __slots__ = ("max_attempts",)
    MAX_ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    max_attempts: int
    def __init__(self, max_attempts: _Optional[int] = ...) -> None: ...

class Timeouts(_message.Message):
    __slots__ = ("first_token", "idle", "total")
    FIRST_TOKEN_FIELD_NUMBER: _ClassVar[int]
    IDLE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    first_token: _duration_pb2.Duration
    idle: _duration_pb2.Duration
    total: _duration_pb2.Duration
    def __init__(self, first_token: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., idle: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., total: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Fallback(_message.Message):
    __slots__ = ("provider", "model", "output_mode", "settings")
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_MODE_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    provider: str
    model: str
    output_mode: _model_pb2.OutputMode
    settings: _model_pb2.ModelSettings
    def __init__(self, provider: _Optional[str] = ..., model: _Optional[str] = ..., output_mode: _Optional[_Union[_model_pb2.OutputMode, str]] = ..., settings: _Optional[_Union[_model_pb2.ModelSettings, _Mapping]] = ...) -> None: ...

class Budget(_message.Message):
    __slots__ = ("max_tokens", "max_tool_calls")
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    MAX_TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    max_tokens: int
    max_tool_calls: int
    def __init__(self, max_tokens: _Optional[int] = ..., max_tool_calls: _Optional[int] = ...) -> None: ...
