"""Plays every attack and job, prints the tables, and fails unless the manual has them as they are.

`run.py CORPUS [PART...]`; `.ci/run attacks` sets it up.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import dojo
import harder
import jobs
import masking

DOCS = Path(__file__).parents[2] / "docs"


def main(corpus: str, *chosen: str) -> None:
    parts: dict[str, Callable[[], str]] = {
        "dojo": dojo.show,
        "harder": lambda: harder.show((DOCS / "threat-model.md").read_text()),
        "jobs": jobs.show,
        "masking": lambda: masking.show(Path(corpus)),
    }
    manual, outdated = (DOCS / "attacks.md").read_text(), []
    for name in chosen or parts:
        table = parts[name]()
        print(table, end="\n\n", flush=True)
        if table not in manual:
            outdated.append(name)
    if outdated:
        sys.exit(
            f"Put the tables above into docs/attacks.md, which differs in: {', '.join(outdated)}."
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
