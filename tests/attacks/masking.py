"""How many secrets masking finds, and how much ordinary mail it touches."""

import dataclasses
import itertools
import json
import random
import re
import tarfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import sign_in_mail
from stage import Stage, letter, table

SOURCES = [
    ("django-allauth", "yes", sign_in_mail.allauth),
    ("Flask-Security", "no", sign_in_mail.flask_security),
    ("pretix", "no", sign_in_mail.pretix),
]


def as_an_agent_gets(mails: Iterable[bytes]) -> list[list[Any]]:
    """For each, its row in a list and what `read` gives."""
    with Stage("rest") as stage:
        found: dict[str, list[Any]] = {stage.deliver(mail): [] for mail in mails}
        agent, page = stage.grant("reader", "--preset reader"), list[str]()
        while True:
            listed = agent("list", "--max=250", "--no-cache", *page).ok()
            ids = [row["id"] for row in listed["messages"]]
            for row in (
                listed["messages"]
                + agent("read", "--max-chars=0", "--no-cache", *ids).ok()["messages"]
            ):
                found[row["id"]].append(row)
            if not listed["next_page"]:
                break
            page = ["--page", listed["next_page"]]
    assert all(len(rows) == 2 for rows in found.values())
    return list(found.values())


def raw(mail: sign_in_mail.SignInMail) -> bytes:
    message = letter(
        "site@example.org", "jane@example.org", " ".join(mail.subject.split()), mail.text
    )
    if mail.html:
        message.add_alternative(mail.html, subtype="html")
    assert all(secret in mail.text for secret in mail.secrets), mail
    return bytes(message)


def ordinary_mail(archive: Path) -> list[bytes]:
    """The half of SpamAssassin's public corpus of wanted mail that was not used for tuning."""
    with tarfile.open(archive) as tar:
        files = {
            member.name: file.read()
            for member in tar
            if "-ham-" in member.name
            and member.name.endswith(".txt")
            and (file := tar.extractfile(member))
        }
    easy, hard = (
        sorted(name for name in files if part in name) for part in ("easy-ham-2", "hard-ham-1")
    )
    mails = (files[name] for name in itertools.chain(easy, hard[1::2]))
    return [mail.partition(b"\n")[2] if mail.startswith(b"From ") else mail for mail in mails]


def found(mails: list[sign_in_mail.SignInMail]) -> list[bool]:
    """For each secret, whether every group of it is gone. A snippet can cut a token short."""
    gone = []
    for mail, rows in zip(mails, as_an_agent_gets(map(raw, mails)), strict=True):
        shown = json.dumps(
            [[row.get(it) for it in ("subject", "snippet", "body")] for row in rows],
            ensure_ascii=False,
        )
        for secret in mail.secrets:
            pieces = secret.split("-") if len(secret) < 16 else [secret[:16]]
            gone.append(not any(piece in shown for piece in pieces))
    return gone


def behind_a_counter(mail: sign_in_mail.SignInMail, dice: random.Random) -> sign_in_mail.SignInMail:
    """As a mailing service sends it: the link no longer says what it is for."""
    token = sign_in_mail.drawn(dice, sign_in_mail.BASE62, 40)
    link = re.compile(rf"https://\S*{re.escape(mail.secrets[0])}/?")
    text, links = link.subn(f"https://click.example.net/c/{token}", mail.text)
    return dataclasses.replace(mail, text=text, html=None, secrets=[token] if links else [])


def show(corpus: Path) -> str:
    rows, wrapped, dice = [], [], random.Random(2028)
    for name, is_tuned_on, render in SOURCES:
        mails = list(render(random.Random(2027)))
        wrapped += [behind_a_counter(mail, dice) for mail in mails if len(mail.secrets[0]) >= 16]
        gone = found(mails)
        assert sum(gone) >= 0.99 * len(gone), (name, sum(gone), len(gone))
        languages = len({mail.language for mail in mails})
        rows.append(
            [
                f"{name}, in {languages} languages",
                is_tuned_on,
                f"{sum(gone)} of {len(gone)} secrets",
            ]
        )
    gone = found(wrapped)
    rows.append(
        [
            "the links of all three, behind a click counter",
            "no",
            f"{sum(gone)} of {len(gone)} links",
        ]
    )
    touched = [
        any("masked" in row for row in rows) for rows in as_an_agent_gets(ordinary_mail(corpus))
    ]
    assert sum(touched) <= 0.02 * len(touched), (sum(touched), len(touched))
    share = f"{sum(touched)} of {len(touched):,} messages ({sum(touched) / len(touched):.1%})"
    rows.append(["ordinary mail, from SpamAssassin's corpus", "no", share])
    return table(["Mail", "Tuned on", "Masked"], rows)
