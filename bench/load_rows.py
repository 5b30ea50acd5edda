"""Memory and patience under loads that agents can make."""

import base64
import json
import os
import socket
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from broker_rows import fill_journal
from rig import META, Command, Rig, Row, peak_mib, require

ENTRIES = 1_000_000


def grant(issuer: Command, *more: str) -> Any:
    words = [*issuer.words, "--json", "grant", "--role=modify_no_delete", *more]
    return replace(issuer, words=words).result()["grant"]


def tool_call(name: str, arguments: Any, meta: dict[str, Any] = META) -> bytes:
    params = {"name": name, "arguments": arguments, "_meta": meta}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return f"{json.dumps(call, separators=(',', ':'))}\n".encode()


def long_journal(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(100, 0)
    ready, pid = rig.serve(rig.command("gmail-roles", "serve"))
    path, owner = ready["socket"], rig.command("gmail-roles")
    manager = grant(owner, "--to=manager", "--depth=1")
    worker = grant(owner.under(manager, path), "--to=worker", "--cap=modify=20")
    rig.command("gmail-modify-no-delete", "archive", *rig.ids(20)).under(worker, path).run()
    fill_journal(rig, [worker | {"lineage": f"{manager['id']}/{worker['id']}/"}], ENTRIES)

    log = rig.command("gmail-roles", "--json", "log", "--grant=manager/worker")
    undo = rig.command("gmail-roles", "--json", "undo", "--grant=manager/worker")
    peaks = []
    for command in [log, log.under(manager, path)]:
        output, mib = command.weighed()
        require(output.count(b'"op":') == ENTRIES + 1, "every entry")
        peaks.append(mib)
    for command in [replace(undo, words=[*undo.words, "--dry-run"]), undo.under(manager, path)]:
        output, mib = command.weighed()
        require(json.loads(output)["counts"]["restored"] == 20, "20 restored")
        peaks.append(mib)
    yield Row(
        f"`log` and `undo` with {ENTRIES:,} journal entries",
        "100 MiB",
        f"the broker {peak_mib(pid):.0f} MiB; a command {max(peaks):.0f} MiB",
        max(*peaks, peak_mib(pid)) <= 100,
    )


def large_forwards(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(0)
    ready, pid = rig.serve(rig.command("gmail-roles", "serve"))
    agent = grant(rig.command("gmail-roles"), "--to=agent")
    head = (
        b"From: lena@example.org\r\nSubject: Scans\r\nContent-Type: application/zip\r\n"
        b"Content-Disposition: attachment; filename=scans.zip\r\n"
        b"Content-Transfer-Encoding: base64\r\n\r\n"
    )
    file = base64.encodebytes(os.urandom(18_300_000)).replace(b"\n", b"\r\n")
    id = rig.request("emulator/deliver", head + file)["id"]
    forward = rig.command(
        "gmail-modify-no-delete", "forward", id, "--to=a@example.org", "--dry-run"
    )
    for count in (24, 128):
        start = time.perf_counter()
        clients = [forward.under(agent, ready["socket"]).start() for _ in range(count)]
        served = sum(b"scans.zip" in client.communicate()[0] for client in clients)
        yield Row(
            f"the broker, {count} dry runs at once that forward a 25 MB mail",
            "500 MiB",
            f"{served} served in {time.perf_counter() - start:.0f} s, {peak_mib(pid):.0f} MiB",
            served == count and peak_mib(pid) <= 500,
        )


def floods(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(10)
    ready, pid = rig.serve(rig.command("gmail-roles", "serve"))
    agent = grant(rig.command("gmail-roles"), "--to=agent")
    ids = [f"{number:x}" for number in range(4_000_000)]

    def refused(work: str, start: float, mib: float, answer: bytes) -> Row:
        seconds = time.perf_counter() - start
        require(b"Split" in answer or b"split" in answer, f"a refusal, not {answer[:300]!r}")
        figure = f"{seconds:.2f} s, {mib:.0f} MiB"
        return Row(work, "refused in a second and 200 MiB", figure, seconds <= 1 and mib <= 200)

    piped = rig.command("gmail-modify-no-delete", "archive", "-").under(agent, ready["socket"])
    timed = ["time", "-f", "%M", *piped.words]
    piped = replace(piped, words=timed, input="\n".join(ids).encode(), exit_code=2)
    start = time.perf_counter()
    _, said = piped.run()
    yield refused("4,000,000 ids on standard input", start, int(said.split()[-1]) / 1024, said)

    hello = {"version": 1, "caller": {"handle": agent["handle"]}}
    call = {"run": {"command": {"archive": {"ids": ids}}, "options": {}}}
    lines = f"{json.dumps(hello)}\n{json.dumps(call)}\n".encode()
    with socket.socket(socket.AF_UNIX) as connection:
        start = time.perf_counter()
        connection.connect(ready["socket"])
        connection.sendall(lines)
        said = next(line for line in connection.makefile("rb") if line.startswith(b'{"done"'))
    yield refused("the same on the broker's socket", start, peak_mib(pid), said)

    message = tool_call("archive", {"ids": [id[:3] for id in ids[:2_000_000]]})
    server = replace(rig.command("gmail-modify-no-delete", "mcp"), input=message)
    start = time.perf_counter()
    said, mib = server.weighed()
    yield refused("an MCP message of 2,000,000 items", start, mib, said)


def waiting_host(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(10)
    path = rig.serve(rig.command("gmail-roles", "serve"))[0]["socket"]
    agent = grant(rig.command("gmail-roles"), "--to=agent")
    rig.request("emulator/faults", b"quota,always")
    direct = replace(rig.command("gmail-modify-no-delete", "mcp"), input=b"")
    servers = [rig.enter_context(it.start()) for it in (direct, direct.under(agent, path))]
    start, notices = time.perf_counter(), []
    for server in servers:
        assert server.stdin
        server.stdin.write(tool_call("list", {}, META | {"progressToken": 1}))
        server.stdin.flush()
    for server in servers:
        assert server.stdout and server.stdin
        count = 0
        while b"notifications/progress" in (line := server.stdout.readline()):
            count += 1
        require(b"rate_limited" in line, f"exit 7, not {line!r}")
        notices.append(count)
        server.stdin.close()
    seconds = time.perf_counter() - start
    yield Row(
        "an MCP call while the quota stays spent, directly and under a grant",
        "exit 7 within 60 s, with progress",
        f"{seconds:.0f} s, {min(notices)} notices of progress",
        seconds < 60 and min(notices) > 0,
    )
