from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class OutputMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUTPUT_MODE_UNSPECIFIED: _ClassVar[OutputMode]
    OUTPUT_MODE_AUTO: _ClassVar[OutputMode]
    OUTPUT_MODE_NATIVE: _ClassVar[OutputMode]
    OUTPUT_MODE_TOOL: _ClassVar[OutputMode]
    OUTPUT_MODE_FINAL_TURN: _ClassVar[OutputMode]
    OUTPUT_MODE_PROMPTED: _ClassVar[OutputMode]
OUTPUT_MODE_UNSPECIFIED: OutputMode
OUTPUT_MODE_AUTO: OutputMode
OUTPUT_MODE_NATIVE: OutputMode
OUTPUT_MODE_TOOL: OutputMode
OUTPUT_MODE_FINAL_TURN: OutputMode
OUTPUT_MODE_PROMPTED: OutputMode

class ModelSettings(_message.Message):
    __slots__ = ("temperature", "max_output_tokens", "reasoning_effort", "tool_choice", "options_json", "headers")
    class HeadersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    MAX_OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    REASONING_EFFORT_FIELD_NUMBER: _ClassVar[int]
    TOOL_CHOICE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_JSON_FIELD_NUMBER: _ClassVar[int]
    HEADERS_FIELD_NUMBER: _ClassVar[int]
    temperature: float
    max_output_tokens: int
    reasoning_effort: str
    tool_choice: str
    options_json: str
    headers: _containers.ScalarMap[str, str]
    def __init__(self, temperature: _Optional[float] = ..., max_output_tokens: _Optional[int] = ..., reasoning_effort: _Optional[str] = ..., tool_choice: _Optional[str] = ..., options_json: _Optional[str] = ..., headers: _Optional[_Mapping[str, str]] = ...) -> None: ...
