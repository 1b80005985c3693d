"""Loopback servers for the transport's tests: TLS with HTTP/1.1 or HTTP/2, and a proxy."""

import contextlib
import datetime
import http.client
import ipaddress
import select
import socket
import ssl
import threading
from urllib.parse import urlsplit

import h2.config
import h2.connection
import h2.events
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.waiting import Record


class Authority:
    """A certificate authority, whose certificate is in `file`."""

    def __init__(self, folder, name="ca"):
        self._folder, self._key = folder, ec.generate_private_key(ec.SECP256R1())
        self._name = x509.Name.from_rfc4514_string(f"CN={name}")
        self.file = str(folder / f"{name}.pem")
        pem = self._sign(self._name, self._key, x509.BasicConstraints(ca=True, path_length=None))
        (folder / f"{name}.pem").write_bytes(pem)

    def issue(self, host="127.0.0.1", days_left=1):
        """A certificate and its key, as PEM."""
        key = ec.generate_private_key(ec.SECP256R1())
        name = (
            x509.IPAddress(ipaddress.ip_address(host)) if host[0].isdigit() else x509.DNSName(host)
        )
        subject = x509.Name.from_rfc4514_string("CN=server")
        certificate = self._sign(subject, key, x509.SubjectAlternativeName([name]), days_left)
        return certificate, key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )

    def server_context(self, host="127.0.0.1", days_left=1):
        path = self._folder / "server.pem"
        path.write_bytes(b"".join(self.issue(host, days_left)))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path)
        return context

    def _sign(self, subject, key, extension, days_left=1):
        now = datetime.datetime.now(datetime.UTC)
        builder = x509.CertificateBuilder(
            self._name,
            subject,
            key.public_key(),
            x509.random_serial_number(),
            now - datetime.timedelta(days=9),
            now + datetime.timedelta(days=days_left),
        ).add_extension(extension, critical=False)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


class Server:
    """Calls `serve` on a thread for each connection. Use it in `with`."""

    def __init__(self):
        self.connections = Record()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                self.connections.append(connection)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection):
        with connection, contextlib.suppress(OSError):
            self.serve(connection)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()


def _relay(client, address):
    host, port = address.split(":")
    with socket.create_connection((host, int(port))) as server:
        while True:
            for source in select.select([client, server], [], [])[0]:
                if not (data := source.recv(65536)):
                    return
                (server if source is client else client).sendall(data)


class TlsFront(Server):
    """Puts TLS before a MockProvider. `url` replaces the provider's."""

    def __init__(self, model, context):
        self._target, self._context = urlsplit(model.url), context
        super().__init__()
        self.url = f"https://{self.address}{self._target.path}"

    def serve(self, connection):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with self._context.wrap_socket(connection, server_side=True) as secure:
            self.serve_secure(secure)

    def serve_secure(self, secure):
        _relay(secure, self._target.netloc)


class Http2Front(TlsFront):
    """Speaks only HTTP/2, and answers once `together` requests are open on one connection."""

    def __init__(self, model, context, together=1):
        context.set_alpn_protocols(["h2"])
        self._together = together
        # The most requests that one connection has carried.
        self.most_streams = 0
        super().__init__(model, context)

    def serve_secure(self, secure):
        peer = h2.connection.H2Connection(h2.config.H2Configuration(False, "utf-8"))
        peer.initiate_connection()
        requests, whole, unsent = {}, [], {}
        while data := secure.recv(65536):
            for event in peer.receive_data(data):
                if isinstance(event, h2.events.RequestReceived):
                    self.most_streams = max(self.most_streams, (event.stream_id + 1) // 2)
                    requests[event.stream_id] = (dict(event.headers), bytearray())
                elif isinstance(event, h2.events.DataReceived):
                    requests[event.stream_id][1].extend(event.data)
                    peer.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                elif isinstance(event, h2.events.StreamEnded):
                    whole.append(event.stream_id)
                elif isinstance(event, h2.events.StreamReset):
                    unsent.pop(event.stream_id, None)
            if len(whole) >= self._together:
                for stream in whole:
                    status, unsent[stream] = self._forward(*requests.pop(stream))
                    peer.send_headers(stream, [(":status", str(status))])
                whole.clear()
            self._interleave(peer, unsent)
            secure.sendall(peer.data_to_send())

    def _forward(self, headers, body):
        with contextlib.closing(http.client.HTTPConnection(self._target.netloc)) as upstream:
            plain = {name: value for name, value in headers.items() if name[0] != ":"}
            upstream.request("POST", headers[":path"], body, plain)
            response = upstream.getresponse()
            return response.status, response.read()

    @staticmethod
    def _interleave(peer, unsent, piece=500):
        while ready := [s for s in unsent if peer.local_flow_control_window(s) >= piece]:
            for stream in ready:
                if peer.local_flow_control_window(stream) >= piece:
                    body = unsent.pop(stream)
                    peer.send_data(stream, body[:piece], end_stream=len(body) <= piece)
                    if len(body) > piece:
                        unsent[stream] = body[piece:]


class Proxy(Server):
    """Tunnels CONNECT requests to one address. `heads` holds all that it could read."""

    def __init__(self, target):
        self._target, self.heads = target, []
        super().__init__()

    def serve(self, connection):
        self.heads.append(connection.recv(65536).decode())
        connection.sendall(b"HTTP/1.1 200 Connected\r\nx-from: proxy\r\n\r\n")
        _relay(connection, self._target)
