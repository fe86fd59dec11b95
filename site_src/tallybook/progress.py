"""Progress bars, which appear on a terminal once the work has taken a second."""

import sys
from collections.abc import Iterable

lazy from tqdm import tqdm

_MIN_ITEM_COUNT = 50


def track_progress[T](items: Iterable[T], total: int, unit: str = "pages") -> Iterable[T]:
    if total < _MIN_ITEM_COUNT or not sys.stderr.isatty():
        return items
    tqdm.monitor_interval = 0  # a monitor thread would make it unsafe to fork workers
    return tqdm(items, total=total, unit=f" {unit}", delay=1, leave=False)
