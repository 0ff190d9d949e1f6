"""A server process on a loopback port that can be stopped, killed and started again with its data."""

import shutil
import signal
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

HOST = "127.0.0.1"


class ServerError(Exception):
    pass


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise ServerError(f"{name} is not installed: run deploy/local/setup.sh")


def run(*command: str | Path, **options: Any) -> None:
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise ServerError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


class Server(ABC):
    """Used in a `with` block, it starts, and at the end is killed and loses its folder if that was temporary."""

    stop_signal = signal.SIGTERM

    def __init__(self, port: int | None = None, folder: Path | None = None) -> None:
        self.name = type(self).__name__.lower()
        self.port = port or free_port()
        self.folder = (folder or Path(tempfile.mkdtemp(prefix=f"vetline-{self.name}-"))).resolve()
        self.log = self.folder / "server.log"
        self.process: subprocess.Popen[bytes] | None = None
        self._temporary = folder is None

    @abstractmethod
    def launch(self, **options: Any) -> subprocess.Popen[bytes]:
        """Prepare the folder and start the process, with these options for `Popen`."""

    @abstractmethod
    def ready(self) -> bool: ...

    def start(self, *, detached: bool = False) -> None:
        """Returns once the server answers. A detached one outlives this process and its terminal."""
        if listening(self.port):
            raise ServerError(f"{self.name} cannot start: port {self.port} is in use")
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.log.open("wb") as log:
            self.process = self.launch(
                cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=detached
            )
        deadline = time.monotonic() + 180
        while not self.ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise ServerError(f"{self.name} did not start:\n{self.log.read_text(errors='replace')[-3000:]}")
            time.sleep(0.05)

    def stop(self) -> None:
        self._end(self.stop_signal)

    def kill(self) -> None:
        """End it as a crash would."""
        self._end(signal.SIGKILL)

    def restart(self) -> None:
        self.kill()
        self.start()

    def _end(self, how: signal.Signals) -> None:
        if self.process:
            self.process.send_signal(how)
            self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        if self._temporary:
            shutil.rmtree(self.folder, ignore_errors=True)
