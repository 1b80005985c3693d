"""Short ways to write JSON Schemas. A string stands for the schema of that type."""


def _schema(schema):
    return {"type": schema} if isinstance(schema, str) else schema


def obj(optional=(), /, **properties):
    """A closed object whose properties are required, except those listed in `optional`."""
    return {
        "type": "object",
        "properties": {name: _schema(schema) for name, schema in properties.items()},
        "required": [name for name in properties if name not in optional],
        "additionalProperties": False,
    }


def array(items, **keywords):
    return {"type": "array", "items": _schema(items), **keywords}
