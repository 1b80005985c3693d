"""TLS, HTTP/2, proxies and redirects, on the way to a provider."""

import base64
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import API_KEY, HttpError, Run, answer, obj, reply
from tests.support.tls import Authority, Http2Front, Proxy, TlsFront


@pytest.fixture
def ca(tmp_path):
    return Authority(tmp_path)


@pytest.fixture
def front(cleanup, model, ca):
    model.always(reply("Hello."))
    return cleanup.enter_context(TlsFront(model, ca.server_context()))


def trusting(ca, front):
    return {"base_url": front.url, "ca_file": ca.file}


def test_runs_share_one_verified_connection(agent, ca, front):
    daemon = agent(trusting(ca, front))

    assert [daemon.run().response.text for _ in range(6)] == ["Hello."] * 6
    assert len(front.connections) < 6


def test_ssl_cert_file_is_trusted_unless_the_provider_names_its_own(
    serve, model, ca, front, tmp_path
):
    env = {"SSL_CERT_FILE": ca.file}
    assert serve(model.config({"base_url": front.url}), env=env).run().response.text == "Hello."

    other = Authority(tmp_path, "other")
    assert "certificate" in serve(model.config(trusting(other, front)), env=env).run().details


@pytest.mark.parametrize(
    ("certificate", "trusted", "cause"),
    [
        ({"host": "other.test"}, True, "host name"),
        ({"days_left": -1}, True, "expired"),
        ({}, False, "issuer"),
    ],
)
def test_a_bad_certificate_fails_at_once_and_gets_no_request(
    agent, model, ca, cleanup, certificate, trusted, cause
):
    front = cleanup.enter_context(TlsFront(model, ca.server_context(**certificate)))

    run = agent(trusting(ca, front) if trusted else {"base_url": front.url}).stream()

    assert cause in run.details
    assert not run.of("transport_retry")
    assert not model.requests


@pytest.mark.parametrize("held", [False, True])
def test_http2_carries_simultaneous_runs_on_one_connection(serve, model, ca, cleanup, held):
    front = cleanup.enter_context(Http2Front(model, ca.server_context(), together=6))
    model.always(lambda request: answer({"echo": request.last_text})(request))
    fields = {"output_schema": obj(echo="string")} if held else {}
    daemon = serve(model.config(trusting(ca, front), **fields) | {"workers": 1})
    prompts = [f"run{i}x" * 2000 for i in range(6)]

    runs = [Run.of_stream(stream) for stream in [daemon.start(prompt) for prompt in prompts]]

    assert [run.text for run in runs] == [f'{{"echo":"{prompt}"}}' for prompt in prompts]
    assert len(front.connections) == 1


def test_http2_changes_connection_before_a_server_would_drop_it(serve, model, ca, cleanup):
    """Debian's libcurl resets every finished stream, and nghttp2 allows 1,000 resets."""
    front = cleanup.enter_context(Http2Front(model, ca.server_context()))
    model.always(reply("Hello."))
    daemon = serve(model.config(trusting(ca, front)) | {"workers": 1})

    with ThreadPoolExecutor(8) as callers:
        assert set(callers.map(lambda _: daemon.run().response.text, range(1000))) == {"Hello."}

    assert 500 < front.most_streams < 1000


def test_http2_carries_a_body_larger_than_its_windows(agent, model, ca, cleanup):
    front = cleanup.enter_context(Http2Front(model, ca.server_context()))
    model.always(lambda request: reply(str(len(request.last_text))))

    assert agent(trusting(ca, front)).run("x" * 2_000_000).response.text == "2000000"


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "https_proxy"])
def test_a_proxy_tunnels_the_request_and_never_sees_the_key(
    serve, model, ca, front, cleanup, variable
):
    proxy = cleanup.enter_context(Proxy(front.address))
    env = {variable: f"http://user:word@{proxy.address}"}

    run = serve(model.config(trusting(ca, front)), env=env).run()

    assert run.response.text == "Hello."
    [head] = proxy.heads
    assert head.startswith(f"CONNECT {front.address} ")
    assert base64.b64encode(b"user:word").decode() in head
    assert API_KEY not in head
    assert "proxy-authorization" not in model.requests[0].headers


@pytest.mark.parametrize("hosts", ["127.0.0.1", "other.test, 127.0.0.0/8", "*"])
def test_no_proxy_exempts_a_host(serve, model, ca, front, cleanup, hosts):
    proxy = cleanup.enter_context(Proxy(front.address))
    env = {"HTTPS_PROXY": f"http://{proxy.address}", "NO_PROXY": hosts}

    assert serve(model.config(trusting(ca, front)), env=env).run().response.text == "Hello."
    assert not proxy.connections


@pytest.mark.parametrize("url", ["ftp://user:hush@{}", "http://user:hush@{}x"])
def test_a_malformed_proxy_is_named_but_not_quoted(serve, model, ca, front, url):
    daemon = serve(
        model.config(trusting(ca, front)), env={"HTTPS_PROXY": url.format(front.address)}
    )

    run = daemon.stream()

    assert "HTTPS_PROXY" in run.details
    assert "hush" not in f"{run} {daemon.log}"
    assert not front.connections


@pytest.mark.parametrize("status", [302, 307, 308])
def test_a_key_never_follows_a_redirect(agent, model, new_model, status):
    elsewhere = new_model("openai/chat")
    model.always(HttpError(status, "Moved.", {"location": f"{elsewhere.url}/chat/completions"}))

    run = agent().run()

    assert "redirects are not followed" in run.details
    assert not elsewhere.requests
