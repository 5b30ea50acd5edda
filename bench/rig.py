"""An emulator with its state folder, and ways to time and weigh a command."""

import json
import os
import re
import statistics
import subprocess
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

LATENCY_MS = 50
IN_FLIGHT = 20
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Row:
    work: str
    target: str
    figure: str
    met: bool | None


@dataclass
class Command:
    words: Sequence[str | Path]
    env: dict[str, str]
    exit_code: int = 0
    input: bytes | None = None

    def under(self, grant: Any, socket: str) -> "Command":
        held = {"GMAIL_ROLES_GRANT": grant["handle"], "GMAIL_ROLES_SOCKET": socket}
        return replace(self, env=self.env | held)

    def start(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        stdin = None if self.input is None else pipe
        return subprocess.Popen(self.words, env=self.env, stdin=stdin, stdout=pipe, stderr=pipe)

    def run(self) -> tuple[bytes, bytes]:
        process = self.start()
        out, err = process.communicate(self.input)
        require(process.returncode == self.exit_code, f"{self.words}: {out[-500:]!r} {err!r}")
        return out, err

    def result(self) -> Any:
        return json.loads(self.run()[0])

    def ms(self) -> float:
        return timed(self.run)

    def bare_ms(self) -> float:
        """Without `subprocess` and its pipes, which would be a good part of a start-up."""
        with Path(os.devnull).open("wb") as null:
            mute = [(os.POSIX_SPAWN_DUP2, null.fileno(), output) for output in (1, 2)]
            start = time.perf_counter()
            pid = os.posix_spawn(self.words[0], tuple(self.words), self.env, file_actions=mute)
            status = os.waitpid(pid, 0)[1]
            elapsed = time.perf_counter() - start
        require(os.waitstatus_to_exitcode(status) == self.exit_code, str(self.words))
        return elapsed * 1000

    def weighed(self) -> tuple[bytes, float]:
        """Its output and peak MiB. A child of Python would inherit Python's own peak."""
        out, err = replace(self, words=["time", "-f", "%M", *self.words]).run()
        return out, int(err.split()[-1]) / 1024


def require(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"The work was not done: {what}")


def peak_mib(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """The measures take turns, so that a busy spell hits them alike. One round is a warm-up."""
    samples = [[measure() for measure in measures] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*samples[1:], strict=True)]


class Rig(ExitStack):
    def __init__(self, executables: Path, folder: Path, discovery: Path) -> None:
        super().__init__()
        self.executables = executables
        self.folder = folder
        self.discovery = discovery
        self.home = folder / "state"
        self.url = ""
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "GMAIL_ROLES_HOME": str(self.home),
        }

    def command(self, executable: str, *words: str | Path) -> Command:
        return Command([self.executables / executable, *words], self.env)

    def serve(self, command: Command) -> tuple[Any, int]:
        """Starts a server for as long as the rig lasts. Gives its first line and its pid."""
        server = self.enter_context(command.start())
        self.callback(server.kill)
        assert server.stdout and server.stderr
        line = server.stdout.readline()
        if not line:
            raise SystemExit(f"{command.words}: {server.stderr.read()!r}")
        return json.loads(line), server.pid

    def start_gmail(self, messages: int, latency_ms: int = LATENCY_MS, *more: str) -> None:
        limits = f"--generate {messages} --latency {latency_ms} --concurrency {IN_FLIGHT}".split()
        emulator = self.command("gmail-emulator", "--home", self.home, *limits, *more)
        self.url = self.serve(emulator)[0]["url"]

    def request(self, path: str, body: bytes | None = None, method: str | None = None) -> Any:
        with DIRECT.open(urllib.request.Request(self.url + path, body, method=method)) as reply:
            return json.loads(reply.read() or "null")

    def units_spent(self) -> int:
        return int(self.request("emulator/requests")["units_spent"])

    def cost(self, command: Command) -> tuple[Any, int]:
        """Its result, and the quota units that the emulator charged."""
        before = self.units_spent()
        return command.result(), self.units_spent() - before

    def ids(self, count: int) -> list[str]:
        listing = self.command("gmail-readonly", "list", "--ids-only", "--max", str(count))
        return listing.run()[0].decode().split()

    def access_token(self) -> str:
        file = json.loads((self.home / "accounts/default/readonly.json").read_text())
        form = {name: file[name] for name in ("client_id", "client_secret", "refresh_token")}
        body = urllib.parse.urlencode(form | {"grant_type": "refresh_token"})
        return str(self.request("token", body.encode())["access_token"])
