from tenon.v1 import schema_pb2 as _schema_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CheckRequest(_message.Message):
    __slots__ = ("schema", "profile")
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    schema: _schema_pb2.SchemaSource
    profile: _schema_pb2.SchemaProfile
    def __init__(self, schema: _Optional[_Union[_schema_pb2.SchemaSource, _Mapping]] = ..., profile: _Optional[_Union[_schema_pb2.SchemaProfile, str]] = ...) -> None: ...

class CheckResponse(_message.Message):
    __slots__ = ("valid", "problems")
    VALID_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    valid: bool
    problems: _containers.RepeatedCompositeFieldContainer[SchemaProblem]
    def __init__(self, valid: _Optional[bool] = ..., problems: _Optional[_Iterable[_Union[SchemaProblem, _Mapping]]] = ...) -> None: ...

class SchemaProblem(_message.Message):
    __slots__ = ("pointer", "message")
    POINTER_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    pointer: str
    message: str
    def __init__(self, pointer: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class AdaptRequest(_message.Message):
    __slots__ = ("schema", "profile", "provider")
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    schema: _schema_pb2.SchemaSource
    profile: _schema_pb2.SchemaProfile
    provider: str
    def __init__(self, schema: _Optional[_Union[_schema_pb2.SchemaSource, _Mapping]] = ..., profile: _Optional[_Union[_schema_pb2.SchemaProfile, str]] = ..., provider: _Optional[str] = ...) -> None: ...

class AdaptResponse(_message.Message):
    __slots__ = ("schema_json", "strict", "reason", "notes")
    SCHEMA_JSON_FIELD_NUMBER: _ClassVar[int]
    STRICT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    schema_json: str
    strict: bool
    reason: str
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, schema_json: _Optional[str] = ..., strict: _Optional[bool] = ..., reason: _Optional[str] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...

class ValidateRequest(_message.Message):
    __slots__ = ("schema", "profile", "value_json", "ignore_formats")
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    VALUE_JSON_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FORMATS_FIELD_NUMBER: _ClassVar[int]
    schema: _schema_pb2.SchemaSource
    profile: _schema_pb2.SchemaProfile
    value_json: str
    ignore_formats: bool
    def __init__(self, schema: _Optional[_Union[_schema_pb2.SchemaSource, _Mapping]] = ..., profile: _Optional[_Union[_schema_pb2.SchemaProfile, str]] = ..., value_json: _Optional[str] = ..., ignore_formats: _Optional[bool] = ...) -> None: ...

class ValidateResponse(_message.Message):
    __slots__ = ("valid", "violations")
    VALID_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    valid: bool
    violations: _containers.RepeatedCompositeFieldContainer[_schema_pb2.Violation]
    def __init__(self, valid: _Optional[bool] = ..., violations: _Optional[_Iterable[_Union[_schema_pb2.Violation, _Mapping]]] = ...) -> None: ...
