"""Whether a page of the console's activity slows down as the journal grows."""

import http.client
import sqlite3
import time
import urllib.parse
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

from rig import Command, Rig, Row, medians, require, timed

SIZES = (1_000, 1_000_000)
ROUNDS = 101
PAGE_SIZE = 50
# Only the oldest thousand entries have the rare agent and its message. The busy one reads,
# archives, sends and is refused in turn.
FILL = """WITH RECURSIVE calls (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM calls WHERE n < :size)
    INSERT INTO operations
        (time, account, role, grant_id, grant_name, lineage, command, status, count, detail)
    SELECT (:now - :size + n) * 1000, 'default', 'admin', 'g-1',
           iif(n <= 1000 AND n % 3 = 0, 'rare', 'busy'), 'g-1/',
           CASE n % 4 WHEN 1 THEN 'archive' WHEN 2 THEN 'send' ELSE 'read' END,
           iif(n % 4 = 3, 'refused', 'ok'), 1, '{}' FROM calls"""
MESSAGES = """INSERT INTO messages
    SELECT op, 0, iif(op <= 1000 AND op % 12 = 0, 'abc', printf('%016x', op)), 'read'
    FROM operations"""


def console_with(rig: Rig, size: int) -> Callable[[str], float]:
    """Gives a function that times one page."""
    home = rig.folder / f"state-{size}"
    owner = replace(rig.command("gmail-roles"), env=rig.env | {"GMAIL_ROLES_HOME": str(home)})

    def command(*words: str) -> Command:
        return replace(owner, words=[*owner.words, *words])

    rig.serve(command("serve"))
    command("log").run()
    now = int(time.time())
    with closing(sqlite3.connect(home / "journal.sqlite")) as journal, journal:
        journal.execute(FILL, {"size": size, "now": now})
        journal.execute(MESSAGES)
    link = urllib.parse.urlsplit(rig.serve(command("--json", "console", "--no-browser"))[0]["url"])

    def ask(method: str, path: str, secret: str) -> str:
        with closing(http.client.HTTPConnection(link.netloc)) as connection:
            connection.request(method, f"/api/{path}", headers={"X-Console-Secret": secret})
            return connection.getresponse().read().decode()

    secret = ask("POST", "open", link.fragment.removeprefix("key="))
    middle = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now - size // 2))

    def page(query: str) -> None:
        shown = ask("GET", "activity?" + query.format(op=size // 2, time=middle), secret)
        require(shown.count("Details of") == PAGE_SIZE, "a full page")

    return lambda query: timed(lambda: page(query))


def activity(rig: Rig) -> Iterator[Row]:
    short, long = (console_with(rig, size) for size in SIZES)
    filters = ["before=op-{op}", "until={time}", "agent=busy", "agent=rare", "message=abc"]
    kinds = ["read", "changed", "sent", "refused"]
    filters += [f"agent={agent}&kind={kind}" for agent in ("", "busy", "rare") for kind in kinds]
    times = {
        query: medians(ROUNDS, partial(short, query), partial(long, query))
        for query in ["", *filters]
    }
    worst = max(filters, key=lambda query: times[query][1] / times[query][0])
    for work, query in [
        ("the console's newest page of activity", ""),
        (f"the worst of {len(filters)} other pages", worst),
    ]:
        few, many = times[query]
        yield Row(
            f"{work}, with {SIZES[1]:,} entries",
            f"twice the time with {SIZES[0]:,}",
            f"{many / few:.2f} times: {many:.1f} ms against {few:.1f}",
            many <= 2 * few,
        )
