from tenon.v1 import agent_pb2 as _agent_pb2
from tenon.v1 import event_pb2 as _event_pb2
from tenon.v1 import message_pb2 as _message_pb2
from tenon.v1 import model_pb2 as _model_pb2
from tenon.v1 import run_pb2 as _run_pb2
from tenon.v1 import schema_pb2 as _schema_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CompletionRequest(_message.Message):
    __slots__ = ("provider", "model", "instructions", "prompt", "messages", "attachments", "output_schema", "schema_profile", "output_mode", "settings", "retries", "transport_retries", "timeouts", "stream_parts")
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    ATTACHMENTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_PROFILE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_MODE_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    RETRIES_FIELD_NUMBER: _ClassVar[int]
    TRANSPORT_RETRIES_FIELD_NUMBER: _ClassVar[int]
    TIMEOUTS_FIELD_NUMBER: _ClassVar[int]
    STREAM_PARTS_FIELD_NUMBER: _ClassVar[int]
    provider: str
    model: str
    instructions: str
    prompt: str
    messages: _containers.RepeatedCompositeFieldContainer[_message_pb2.Message]
    attachments: _containers.RepeatedCompositeFieldContainer[_message_pb2.Media]
    output_schema: _schema_pb2.SchemaSource
    schema_profile: _schema_pb2.SchemaProfile
    output_mode: _model_pb2.OutputMode
    settings: _model_pb2.ModelSettings
    retries: _agent_pb2.Retries
    transport_retries: _agent_pb2.Retries
    timeouts: _agent_pb2.Timeouts
    stream_parts: bool
    def __init__(self, provider: _Optional[str] = ..., model: _Optional[str] = ..., instructions: _Optional[str] = ..., prompt: _Optional[str] = ..., messages: _Optional[_Iterable[_Union[_message_pb2.Message, _Mapping]]] = ..., attachments: _Optional[_Iterable[_Union[_message_pb2.Media, _Mapping]]] = ..., output_schema: _Optional[_Union[_schema_pb2.SchemaSource, _Mapping]] = ..., schema_profile: _Optional[_Union[_schema_pb2.SchemaProfile, str]] = ..., output_mode: _Optional[_Union[_model_pb2.OutputMode, str]] = ..., settings: _Optional[_Union[_model_pb2.ModelSettings, _Mapping]] = ..., retries: _Optional[_Union[_agent_pb2.Retries, _Mapping]] = ..., transport_retries: _Optional[_Union[_agent_pb2.Retries, _Mapping]] = ..., timeouts: _Optional[_Union[_agent_pb2.Timeouts, _Mapping]] = ..., stream_parts: _Optional[bool] = ...) -> None: ...
