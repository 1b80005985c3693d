"""What an operator sees of a daemon: its log, its HTTP pages, its health and its spans."""

import http.client
import http.server
import json
import re
import signal
import subprocess
import threading

from grpc_health.v1 import health_pb2, health_pb2_grpc
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.daemon import write_config
from tests.support.needs import ROOT, skip_or_fail
from tests.support.waiting import PATIENCE, Record


def log_entries(daemon, message=None):
    """The JSON lines so far. Every line but the first must be one."""
    entries = [json.loads(line) for line in daemon.log.splitlines()[1:]]
    return [entry for entry in entries if message in (None, entry["msg"])]


def reload(daemon, config=None):
    """Sends SIGHUP, and returns the next log entry that says how a reload went."""
    seen = daemon.log.count("reloaded")
    if config is not None:
        write_config(config, daemon.config.parent)
    daemon.process.send_signal(signal.SIGHUP)
    return json.loads(daemon.wait_for_log("reloaded", seen + 1))


def health(channel, service=""):
    request = health_pb2.HealthCheckRequest(service=service)
    status = health_pb2_grpc.HealthStub(channel).Check(request, timeout=PATIENCE).status
    return health_pb2.HealthCheckResponse.ServingStatus.Name(status)


def metrics_address(daemon):
    return json.loads(daemon.wait_for_log("serving metrics"))["address"]


def fetch(daemon, path, method="GET"):
    """The status and the text of a page at the metrics address."""
    connection = http.client.HTTPConnection(metrics_address(daemon), timeout=PATIENCE)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def samples(daemon, name, *labels):
    """One metric's values, summed by the given labels: {"a,b": 2}."""
    sums = {}
    for text, value in re.findall(
        rf"^{name}(\{{.*\}})? (\S+)$", fetch(daemon, "/metrics")[1], re.M
    ):
        found = dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', text))
        key = ",".join(found[label] for label in labels)
        sums[key] = sums.get(key, 0) + float(value)
    return sums


def need_promtool():
    done = subprocess.run([ROOT / "tests/support/promtool.sh"], capture_output=True, text=True)
    if done.returncode:
        skip_or_fail(f"cannot get promtool from Debian: {done.stderr.strip()[-300:]}")
    return done.stdout.strip()


def attributes(holder):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in holder.attributes}


class Collector:
    """Takes OTLP/HTTP on a loopback port. Use it in `with`."""

    def __init__(self):
        # (path, headers, body) of every request, and the spans of those that it accepted.
        self.requests, self.spans = Record(), Record()
        self.resource = None
        # The statuses of its next answers; then 200.
        self.statuses = []
        # It answers only while this is set.
        self.awake = threading.Event()
        self.awake.set()
        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.collector = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"OTEL_EXPORTER_OTLP_ENDPOINT": self.url, "OTEL_BSP_SCHEDULE_DELAY": "1"}
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def take(self, path, headers, body):
        self.requests.append((path, headers, body))
        self.awake.wait(PATIENCE)
        if self.statuses:
            return self.statuses.pop(0)
        request = ExportTraceServiceRequest.FromString(body)
        request.DiscardUnknownFields()
        assert request.ByteSize() == len(body)
        (group,) = request.resource_spans
        self.resource = attributes(group.resource)
        for span in group.scope_spans[0].spans:
            self.spans.append(span)
        return 200

    def tree(self, parent=b""):
        """The spans below one span id, in order of their start: [(name, [children])]."""
        below = sorted(
            (span for span in self.spans if span.parent_span_id == parent),
            key=lambda span: span.start_time_unix_nano,
        )
        return [(span.name, self.tree(span.span_id)) for span in below]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(self.server.collector.take(self.path, self.headers, body))
        self.send_header("retry-after", "0")
        self.send_header("content-length", "0")
        self.end_headers()
