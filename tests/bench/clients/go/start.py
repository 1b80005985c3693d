from tests.clients.go import install


def command():
    return install.command("program", "tests/bench/clients/go")
