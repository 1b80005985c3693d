# A billing agent. It looks at the account through the backend's own tools, then gives a typed
# answer. For a real model, change `provider` and `model`.
providers:
  demo:
    kind: scripted
    script: replies.yaml

agents:
  support:
    provider: demo
    model: scripted
    instructions: Use tools when account state is needed.
    max_turns: 4
    retries: {max_attempts: 3}
    output_schema: file:support.schema.yaml
    tools:
      - grpc: unix:tools.sock
