"""`python -m deploy.local start|stop`: Kafka and Redis in the background, with their data in .services/."""

import argparse
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from deploy.local.kafka import Kafka
from deploy.local.process import HOST, Server, ServerError
from deploy.local.redis import Redis

FOLDER = Path(__file__).parents[2] / ".services"


def _identity(pid: int) -> str:
    """The pid and its start time, since a pid is reused. Empty if the process has ended."""
    found = subprocess.run(["ps", "-o", "stat=,lstart=", "-p", str(pid)], capture_output=True, text=True)
    state, _, started = found.stdout.strip().partition(" ")
    return f"{pid} {started.strip()}" if state and not state.startswith("Z") else ""


def _running(server: Server) -> int | None:
    file = server.folder / "pid"
    if not file.exists() or not (recorded := file.read_text()):
        return None
    pid = int(recorded.split()[0])
    return pid if _identity(pid) == recorded else None


def start(server: Server) -> None:
    if not _running(server):
        server.start(detached=True)
        assert server.process
        (server.folder / "pid").write_text(_identity(server.process.pid))
    print(f"{server.name} is on {HOST}:{server.port}")


def stop(server: Server) -> None:
    if pid := _running(server):
        os.kill(pid, signal.SIGTERM)
        while _running(server):
            time.sleep(0.1)
    print(f"{server.name} is stopped")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["start", "stop"])
    action = start if parser.parse_args().action == "start" else stop
    try:
        action(Kafka(19092, FOLDER / "kafka"))
        action(Redis(16379, FOLDER / "redis"))
    except ServerError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
