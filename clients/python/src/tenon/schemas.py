"""Between Python types and JSON text, by way of pydantic."""

import json
from typing import Any

import pydantic
import pydantic_core
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # It would repeat the field's name, and cost tokens.

    def datetime_schema(self, schema: Any) -> JsonSchemaValue:
        if schema.get("tz_constraint") != "naive":
            return super().datetime_schema(schema)
        # The format `date-time` demands the offset that this type refuses.
        return {"type": "string", "pattern": r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?$"}

    def decimal_schema(self, schema: Any) -> JsonSchemaValue:
        # pydantic reads a JSON number through a float, and only a string digit for digit.
        return {"type": "string", "pattern": r"^-?\d+(\.\d+)?$"}


def schema_json(adapter: pydantic.TypeAdapter[Any]) -> str:
    return json.dumps(adapter.json_schema(schema_generator=_Generator), separators=(",", ":"))


def to_json(value: object) -> str:
    """Writes anything that pydantic can: models, dataclasses, dates, integers of any size."""
    return pydantic_core.to_json(value, by_alias=True, inf_nan_mode="strings").decode()
