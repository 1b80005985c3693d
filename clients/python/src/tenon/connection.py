"""Where the daemon is, and how to reach it safely."""

import dataclasses
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import grpc

# A function is asked before each call, so the token can be rotated.
Token = str | Callable[[], str]
Metadata = tuple[tuple[str, str], ...]

_LOCAL = re.compile(r"unix:.+|(localhost|127(\.\d+){3}|\[::1\]):\d+")


@dataclasses.dataclass(frozen=True)
class Tls:
    """PEM files. Without `ca_file`, gRPC's usual authorities are trusted."""

    ca_file: str | Path | None = None
    cert_file: str | Path | None = None
    key_file: str | Path | None = None


def is_local(address: str) -> bool:
    return _LOCAL.fullmatch(address) is not None


def default_address() -> str:
    """The socket on which `tenon serve` listens without --listen."""
    runtime, user = os.environ.get("XDG_RUNTIME_DIR", ""), os.geteuid()
    folder = Path(runtime, "tenon") if runtime.startswith("/") else Path(f"/tmp/tenon-{user}")
    # Whoever owns the folder could put a socket of their own in the daemon's place, now or later.
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != user:
        raise PermissionError(f"{folder} belongs to another user; give the daemon's address")
    return f"unix:{folder}/tenon.sock"


def open_channel(api: Any, address: str | None, tls: Tls | bool | None) -> Any:
    """Returns a channel of `api`, which is `grpc` or `grpc.aio`."""
    address = address or default_address()
    options = [
        ("grpc.max_receive_message_length", -1),
        ("grpc.enable_http_proxy", int(not is_local(address))),
        # gRPC's own would leave a restarted daemon unnoticed for up to two minutes.
        ("grpc.max_reconnect_backoff_ms", 1000),
    ]
    if tls is False or (tls is None and is_local(address)):
        return api.insecure_channel(address, options)
    files = (tls.ca_file, tls.key_file, tls.cert_file) if isinstance(tls, Tls) else ()
    pems = [Path(file).read_bytes() if file else None for file in files]
    return api.secure_channel(address, grpc.ssl_channel_credentials(*pems), options)


def call_metadata(token: Token | None, extra: Mapping[str, str] | None) -> Metadata:
    pairs = tuple((key.lower(), value) for key, value in extra.items()) if extra else ()
    if token is None:
        return pairs
    # A token that was read from a file usually ends in a line break.
    return (*pairs, ("authorization", f"Bearer {(token() if callable(token) else token).strip()}"))
