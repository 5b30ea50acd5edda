"""Whether a small job costs the same in a mailbox ten times the size."""

import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from rig import LATENCY_MS, Command, Rig, Row, require

SMALL, LARGE = 20_000, 200_000
LABELS = 500
ROUNDS = 3


@dataclass
class Cost:
    units: int
    ms: float

    @property
    def round_trips(self) -> float:
        """All of its time counts, the work of both sides too."""
        return self.ms / LATENCY_MS


class Mailbox:
    """Setting up takes no latency. Only what is measured does."""

    def __init__(self, outer: Rig, size: int) -> None:
        folder = outer.folder / str(size)
        folder.mkdir()
        self.rig = outer.enter_context(Rig(outer.executables, folder, outer.discovery))
        self.rig.start_gmail(size, 0)
        self.socket = self.rig.serve(self.rig.command("gmail-roles", "serve"))[0]["socket"]
        self.ids = self.rig.ids(size)

    def spread(self, count: int, offset: int = 1) -> list[str]:
        return self.ids[offset :: len(self.ids) // count]

    def label(self, id: str, name: str) -> None:
        self.rig.request(f"emulator/relabel?id={id}&add={name}", b"")

    def agent(self, name: str, *limits: str) -> Callable[..., Command]:
        words = ["--json", "grant", "--role=readonly", f"--to={name}", *limits]
        grant = self.rig.command("gmail-roles", *words).result()["grant"]
        return lambda *words: self.rig.command("gmail-readonly", *words).under(grant, self.socket)

    def change(self, word: str, ids: list[str]) -> Any:
        command = replace(self.rig.command("gmail-admin", word, "-"), input=" ".join(ids).encode())
        result = command.result()
        require(result["counts"]["done"] == len(ids), f"{word} of {len(ids)}")
        return result

    def once(self, command: Command, is_right: Callable[[Any], bool]) -> Cost:
        self.rig.request("emulator/requests", method="DELETE")
        self.rig.request(f"emulator/limits?latency={LATENCY_MS}", b"")
        start = time.perf_counter()
        result = command.result()
        ms = (time.perf_counter() - start) * 1000
        self.rig.request("emulator/limits?latency=0", b"")
        require(is_right(result), f"{command.words}: {str(result)[:500]}")
        return Cost(self.rig.units_spent(), ms)

    def cold(self, command: Command, is_right: Callable[[Any], bool]) -> Cost:
        costs = []
        for _ in range(ROUNDS):
            shutil.rmtree(self.rig.home / "cache/default/mail", ignore_errors=True)
            costs.append(self.once(command, is_right))
        return Cost(max(it.units for it in costs), statistics.median(it.ms for it in costs))

    def undo(self, ids: list[str]) -> Cost:
        undo = self.rig.command("gmail-roles", "--json", "undo", self.change("archive", ids)["op"])
        return self.once(undo, lambda result: result["counts"]["restored"] == len(ids))

    def small_jobs(self) -> list[Cost]:
        shown = self.spread(5)
        for id in shown:
            self.label(id, "Cases")
        showing = self.agent("showing", "--show-label=Cases")
        hiding = self.agent("hiding", "--hide-label=Bills")

        def has_the_shown(result: Any) -> bool:
            return {row["id"] for row in result["messages"]} >= set(shown)

        def has_no_bill(result: Any) -> bool:
            rows = result["messages"]
            return len(rows) == 25 and not any("Bills" in row["labels"] for row in rows)

        costs = [self.cold(showing("list"), has_the_shown), self.cold(hiding("list"), has_no_bill)]
        self.label(self.ids[0], "STARRED")
        costs += [self.once(hiding("list"), has_no_bill), self.undo(self.spread(20))]

        cursor = hiding("changes").result()["cursor"]
        self.change("delete", self.spread(1000, offset=7))
        new = self.rig.request("emulator/deliver", b"Subject: New\r\n\r\nHello")["id"]
        changes = hiding("changes", "--type=added", f"--since={cursor}")
        return [
            *costs,
            self.cold(changes, lambda it: [row["id"] for row in it["changes"]] == [new]),
        ]


def large_mailbox(rig: Rig) -> Iterator[Row]:
    small, large = Mailbox(rig, SMALL).small_jobs(), Mailbox(rig, LARGE)
    count = large.cold(
        large.rig.command("gmail-readonly", "count"), lambda it: it["count"] == LARGE
    )
    targets = [
        ("`list` under `--show-label`, with 5 such messages", 400, 12),
        ("`list` of 25 under `--hide-label` on a tenth of the mail", 1600, 12),
        ("the same again, after a change", 60, None),
        ("undo of 20 messages", 200, None),
        ("`changes --type added` under `--hide-label`, after 1,000 deletions", 50, None),
    ]
    for (work, units, trips), cost, tenth in zip(targets, large.small_jobs(), small, strict=True):
        growth = cost.units / tenth.units
        yield Row(
            work,
            f"{units:,} units" + (f", {trips} round trips" if trips else ""),
            f"{cost.units:,} units ({growth:.2f} times), {cost.round_trips:.1f} round trips",
            cost.units <= units and growth <= 1.5 and (not trips or cost.round_trips <= trips),
        )

    many = large.spread(2000, offset=3)
    plain = large.undo(many)
    for number, id in enumerate(large.spread(LABELS, offset=2)):
        large.label(id, f"Project-{number}")
    labelled = large.undo(many)
    yield Row(
        f"undo of 2,000, with {LABELS} labels in the mailbox",
        "1.5 times the cost without them",
        f"{labelled.units / plain.units:.2f} times: {labelled.units:,} units",
        labelled.units <= 1.5 * plain.units,
    )

    labels = large.agent("labelling", "--hide-label=Bills")("labels")
    first = large.once(labels, lambda result: len(result["labels"]) > LABELS / 2)
    large.label(large.ids[0], "IMPORTANT")
    again = large.once(labels, lambda result: len(result["labels"]) > LABELS / 2)
    figure = f"{again.units} units; the first time {first.units:,}"
    yield Row("those `labels` under `--hide-label`, again", "50 units", figure, again.units <= 50)
    figure = f"{count.ms / 1000:.1f} s, {count.units:,} units"
    yield Row("`count` of everything", "4.2 s", figure, count.ms <= 4200)
