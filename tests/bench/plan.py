"""One workload of workloads.json, in the form that every contender reads."""

import dataclasses
import json
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent


def compact(value: object) -> str:
    """The text that the mock sends for a value."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@dataclasses.dataclass
class Plan:
    # The kind of provider. The peers speak only openai/chat.
    kind: str
    base_url: str
    # The mock's certificate; empty without TLS.
    ca_file: str
    # The mock picks its replies by model name. Each contender has one agent for each.
    models: list[str]
    instructions: str
    prompt: str
    schema: dict[str, Any]
    max_repairs: int
    tools: list[dict[str, str]]
    expected_json: str
    turns: int
    calls_per_run: int
    # If set, every run has a request id and is journaled in this store.
    store: str = ""
    # For the kind `scripted`.
    script: str = ""
    # Zero is Tenon's default.
    workers: int = 0

    @classmethod
    def of(cls, name: str, kind: str, base_url: str, ca_file: str) -> "Plan":
        """`hold` is `support`, with a second model whose first reply is held back."""
        data = json.loads((HERE / "workloads.json").read_text())
        models = ["support", name] if name == "hold" else [name]
        workload = data["workloads"][models[0]]
        turns = workload["turns"]
        return cls(
            kind=kind,
            base_url=base_url,
            ca_file=ca_file,
            models=models,
            instructions=workload["instructions"],
            prompt=workload["prompt"],
            schema=data["schemas"][workload["schema"]],
            max_repairs=sum("output" in turn for turn in turns) - 1,
            tools=[
                {
                    "name": tool,
                    "description": data["tools"][tool]["description"],
                    "input_schema_json": compact(data["tools"][tool]["parameters"]),
                    "result_json": compact(data["tools"][tool]["result"]),
                }
                for tool in workload["tools"]
            ],
            expected_json=compact(data["outputs"][turns[-1]["output"]]),
            turns=len(turns),
            calls_per_run=sum(len(turn.get("toolCalls", [])) for turn in turns),
        )

    def write(self, folder: Path) -> Path:
        path = folder / "plan.json"
        path.write_text(json.dumps(dataclasses.asdict(self)))
        return path
