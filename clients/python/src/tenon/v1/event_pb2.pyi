import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from tenon.v1 import error_pb2 as _error_pb2
from tenon.v1 import message_pb2 as _message_pb2
from tenon.v1 import model_pb2 as _model_pb2
from tenon.v1 import outcome_pb2 as _outcome_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunEvent(_message.Message):
    __slots__ = ("run_id", "sequence", "turn", "attempt", "turn_started", "text_delta", "reasoning_delta", "tool_call", "tool_result", "repair", "transport_retry", "attempt_discarded", "part", "mode_changed", "model_changed", "nested", "tool_request", "input_ignored", "guardrail", "response", "interaction", "blocked", "error")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    TURN_STARTED_FIELD_NUMBER: _ClassVar[int]
    TEXT_DELTA_FIELD_NUMBER: _ClassVar[int]
    REASONING_DELTA_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALL_FIELD_NUMBER: _ClassVar[int]
    TOOL_RESULT_FIELD_NUMBER: _ClassVar[int]
    REPAIR_FIELD_NUMBER: _ClassVar[int]
    TRANSPORT_RETRY_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_DISCARDED_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    MODE_CHANGED_FIELD_NUMBER: _ClassVar[int]
    MODEL_CHANGED_FIELD_NUMBER: _ClassVar[int]
    NESTED_FIELD_NUMBER: _ClassVar[int]
    TOOL_REQUEST_FIELD_NUMBER: _ClassVar[int]
    INPUT_IGNORED_FIELD_NUMBER: _ClassVar[int]
    GUARDRAIL_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    INTERACTION_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    sequence: int
    turn: int
    attempt: int
    turn_started: TurnStarted
    text_delta: TextDelta
    reasoning_delta: ReasoningDelta
    tool_call: _message_pb2.ToolCall
    tool_result: _message_pb2.ToolResult
    repair: _error_pb2.StructuredOutputError
    transport_retry: TransportRetry
    attempt_discarded: AttemptDiscarded
    part: OutputPart
    mode_changed: ModeChanged
    model_changed: ModelChanged
    nested: NestedEvent
    tool_request: ToolRequest
    input_ignored: InputIgnored
    guardrail: GuardrailTriggered
    response: _outcome_pb2.Response
    interaction: _outcome_pb2.Interaction
    blocked: _outcome_pb2.Blocked
    error: _error_pb2.RunError
    def __init__(self, run_id: _Optional[str] = ..., sequence: _Optional[int] = ..., turn: _Optional[int] = ..., attempt: _Optional[int] = ..., turn_started: _Optional[_Union[TurnStarted, _Mapping]] = ..., text_delta: _Optional[_Union[TextDelta, _Mapping]] = ..., reasoning_delta: _Optional[_Union[ReasoningDelta, _Mapping]] = ..., tool_call: _Optional[_Union[_message_pb2.ToolCall, _Mapping]] = ..., tool_result: _Optional[_Union[_message_pb2.ToolResult, _Mapping]] = ..., repair: _Optional[_Union[_error_pb2.StructuredOutputError, _Mapping]] = ..., transport_retry: _Optional[_Union[TransportRetry, _Mapping]] = ..., attempt_discarded: _Optional[_Union[AttemptDiscarded, _Mapping]] = ..., part: _Optional[_Union[OutputPart, _Mapping]] = ..., mode_changed: _Optional[_Union[ModeChanged, _Mapping]] = ..., model_changed: _Optional[_Union[ModelChanged, _Mapping]] = ..., nested: _Optional[_Union[NestedEvent, _Mapping]] = ..., tool_request: _Optional[_Union[ToolRequest, _Mapping]] = ..., input_ignored: _Optional[_Union[InputIgnored, _Mapping]] = ..., guardrail: _Optional[_Union[GuardrailTriggered, _Mapping]] = ..., response: _Optional[_Union[_outcome_pb2.Response, _Mapping]] = ..., interaction: _Optional[_Union[_outcome_pb2.Interaction, _Mapping]] = ..., blocked: _Optional[_Union[_outcome_pb2.Blocked, _Mapping]] = ..., error: _Optional[_Union[_error_pb2.RunError, _Mapping]] = ...) -> None: ...

class TurnStarted(_message.Message):
    __slots__ = ("provider", "model", "output_mode")
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_MODE_FIELD_NUMBER: _ClassVar[int]
    provider: str
    model: str
    output_mode: _model_pb2.OutputMode
    def __init__(self, provider: _Optional[str] = ..., model: _Optional[str] = ..., output_mode: _Optional[_Union[_model_pb2.OutputMode, str]] = ...) -> None: ...

class TextDelta(_message.Message):
    __slots__ = ("text", "commentary", "provisional")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    COMMENTARY_FIELD_NUMBER: _ClassVar[int]
    PROVISIONAL_FIELD_NUMBER: _ClassVar[int]
    text: str
    commentary: bool
    provisional: bool
    def __init__(self, text: _Optional[str] = ..., commentary: _Optional[bool] = ..., provisional: _Optional[bool] = ...) -> None: ...

class ReasoningDelta(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class TransportRetry(_message.Message):
    __slots__ = ("attempt", "max_attempts", "delay", "reason")
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    MAX_ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    DELAY_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    attempt: int
    max_attempts: int
    delay: _duration_pb2.Duration
    reason: str
    def __init__(self, attempt: _Optional[int] = ..., max_attempts: _Optional[int] = ..., delay: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., reason: _Optional[str] = ...) -> None: ...

class AttemptDiscarded(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class OutputPart(_message.Message):
    __slots__ = ("pointer", "value_json")
    POINTER_FIELD_NUMBER: _ClassVar[int]
    VALUE_JSON_FIELD_NUMBER: _ClassVar[int]
    pointer: str
    value_json: str
    def __init__(self, pointer: _Optional[str] = ..., value_json: _Optional[str] = ...) -> None: ...

class ModeChanged(_message.Message):
    __slots__ = ("to", "reason")
    FROM_FIELD_NUMBER: _ClassVar[int]
    TO_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    to: _model_pb2.OutputMode
    reason: str
    def __init__(self, to: _Optional[_Union[_model_pb2.OutputMode, str]] = ..., reason: _Optional[str] = ..., **kwargs) -> None: ...

class ModelChanged(_message.Message):
    __slots__ = ("provider", "model", "reason")
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    provider: str
    model: str
    reason: str
    def __init__(self, provider: _Optional[str] = ..., model: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class NestedEvent(_message.Message):
    __slots__ = ("call_id", "agent_id", "event")
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    call_id: str
    agent_id: str
    event: RunEvent
    def __init__(self, call_id: _Optional[str] = ..., agent_id: _Optional[str] = ..., event: _Optional[_Union[RunEvent, _Mapping]] = ...) -> None: ...

class ToolRequest(_message.Message):
    __slots__ = ("call", "idempotency_key", "context")
    class ContextEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CALL_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    call: _message_pb2.ToolCall
    idempotency_key: str
    context: _containers.ScalarMap[str, str]
    def __init__(self, call: _Optional[_Union[_message_pb2.ToolCall, _Mapping]] = ..., idempotency_key: _Optional[str] = ..., context: _Optional[_Mapping[str, str]] = ...) -> None: ...

class InputIgnored(_message.Message):
    __slots__ = ("call_id", "reason")
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    call_id: str
    reason: str
    def __init__(self, call_id: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class GuardrailTriggered(_message.Message):
    __slots__ = ("guardrail", "stage", "action", "enforced", "reason")
    GUARDRAIL_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    ENFORCED_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    guardrail: str
    stage: _outcome_pb2.GuardrailStage
    action: str
    enforced: bool
    reason: str
    def __init__(self, guardrail: _Optional[str] = ..., stage: _Optional[_Union[_outcome_pb2.GuardrailStage, str]] = ..., action: _Optional[str] = ..., enforced: _Optional[bool] = ..., reason: _Optional[str] = ...) -> None: ...
