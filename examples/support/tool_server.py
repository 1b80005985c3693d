"""The backend's billing tools, as a tenon.v1.ToolService. Usage: tool_server.py ADDRESS"""

import json
import sys
from collections.abc import Callable
from concurrent import futures
from dataclasses import asdict, dataclass, field
from typing import Any

import grpc
from tenon.v1 import tool_pb2, tool_service_pb2, tool_service_pb2_grpc


class BillingError(Exception):
    """A failure that the model should hear about."""


@dataclass
class Invoice:
    id: str
    date: str
    cents: int
    status: str = "paid"


@dataclass
class Account:
    plan: str
    invoices: list[Invoice] = field(default_factory=list)


ACCOUNTS = {
    "acct_1042": Account(
        "team",
        [
            Invoice("inv_2207", "2026-03-03", 4900),
            Invoice("inv_2206", "2026-03-03", 4900),
            Invoice("inv_2101", "2026-02-03", 4900),
        ],
    )
}


def get_account(account: Account) -> object:
    """Look up the customer's plan."""
    return {"plan": account.plan, "invoices": len(account.invoices)}


def list_invoices(account: Account, limit: int = 10) -> object:
    """List the customer's invoices, newest first."""
    return [asdict(invoice) for invoice in account.invoices[:limit]]


def issue_refund(account: Account, invoice: str, reason: str) -> object:
    """Refund a paid invoice in full."""
    for each in account.invoices:
        if each.id == invoice and each.status == "paid":
            each.status = "refunded"
            return {"refunded_cents": each.cents, "reason": reason}
    raise BillingError(f"The customer has no paid invoice {invoice}.")


def arguments(properties: dict[str, Any], *required: str) -> str:
    schema = {"type": "object", "properties": properties, "required": required}
    return json.dumps(schema | {"additionalProperties": False})


TOOLS: dict[str, tuple[Callable[..., object], str]] = {
    "get_account": (get_account, arguments({})),
    "list_invoices": (list_invoices, arguments({"limit": {"type": "integer", "minimum": 1}})),
    "issue_refund": (
        issue_refund,
        arguments(
            {
                "invoice": {"type": "string"},
                "reason": {"type": "string", "enum": ["duplicate", "goodwill", "error"]},
            },
            "invoice",
            "reason",
        ),
    ),
}


class BillingTools(tool_service_pb2_grpc.ToolServiceServicer):
    def ListTools(
        self, request: tool_service_pb2.ListToolsRequest, context: grpc.ServicerContext
    ) -> tool_service_pb2.ListToolsResponse:
        return tool_service_pb2.ListToolsResponse(
            tools=[
                tool_pb2.Tool(name=name, description=function.__doc__, input_schema_json=schema)
                for name, (function, schema) in TOOLS.items()
            ]
        )

    def CallTool(
        self, request: tool_service_pb2.CallToolRequest, context: grpc.ServicerContext
    ) -> tool_service_pb2.CallToolResponse:
        # The account comes from the caller, so the model cannot reach another customer's.
        account = ACCOUNTS.get(request.context["account"])
        if account is None:
            return tool_service_pb2.CallToolResponse(error="The customer has no account.")
        function, _ = TOOLS[request.name]
        try:
            # Tenon has validated the arguments against the tool's schema.
            result = function(account, **json.loads(request.arguments_json))
        except BillingError as error:
            return tool_service_pb2.CallToolResponse(error=str(error))
        return tool_service_pb2.CallToolResponse(result_json=json.dumps(result))


def main(address: str) -> None:
    # One thread, because the accounts have no lock.
    server = grpc.server(futures.ThreadPoolExecutor(max_workers=1))
    tool_service_pb2_grpc.add_ToolServiceServicer_to_server(BillingTools(), server)
    server.add_insecure_port(address)
    server.start()
    server.wait_for_termination()


if __name__ == "__main__":
    main(sys.argv[1])
