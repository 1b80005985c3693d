"""Agents with retrieval, `tenon index` and CollectionService."""

import json

import grpc
import pytest

from tests.support import call, pb, reply

REFUNDS = {"id": "refunds", "text": "Refunds take five days.", "metadata": {"plan": "team"}}
SHIPPING = {"id": "shipping", "text": "Parcels leave on Mondays.", "metadata": {"plan": "team"}}
VIP = {"id": "vip", "text": "Refunds are instant.", "metadata": {"plan": "gold"}}


@pytest.fixture
def library(serve, model, store_url):
    """library(retrieval) starts a daemon with the collection `help`, and gives it and its stub."""

    def start(retrieval, **fields):
        config = model.config(None, retrieval=[{"collection": "help"} | retrieval], **fields)
        daemon = serve(config | {"store": store_url, "collections": {"help": {}}})
        return daemon, pb.CollectionServiceStub(daemon.channel)

    return start


def put(stub, *documents, tenant=""):
    request = pb.PutDocumentsRequest(collection="help", documents=documents, tenant=tenant)
    return list(stub.PutDocuments(request))[-1].progress


def sources(run):
    return [passage.document_id for passage in run.response.sources]


def test_static_documents_go_with_the_prompt_and_are_not_stored_with_it(model, agent):
    model.script(reply("Five days."))

    run = agent(retrieval=[{"documents": [REFUNDS]}]).run("How long?", include_messages=True)

    assert "Refunds take five days." in model.requests[0].last_text
    assert sources(run) == ["refunds"]
    assert [m.parts[0].text for m in run.response.messages] == ["How long?", "Five days."]


def test_automatic_retrieval_filters_by_context_and_takes_operators_as_text(model, library):
    model.script(reply("Five days."))
    daemon, stub = library({"filters": {"plan": "plan"}})
    assert put(stub, REFUNDS, SHIPPING, VIP).documents_done == 3

    run = daemon.run("\"refunds* NOT (five) OR '; --", context={"plan": "team"})

    assert sources(run) == ["refunds"]
    assert "instant" not in model.requests[0].raw
    assert "plan" in daemon.run("refunds").failed("INVALID_REQUEST", "INVALID_ARGUMENT").message


def test_a_search_tool_gives_the_model_no_say_in_the_filter(model, library):
    queries = {"query": "refunds", "plan": "gold"}, {"query": "refunds plan:gold"}
    model.script(*[reply(call("search_help", query)) for query in queries], reply("Five days."))
    daemon, stub = library({"mode": "tool", "filters": {"plan": "plan"}})
    put(stub, REFUNDS, VIP)

    run = daemon.run(context={"plan": "team"})

    refused, found = model.requests[2].results
    assert "did not run" in refused.text
    assert json.loads(found.text) == [{"source": "refunds", "text": REFUNDS["text"]}]
    assert sources(run) == ["refunds"]


def test_one_tenant_cannot_reach_anothers_documents(model, library):
    model.script(reply("No idea."))
    daemon, stub = library({})
    put(stub, REFUNDS, tenant="north")
    south, north = ({"collection": "help", "tenant": name} for name in ("south", "north"))

    assert sources(daemon.run("refunds", context={"tenant": "south"})) == []
    assert not stub.Search(pb.SearchRequest(query="refunds", **south)).passages
    assert not stub.ListDocuments(pb.ListDocumentsRequest(**south)).documents
    assert stub.DeleteDocuments(pb.DeleteDocumentsRequest(ids=["refunds"], **south)).deleted == 0
    assert len(stub.Search(pb.SearchRequest(query="refunds", **north)).passages) == 1


def test_an_unknown_collection_is_not_found(library):
    _, stub = library({})

    with pytest.raises(grpc.RpcError) as failure:
        list(stub.PutDocuments(pb.PutDocumentsRequest(collection="hlep", documents=[REFUNDS])))

    assert failure.value.code() == grpc.StatusCode.NOT_FOUND


def test_index_adds_replaces_and_deletes_files_beside_a_running_daemon(library, cli, tmp_path):
    daemon, stub = library({})
    (tmp_path / "docs").mkdir()
    page = tmp_path / "docs/refunds.md"

    def index(*arguments):
        done = cli("index", "-c", daemon.config, "help", *arguments)
        assert done.returncode == 0, done.stderr
        return stub.Search(pb.SearchRequest(collection="help", query="days")).passages

    page.write_bytes("\ufeff---\r\nplan: team\r\n---\r\n# Refunds\r\nFive days.\r\n".encode())
    (first,) = index("docs")
    page.write_text("# Refunds\nSix days.\n")
    (second,) = index(page)

    assert (first.document_id, first.title, first.metadata["plan"]) == (
        "docs/refunds.md",
        "Refunds",
        "team",
    )
    assert "Six days." in second.text
    assert not index("--delete", "docs/refunds.md")
    assert cli("index", "-c", daemon.config, "help", "missing.md").returncode == 2
