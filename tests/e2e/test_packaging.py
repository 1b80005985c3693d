"""`cmake --install`, the config's JSON Schema, and the configs that the project ships."""

import json
import re
import subprocess

import jsonschema
import pytest
import yaml

from tests.support import BUILD, ROOT, TENON, write_config

AGENT = {"provider": "openai", "model": "gpt-5.2"}
TOOL = {"name": "t", "description": "A tool."}


@pytest.fixture(scope="module")
def schema():
    document = json.loads(subprocess.check_output([TENON, "config-schema"]))
    jsonschema.Draft7Validator.check_schema(document)
    return jsonschema.Draft7Validator(document)


def kubernetes_config():
    config_map, _ = yaml.safe_load_all((ROOT / "packaging/kubernetes.yaml").read_text())
    return config_map["data"]["tenon.yaml"]


def with_agent(**fields):
    return {"agents": {"a": AGENT | fields}}


def test_install_copies_the_program_the_protos_the_schema_and_the_unit(schema, tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True)
    data = tmp_path / "share/tenon"

    subprocess.run(
        [tmp_path / "bin/tenon", "check", "-c", data / "examples/support/tenon.yaml"], check=True
    )
    assert {p.name for p in data.glob("proto/tenon/v1/*")} == {
        p.name for p in ROOT.glob("proto/tenon/v1/*")
    }
    assert json.loads((data / "config.schema.json").read_text()) == schema.schema
    assert (tmp_path / "lib/systemd/system/tenon.service").is_file()


def test_the_kubernetes_examples_config_is_valid(cli, tmp_path):
    assert cli("check", "-c", write_config(kubernetes_config(), tmp_path)).returncode == 0


def test_the_schema_accepts_the_configs_of_the_examples_and_the_docs(schema):
    texts = [kubernetes_config(), *(p.read_text() for p in ROOT.glob("examples/*/tenon.yaml"))]
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        texts += re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.S | re.M)
    top = set(schema.schema["properties"])
    configs = [each for each in map(yaml.safe_load, texts) if isinstance(each, dict)]
    # A block that starts with a list of tools shows a part of an agent.
    configs = [each for each in configs if top & set(each)]
    configs = [with_agent(**c) if isinstance(c.get("tools"), list) else c for c in configs]

    assert len(configs) >= 10
    for config in configs:
        schema.validate(config)


def test_the_schema_carries_the_comments_of_the_protos(schema):
    assert "Default 16384" in schema.schema["properties"]["max_runs"]["description"]


@pytest.mark.parametrize(
    "config, valid",
    [
        ({"interlocutor": AGENT | {"name": "A", "prompt": "Hi."}, "x-anchors": [1]}, True),
        ({"interlocutor": AGENT | {"instructions": "Hi."}}, False),
        ({"agent": {}}, False),
        ({"workers": "${WORKERS:-2}", "drain_time": "1m30s", "log": {"level": "warn"}}, True),
        ({"workers": 0}, False),
        ({"drain_time": 30}, False),
        ({"log": {"level": "loud"}}, False),
        ({"tokens": []}, False),
        ({"providers": {"openai": {"max_queue": 0, "max_concurrency": 1}}}, True),
        ({"providers": {"openai": {"api_key_env": "sk-123"}}}, False),
        (with_agent(model=1.5, tools=None, settings={"options": {"top_p": 0.9}}), True),
        (with_agent(settings={"options_json": "{}"}), False),
        (with_agent(instructions={"exec": ["echo", "Hi."]}, output_mode="final_turn"), True),
        (with_agent(instructions={"url": "x"}), False),
        (with_agent(output_schema="exec:echo {}"), True),
        (with_agent(output_schema="answer.json"), False),
        (with_agent(tools=[TOOL | {"exec": ["true"], "max_result_bytes": "8MiB"}]), True),
        (with_agent(tools=[TOOL | {"exec": "true", "grpc": "unix:t.sock"}]), False),
        (with_agent(tools=["t"]) | {"tools": {"t": {"mcp": ["true", "--stdio"]}}}, True),
        (with_agent(tools=[{"grpc": "unix:t.sock", "allow": []}]), False),
    ],
    ids=json.dumps,
)
def test_the_schema_and_the_loader_agree(schema, cli, tmp_path, config, valid):
    done = cli("check", "-c", write_config(config, tmp_path))

    assert (schema.is_valid(config), done.returncode == 0) == (valid, valid), done.stderr
