"""What masking costs, and how soon `watch` starts a command."""

import json
import statistics
import subprocess
import time
from collections.abc import Iterator

from rig import Rig, Row, require

MESSAGES = 21


def masking(rig: Rig) -> Iterator[Row]:
    rig.start_gmail(20_000, latency_ms=0)
    path = rig.serve(rig.command("gmail-roles", "serve"))[0]["socket"]
    plain, masked = (
        rig.command("gmail-roles", "--json", "grant", "--role=readonly", *limits).result()["grant"]
        for limits in (["--to=plain"], ["--to=masked", "--mask-secrets"])
    )
    for number in range(200):
        body = (
            f"Your code is {463_000 + number}." if number % 5 == 0 else "Our invoice is attached."
        )
        rig.request(
            "emulator/deliver?label=INBOX",
            f"From: a@example.org\r\nSubject: Hi\r\n\r\n{body}".encode(),
        )

    def units(*words: str) -> tuple[int, int]:
        listing = rig.command("gmail-readonly", "list", "--no-cache", *words)
        without, with_it = (rig.cost(listing.under(grant, path))[1] for grant in (plain, masked))
        return without, with_it

    without, with_it = units("--label=INBOX", "--max=100")
    figure = f"{with_it:,} units; without it {without:,}"
    yield Row(
        "`list` of 100 by label under `--mask-secrets`",
        "a fifth more units",
        figure,
        with_it <= 1.2 * without,
    )
    without, with_it = units("invoice", "--max=25")
    yield Row(
        "`list` of 25 by a word, all of this week",
        "",
        f"{with_it:,} units; without it {without:,}",
        None,
    )


def watching(rig: Rig) -> Iterator[Row]:
    """Gmail holds back the look that finds each message, and the time runs from its release."""
    rig.start_gmail(1000, latency_ms=0)
    rig.serve(rig.command("gmail-roles", "serve"))
    rig.command("gmail-roles", "grant", "--to=support", "--preset=support").run()
    (work := rig.folder / "work").mkdir()
    words = [str(rig.executables / "gmail-roles"), "--json", "watch", "support", "--no-network"]
    command = ["--", "date", "+%s.%N"]
    subprocess.run(
        [*words, "--once", *command], env=rig.env, cwd=work, check=True, capture_output=True
    )
    times = []
    with subprocess.Popen(
        [*words, *command], env=rig.env, cwd=work, stdout=subprocess.PIPE
    ) as watch:
        assert watch.stdout
        for number in range(MESSAGES):
            rig.request("emulator/faults", b"hold-before,method=history.list,times=1")
            require(rig.request("emulator/held?count=1&wait=10")["held"] == 1, "the watch looks")
            rig.request("emulator/deliver", f"From: a{number}@example.org\r\n\r\nHelp".encode())
            released = time.time()
            rig.request("emulator/release", b"")
            times.append((float(watch.stdout.readline()) - released) * 1000)
            time.sleep(0.3)
        watch.terminate()
        require(json.loads(watch.stdout.read())["done"] == MESSAGES, "each message has one run")
    median = statistics.median(times)
    figure = f"{median:.0f} ms; the slowest of {MESSAGES}, {max(times):.0f} ms"
    yield Row(
        "`watch`, from learning of a message to its command's start",
        "100 ms",
        figure,
        median <= 100,
    )
