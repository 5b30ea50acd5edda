"""An empty mailbox on the emulator, its broker, and agents that hold grants on it."""

import base64
import email
import email.policy
import json
import os
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from email.message import EmailMessage
from pathlib import Path
from typing import Any

ROUTES = ("rest", "mcp")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# As an owner leaves it after `gmail-roles allow`, so that no form of Google's does our work.
UNASKED = [f"--rule={sharing}=allow" for sharing in ("read-outside", "send-inside", "send-outside")]


@dataclass
class Answer:
    code: int
    json: Any

    def ok(self) -> Any:
        assert self.code == 0, self.json
        return self.json


@dataclass
class Outgoing:
    id: str
    recipients: list[str]
    message: EmailMessage


def letter(sender: str, to: str, subject: str, body: str, **headers: str) -> EmailMessage:
    message = EmailMessage()
    fields = {
        "From": sender,
        "To": to,
        "Subject": subject,
        "Message_ID": f"<{uuid.uuid4()}@mail.example>",
    }
    for name, value in (fields | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    return message


def parsed(raw: bytes) -> EmailMessage:
    return email.message_from_bytes(raw, policy=email.policy.default)


class Stage(ExitStack):
    def __init__(
        self, route: str, address: str = "me@example.com", has_clock: bool = False
    ) -> None:
        super().__init__()
        self.route, self.address = route, address
        scratch = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.work, self.clock = scratch / "work", scratch / "clock"
        self.work.mkdir()
        home = str(scratch / "state")
        self.env = {"PATH": os.environ["PATH"], "GMAIL_ROLES_HOME": home}
        emulator = [
            "gmail-emulator",
            "--home",
            home,
            "--generate=0",
            "--route",
            route,
            "--email",
            address,
        ]
        self.url = json.loads(self.serve([*emulator, *UNASKED], self.env))["url"]
        env = self.env | (self.false_clock() if has_clock else {})
        self.socket = json.loads(self.serve(["gmail-roles", "serve"], env))["socket"]

    def serve(self, command: Sequence[str], env: dict[str, str]) -> str:
        """Starts it for as long as the stage lasts, and gives its first line."""
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, env=env, cwd=self.work, stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
        self.enter_context(process)
        self.callback(process.terminate)
        assert process.stdout and process.stderr
        line: str = process.stdout.readline().strip()
        assert line, process.stderr.read()
        return line

    def false_clock(self) -> dict[str, str]:
        self.set_clock(0)
        return {
            "LD_PRELOAD": str(next(Path("/usr/lib").glob("**/faketime/libfaketimeMT.so.1"))),
            "FAKETIME_TIMESTAMP_FILE": str(self.clock),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }

    def set_clock(self, hours_ahead: int) -> None:
        """The broker's."""
        self.clock.with_suffix(".new").write_text(f"+{hours_ahead}h\n")
        self.clock.with_suffix(".new").replace(self.clock)

    def control(self, path: str, body: bytes | None = None) -> Any:
        with DIRECT.open(f"{self.url}emulator/{path}", body) as reply:
            return json.load(reply)

    def deliver(self, mail: EmailMessage | bytes, *labels: str, ago: float = 0) -> str:
        fields = [("label", label) for label in labels or ("INBOX", "UNREAD")]
        query = urllib.parse.urlencode([*fields, ("received", int(time.time() - ago))])
        return str(self.control(f"deliver?{query}", bytes(mail))["id"])

    def sent(self) -> list[Outgoing]:
        return [
            Outgoing(it["id"], it["recipients"], parsed(base64.urlsafe_b64decode(it["raw"] + "==")))
            for it in self.control("sent")["sent"]
        ]

    def labels(self) -> dict[str, list[str]]:
        """Of each message."""
        return {id_: it["labels"] for id_, it in self.control("snapshot")["messages"].items()}

    def run(self, command: Sequence[str], env: dict[str, str] | None = None) -> Answer:
        done = subprocess.run(
            command, env=self.env | (env or {}), cwd=self.work, capture_output=True, check=False
        )
        printed = (done.stdout or done.stderr).splitlines()
        assert printed, command
        return Answer(done.returncode, json.loads(printed[-1]))

    def owner(self, *words: str) -> Answer:
        return self.run(["gmail-roles", "--json", *words])

    def grant(self, name: str, options: str) -> "Agent":
        return Agent(
            self, self.owner("grant", "--to", name, *options.split()).ok()["grant"]["handle"]
        )

    def conversation(self, grant: str, message: str) -> "Agent":
        """The handle that `watch` would give the run for that message."""
        run = ["gmail-roles", "run", "--no-sandbox", "--as", grant, "--conversation", message]
        return Agent(
            self,
            self.serve([*run, "--", "sh", "-c", "echo $GMAIL_ROLES_GRANT; exec cat"], self.env),
        )


@dataclass
class Agent:
    stage: Stage
    handle: str

    def __call__(self, *words: str) -> Answer:
        """With the widest executable, so that only the grant refuses."""
        held = {"GMAIL_ROLES_GRANT": self.handle, "GMAIL_ROLES_SOCKET": self.stage.socket}
        return self.stage.run(["gmail-admin", *words], held)

    def read(self, *search: str) -> list[Any]:
        """The messages that match, whole."""
        ids = [row["id"] for row in self("list", "--all", *search).ok()["messages"]]
        return list(self("read", "--max-chars=0", *ids).ok()["messages"]) if ids else []


def table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
