"""First inputs for each fuzz target. `python -m tests.fuzz.seeds FOLDER` writes FOLDER/TARGET/*.

Those from $TENON_CORPUS are added if it is there.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import PROTOCOLS, ROOT, Reasoning, Refusal, call, reply
from tests.support.providers.request import Request
from tests.support.providers.script import sse, to_json

LONGEST = 4096
CORPUS = Path(os.environ.get("TENON_CORPUS", ROOT / "../shared/corpus"))
KINDS = {
    "anthropic": "anthropic",
    "gemini": "gemini",
    "openai_chat": "openai/chat",
    "openai_responses": "openai",
}
REPLIES = [
    reply("é倉📦 and more", delta=8),
    reply(Reasoning("Hm.", "c2ln"), "Text.", call("stock", {"sku": "K7"}, "c1"), delta=20),
    reply(call("a", "", "c1"), call("b", '{"n":', "c2"), stop="length"),
    reply(Refusal(), stop="filter", delta=20),
]
DOCK = {"type": "object", "properties": {"gate": {"type": "integer"}, "next": {"$ref": "#"}}}
SCHEMAS = [
    (DOCK, {"gate": 3.0, "next": {}}, {"gate": None, "next": None}),
    (
        {"additionalProperties": {"type": "integer"}},
        {"a": 1},
        {"value": [{"key": "a", "value": 1}]},
    ),
    ({"prefixItems": [{"enum": ["a", None]}, {"pattern": "^(?!-)[a-z-]+$"}]}, ["a", "b-c"]),
    (
        {"oneOf": [DOCK | {"required": ["gate"]}, {"type": "array", "maxItems": 1}]},
        [1],
        {"gate": 1},
    ),
]
PROTO = """syntax = "proto3"; package t;
import "google/protobuf/duration.proto"; import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
import "google/protobuf/field_mask.proto"; import "google/protobuf/any.proto";
message T {
  enum E { E_NONE = 0; E_ONE = 1; }
  oneof o { int64 i = 1; bytes b = 2; T t = 3; E e = 4; float f = 5; uint32 u = 6; }
  map<int32, string> m = 7; repeated double r = 8;
  google.protobuf.Duration d = 9; google.protobuf.Value v = 10; google.protobuf.Timestamp s = 11;
  google.protobuf.BoolValue w = 12; google.protobuf.FieldMask k = 13; google.protobuf.Any a = 14;
}"""
PROTO_VALUES = [
    {"i": "9007199254740993", "d": "1.5s", "v": {"a": [None]}, "m": {"1": "a"}, "r": [0.1]},
    {"t": {"b": "AA==", "m": {}, "r": []}, "s": "2020-01-01T00:00:00Z", "m": {}, "r": []},
    {"e": "E_ONE", "w": True, "k": "a.b", "m": {}, "r": []},
]
MCP_TOOL = {"name": "t", "inputSchema": {"properties": {"a": {"x-mcp-header": "A"}}}}
MCP_CONTENT = [
    {"type": "text", "text": "{}"},
    {"type": "image", "mimeType": "image/png", "data": "AA=="},
    {"type": "resource", "resource": {"mimeType": "text/plain", "blob": "/w=="}},
]


def lines(*values):
    return "\n".join(map(to_json, values))


def streams(kind):
    protocol = PROTOCOLS[kind]
    request = Request("", {}, "")
    request.model, request.body = protocol.MODEL, {"stream_options": {"include_usage": True}}
    for each in REPLIES:
        yield b"".join(chunk for group in protocol.write(each, request) for chunk in group)
    yield b"".join(protocol.stream_error())
    yield to_json(protocol.error_body(429, "Try again in 2s.")).encode()


def recordings(target):
    """Whole bodies, and the start and end of each stream."""
    others = ["deepseek", "groq", "mistral"] if target == "openai_chat" else []
    for provider in [target.replace("_", "-"), *others]:
        for path in sorted(CORPUS.glob(f"recordings/{provider}/vercel-ai/*")):
            events = path.read_text().splitlines()
            streamed = path.name.endswith(".chunks.txt")
            yield b"".join(map(sse, events[:4] + events[4:][-3:])) if streamed else path.read_text()


def bedrock():
    for stream in streams("anthropic"):
        yield b"\n\n" + b"\n".join(re.findall(rb"^data: (.*)", stream, re.MULTILINE))
    yield b'\x0d:message-type\x07\0\x09exception\x01a\x04\0\0\0\1\n{"message":"No."}'


def schemas():
    yield from (lines(*case) for case in SCHEMAS)
    for path in sorted(CORPUS.glob("json-schema-test-suite/tests/draft2020-12/**/*.json")):
        for group in json.loads(path.read_text()):
            yield lines(group["schema"], *(test["data"] for test in group["tests"][:6]))
    for path in sorted(CORPUS.glob("real-world-schemas/data/*.json"))[::4]:
        case = json.loads(path.read_text())
        yield lines(case["schema"], *(test["data"] for test in case.get("tests", [])[:2]))


def protobuf():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "t.proto").write_text(PROTO)
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "-ot.pb", "t.proto"]
        subprocess.run(protoc, cwd=folder, check=True)
        descriptors = Path(folder, "t.pb").read_bytes()
    return [len(descriptors).to_bytes(2) + descriptors + lines(*PROTO_VALUES).encode()]


def mcp():
    def rest(id):
        listing = {"id": id, "result": {"tools": [MCP_TOOL]}}
        result = {"content": MCP_CONTENT, "structuredContent": None, "isError": False}
        return listing, {"id": id + 1, "result": result}, {"id": "p", "method": "ping"}

    yield lines({"id": 1, "result": {"protocolVersion": "2025-06-18"}}, *rest(2))
    refusal = {"id": 1, "error": {"code": -32601, "message": "No."}}
    yield lines(refusal, {"id": 2, "result": {"supportedVersions": ["2026-07-28"]}}, *rest(3))


def all_seeds():
    docs = "\n".join(path.read_text() for path in sorted(ROOT.glob("docs/*.md")))
    yamls = re.findall(r"```yaml\n(.*?)```", docs, re.DOTALL)
    yamls += [path.read_text() for path in sorted(ROOT.glob("examples/*/*.yaml"))]
    yamls.append('a: &x {b: [no, 1.10, !!str 1, "é"]} # c\nd:\n  <<: *x\n  e: |\n    f\n')
    schema_seeds = list(schemas())
    seeds = {name: [*streams(kind), *recordings(name)] for name, kind in KINDS.items()}
    return seeds | {
        "adapt": schema_seeds,
        "answer": ['<think>a</think>\n```JSON\r\n{"a":"```"}\r\n```', "```json [1]```", " 3.0 "],
        "aws_profile": ['[a]\nregion = x # y\n[profile "a"]\ns3 =\n  k = v\nKey: z\n; c\n'],
        "bedrock": list(bedrock()),
        "config": ['{"type":"object"}\n' + text for text in yamls],
        "document": ["---\ntitle: É\ntags: [a]\n---\n# A\n\nb. c\n\n```\n# d\n```\nE\n==\n" * 3],
        "json": ['[1e2,100,-0.0,0.1,{"a":"é\\ud83d\\udce6\\n","b":[true,null]}]'],
        "mcp": list(mcp()),
        "protobuf": protobuf(),
        "schema": schema_seeds,
        "script": yamls,
        "sse": [b": ping\r\nevent: error\ndata: a\ndata:b\r\n\r\ndata: c\r\r{}\n"],
        "streaming": schema_seeds,
        "yaml": [*yamls, '{\n\t"a": ["\\ud83d\\udce6", 1e2]\n}'],
    }


def write_seeds(folder):
    for target, seeds in all_seeds().items():
        Path(folder, target).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            data = seed if isinstance(seed, bytes) else seed.encode(errors="surrogatepass")
            if len(data) <= LONGEST:
                Path(folder, target, f"seed-{number}").write_bytes(data)


if __name__ == "__main__":
    write_seeds(sys.argv[1])
