from pathlib import Path

from tests.clients.python import install

VARIANTS = install.VARIANTS


def command():
    return [install.python(), Path(__file__).with_name("program.py")]
