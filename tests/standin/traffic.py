"""Counting, slowing and spoiling the calls that arrive."""

import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Interference:
    before: Callable = lambda: None
    after: Callable = lambda: None


class Traffic:
    def __init__(self, delay_s):
        self.delay_s = delay_s
        self.calls = Counter()
        self._planned = defaultdict(deque)
        self._lock = threading.Lock()

    def plan(self, operation, interference, skip):
        with self._lock:
            self._planned[operation].extend([*[Interference()] * skip, interference])

    def forget_plans(self):
        with self._lock:
            self._planned.clear()

    def serve(self, operation, work):
        with self._lock:
            self.calls[operation] += 1
        time.sleep(self.delay_s)
        return self.interfere(operation, work)

    def interfere(self, operation, work):
        with self._lock:
            planned = self._planned[operation]
            interference = planned.popleft() if planned else Interference()
        interference.before()
        answer = work()
        interference.after()
        return answer
