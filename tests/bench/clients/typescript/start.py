from pathlib import Path

from tests.clients.typescript import install

WARM_UP_RUNS = 3000


def command():
    return install.node(Path(__file__).with_name("program.mjs"))
