"""Health, reloads and draining."""

import fcntl
import signal
import socket
import subprocess
from concurrent import futures

import grpc
import pytest

from tests.support import PATIENCE, TENON, Gate, Run, call, clean_env, obj, pb, reply, write_config
from tests.support.operations import fetch, health, log_entries, metrics_address, reload, samples
from tests.support.waiting import Record

METRICS = {"metrics": "127.0.0.1:0"}


def test_a_draining_daemon_is_live_but_not_ready_and_finishes_its_runs(model, serve, cli):
    gate = Gate()
    model.script(reply("Finished.", gate=gate))
    daemon = serve(model.config() | METRICS | {"drain_time": "10m"})

    def probes():
        commands = [cli("health", "--connect", daemon.address, *more) for more in (["--live"], [])]
        return [
            [health(daemon.channel, name) for name in ("liveness", "", "tenon.v1.AgentService")],
            [fetch(daemon, path)[0] for path in ("/livez", "/readyz")],
            [(done.returncode, done.stdout) for done in commands],
        ]

    assert probes() == [["SERVING"] * 3, [200, 200], [(0, "live\n"), (0, "ready\n")]]
    held = daemon.start()
    model.requests.wait_for(1)

    daemon.process.terminate()

    daemon.wait_for_log("draining")
    assert probes() == [
        ["SERVING", "NOT_SERVING", "NOT_SERVING"],
        [200, 503],
        [(0, "live\n"), (1, "not ready\n")],
    ]
    daemon.run().failed("UNAVAILABLE", "UNAVAILABLE")
    gate.open()
    assert Run.of_stream(held).response.text == "Finished."
    assert daemon.process.wait(PATIENCE) == 0
    assert cli("health", "--connect", daemon.address, "--live").returncode == 1


def test_a_run_that_outlasts_the_drain_time_is_told_so(model, serve):
    model.script(reply("Never.", gate=Gate()))
    daemon = serve(model.config() | {"drain_time": "50ms"})
    held = daemon.start()
    model.requests.wait_for(1)

    daemon.process.send_signal(signal.SIGINT)

    assert "stopping" in Run.of_stream(held).failed("UNAVAILABLE", "UNAVAILABLE").message
    assert daemon.process.wait(PATIENCE) == 0


def test_a_durable_run_is_handed_over_without_waiting_for_its_lease(model, serve):
    model.script(reply("Never.", gate=Gate()), reply("Finished."))
    config = model.config() | {"store": "sqlite:state.db", "drain_time": "50ms", "lease_time": "1h"}
    first = serve(config)
    held = first.start(request_id="order-7")
    model.requests.wait_for(1)

    first.process.terminate()

    Run.of_stream(held).failed("UNAVAILABLE", "UNAVAILABLE")
    assert first.process.wait(PATIENCE) == 0
    assert serve(config).run(request_id="order-7").response.text == "Finished."


def test_a_log_that_no_one_reads_holds_up_neither_runs_nor_the_exit(model, tmp_path, cleanup):
    command = [TENON, "serve", "-c", write_config(model.config(), tmp_path)]
    process = subprocess.Popen(command, env=clean_env(tmp_path), stderr=subprocess.PIPE, bufsize=0)
    cleanup.enter_context(process)
    cleanup.callback(process.kill)
    address = process.stderr.readline().split()[-1].decode()
    fcntl.fcntl(process.stderr, fcntl.F_SETPIPE_SZ, 4096)
    agents = pb.AgentServiceStub(cleanup.enter_context(grpc.insecure_channel(address)))
    model.always(reply("Hello."))

    for _ in range(60):
        assert agents.Run(pb.RunRequest(prompt="Hi."), timeout=PATIENCE).response.text == "Hello."
    process.terminate()

    assert process.wait(PATIENCE) == 0


def test_health_asks_the_default_socket(model, serve, cli, tmp_path):
    serve(model.config(), listen=f"unix:{tmp_path}/tenon/tenon.sock")

    assert cli("health").stdout == "ready\n"


def test_a_running_run_keeps_its_config_across_a_reload(model, tools, serve):
    gate = Gate()
    tools.add("look")
    model.script(reply(call("look"), gate=gate))
    model.always(lambda request: reply(request.system))
    daemon = serve(model.config(instructions="Old.", tools=[tools.source]))
    held = daemon.start()
    model.requests.wait_for(1)

    assert reload(daemon, model.config(instructions="New."))["msg"] == "reloaded"

    assert daemon.run().response.text == "New."
    gate.open()
    assert Run.of_stream(held).response.text == "Old."
    assert len(tools.calls) == 1


@pytest.mark.parametrize(
    "change, cause",
    [
        ("agents: [", "tenon.yaml:"),
        ("", "the file is empty"),
        ({"agent": {}}, "unknown key"),
        ({"providers": {}}, 'unknown provider "mock"'),
        ({"store": "sqlite:other.db"}, "restart"),
        ({"listen": "127.0.0.1:0"}, "restart"),
        ({"workers": 3}, "restart"),
        ({"retention": {"finished_runs": "1d"}}, "restart"),
    ],
    ids=repr,
)
def test_a_bad_file_leaves_the_old_config_serving(model, serve, change, cause):
    model.always(lambda request: reply(request.system))
    daemon = serve(model.config(instructions="Old.") | METRICS)
    good = model.config(instructions="New.") | METRICS

    entry = reload(daemon, change if isinstance(change, str) else good | change)

    assert (entry["level"], cause in entry["problem"]) == ("error", True), entry
    assert daemon.run().response.text == "Old."
    assert samples(daemon, "tenon_config_reloads_total", "result") == {"ok": 0, "error": 1}


def test_a_hundred_reloads_and_a_drain_under_load_lose_no_run(model, tools, serve):
    def respond(request):
        if request.results:
            return reply(f"{request.system} {request.results[0].text}", delta=99)
        return reply(call("echo", {"name": request.last_text}), delta=99)

    def config(version):
        return model.config(instructions=f"v{version}", tools=[tools.source]) | {"workers": 2}

    def caller(number):
        """Runs until one is refused, and returns that one."""
        for count in range(10**6):
            name = f"{number}.{count}"
            run = (daemon.stream if number % 2 else daemon.run)(name)
            if run.code != grpc.StatusCode.OK:
                return name, run
            version, echoed = run.response.text.split()
            assert echoed == name
            answered.append((name, version))

    tools.add("echo", lambda name: name, obj(name="string"))
    model.always(respond)
    daemon, answered = serve(config(0)), Record()

    with futures.ThreadPoolExecutor(6) as pool:
        callers = [pool.submit(caller, number) for number in range(6)]
        try:
            for version in range(1, 101):
                assert reload(daemon, config(version))["msg"] == "reloaded"
            answered.wait_until(lambda: answered and answered[-1][1] == "v100")
        finally:
            daemon.process.terminate()
        refused = [each.result() for each in callers]

    assert daemon.process.wait(PATIENCE) == 0
    for name, run in refused:
        # gRPC itself cancels a call that crosses the closing of its connection.
        assert run.code.name in ("UNAVAILABLE", "CANCELLED"), (name, run.details)
    names = sorted(name for name, _ in answered)
    assert sorted(r.last_text for r in model.requests if not r.results) == names
    assert sorted(arguments["name"] for arguments in tools.arguments("echo")) == names
    daemon.stop()
    assert sum(entry["outcome"] == "response" for entry in log_entries(daemon, "run")) == len(names)


def test_the_http_pages_outlast_idle_and_odd_clients(model, serve, cleanup):
    daemon = serve(model.config(), args=["--metrics", "127.0.0.1:0"])
    host, port = metrics_address(daemon).split(":")
    idle = [cleanup.enter_context(socket.create_connection((host, port))) for _ in range(70)]
    idle[-1].sendall(b"\r\n\r\n")

    assert idle[-1].recv(12) == b"HTTP/1.1 400"
    assert fetch(daemon, "/readyz?verbose") == (200, "ready\n")
    assert fetch(daemon, "/metrics", "HEAD") == (200, "")
    assert [fetch(daemon, "/")[0], fetch(daemon, "/metrics", "DELETE")[0]] == [404, 405]


def test_a_metrics_port_in_use_stops_the_start(model, cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        done = cli("serve", "-c", write_config(model.config(), tmp_path), "--metrics", address)

    assert done.returncode == 2
    assert f"cannot serve metrics on {address}: Address already in use" in done.stderr
