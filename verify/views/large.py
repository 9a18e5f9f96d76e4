"""Large inputs are read one at a time, on one thread, so that the server's memory is that of one of them.

Spread over the server's threads, each would keep its own high-water mark of heap and prepared statements.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import connection

T = TypeVar("T")
LARGE = 2**19
worker = ThreadPoolExecutor(1, "large")


def in_turn(size: int, work: Callable[[], T]) -> T:
    def work_and_close() -> T:
        try:
            return work()
        finally:
            connection.close()

    return worker.submit(work_and_close).result() if size > LARGE else work()
