from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SchemaProfile(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SCHEMA_PROFILE_UNSPECIFIED: _ClassVar[SchemaProfile]
    SCHEMA_PROFILE_STANDARD: _ClassVar[SchemaProfile]
    SCHEMA_PROFILE_PORTABLE: _ClassVar[SchemaProfile]
    SCHEMA_PROFILE_LENIENT: _ClassVar[SchemaProfile]
SCHEMA_PROFILE_UNSPECIFIED: SchemaProfile
SCHEMA_PROFILE_STANDARD: SchemaProfile
SCHEMA_PROFILE_PORTABLE: SchemaProfile
SCHEMA_PROFILE_LENIENT: SchemaProfile

class SchemaSource(_message.Message):
    __slots__ = ("typed", "json", "protobuf")
    TYPED_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    PROTOBUF_FIELD_NUMBER: _ClassVar[int]
    typed: Schema
    json: str
    protobuf: ProtobufType
    def __init__(self, typed: _Optional[_Union[Schema, _Mapping]] = ..., json: _Optional[str] = ..., protobuf: _Optional[_Union[ProtobufType, _Mapping]] = ...) -> None: ...

class Schema(_message.Message):
    __slots__ = ("description", "default_json", "string", "number", "integer", "boolean", "null", "array", "object", "any_of")
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_JSON_FIELD_NUMBER: _ClassVar[int]
    STRING_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    INTEGER_FIELD_NUMBER: _ClassVar[int]
    BOOLEAN_FIELD_NUMBER: _ClassVar[int]
    NULL_FIELD_NUMBER: _ClassVar[int]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    OBJECT_FIELD_NUMBER: _ClassVar[int]
    ANY_OF_FIELD_NUMBER: _ClassVar[int]
    description: str
    default_json: str
    string: StringSchema
    number: NumberSchema
    integer: NumberSchema
    boolean: BooleanSchema
    null: NullSchema
    array: ArraySchema
    object: ObjectSchema
    any_of: AnyOfSchema
    def __init__(self, description: _Optional[str] = ..., default_json: _Optional[str] = ..., string: _Optional[_Union[StringSchema, _Mapping]] = ..., number: _Optional[_Union[NumberSchema, _Mapping]] = ..., integer: _Optional[_Union[NumberSchema, _Mapping]] = ..., boolean: _Optional[_Union[BooleanSchema, _Mapping]] = ..., null: _Optional[_Union[NullSchema, _Mapping]] = ..., array: _Optional[_Union[ArraySchema, _Mapping]] = ..., object: _Optional[_Union[ObjectSchema, _Mapping]] = ..., any_of: _Optional[_Union[AnyOfSchema, _Mapping]] = ...) -> None: ...

class StringSchema(_message.Message):
    __slots__ = ("enum", "pattern", "format", "content_media_type")
    ENUM_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    CONTENT_MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    enum: _containers.RepeatedScalarFieldContainer[str]
    pattern: str
    format: str
    content_media_type: str
    def __init__(self, enum: _Optional[_Iterable[str]] = ..., pattern: _Optional[str] = ..., format: _Optional[str] = ..., content_media_type: _Optional[str] = ...) -> None: ...

class NumberSchema(_message.Message):
    __slots__ = ("enum_json", "minimum_json", "maximum_json")
    ENUM_JSON_FIELD_NUMBER: _ClassVar[int]
    MINIMUM_JSON_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_JSON_FIELD_NUMBER: _ClassVar[int]
    enum_json: _containers.RepeatedScalarFieldContainer[str]
    minimum_json: str
    maximum_json: str
    def __init__(self, enum_json: _Optional[_Iterable[str]] = ..., minimum_json: _Optional[str] = ..., maximum_json: _Optional[str] = ...) -> None: ...

class BooleanSchema(_message.Message):
    __slots__ = ("enum",)
    ENUM_FIELD_NUMBER: _ClassVar[int]
    enum: _containers.RepeatedScalarFieldContainer[bool]
    def __init__(self, enum: _Optional[_Iterable[bool]] = ...) -> None: ...

class NullSchema(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ArraySchema(_message.Message):
    __slots__ = ("items",)
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    items: Schema
    def __init__(self, items: _Optional[_Union[Schema, _Mapping]] = ...) -> None: ...

class ObjectSchema(_message.Message):
    __slots__ = ("properties", "additional_properties", "additional_properties_schema")
    PROPERTIES_FIELD_NUMBER: _ClassVar[int]
    ADDITIONAL_PROPERTIES_FIELD_NUMBER: _ClassVar[int]
    ADDITIONAL_PROPERTIES_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    properties: _containers.RepeatedCompositeFieldContainer[Property]
    additional_properties: bool
    additional_properties_schema: Schema
    def __init__(self, properties: _Optional[_Iterable[_Union[Property, _Mapping]]] = ..., additional_properties: _Optional[bool] = ..., additional_properties_schema: _Optional[_Union[Schema, _Mapping]] = ...) -> None: ...

class Property(_message.Message):
    __slots__ = ("name", "schema", "required")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    REQUIRED_FIELD_NUMBER: _ClassVar[int]
    name: str
    schema: Schema
    required: bool
    def __init__(self, name: _Optional[str] = ..., schema: _Optional[_Union[Schema, _Mapping]] = ..., required: _Optional[bool] = ...) -> None: ...

class AnyOfSchema(_message.Message):
    __slots__ = ("schemas",)
    SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    schemas: _containers.RepeatedCompositeFieldContainer[Schema]
    def __init__(self, schemas: _Optional[_Iterable[_Union[Schema, _Mapping]]] = ...) -> None: ...

class ProtobufType(_message.Message):
    __slots__ = ("message", "descriptor_set")
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTOR_SET_FIELD_NUMBER: _ClassVar[int]
    message: str
    descriptor_set: bytes
    def __init__(self, message: _Optional[str] = ..., descriptor_set: _Optional[bytes] = ...) -> None: ...

class Violation(_message.Message):
    __slots__ = ("pointer", "keyword", "message")
    POINTER_FIELD_NUMBER: _ClassVar[int]
    KEYWORD_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    pointer: str
    keyword: str
    message: str
    def __init__(self, pointer: _Optional[str] = ..., keyword: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...
