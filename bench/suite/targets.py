"""Bounds on the comparisons of a table, and whether they hold."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from .records import Comparison


@dataclass(frozen=True)
class Target:
    """The slower of polyad's interfaces counts, against the best of the peers."""

    text: str
    table: str
    cases: int  # in a whole run
    peers: tuple[str, ...] = ()  # which count, and are all needed; none: any that the case has
    times: float = 0  # as fast, in every case
    mean_times: float = 0  # as fast, in geometric mean
    most: float = 0  # of the peer's cost; or of the unit, in a table without peers
    least_peers: int = 1  # that a case must have for a ratio, where they differ from case to case

    def costs(self, comparisons: Sequence[Comparison]) -> list[float]:
        """Of each case that has the peers."""
        return [
            max(each.ours.values()) / min((each.peers[peer] for peer in self.peers or each.peers), default=1)
            for each in comparisons
            if all(peer in each.peers for peer in self.peers) and (len(each.peers) >= self.least_peers or self.most)
        ]

    def missed(self, costs: Sequence[float]) -> int:
        """The cases that are beyond the bound."""
        return sum(cost > self.most if self.most else cost * self.times > 1 for cost in costs)

    def verdict(self, costs: Sequence[float]) -> str:
        if not costs:
            return "not run"
        if self.missed(costs):
            return f"**missed** in {self.missed(costs)} of {len(costs)}"
        if len(costs) < self.cases:
            return f"incomplete: {len(costs)} of {self.cases} cases"
        return "met" if statistics.geometric_mean(costs) * self.mean_times <= 1 else "**missed** in the mean"
