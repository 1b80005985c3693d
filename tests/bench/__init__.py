"""Tenon beside the agent SDKs, against one mock provider. docs/performance.md gives the method.

scenarios.py    what is measured: add a row here
contenders.py   how Tenon and each peer is started and loaded
plan.py         a workload of workloads.json, as every contender reads it
process.py      a child process, and its CPU and memory
report.py       medians and ratios
driver/         Tenon's caller and tool server
peers/          the same agent in each SDK
"""
