"""Runs the support agent and prints its events. Usage: client.py ADDRESS PROMPT"""

import json
import sys

import grpc
from tenon.v1 import agent_service_pb2_grpc, event_pb2, run_pb2


def show(event: event_pb2.RunEvent) -> None:
    match event.WhichOneof("event"):
        case "turn_started":
            print(f"turn {event.turn}")
        case "text_delta" if event.text_delta.commentary:
            print(f"  model:  {event.text_delta.text}")
        case "tool_call":
            print(f"  call:   {event.tool_call.name} {event.tool_call.arguments_json}")
        case "tool_result":
            result = event.tool_result
            print(f"  result: {result.name} {result.error or result.result_json}")
        case "repair":
            print(f"  repair: attempt {event.repair.attempt} of {event.repair.max_attempts} failed")
            for violation in event.repair.violations:
                print(f"          {violation.pointer} {violation.message}")
        case "transport_retry":
            print(f"  retry:  {event.transport_retry.reason}")
        case "response":
            answer = json.loads(event.response.output_json)
            print(f"\nValidated answer:\n{json.dumps(answer, indent=2, ensure_ascii=False)}")


def main(address: str, prompt: str) -> None:
    request = run_pb2.RunRequest(
        agent_id="support", prompt=prompt, context={"account": "acct_1042"}
    )
    with grpc.insecure_channel(address) as channel:
        try:
            for event in agent_service_pb2_grpc.AgentServiceStub(channel).StreamRun(request):
                show(event)
        except grpc.RpcError as error:
            sys.exit(f"The run failed: {error.code().name}: {error.details()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
