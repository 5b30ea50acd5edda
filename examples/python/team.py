"""The team, in any framework: who may do what, and the manager's calls of `gmail-roles`.

Code makes the grants, so that no handle ever enters a model's context.
"""

import json
import subprocess
from dataclasses import dataclass
from typing import TypedDict

TASK = "Have a reply drafted to the unread support question."
MANAGER = "You lead a support team. Ask the reader for a message's id, then pass it to the drafter."


class Server(TypedDict):
    command: str
    args: list[str]
    env: dict[str, str]


@dataclass(frozen=True)
class SubAgent:
    name: str
    job: str
    limits: str

    def grant(self) -> Server:
        """Narrows the manager's grant, and returns the MCP server that runs under the result."""
        granted = gmail_roles(f"grant --json --mcp-config --to {self.name} {self.limits}")
        server: Server = json.loads(granted)["mcp"]
        return server


SUB_AGENTS = [
    SubAgent(
        "reader",
        "Finds the unread support question, and answers with its message id.",
        "--role readonly --commands list,read --cap read=20",
    ),
    SubAgent(
        "drafter",
        "Drafts a reply to the message whose id it is given.",
        "--role modify_no_delete --commands read,draft --reply-only --cap read=20,modify=5",
    ),
]


def gmail_roles(arguments: str, given: str = "") -> str:
    command = ["gmail-roles", *arguments.split()]
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def verify_and_dismiss() -> None:
    """Fails if any delegation of this run widened anything."""
    print(gmail_roles("verify -", gmail_roles("graph manager")), end="")
    print(gmail_roles("revoke --all"), end="")
