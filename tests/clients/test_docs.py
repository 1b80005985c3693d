"""The examples of docs/clients*.md, in projects that installed the package or the git URL."""

import json

import pytest

from tests.clients.go import install as go
from tests.clients.java import install as java
from tests.clients.projects import examples, git_url, project, sh, toolchain
from tests.clients.python import install as python
from tests.clients.typescript import install as typescript
from tests.support import ROOT

ANSWER = "I have refunded the second charge.\n"
STEPS = [ANSWER, 'Approving {"invoice":"inv_2207"}', "Calling refund"]


@pytest.fixture
def run(serve, tmp_path):
    """Runs a command beside a daemon that has the page's config and the default address."""
    config, replies = examples("clients.md", "yaml")
    (tmp_path / "replies.yaml").write_text(replies)
    serve(config, listen=f"unix:{tmp_path}/tenon/tenon.sock")
    return lambda *command: sh(*command, cwd=tmp_path, env={"XDG_RUNTIME_DIR": str(tmp_path)})


def test_the_python_examples_pass_mypy_and_run(run, tmp_path):
    (tmp_path / "examples.py").write_text("\n".join(examples("clients.md", "python")))

    run("mypy", "--strict", "--python-executable", python.python(), "examples.py")
    printed = run(python.python(), "examples.py")

    assert all(step in printed for step in [*STEPS, "['refund']", "needsHuman=False"]), printed


def test_the_typescript_examples_pass_tsc_and_run(run):
    folder = typescript.installed()
    # Type checking would fail at the last lines if the output were `any`.
    typed = '// @ts-expect-error\nif (outcome.type === "response") outcome.output.other;\n'
    (folder / "examples.ts").write_text("\n".join([*examples("clients.md", "ts"), typed]))

    flags = ["--strict", "--module", "nodenext", "--types", "node"]
    sh("node_modules/.bin/tsc", *flags, "examples.ts", cwd=folder)
    printed = run("node", folder / "examples.js")

    assert all(step in printed for step in [*STEPS, "[ 'refund' ]", "false"]), printed


def test_python_installs_from_git_beside_the_oldest_dependencies_that_it_allows(run):
    def build(folder):
        url = f"git+{git_url(folder / 'git', 'clients/python')}#subdirectory=clients/python"
        python.install_into(folder, url, "grpcio==1.60.0", "protobuf==4.25.0", "pydantic==2.10.0")

    program = project("python-git", ["clients/python"], build) / "venv/bin/python"

    assert run(program, "-c", "\n".join(examples("clients.md", "python"))).startswith(ANSWER)


def test_typescript_installs_from_git_beside_the_oldest_zod_that_it_allows(run):
    files = ["package.json", ".gitignore", typescript.CLIENT]

    def build(folder):
        typescript.install_into(folder, f"git+{git_url(folder / 'git', *files)}", "zod@4.1.0")

    node = toolchain("node", "nodejs=24")
    example = project("typescript-git", files, build) / "example.js"
    example.write_text(examples("clients.md", "ts")[0])

    assert run(node, example) == ANSWER


def test_the_manifest_for_git_agrees_with_the_packages_own():
    root, own = (
        json.loads((ROOT / f / "package.json").read_text()) for f in (".", typescript.CLIENT)
    )

    for key in "name", "version", "engines", "dependencies", "peerDependencies":
        assert root[key] == own[key]


def whole_program(page, language, braces, marker, imports):
    """The page's first example, with the later ones as blocks before its last `braces`."""
    first, *later = examples(page, language)
    head, _, _ = first.replace(marker, f"{marker}\n{imports}", 1).rpartition(braces)
    return head + "".join(f"{{\n{block}}}\n" for block in later) + braces


def test_the_go_examples_run(run):
    page = "clients-go.md"
    text = whole_program(page, "go", "}\n", "import (", '"errors"')

    printed = run(*go.built("examples", [f"docs/{page}"], lambda path: path.write_text(text)))

    assert all(step in printed for step in STEPS), printed


def test_go_installs_from_git(run):
    def build(folder):
        url = git_url(folder / ".repository", go.CLIENT)
        rewrite = {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{url}.insteadOf",
            "GIT_CONFIG_VALUE_0": "https://git.invalid/tenon",
            "GOPRIVATE": "git.invalid",
        }
        (folder / "main.go").write_text(examples("clients-go.md", "go")[0])
        go.build_with(folder, f"git.invalid/tenon.git/{go.CLIENT}@HEAD", rewrite)

    assert run(project("go-git", [go.CLIENT, "docs/clients-go.md"], build) / "main") == ANSWER


def test_the_java_examples_run(run):
    imports = "import tenon.v1.RunRequest;"
    text = whole_program(java.PAGE, "java", "    }\n  }\n}\n", "import java.util.List;", imports)

    printed = run(*java.built("Example", [f"docs/{java.PAGE}"], lambda path: path.write_text(text)))

    assert all(step in printed for step in [*STEPS, "[refund]", "false"]), printed
