"""Retrieval with a real embedding model. It downloads 90 MB, so it runs only on request."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support import BUILD, ROOT


@pytest.mark.timeout(600)
@pytest.mark.skipif(
    os.environ.get("TENON_REQUIRE_ALL") != "1",
    reason="set TENON_REQUIRE_ALL=1 to download all-MiniLM-L6-v2",
)
def test_minilm_finds_paraphrases_on_both_stores(cleanup):
    script = 'source scripts/lib.sh && need_python embeddings && exec python "$0"'
    command = ["bash", "-c", script, Path(__file__).with_name("minilm_server.py")]
    environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1"}
    server = cleanup.enter_context(
        subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True)
    )
    cleanup.callback(server.terminate)
    url = server.stdout.readline().strip()
    assert url, "the model's server did not start"

    done = subprocess.run(
        [BUILD / "bin/retrieval_test", "--gtest_also_run_disabled_tests", "--gtest_filter=*Real*"],
        cwd=ROOT,
        env=os.environ | {"TENON_EMBEDDINGS_URL": url},
        stdout=subprocess.PIPE,
        text=True,
    )
    assert done.returncode == 0 and "[  PASSED  ] 2 tests" in done.stdout, done.stdout
