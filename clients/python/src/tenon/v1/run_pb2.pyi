from tenon.v1 import agent_pb2 as _agent_pb2
from tenon.v1 import message_pb2 as _message_pb2
from tenon.v1 import outcome_pb2 as _outcome_pb2
from tenon.v1 import schema_pb2 as _schema_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunRequest(_message.Message):
    __slots__ = ("agent_id", "agent", "resume", "prompt", "messages", "attachments", "context", "output_schema", "stream_parts", "include_messages", "session_id", "request_id")
    class ContextEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    ATTACHMENTS_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    STREAM_PARTS_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_MESSAGES_FIELD_NUMBER: _ClassVar[int]
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    agent: _agent_pb2.Agent
    resume: Resume
    prompt: str
    messages: _containers.RepeatedCompositeFieldContainer[_message_pb2.Message]
    attachments: _containers.RepeatedCompositeFieldContainer[_message_pb2.Media]
    context: _containers.ScalarMap[str, str]
    output_schema: _schema_pb2.SchemaSource
    stream_parts: bool
    include_messages: bool
    session_id: str
    request_id: str
    def __init__(self, agent_id: _Optional[str] = ..., agent: _Optional[_Union[_agent_pb2.Agent, _Mapping]] = ..., resume: _Optional[_Union[Resume, _Mapping]] = ..., prompt: _Optional[str] = ..., messages: _Optional[_Iterable[_Union[_message_pb2.Message, _Mapping]]] = ..., attachments: _Optional[_Iterable[_Union[_message_pb2.Media, _Mapping]]] = ..., context: _Optional[_Mapping[str, str]] = ..., output_schema: _Optional[_Union[_schema_pb2.SchemaSource, _Mapping]] = ..., stream_parts: _Optional[bool] = ..., include_messages: _Optional[bool] = ..., session_id: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class Resume(_message.Message):
    __slots__ = ("interaction_id", "decisions")
    INTERACTION_ID_FIELD_NUMBER: _ClassVar[int]
    DECISIONS_FIELD_NUMBER: _ClassVar[int]
    interaction_id: str
    decisions: _containers.RepeatedCompositeFieldContainer[_outcome_pb2.Decision]
    def __init__(self, interaction_id: _Optional[str] = ..., decisions: _Optional[_Iterable[_Union[_outcome_pb2.Decision, _Mapping]]] = ...) -> None: ...

class RunResponse(_message.Message):
    __slots__ = ("run_id", "response", "interaction", "blocked")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    INTERACTION_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    response: _outcome_pb2.Response
    interaction: _outcome_pb2.Interaction
    blocked: _outcome_pb2.Blocked
    def __init__(self, run_id: _Optional[str] = ..., response: _Optional[_Union[_outcome_pb2.Response, _Mapping]] = ..., interaction: _Optional[_Union[_outcome_pb2.Interaction, _Mapping]] = ..., blocked: _Optional[_Union[_outcome_pb2.Blocked, _Mapping]] = ...) -> None: ...
