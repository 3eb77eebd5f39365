"""Writes results.md and speed.svg from all that is stored."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from . import chart, peers
from .records import CALL, COMMAND, Check, Comparison, Note, Row
from .session import Part
from .store import Store
from .targets import Target

Cells = Mapping[str, str | float]
PREFIXES = {"s": (("", 1), ("m", 1e-3), ("µ", 1e-6), ("n", 1e-9)), "B": (("G", 1e9), ("M", 1e6), ("k", 1e3))}


def number(value: float) -> str:
    """To three digits, but a whole number in full."""
    if isinstance(value, int) or abs(value) >= 100 or value == 0:
        return f"{value:,.0f}"
    return f"{value:.{min(2 - math.floor(math.log10(abs(value))), 3)}f}"


def amount(value: float, unit: str) -> str:
    if math.isinf(value):
        return "never"
    prefixes = PREFIXES.get(unit, (("", 1),))
    prefix, size = next((each for each in prefixes if value >= each[1]), prefixes[-1])
    return f"{number(value / size)} {prefix}{unit}"


def table(rows: Sequence[Cells]) -> str:
    """Columns that are empty throughout are left out."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns = [name for name in names if any(row.get(name, "") != "" for row in rows)]
    texts = [[c if isinstance(c := row.get(name, ""), str) else number(c) for name in columns] for row in rows]
    rules = ["--:" if any(not isinstance(row.get(name, ""), str) for row in rows) else "---" for name in columns]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [columns, rules, *texts])


def speed(comparison: Comparison) -> float:
    """Of the slower interface, as a multiple of the best peer's."""
    return min(comparison.peers.values()) / max(comparison.ours.values())


def comparisons_in(store: Store, parts: Sequence[Part]) -> dict[str, list[Comparison]]:
    """By table, and each with its job's name."""
    tables = defaultdict(list)
    for _, job, each in store.records(parts, Comparison):
        tables[each.table].append(replace(each, case=", ".join(filter(None, (job.name, each.case)))))
    return tables


def our_cells(comparison: Comparison) -> Cells:
    names = {COMMAND: "Command", CALL: "C call"}
    ours = comparison.ours
    return {name: amount(ours[key], comparison.unit) if key in ours else "" for key, name in names.items()}


def comparison_table(comparisons: Sequence[Comparison], as_share: bool) -> str:
    names = dict.fromkeys(name for each in comparisons for name in each.peers)

    def cells(each: Comparison) -> Cells:
        theirs = {name: amount(each.peers[name], each.unit) if name in each.peers else "" for name in names}
        ratio = {} if not each.peers else {"Share": 1 / speed(each)} if as_share else {"× the best": speed(each)}
        return {"Case": each.case, **our_cells(each), **theirs, **ratio}

    return table([cells(each) for each in comparisons])


def measured(target: Target, comparisons: Sequence[Comparison]) -> str:
    costs = target.costs(comparisons)
    if not costs:
        return ""
    if target.most:
        ends = dict.fromkeys((min(costs), max(costs)))
        return " to ".join(number(end) if comparisons[0].peers else amount(end, comparisons[0].unit) for end in ends)
    spread = f" ({number(1 / max(costs))} to {number(1 / min(costs))})" if len(costs) > 1 else ""
    return f"{number(1 / statistics.geometric_mean(costs))}×{spread}"


def targets_table(store: Store, parts: Sequence[Part]) -> str:
    tables = comparisons_in(store, parts)
    return table(
        [
            {
                "Target": target.text,
                "Measured": measured(target, tables[target.table]),
                "Verdict": target.verdict(target.costs(tables[target.table])),
            }
            for part in parts
            for target in part.targets
        ]
    )


def worst_first(store: Store, parts: Sequence[Part]) -> str:
    def cells(each: Comparison) -> Cells:
        peer = min(each.peers, key=each.peers.__getitem__)
        theirs = {"Best peer": peer, "Its time": amount(each.peers[peer], each.unit)}
        return {"× the best": speed(each), "Feature": each.table, "Case": each.case, **our_cells(each), **theirs}

    cases = sorted((each for some in comparisons_in(store, parts).values() for each in some if each.peers), key=speed)
    losses = sum(speed(each) < 1 for each in cases)
    return (
        f"{losses} of {len(cases)} cases lose to a peer.\n\n{table([cells(each) for each in cases])}" if cases else ""
    )


def comparison_sections(store: Store, parts: Sequence[Part]) -> Iterable[str]:
    shares = {target.table for part in parts for target in part.targets if target.most}
    for title, comparisons in comparisons_in(store, parts).items():
        yield f"### {title}\n\n{comparison_table(comparisons, title in shares)}"


def row_sections(store: Store, parts: Sequence[Part]) -> Iterable[str]:
    tables = defaultdict(list)
    for _, _, row in store.records(parts, Row):
        tables[row.table].append(row.cells)
    return [f"### {title}\n\n{table(rows)}" for title, rows in tables.items()]


def failures(store: Store, parts: Sequence[Part]) -> list[str]:
    return [
        f"{part.name}, {job.name}: {check.what}: off by {check.distance:.2g}, where {check.tolerance:g} is allowed"
        for part, job, check in store.records(parts, Check)
        if not check.passed
    ]


def agreement(store: Store, parts: Sequence[Part]) -> str:
    checks, failed = len(list(store.records(parts, Check))), failures(store, parts)
    notes = [f"{part.name}, {job.name}: {note.text}" for part, job, note in store.records(parts, Note)]
    items = "\n".join([*(f"- **Failed:** {text}" for text in failed), *(f"- {text}" for text in notes)])
    return f"{checks - len(failed)} of {checks} checks of the answers passed.\n\n{items}".strip()


def chart_lines(store: Store, parts: Sequence[Part]) -> dict[str, list[float]]:
    """Only times against real peers."""
    lines = {
        title: [speed(c) for c in some if c.unit == "s" and any(peers.program_of(p) in peers.NAMES for p in c.peers)]
        for title, some in comparisons_in(store, parts).items()
    }
    return {title: ratios for title, ratios in lines.items() if ratios}


def write(store: Store, folder: Path, tuned: Sequence[Part], untuned: Sequence[Part]) -> None:
    setting = [{"Setting": name, "Value": value} for name, value in store.read("setting").items()]
    sections = {
        "Targets": [
            "A ratio is the geometric mean of the cases, with their range. It takes the slower of the C call and the\n"
            "command.",
            targets_table(store, tuned),
        ],
        "Setting": [table(setting)] if setting else [],
        "Agreement": [agreement(store, [*tuned, *untuned])],
        "Untuned cases, worst first": [worst_first(store, untuned)],
        "Kernels": [*row_sections(store, untuned)],
        "The targets' cases": [*comparison_sections(store, tuned), *row_sections(store, tuned)],
    }
    blocks = [
        "# Benchmark results",
        "`bench/run.py` wrote this page. [performance.md](performance.md) has the method, and the reasons for limits.",
        "![polyad's speed as a multiple of the best peer's, with a dot for each case](speed.svg)",
        *(block for title, some in sections.items() if any(some) for block in (f"## {title}", *some)),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.md").write_text("\n\n".join(blocks) + "\n")
    groups = {"The targets' inputs": chart_lines(store, tuned), "Untuned cases": chart_lines(store, untuned)}
    title = "polyad's speed as a multiple of the best peer's, with a dot for each case"
    (folder / "speed.svg").write_text(chart.draw(title, {name: lines for name, lines in groups.items() if lines}))
