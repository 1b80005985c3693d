"""Config files, through the real binary."""

import json
import textwrap

import pytest
import yaml

from tests.support import API_KEY, answer, obj, reply, write_config

INTERLOCUTOR = """\
interlocutor:
  name: Assistant
  provider: openai
  model: gpt-5.2
  prompt: Answer in JSON.
  output_schema:
    type: object
    properties:
      city:
        type: string
    required: [city]
    additionalProperties: false
"""


def test_an_interlocutor_runs_with_the_vendors_variables(cli, new_model, tmp_path):
    model = new_model("openai", "gpt-5.2")
    model.script(answer({"city": "Oslo"}))
    env = {"OPENAI_API_KEY": API_KEY, "OPENAI_BASE_URL": model.url}

    done = cli("run", "-c", write_config(INTERLOCUTOR, tmp_path), "-p", "Where?", env=env)

    assert (done.returncode, done.stdout) == (0, '{"city":"Oslo"}\n'), done.stderr
    assert "Answer in JSON." in model.requests[0].raw


def test_check_needs_no_key(cli, tmp_path):
    write_config(INTERLOCUTOR, tmp_path)
    done = cli("check", "-c", "tenon.yaml")
    assert (done.returncode, done.stdout, done.stderr) == (0, "tenon.yaml: ok, 1 agent\n", "")


@pytest.mark.parametrize("command", [["check"], ["serve"], ["run", "-p", "Hi."]])
def test_every_fault_is_listed_once_with_its_position(cli, tmp_path, command):
    (tmp_path / "answer.yaml").write_text("type: object\nproperties:\n  n: {type: int}\n")
    config = """\
        providers:
          local: {kind: openai/chatt}
        agents:
          first:
            provider: opnai
            model: m
            timeouts: {idle: 60}
            output_schema: file:answer.yaml
          second:
            provider: openai
            modle: m
            tools: [absent]
        max_runs: 0
        """
    write_config(textwrap.dedent(config), tmp_path)

    done = cli(*command, "-c", "tenon.yaml")

    assert (done.returncode, done.stdout) == (2, "")
    assert [line.split(": ")[:2] for line in done.stderr.splitlines()] == [
        ["tenon.yaml:2:3", "providers.local"],
        ["tenon.yaml:5:5", "agents.first.provider"],
        ["tenon.yaml:7:16", "agents.first.timeouts.idle"],
        ["answer.yaml:3:7", "agents.first.output_schema/properties/n/type"],
        ["tenon.yaml:11:5", "agents.second.modle"],
        ["tenon.yaml:12:13", "agents.second.tools[0]"],
        ["tenon.yaml:13:1", "max_runs"],
    ], done.stderr


def test_paths_start_at_the_config_file(cli, model, tmp_path):
    folder = tmp_path / "my app"
    (folder / "de").mkdir(parents=True)
    (folder / "de/prompt.md").write_text("Sei höflich.\n")
    (folder / "schema").write_text(f"#!/bin/sh\necho '{json.dumps(obj(ok='boolean'))}'\n")
    (folder / "schema").chmod(0o700)
    config = model.config(instructions="file:$LOCALE/prompt.md", output_schema="exec:./schema")
    write_config(config, folder)
    model.script(answer({"ok": True}))

    done = cli("run", "-c", "my app/tenon.yaml", "-p", "Hi.", env={"LOCALE": "de"})

    assert done.stdout == '{"ok":true}\n', done.stderr
    assert "Sei höflich." in model.requests[0].raw


def test_urls_and_headers_come_from_the_environment(cli, model, tmp_path):
    config = model.config({"base_url": "$URL", "headers": {"X-Team": "team ${TEAM}"}})
    model.script(reply("Hello."))
    run = ["run", "-c", write_config(config, tmp_path), "-p", "Hi."]

    unset = cli(*run, env={"URL": model.url})
    done = cli(*run, env={"URL": model.url, "TEAM": "blue"})

    assert unset.returncode == 2 and "TEAM is not set" in unset.stderr
    assert done.returncode == 0, done.stderr
    assert [request.headers["x-team"] for request in model.requests] == ["team blue"]


def test_a_config_gives_the_same_request_however_it_is_saved(cli, model, tmp_path):
    schema = obj(zone={"enum": ["no", "on", "1.10", "010", "📦"]}, area="string")
    config = model.config(instructions="Première.\nSecond.", output_schema=schema)
    plain = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    forms = [
        plain,
        "\ufeff" + plain.replace("\n", "\r\n"),
        "# Ours.\n---\n" + plain.replace("'no'", "no").replace("'on'", "on") + "---\n",
        json.dumps(config, indent="\t"),
    ]
    model.always(answer({"zone": "no", "area": "x"}))

    for form in forms:
        (tmp_path / "tenon.yaml").write_bytes(form.encode())
        done = cli("run", "-c", "tenon.yaml", "-p", "Hi.")
        assert done.returncode == 0, done.stderr

    assert [request.raw for request in model.requests] == [model.requests[0].raw] * len(forms)


@pytest.mark.parametrize("value", ["1.10", "010", "true"])
def test_an_unquoted_enum_value_that_is_no_string_is_refused(cli, tmp_path, value):
    (tmp_path / "s.yaml").write_text(f"type: string\nenum:\n  - a\n  - {value}\n")
    done = cli("schema", "check", "s.yaml")
    assert done.returncode == 2
    assert done.stderr.startswith("s.yaml:4:5: ") and "quote" in done.stderr


def test_a_missing_file_is_named(cli):
    done = cli("check", "-c", "absent.yaml")
    assert done.returncode == 2
    assert done.stderr == "cannot read absent.yaml: No such file or directory\n"
