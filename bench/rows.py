"""The rows of the table. Each checks that the work was really done."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import peers
from bare import Bare
from rig import Command, Rig, Row, medians, require, timed

ROUNDS = 9
QUOTA = 6000
WINDOW_SECONDS = 60
NEW_MAIL = b"From: lena@example.org\r\nSubject: New\r\n\r\nHello"


def listing(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(1000)
    stub = peers.start_tls_stub(rig)
    ours = peers.our_list(rig, stub)
    gws, python = peers.gws_list(rig, stub), peers.python_list(rig)

    def forget() -> None:
        shutil.rmtree(rig.home / "cache/stubbed/mail", ignore_errors=True)

    def ms(command: Command) -> float:
        start = time.perf_counter()
        output, _ = command.run()
        elapsed = (time.perf_counter() - start) * 1000
        require(len(json.loads(output)["messages"]) == 100, f"100 rows of {command.words[0]}")
        return elapsed

    def cold() -> float:
        forget()
        return ms(ours)

    def change() -> set[str]:
        chosen = rig.ids(5)
        for id in chosen:
            rig.request(f"emulator/relabel?id={id}&add=After-{chosen[0]}", b"")
        rig.request("emulator/deliver", NEW_MAIL)
        return set(chosen)

    def again() -> float:
        change()
        return ms(ours)

    cold_ms, again_ms, gws_ms = medians(ROUNDS, cold, again, lambda: ms(gws))
    (python_ms,) = medians(3, lambda: ms(python))
    yield Row(
        "list 100, cold",
        "0.6 of gws's time",
        f"{cold_ms / gws_ms:.2f}: {cold_ms:.0f} ms; gws {gws_ms:.0f} ms; "
        f"Python, without TLS, {python_ms:.0f} ms",
        cold_ms <= 0.6 * gws_ms,
    )

    changed = change()
    result, units = rig.cost(ours)
    label = f"After-{result['messages'][1]['id']}"
    current = {row["id"] for row in result["messages"] if label in row["labels"]} == changed
    yield Row(
        "list 100 again, after 5 label changes and 1 new mail",
        "0.25 of gws's time, 40 units, labels current",
        f"{again_ms / gws_ms:.2f}: {again_ms:.0f} ms, {units} units, labels "
        f"{'current' if current else 'stale'}; gws {rig.cost(gws)[1]:,} units",
        again_ms <= 0.25 * gws_ms and units <= 40 and current,
    )

    def cold_mib() -> float:
        forget()
        return ours.weighed()[1]

    mib, gws_mib = medians(3, cold_mib, lambda: gws.weighed()[1])
    figure = f"{mib:.1f} MiB; gws {gws_mib:.1f} MiB; Python {python.weighed()[1]:.0f} MiB"
    yield Row("peak memory, list 100", "gws's", figure, mib <= gws_mib)


def reading(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(10)
    read = rig.command("gmail-readonly", "read", *rig.ids(1))
    (first, first_units), (second, units) = rig.cost(read), rig.cost(read)
    require(first["messages"] == second["messages"], "the same message")
    figure = f"{units} units; the first time {first_units}"
    yield Row("read a message again", "5 units", figure, units <= 5)


def archiving(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(5000)
    archive = rig.command("gmail-modify-no-delete", "archive", "--query=in:inbox", "--max=5000")
    ms, units = archive.ms(), rig.units_spent()
    (entry,) = rig.command("gmail-roles", "--json", "log", "op-1").result()["entries"]
    left = rig.command("gmail-readonly", "count", "in:inbox").result()["count"]
    require(left == 0 and len(entry["ids"]) == 5000, "5,000 archived and journalled")
    work = "archive 5,000 by query, confirmed and journalled"
    yield Row(work, "1,000 units", f"{units} units, {ms / 1000:.1f} s", units <= 1000)


def senders(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(20_000)
    result, units = rig.cost(rig.command("gmail-readonly", "senders", "--top=10"))
    require(len(result["senders"]) == 10 and result["total"] == 20_000, "ten senders of all")
    for sender in result["senders"]:
        count = rig.command("gmail-readonly", "count", f"from:{sender['email']}").result()["count"]
        require(count == sender["count"], f"the count of {sender}")
    figure = f"{units:,} units, from {result['sampled']} headers"
    yield Row("the top 10 senders of 20,000 messages", "4,000 units", figure, units <= 4000)


def startup(rig: Rig) -> Iterator[Row]:
    version = rig.command("gmail-readonly", "--version")
    refusal = replace(rig.command("gmail-readonly", "send"), exit_code=6)
    gws = Command([peers.GWS, "--version"], rig.env)
    *ours, gws_ms = medians(300, version.bare_ms, refusal.bare_ms, gws.bare_ms)
    for work, ms in zip(["`--version`", "a refusal"], ours, strict=True):
        figure = f"{ms / gws_ms:.2f}: {ms:.2f} ms; gws {gws_ms:.2f} ms"
        yield Row(work, "0.6 of gws's start-up", figure, ms <= 0.6 * gws_ms)


def scaling(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(100_000)
    rig.ids(1)

    def ids(count: int) -> float:
        output, mib = rig.command(
            "gmail-readonly", "list", "--ids-only", f"--max={count}"
        ).weighed()
        require(len(set(output.split())) == count, f"{count} ids")
        return mib

    def export(count: int) -> float:
        out = rig.folder / f"export-{count}"
        _, mib = rig.command("gmail-readonly", "export", "--out", out, f"--max={count}").weighed()
        require(len(list(out.iterdir())) == count, f"{count} files")
        return mib

    def measure(work: Callable[[int], float], count: int) -> tuple[float, float]:
        start = time.perf_counter()
        return work(count), time.perf_counter() - start

    for name, work, count in [("ids listed", ids, 100_000), ("messages exported", export, 10_000)]:
        (small_mib, small_s), (mib, seconds) = measure(work, count // 10), measure(work, count)
        yield Row(
            f"{count:,} {name}",
            "1.5 times the memory and 11 times the time of a tenth",
            f"{mib / small_mib:.2f} times ({mib:.1f} MiB); "
            f"{seconds / small_s:.1f} times ({seconds:.1f} s)",
            mib <= 1.5 * small_mib and seconds <= 11 * small_s,
        )


def batching(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(100)
    bare = Bare(rig)
    single, batch = medians(ROUNDS, lambda: timed(bare.singly), lambda: timed(bare.in_batches))
    figure = f"singly {single:.0f} ms; in HTTP batches {batch:.0f} ms"
    yield Row("100 bare gets, 20 at a time", "for comparison", figure, None)


def sharing(rig: Rig) -> Iterator[Row]:
    """Together they need two whole windows and part of a third."""
    rig.start_gmail(100)
    rig.request(f"emulator/limits?quota={QUOTA}", b"")
    roles = ["gmail-readonly", "gmail-modify-no-delete"] * 4
    start = time.perf_counter()
    processes = [rig.command(role, "list", "--max", "100", "--no-cache").start() for role in roles]
    with ThreadPoolExecutor(len(processes)) as pool:
        outputs = pool.map(lambda process: process.communicate()[0], processes)
        time.sleep(2 * WINDOW_SECONDS - 1)
        share = rig.units_spent() / (2 * QUOTA)
        whole = sum(len(json.loads(out or "{}").get("messages", [])) == 100 for out in outputs)
    failed = max(len(roles) - whole, sum(process.returncode != 0 for process in processes))
    yield Row(
        "8 processes at once under the 6,000-unit quota",
        "none fails; 90% of it used",
        f"{failed} failed; {share:.1%} of two windows; "
        f"{rig.units_spent():,} units in {time.perf_counter() - start:.0f} s",
        failed == 0 and share >= 0.9,
    )
