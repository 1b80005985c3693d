"""What each provider accepts as a schema, written from the vendors' rules and not from Tenon's.

Each `check_*` takes parsed JSON and returns its problems as strings; none means accepted.
"""

import re
from urllib.parse import unquote

_TYPES = {"string", "number", "integer", "boolean", "null", "array", "object"}
_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_COMMON = {"type", "enum", "anyOf", "$ref", "$defs", "description", "title", "format", "items"}
_COMMON |= {"properties", "required", "additionalProperties", "minItems"}
_OPENAI = _COMMON | {"const", "pattern", "maxItems", "multipleOf", "minimum", "maximum"}
_OPENAI |= {"exclusiveMinimum", "exclusiveMaximum"}
_ANTHROPIC = _COMMON | {"const", "pattern", "allOf", "definitions", "default"}
_GEMINI = _COMMON | {"$id", "$anchor", "prefixItems", "maxItems", "minimum", "maximum", "oneOf"}
_GEMINI |= {"propertyOrdering"}
_LOOKAROUND = re.compile(r"\(\?<?[=!]")


def _children(node):
    """Yields (keyword, name or index or None, subschema)."""
    for keyword in ("properties", "$defs", "definitions"):
        for name, child in node.get(keyword, {}).items():
            yield keyword, name, child
    for keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
        for index, child in enumerate(node.get(keyword, [])):
            yield keyword, index, child
    if "items" in node:
        yield "items", None, node["items"]
    if isinstance(node.get("additionalProperties"), dict):
        yield "additionalProperties", None, node["additionalProperties"]


def _walk(node, path="#"):
    """Yields (path, subschema) for every schema position."""
    yield path, node
    if isinstance(node, dict):
        for keyword, name, child in _children(node):
            yield from _walk(child, f"{path}/{keyword}" + ("" if name is None else f"/{name}"))


def _nodes(schema):
    return [node for _, node in _walk(schema) if isinstance(node, dict)]


def _types(node):
    declared = node.get("type", [])
    return declared if isinstance(declared, list) else [declared]


def _resolve(root, reference):
    if not isinstance(reference, str) or not re.match(r"#(/|$)", reference):
        return None
    for token in unquote(reference).split("/")[1:]:
        token = token.replace("~1", "/").replace("~0", "~")
        if isinstance(root, list) and token.isdigit() and int(token) < len(root):
            root = root[int(token)]
        elif isinstance(root, dict) and token in root:
            root = root[token]
        else:
            return None
    return root


def _recurs(root, required_only=False):
    """Whether a node contains itself. With `required_only`, optional properties end a path."""
    open_nodes, finished = set(), set()

    def visit(node):
        if not isinstance(node, dict) or id(node) in finished:
            return False
        if id(node) in open_nodes:
            return True
        open_nodes.add(id(node))
        following = [_resolve(root, node.get("$ref"))]
        for keyword, name, child in _children(node):
            optional = keyword == "properties" and name not in node.get("required", [])
            if keyword not in ("$defs", "definitions") and not (required_only and optional):
                following.append(child)
        found = any(map(visit, following))
        finished.add(id(node))
        return found

    return any(map(visit, _nodes(root)))


def _check_nodes(schema, keywords, *rules):
    problems = []
    for path, node in _walk(schema):
        if not isinstance(node, dict):
            found = ["a schema must be an object"] if keywords else []
        else:
            found = [f"{key} is not permitted" for key in node if keywords and key not in keywords]
            if "$ref" in node and _resolve(schema, node["$ref"]) is None:
                found.append(f"{node['$ref']} refers to nothing")
            found += [problem for rule in rules for problem in rule(node)]
        problems += [f"{path}: {problem}" for problem in found]
    return problems


def _well_formed(node):
    if not set(_types(node)) <= _TYPES:
        yield "unknown type"
    for keyword in ("enum", "anyOf", "allOf"):
        if node.get(keyword) == []:
            yield f"{keyword} is empty"


def _has_items(node):
    if "array" in _types(node) and "items" not in node:
        yield "an array needs items"


def _closed(node):
    if "object" in _types(node) and node.get("additionalProperties") is not False:
        yield "additionalProperties must be false"
    if not set(node.get("required", [])) <= set(node.get("properties", {})):
        yield "required names an undeclared property"


def _openai_node(node):
    if not node.keys() & {"type", "anyOf", "$ref"}:
        yield "a schema needs a type"
    if "$ref" in node and len(node) > 1:
        yield "$ref cannot have siblings"
    if "$ref" in node and not re.fullmatch(r"#(/\$defs/[^/]+)?", node["$ref"]):
        yield "$ref must name the root or a top-level definition"
    if "object" in _types(node) and "properties" not in node:
        yield "an object needs properties"
    if not set(node.get("properties", {})) <= set(node.get("required", [])):
        yield "every property must be required"
    if node.get("format", "date") not in _FORMATS:
        yield f"format {node['format']} is not supported"
    if _LOOKAROUND.search(node.get("pattern", "")):
        yield "pattern has lookaround"
    values = node.get("enum", [])
    if len(values) > 250 and sum(len(v) for v in values if isinstance(v, str)) > 15_000:
        yield "an enum of over 250 values has over 15,000 characters"


def _object_depth(node):
    if not isinstance(node, dict):
        return 0
    inner = [_object_depth(child) for keyword, _, child in _children(node) if keyword != "$defs"]
    return ("properties" in node) + max(inner, default=0)


def _over(*limits):
    return [f"#: {count} {what}, over {limit}" for what, count, limit in limits if count > limit]


def check_object_root(schema):
    """What every provider demands of a tool's schema, strict or not."""
    if not isinstance(schema, dict) or schema.get("type") != "object":
        return ["#: the root must have type object"]
    return [f"#: the root cannot have {k}" for k in ("anyOf", "oneOf", "allOf") if k in schema]


def check_openai_loose(schema):
    """An OpenAI tool that is not strict."""
    return check_object_root(schema) + _check_nodes(schema, None, _has_items)


def check_openai(schema):
    """OpenAI's strict mode, for outputs and tools."""
    problems = check_object_root(schema)
    problems += _check_nodes(schema, _OPENAI, _well_formed, _has_items, _closed, _openai_node)
    nodes = _nodes(schema)
    properties = [name for node in nodes for name in node.get("properties", {})]
    definitions = [name for node in nodes for name in node.get("$defs", {})]
    values = [value for node in nodes for value in node.get("enum", [])]
    constants = [node["const"] for node in nodes if "const" in node]
    texts = [t for t in properties + definitions + values + constants if isinstance(t, str)]
    return problems + _over(
        ("properties", len(properties), 5000),
        ("levels of nesting", max(map(_object_depth, nodes), default=0), 10),
        ("enum values", len(values), 1000),
        ("characters in names and values", sum(map(len, texts)), 120_000),
    )


def _anthropic_node(node):
    if not node.keys() & {"type", "anyOf", "allOf", "$ref", "enum", "const"}:
        yield "a schema needs a type"
    if "$ref" in node and node.keys() - {"$ref", "description", "$defs"}:
        yield "$ref can have only a description beside it"
    if "anyOf" in node and node.keys() & {"type", "properties"}:
        yield "anyOf cannot stand beside type or properties"
    members = node.get("allOf", [])
    if len(members) > 1 and any(member.keys() & {"$ref", "anyOf", "allOf"} for member in members):
        yield "allOf is too complex"
    if any(isinstance(value, dict | list) for value in [*node.get("enum", []), node.get("const")]):
        yield "enum and const values must be scalars"
    if node.get("minItems", 0) not in (0, 1):
        yield "minItems must be 0 or 1"
    if node.get("format", "uri") not in _FORMATS | {"uri"}:
        yield f"format {node['format']} is not supported"
    pattern = node.get("pattern", "").replace("\\\\", "")
    if _LOOKAROUND.search(pattern) or re.search(r"\\[1-9bBk]", pattern):
        yield "pattern has lookaround, a backreference or a word boundary"


def _optional_and_union_counts(schemas):
    optional = unions = 0
    for node in (node for schema in schemas for node in _nodes(schema)):
        optional += len(node.get("properties", {}).keys() - set(node.get("required", [])))
        unions += "anyOf" in node or len(_types(node)) > 1
    return optional, unions


def check_anthropic(schema):
    """One Anthropic output schema or strict tool. A tool must pass check_object_root too."""
    problems = _check_nodes(schema, _ANTHROPIC, _well_formed, _closed, _anthropic_node)
    if _recurs(schema):
        problems.append("#: the schema is recursive")
    # A single schema is "too complex" already at the limits published for a whole request.
    optional, unions = _optional_and_union_counts([schema])
    return problems + _over(("optional properties", optional, 23), ("unions", unions, 15))


def check_anthropic_request(output_schema, strict_tool_schemas):
    """The limits that Anthropic sums over a request. The output schema may be None."""
    optional, unions = _optional_and_union_counts([output_schema, *strict_tool_schemas])
    return _over(
        ("strict tools", len(strict_tool_schemas), 20),
        ("optional properties", optional, 24),
        ("unions", unions, 16),
    )


def _gemini_reference(node):
    if "$ref" in node and any(not key.startswith("$") for key in node):
        yield "$ref can have only $-prefixed siblings"


def _gemini_enum(node):
    if any(type(value) not in (str, int, float) for value in node.get("enum", [])):
        yield "enum values must be strings or numbers"


def check_gemini(schema, enforced=True):
    """Gemini's JSON Schema. With `enforced`, a keyword that it would ignore is a problem too."""
    if enforced:
        problems = _check_nodes(schema, _GEMINI, _well_formed, _gemini_reference, _gemini_enum)
    else:
        problems = _check_nodes(schema, None, _gemini_reference)
    if _recurs(schema, required_only=True):
        problems.append("#: the schema recurs through required properties")
    return problems
