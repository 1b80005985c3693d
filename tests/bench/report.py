"""Prints the figures as a Markdown table."""

import statistics

from tests.bench.scenarios import SCENARIOS

# Every repeat's figure, by scenario and then by contender.
Figures = dict[str, dict[str, list[float]]]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row(name: str, figures: dict[str, list[float]], contenders: list[str]) -> list[str]:
    medians = {who: statistics.median(values) for who, values in figures.items() if values}
    cells = [SCENARIOS[name].title]
    for who in contenders:
        cell = number(medians[who]) if who in medians else "-"
        if who != "tenon" and {who, "tenon"} <= medians.keys():
            cell += f" ({medians[who] / medians['tenon']:.1f}x)"
        cells.append(cell)

    target = SCENARIOS[name].target
    if target and {"openai_agents", "tenon"} <= medians.keys():
        met = medians["openai_agents"] >= target * medians["tenon"]
        return [*cells, f"{target}x: {'met' if met else 'missed'}"]
    return [*cells, "-"]


def table(figures: Figures, contenders: list[str]) -> str:
    rows = [["Median (and its ratio to Tenon's)", *contenders, "Target against openai_agents"]]
    rows += [row(name, each, contenders) for name, each in figures.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, cells, widths))} |" for cells in rows)
