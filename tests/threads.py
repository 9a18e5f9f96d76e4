from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connections


def together(*actions):
    """Starts them at the same moment, each with its own database connection, and returns their results."""
    start = Barrier(len(actions))

    def act(action):
        start.wait()
        try:
            return action()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(act, actions))
