"""Gives a reply its call ids and reasoning signatures, and demands the signatures back."""

import base64
import dataclasses
import itertools
import os

from tests.support.providers import chat
from tests.support.providers.request import require
from tests.support.providers.script import Call, Reasoning


class Signer:
    def __init__(self, protocol):
        self._protocol = protocol
        self._numbers = itertools.count(1)
        self._prefix = getattr(protocol, "signed_prefix", lambda *_: None)
        self._signs_calls = getattr(protocol, "signs_calls", lambda _: False)
        # What each signature is bound to, and the signatures that each call id came with.
        self._issued = {}
        self._needed = {}

    def sign(self, reply, request):
        """Returns the reply with every id and signature filled in."""
        parts = reply.parts
        reasons = any(isinstance(part, Reasoning) for part in parts)
        if reply.calls and not reasons and self._signs_calls(request.model):
            parts = (Reasoning(""), *parts)
        reply = dataclasses.replace(reply, parts=tuple(map(self._complete, parts)))
        if self._protocol is not chat:  # It returns no reasoning state.
            signatures = {part.signature for part in reply.parts if isinstance(part, Reasoning)}
            self._issued |= dict.fromkeys(signatures, self._prefix(request, len(request.turns)))
            self._needed |= {call.id: signatures for call in reply.calls}
        return reply

    def check(self, request):
        for index, turn in enumerate(request.turns):
            for signature in turn.signatures:
                require(signature in self._issued, f"invalid signature {signature!r}")
                prefix = self._prefix(request, index)
                bound = prefix is None or self._issued[signature] == prefix
                require(bound, "a thinking block is bound to a different conversation")
            for call in turn.calls:
                needed = self._needed.get(call.id.rpartition(":")[2], set())
                require(needed <= set(turn.signatures), f"call {call.id} lacks its signature")

    def _complete(self, part):
        if isinstance(part, Call) and part.id is None:
            return dataclasses.replace(part, id=f"mock{id(self) % 9973}n{next(self._numbers)}")
        if isinstance(part, Reasoning) and part.signature is None:
            return dataclasses.replace(part, signature=base64.b64encode(os.urandom(25)).decode())
        return part
