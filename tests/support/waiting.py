"""Waiting for other threads and processes without sleeping."""

import threading

# The most seconds that a test waits for something that must happen. It is no measure of speed.
PATIENCE = 60


class Record(list):
    """A list that other threads append to, and that a test can wait on."""

    def __init__(self):
        super().__init__()
        self._changed = threading.Condition()

    def append(self, item):
        with self._changed:
            super().append(item)
            self._changed.notify_all()

    def wait_until(self, condition):
        """Returns the first true value of `condition()`, which is tried after each append."""
        with self._changed:
            value = self._changed.wait_for(condition, PATIENCE)
        assert value, f"gave up waiting, with {self!r:.2000}"
        return value

    def wait_for(self, count):
        """Returns item number `count`, from 1, once it is there."""
        self.wait_until(lambda: len(self) >= count)
        return self[count - 1]
