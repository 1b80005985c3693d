"""`pb` holds every message, enum value, stub and servicer of proto/, compiled on first use."""

import hashlib
import importlib
import os
import sys
import tempfile
import types
from importlib import resources

from grpc_tools import protoc

from tests.support.needs import BUILD, ROOT


def run_protoc(*args):
    """Runs protoc with the well-known types on its import path."""
    well_known = resources.files("grpc_tools") / "_proto"
    assert protoc.main(["protoc", f"-I{well_known}", *map(str, args)]) == 0


def _generate(files):
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    folder = BUILD / "python" / digest[:16]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = tempfile.mkdtemp(dir=folder.parent)
        run_protoc(f"-I{ROOT}/proto", f"--python_out={draft}", f"--grpc_python_out={draft}", *files)
        os.rename(draft, folder)
    return folder


def _load():
    files = sorted(ROOT.glob("proto/tenon/v1/*.proto"))
    sys.path.insert(0, str(_generate(files)))
    names = {}
    for file in files:
        for suffix in ("_pb2", "_pb2_grpc"):
            names |= vars(importlib.import_module(f"tenon.v1.{file.stem}{suffix}"))
    return types.SimpleNamespace(**names)


pb = _load()
