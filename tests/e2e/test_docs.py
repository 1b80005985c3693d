"""The manual's config examples load, its links lead somewhere, and the README's agent runs."""

import json
import re

import pytest

from tests.support import API_KEY, ROOT, answer

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize(
    "example",
    [
        pytest.param(block, id=f"{page.name}-{i}")
        for page in PAGES
        for i, block in enumerate(blocks(page))
        if re.search(r"^(agents|interlocutor):", block, re.M)
    ],
)
def test_config_examples_pass_check(example, cli, tmp_path):
    (tmp_path / "tenon.yaml").write_text(example)
    for name in re.findall(r"file:([\w.]+)", example):
        (tmp_path / name).write_text("type: string\n")
    (tmp_path / "replies.yaml").write_text("- text: Hello.\n")
    for name in re.findall(r" \./([\w.-]+)", example):
        (tmp_path / name).touch(0o755)
    variables = re.findall(r"\$\{?([A-Z_]+)|_env: ([A-Z_]+)", example)
    env = {"".join(name): "value" for name in variables if "URL" not in "".join(name)}

    done = cli("check", "-c", "tenon.yaml", env=env)

    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("protocol", ["openai"])
def test_the_readme_agent_runs(model, cli, tmp_path):
    (tmp_path / "tenon.yaml").write_text(blocks(PAGES[0])[0])
    model.script(answer({"topic": "billing", "urgent": True}))
    (provider,) = model.config(None)["providers"].values()
    env = {"OPENAI_BASE_URL": provider["base_url"], "OPENAI_API_KEY": API_KEY}

    done = cli("run", "-c", "tenon.yaml", "-p", "I was charged twice!", env=env)

    assert json.loads(done.stdout) == {"topic": "billing", "urgent": True}
