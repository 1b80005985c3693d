from tests.stress.usage import COSTS


def pytest_terminal_summary(terminalreporter):
    for line in COSTS:
        terminalreporter.write_line(line)
