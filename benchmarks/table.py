"""One row of the results."""

import statistics
from dataclasses import dataclass


@dataclass
class Row:
    measure: str
    figures: str
    value: float
    target: float | None = None
    """None for a figure that only informs a choice."""
    unit: str = "x"

    @property
    def is_missed(self):
        return self.target is not None and self.value > self.target

    def __str__(self):
        result = f"{self.value:.2f}x" if self.unit == "x" else f"{self.value:.0f} {self.unit}"
        row = f"| {self.measure} | {self.figures} | {result} |"
        if self.target is None:
            return f"{row} | |"
        target = f"{self.target:g}{'' if self.unit == 'x' else ' '}{self.unit}"
        return f"{row} {target} | {'MISSED' if self.is_missed else 'met'} |"


HEADER = "| Measure | Figures | Result | At most | |\n|---|---|---|---|---|"


def median_ms(seconds):
    return statistics.median(seconds) * 1000


def p99_ms(seconds):
    return sorted(seconds)[int(len(seconds) * 0.99)] * 1000
