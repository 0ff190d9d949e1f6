"""The circuit breaker and the request rate. Time is handed in."""

from dataclasses import dataclass


@dataclass
class Breaker:
    """Opens after `threshold` failed calls in a row, then lets one request through every `pause` seconds."""

    threshold: int
    pause: float
    cause: str = ""
    _failures: int = 0
    _next_probe: float = 0

    @property
    def open(self) -> bool:
        return self._failures >= self.threshold

    def admits(self, now: float) -> bool:
        if self.open and now >= self._next_probe:
            self._next_probe = now + self.pause
            return True
        return not self.open

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, now: float, cause: str) -> None:
        self._failures += 1
        self._next_probe = now + self.pause
        self.cause = cause


@dataclass
class Pace:
    """Spaces requests evenly."""

    per_minute: float
    _next: float = 0

    def wait(self, now: float) -> float:
        """Books the next turn, and returns the seconds until then."""
        turn = max(now, self._next)
        self._next = turn + (60 / self.per_minute if self.per_minute else 0)
        return turn - now
