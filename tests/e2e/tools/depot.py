"""A gRPC service that knows nothing of Tenon, with Python's stock reflection service."""

import dataclasses
import functools
import tempfile
from concurrent import futures
from pathlib import Path

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from tests.support.protos import run_protoc
from tests.support.waiting import Record

PROTO = Path(__file__).with_name("depot.proto")


@functools.cache
def descriptor_set():
    with tempfile.NamedTemporaryFile() as out:
        run_protoc(f"-I{PROTO.parent}", "--include_imports", f"-o{out.name}", PROTO)
        return out.read()


@dataclasses.dataclass
class Call:
    method: str
    request: object
    metadata: dict
    seconds_left: float


class Depot:
    """Records its calls. `failures` holds status codes to answer with first."""

    def __init__(self):
        self.calls = Record()
        self.failures = []
        self._folder = tempfile.TemporaryDirectory(prefix="tenon-")
        self.address = f"unix:{self._folder.name}/depot.sock"
        self._server = None
        self._pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(descriptor_set()).file:
            self._pool.Add(file)

    def source(self, *methods, **fields):
        """An entry of `tools`. A method is its own name, or a dict that has one under `method`."""
        entries = [{"method": m} if isinstance(m, str) else m for m in methods]
        entries = [e | {"method": f"depot.v1.Depot/{e['method']}"} for e in entries]
        return {"grpc": self.address, "methods": entries} | fields

    def start(self, reflect=True, credentials=None):
        """`reflect` is whether to serve reflection, or another servicer to do it."""
        self._server = grpc.server(futures.ThreadPoolExecutor(8))
        service = self._pool.FindServiceByName("depot.v1.Depot")
        handlers = {method.name: self._handler(method) for method in service.methods}
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(service.full_name, handlers)]
        )
        if reflect is True:
            reflection.enable_server_reflection([service.full_name], self._server, self._pool)
        elif reflect:
            reflection_pb2_grpc.add_ServerReflectionServicer_to_server(reflect, self._server)
        if credentials:
            self.address = f"127.0.0.1:{self._server.add_secure_port('127.0.0.1:0', credentials)}"
        else:
            self._server.add_insecure_port(self.address)
        self._server.start()
        return self

    def stop(self):
        if self._server:
            self._server.stop(None).wait()

    def _handler(self, method):
        crate = message_factory.GetMessageClass(method.output_type)

        def handle(request, context):
            metadata = dict(context.invocation_metadata())
            self.calls.append(Call(method.name, request, metadata, context.time_remaining()))
            if self.failures:
                context.abort(self.failures.pop(0), "The depot says no.")
            serial = getattr(request, "serial", 0)
            return crate(serial=serial, label=request.label, packed={"seconds": 86400})

        parse = message_factory.GetMessageClass(method.input_type).FromString
        return grpc.unary_unary_rpc_method_handler(handle, parse, crate.SerializeToString)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()
