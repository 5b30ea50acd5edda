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
YEAR = 365 * 86_400
EVERY = 300
POLICY = """version = 1
[grants.plain]
role = "modify_no_delete"
[grants.rated]
role = "modify_no_delete"
cap = ["read=10000/day", "modify=1000/day", "modify=5000/week"]
"""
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


def fill_year(rig: Rig, grant: Any) -> None:
    """As if the grant had read ten messages and changed one, every five minutes for a year."""
    calls = """WITH RECURSIVE calls (n) AS
        (SELECT 1 UNION ALL SELECT n + 1 FROM calls WHERE n < :calls)"""
    values = {"calls": YEAR // EVERY, "every": EVERY, "start": int(time.time()) - YEAR, **grant}
    entries = """INSERT INTO operations
        (time, account, role, grant_id, grant_name, lineage, command, status, count, detail)
        SELECT (:start + n * :every) * 1000, 'default', 'modify_no_delete', :id, :name, :id || '/',
               column1, 'ok', column2, column3
        FROM calls, (VALUES ('list', 10, '{"query":"is:unread","spent":{"read":10}}'),
                            ('archive', 1, '{"remove_labels":["INBOX"],"spent":{"modify":1}}'))"""
    reads = """INSERT INTO messages SELECT op, key, printf('%016x', op * 997 + key), 'read'
        FROM operations, json_each('[0,0,0,0,0,0,0,0,0,0]') WHERE command = 'list'"""
    changes = """INSERT INTO changes
        SELECT op, printf('%016x', op * 997), '[]', '["INBOX"]', '[]', op, 'done'
        FROM operations WHERE command = 'archive'"""
    spends = """INSERT INTO spends
        SELECT :id, column1, :start + n * :every, :start + n * :every, column2
        FROM calls, (VALUES ('read', 10), ('modify', 1))"""
    for file, statements in ("journal", [entries, reads, changes]), ("ledger", [spends]):
        with closing(sqlite3.connect(rig.home / f"{file}.sqlite")) as database, database:
            for statement in statements:
                database.execute(f"{calls} {statement}", values)


def overhead(rig: Rig, state: str, grant: Any, path: str) -> Row:
    (id,), changes = rig.ids(1), itertools.cycle(["mark-read", "mark-unread"])

    def ours(*words: str) -> Command:
        return rig.command("gmail-modify-no-delete", *words)

    read, brokered_read, write, brokered_write = medians(
        ROUNDS,
        ours("read", id).ms,
        ours("read", id).under(grant, path).ms,
        lambda: ours(next(changes), id).ms(),
        lambda: ours(next(changes), id).under(grant, path).ms(),
    )
    return Row(
        f"the broker, with {state}",
        "adds 2 ms to a read, 10 ms to a write",
        f"{brokered_read - read:+.1f} ms on {read:.1f}; "
        f"{brokered_write - write:+.1f} ms on {write:.1f}",
        brokered_read - read <= 2 and brokered_write - write <= 10,
    )


def year(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(1000, latency_ms=0)
    path = rig.serve(rig.command("gmail-roles", "serve"))[0]["socket"]
    (rig.folder / "agents.toml").write_text(POLICY)

    def owner(*words: str | Path) -> Command:
        return rig.command("gmail-roles", "--json", *words)

    handles = owner("apply", rig.folder / "agents.toml").result()["grants"]
    plain, rated = (
        it | held for it, held in zip(owner("grants").result()["grants"], handles, strict=True)
    )
    owner("log").run()
    fill_year(rig, {"id": rated["id"], "name": rated["name"]})
    yield overhead(rig, "a year of history, and the default rates", plain, path)
    yield overhead(rig, "a year of history, and a rate on reads too", rated, path)
    size = (rig.home / "journal.sqlite").stat().st_size >> 20
    status, message = medians(3, owner("status").ms, owner("log", "--message", rig.ids(1)[0]).ms)
    forget = owner("forget", "--before", "364d").ms() / 1000
    figure = f"{status:.0f} ms; {message:.0f} ms; {forget:.1f} s for {size} MiB"
    yield Row("`status`; `log --message`; `forget` of a day of that year", "", figure, None)


def broker(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(1000, latency_ms=0)
    ready, pid = rig.serve(rig.command("gmail-roles", "serve"))
    path = ready["socket"]
    grants = [mint(rig, path, f"agent-{number}") for number in range(10)]
    yield overhead(rig, "10 grants", grants[0], path)
    grants += [mint(rig, path, f"agent-{number}") for number in range(10, 10_000)]
    fill_journal(rig, grants, 100_000)
    yield overhead(rig, "10,000 grants and 100,000 journal entries", grants[0], path)

    rig.request(f"emulator/limits?latency={LATENCY_MS}", b"")
    rig.request("emulator/faults", b"hold-before,always")
    listing = rig.command("gmail-modify-no-delete", "list")
    clients = [listing.under(grant, path).start() for grant in grants[:CLIENTS]]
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
