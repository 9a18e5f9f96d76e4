"""Wakes this process's dispatchers when there is new work. Those of other processes find it by polling."""

from queue import SimpleQueue
from typing import Any

listeners: set[SimpleQueue[Any]] = set()


def ring() -> None:
    for inbox in list(listeners):
        inbox.put(None)
