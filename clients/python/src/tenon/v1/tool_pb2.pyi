import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from tenon.v1 import schema_pb2 as _schema_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Approval(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    APPROVAL_UNSPECIFIED: _ClassVar[Approval]
    APPROVAL_NONE: _ClassVar[Approval]
    APPROVAL_REQUIRED: _ClassVar[Approval]

class Oversize(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OVERSIZE_UNSPECIFIED: _ClassVar[Oversize]
    OVERSIZE_ERROR: _ClassVar[Oversize]
    OVERSIZE_CUT: _ClassVar[Oversize]
APPROVAL_UNSPECIFIED: Approval
APPROVAL_NONE: Approval
APPROVAL_REQUIRED: Approval
OVERSIZE_UNSPECIFIED: Oversize
OVERSIZE_ERROR: Oversize
OVERSIZE_CUT: Oversize

class ToolSource(_message.Message):
    __slots__ = ("use", "grpc", "exec", "mcp", "agent", "name", "description", "input_schema", "result_schema", "timeout", "approval", "idempotent", "max_result_bytes", "oversize", "allow", "overrides", "methods", "types", "tls", "forward_metadata", "connect_timeout", "env", "pass_env", "headers", "token_env", "refresh_interval")
    class OverridesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: ToolOverride
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[ToolOverride, _Mapping]] = ...) -> None: ...
    class EnvEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class HeadersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    USE_FIELD_NUMBER: _ClassVar[int]
    GRPC_FIELD_NUMBER: _ClassVar[int]
    EXEC_FIELD_NUMBER: _ClassVar[int]
    MCP_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    INPUT_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    RESULT_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENT_FIELD_NUMBER: _ClassVar[int]
    MAX_RESULT_BYTES_FIELD_NUMBER: _ClassVar[int]
    OVERSIZE_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    OVERRIDES_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    TYPES_FIELD_NUMBER: _ClassVar[int]
    TLS_FIELD_NUMBER: _ClassVar[int]
    FORWARD_METADATA_FIELD_NUMBER: _ClassVar[int]
    CONNECT_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    ENV_FIELD_NUMBER: _ClassVar[int]
    PASS_ENV_FIELD_NUMBER: _ClassVar[int]
    HEADERS_FIELD_NUMBER: _ClassVar[int]
    TOKEN_ENV_FIELD_NUMBER: _ClassVar[int]
    REFRESH_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    use: str
    grpc: str
    exec: Command
    mcp: McpServer
    agent: str
    name: str
    description: str
    input_schema: _schema_pb2.SchemaSource
    result_schema: _schema_pb2.SchemaSource
    timeout: _duration_pb2.Duration
    approval: Approval
    idempotent: bool
    max_result_bytes: int
    oversize: Oversize
    allow: _containers.RepeatedScalarFieldContainer[str]
    overrides: _containers.MessageMap[str, ToolOverride]
    methods: _containers.RepeatedCompositeFieldContainer[GrpcMethod]
    types: ProtobufFiles
    tls: ClientTls
    forward_metadata: _containers.RepeatedScalarFieldContainer[str]
    connect_timeout: _duration_pb2.Duration
    env: _containers.ScalarMap[str, str]
    pass_env: _containers.RepeatedScalarFieldContainer[str]
    headers: _containers.ScalarMap[str, str]
    token_env: str
    refresh_interval: _duration_pb2.Duration
    def __init__(self, use: _Optional[str] = ..., grpc: _Optional[str] = ..., exec: _Optional[_Union[Command, _Mapping]] = ..., mcp: _Optional[_Union[McpServer, _Mapping]] = ..., agent: _Optional[str] = ..., name: _Optional[str] = ..., description: _Optional[str] = ..., input_schema: _Optional[_Union[_schema_pb2.SchemaSource, _Mapping]] = ..., result_schema: _Optional[_Union[_schema_pb2.SchemaSource, _Mapping]] = ..., timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., approval: _Optional[_Union[Approval, str]] = ..., idempotent: _Optional[bool] = ..., max_result_bytes: _Optional[int] = ..., oversize: _Optional[_Union[Oversize, str]] = ..., allow: _Optional[_Iterable[str]] = ..., overrides: _Optional[_Mapping[str, ToolOverride]] = ..., methods: _Optional[_Iterable[_Union[GrpcMethod, _Mapping]]] = ..., types: _Optional[_Union[ProtobufFiles, _Mapping]] = ..., tls: _Optional[_Union[ClientTls, _Mapping]] = ..., forward_metadata: _Optional[_Iterable[str]] = ..., connect_timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., env: _Optional[_Mapping[str, str]] = ..., pass_env: _Optional[_Iterable[str]] = ..., headers: _Optional[_Mapping[str, str]] = ..., token_env: _Optional[str] = ..., refresh_interval: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class ToolOverride(_message.Message):
    __slots__ = ("description", "result_schema", "timeout", "approval", "idempotent")
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    RESULT_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENT_FIELD_NUMBER: _ClassVar[int]
    description: str
    result_schema: _schema_pb2.SchemaSource
    timeout: _duration_pb2.Duration
    approval: Approval
    idempotent: bool
    def __init__(self, description: _Optional[str] = ..., result_schema: _Optional[_Union[_schema_pb2.SchemaSource, _Mapping]] = ..., timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., approval: _Optional[_Union[Approval, str]] = ..., idempotent: _Optional[bool] = ...) -> None: ...

class Command(_message.Message):
    __slots__ = ("argv",)
    ARGV_FIELD_NUMBER: _ClassVar[int]
    argv: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, argv: _Optional[_Iterable[str]] = ...) -> None: ...

class McpServer(_message.Message):
    __slots__ = ("command", "url", "shared", "max_sessions", "idle_timeout")
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    MAX_SESSIONS_FIELD_NUMBER: _ClassVar[int]
    IDLE_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    command: Command
    url: str
    shared: bool
    max_sessions: int
    idle_timeout: _duration_pb2.Duration
    def __init__(self, command: _Optional[_Union[Command, _Mapping]] = ..., url: _Optional[str] = ..., shared: _Optional[bool] = ..., max_sessions: _Optional[int] = ..., idle_timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class GrpcMethod(_message.Message):
    __slots__ = ("method", "name", "description", "bind", "idempotent")
    class BindEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    METHOD_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    BIND_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENT_FIELD_NUMBER: _ClassVar[int]
    method: str
    name: str
    description: str
    bind: _containers.ScalarMap[str, str]
    idempotent: bool
    def __init__(self, method: _Optional[str] = ..., name: _Optional[str] = ..., description: _Optional[str] = ..., bind: _Optional[_Mapping[str, str]] = ..., idempotent: _Optional[bool] = ...) -> None: ...

class ProtobufFiles(_message.Message):
    __slots__ = ("proto", "descriptor_set", "import_paths")
    PROTO_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTOR_SET_FIELD_NUMBER: _ClassVar[int]
    IMPORT_PATHS_FIELD_NUMBER: _ClassVar[int]
    proto: str
    descriptor_set: str
    import_paths: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, proto: _Optional[str] = ..., descriptor_set: _Optional[str] = ..., import_paths: _Optional[_Iterable[str]] = ...) -> None: ...

class ClientTls(_message.Message):
    __slots__ = ("ca_file", "cert_file", "key_file", "server_name")
    CA_FILE_FIELD_NUMBER: _ClassVar[int]
    CERT_FILE_FIELD_NUMBER: _ClassVar[int]
    KEY_FILE_FIELD_NUMBER: _ClassVar[int]
    SERVER_NAME_FIELD_NUMBER: _ClassVar[int]
    ca_file: str
    cert_file: str
    key_file: str
    server_name: str
    def __init__(self, ca_file: _Optional[str] = ..., cert_file: _Optional[str] = ..., key_file: _Optional[str] = ..., server_name: _Optional[str] = ...) -> None: ...

class Tool(_message.Message):
    __slots__ = ("name", "description", "input_schema_json", "result_schema_json", "approval", "idempotent", "timeout")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    INPUT_SCHEMA_JSON_FIELD_NUMBER: _ClassVar[int]
    RESULT_SCHEMA_JSON_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENT_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    input_schema_json: str
    result_schema_json: str
    approval: Approval
    idempotent: bool
    timeout: _duration_pb2.Duration
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., input_schema_json: _Optional[str] = ..., result_schema_json: _Optional[str] = ..., approval: _Optional[_Union[Approval, str]] = ..., idempotent: _Optional[bool] = ..., timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...
