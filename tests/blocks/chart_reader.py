"""Reads values back from a chart's SVG, using only its tick labels and SciPy's transforms."""

import re

import numpy as np
from scipy import special

TRANSFORMS = {"linear": np.asarray, "log": np.log10, "probit": special.ndtri}
INVERSES = {"linear": np.asarray, "log": lambda value: 10.0**value, "probit": special.ndtr}


def parse_subpaths(element):
    """Return the vertices of each subpath. Relative commands, which draw symbols and caps, are ignored."""
    subpaths = []
    for command, arguments in re.findall(r"([MLHV])([\d. ]+)", element["d"]):
        numbers = list(map(float, arguments.split()))
        if command == "M":
            subpaths.append([])
        elif command in "HV":
            x, y = subpaths[-1][-1]
            numbers = [numbers[0], y] if command == "H" else [x, numbers[0]]
        subpaths[-1].append(tuple(numbers))
    return subpaths


class ChartReader:
    def __init__(self, figure, x_scale="linear", y_scale="linear"):
        self.svg, self.scales, self.ticks = figure.select_one(".plot-picture"), (x_scale, y_scale), ([], [])
        for line in self.svg.select(".rule-line"):
            if (label := line.find_next_sibling()) and "quiet" in label.get("class", ()):
                [[start, end]] = parse_subpaths(line)
                dimension = int(start[1] == end[1])
                value = float(label.text.rstrip("%").replace(",", "").replace("−", "-")) / (
                    100 if "%" in label.text else 1
                )
                self.ticks[dimension].append((start[dimension], value))
        (self.left, self.top), _, (self.right, self.bottom) = parse_subpaths(self.svg.select_one(".axis"))[0]

    def read_value(self, dimension, position):
        (start, low), *_, (end, high) = self.ticks[dimension]
        scale = self.scales[dimension]
        low, high = TRANSFORMS[scale]([low, high])
        return float(INVERSES[scale](low + (position - start) / (end - start) * (high - low)))

    def locate_value(self, dimension, value):
        (start, low), *_, (end, high) = self.ticks[dimension]
        low, high, value = TRANSFORMS[self.scales[dimension]]([low, high, value])
        return float(start + (value - low) / (high - low) * (end - start))

    def read_subpaths(self, selector=".curve", index=0):
        subpaths = parse_subpaths(self.svg.select(selector)[index])
        return [[(self.read_value(0, x), self.read_value(1, y)) for x, y in subpath] for subpath in subpaths]

    def read_points(self, selector=".curve", index=0):
        return np.array([point for subpath in self.read_subpaths(selector, index) for point in subpath])

    def read_markers(self):
        positions = (re.findall(r"[\d.]+", marker["transform"]) for marker in self.svg.select(".point"))
        return np.array([(self.read_value(0, float(x)), self.read_value(1, float(y))) for x, y in positions])

    def read_range(self, dimension):
        ends = (self.bottom, self.top) if dimension else (self.left, self.right)
        return [self.read_value(dimension, end) for end in ends]
