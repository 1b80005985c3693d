"""Strict loopback providers: one script of replies, played in each wire protocol.

A protocol's module has `read(request)`, which fills in a Request or raises Rejected,
`write(reply, request)`, which returns the events of a reply and those that end it,
`stream_error()` and `error_body(status, message, code)`.
"""
