"""A chart of ratios on a logarithmic scale, with a line for each feature and a dot for each case."""

import math
from collections.abc import Mapping, Sequence
from html import escape

LABELS, PLOT, MARGIN, LINE = 350, 440, 14, 19
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128)
STYLE = (
    "text{font:12px sans-serif;fill:#222}.head{font-weight:bold}.tick{text-anchor:middle;fill:#555}"
    "path{fill:none;stroke:#ddd}.even{stroke:#222}"
    ".wins,.loses{stroke-width:8;stroke-linecap:round;stroke:#1f6fb5}.loses{stroke:#d1495b}"
)


def place(ratio: float) -> int:
    """Ratios beyond the scale lie at its ends."""
    within = min(max(ratio, TICKS[0]), TICKS[-1])
    return round(LABELS + PLOT * math.log(within / TICKS[0]) / math.log(TICKS[-1] / TICKS[0]))


def label(tick: float) -> str:
    return {TICKS[0]: "≤", TICKS[-1]: "≥"}.get(tick, "") + f"{tick:g}×"


def dots(ratios: Sequence[float], y: int, kind: str) -> list[str]:
    """A line of no length with round ends is a dot. They take turns on three heights, so that fewer are hidden."""
    steps = "".join(f"M{place(ratio)} {y + 3 * ((turn + 1) % 3 - 1)}h0" for turn, ratio in enumerate(sorted(ratios)))
    return [f'<path class="{kind}" opacity=".8" d="{steps}"/>'] if ratios else []


def draw(title: str, groups: Mapping[str, Mapping[str, Sequence[float]]]) -> str:
    top = y = 3 * LINE - 6
    marks = []
    for heading, features in groups.items():
        y += LINE
        marks.append(f'<text class="head" x="{MARGIN}" y="{y + 4}">{escape(heading)}</text>')
        for feature, ratios in features.items():
            y += LINE
            marks.append(f'<text x="{2 * MARGIN}" y="{y + 4}">{escape(feature)}</text>')
            marks += dots([ratio for ratio in ratios if ratio >= 1], y, "wins")
            marks += dots([ratio for ratio in ratios if ratio < 1], y, "loses")
    width, height = LABELS + PLOT + 3 * MARGIN, y + 2 * MARGIN
    grid = "".join(f"M{place(tick)} {top}V{y + MARGIN}" for tick in TICKS)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">',
        f'<style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>',
        f'<text class="head" x="{MARGIN}" y="{LINE + 2}">{escape(title)}</text>',
        *(f'<text class="tick" x="{place(tick)}" y="{top - 4}">{label(tick)}</text>' for tick in TICKS),
        f'<path d="{grid}"/>',
        f'<path class="even" d="M{place(1)} {top}V{y + MARGIN}"/>',
    ]
    return "\n".join([*lines, *marks, "</svg>\n"])
