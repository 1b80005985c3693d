from tests.clients.java import install

WARM_UP_RUNS = 3000


def command():
    return install.command("Program", "tests/bench/clients/java")
