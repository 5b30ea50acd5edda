"""What the broker adds to a command, and the memory that it takes."""

import itertools
import json
import socket
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from rig import LATENCY_MS, Command, Rig, Row, medians, peak_mib, require

ROUNDS = 100
CLIENTS = 100
LISTS = "commands show_label hide_label write_label recipient cap expires depth"
RIGHTS = "may_notify may_consult may_delegate accept_tasks_from"
NO_LIMITS: dict[str, object] = {name: [] for name in f"{LISTS} {RIGHTS}".split()} | {
    "reply_only": False,
    "all_drafts": False,
}


def mint(rig: Rig, path: str, name: str) -> Any:
    """Over the socket, since a process for each of 10,000 grants would take minutes."""
    hello = {"version": 1, "caller": {"owner": (rig.home / "owner.secret").read_text().strip()}}
    offer = {"role": "modify_no_delete", "limits": NO_LIMITS}
    call = {"manage": {"grant": {"to": name, "offer": offer}}}
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        connection.sendall(f"{json.dumps(hello)}\n{json.dumps(call)}\n".encode())
        done = next(
            json.loads(line) for line in connection.makefile() if line.startswith('{"done"')
        )
    require("Ok" in done["done"], str(done))
    return done["done"]["Ok"]["fields"]["grant"]


def fill_journal(rig: Rig, grants: list[Any], entries: int) -> None:
    sql = """INSERT INTO operations
        (time, account, role, grant_id, grant_name, lineage, command, status, count, detail)
        VALUES (:time, 'default', 'admin', :id, :name, :lineage, 'read', 'ok', 1, '{}')"""
    now = {"time": int(time.time() * 1000)}
    with closing(sqlite3.connect(rig.home / "journal.sqlite")) as journal, journal:
        chosen = itertools.islice(itertools.cycle(grants), entries)
        journal.executemany(sql, ({"lineage": f"{it['id']}/"} | it | now for it in chosen))


def broker(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(1000, latency_ms=0)
    ready, pid = rig.serve(rig.command("gmail-roles", "serve"))
    path, (id,) = ready["socket"], rig.ids(1)
    grants = [mint(rig, path, f"agent-{number}") for number in range(10)]
    changes = itertools.cycle(["mark-read", "mark-unread"])

    def ours(*words: str, grant: Any = None) -> Command:
        command = rig.command("gmail-modify-no-delete", *words)
        return command.under(grant, path) if grant else command

    def overhead(state: str) -> Row:
        read, brokered_read, write, brokered_write = medians(
            ROUNDS,
            ours("read", id).ms,
            ours("read", id, grant=grants[0]).ms,
            lambda: ours(next(changes), id).ms(),
            lambda: ours(next(changes), id, grant=grants[0]).ms(),
        )
        return Row(
            f"the broker, with {state}",
            "adds 2 ms to a read, 10 ms to a write",
            f"{brokered_read - read:+.1f} ms on {read:.1f}; "
            f"{brokered_write - write:+.1f} ms on {write:.1f}",
            brokered_read - read <= 2 and brokered_write - write <= 10,
        )

    yield overhead("10 grants")
    grants += [mint(rig, path, f"agent-{number}") for number in range(10, 10_000)]
    fill_journal(rig, grants, 100_000)
    yield overhead("10,000 grants and 100,000 journal entries")

    rig.request(f"emulator/limits?latency={LATENCY_MS}", b"")
    rig.request("emulator/faults", b"hold-before,always")
    clients = [ours("list", grant=grant).start() for grant in grants[:CLIENTS]]
    # Gmail answers nobody until all are connected; the listening socket is one more.
    while Path("/proc/net/unix").read_text().count(path) <= CLIENTS:
        require(all(client.poll() is None for client in clients), "all clients connect")
        time.sleep(0.05)
    rig.request("emulator/faults", method="DELETE")
    served = sum(b'"status":"ok"' in client.communicate()[0] for client in clients)
    peak = peak_mib(pid)
    figure = f"{served} served, {peak:.0f} MiB"
    yield Row(
        "the broker, 100 clients at once", "100 MiB", figure, served == CLIENTS and peak < 100
    )
