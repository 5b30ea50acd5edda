"""Checks the MCP server with the official Python client, in both forms of the protocol.

Usage: python mcp_client.py, with our executables on the PATH. Needs the package mcp.
"""

import asyncio
import json
import subprocess
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

# It comes with the client, without types.
jsonschema: Any = import_module("jsonschema")

EXECUTABLES = ["gmail-readonly", "gmail-modify-no-delete", "gmail-admin"]


class Tools:
    """Holds every call and result, failures too, to the schemas that the server lists."""

    def __init__(self, client: Client, listed: list[Any]) -> None:
        self.client = client
        self.listed = {tool.name: tool for tool in listed}
        self.called: set[str] = set()
        for tool in listed:
            jsonschema.Draft202012Validator.check_schema(tool.input_schema)
            jsonschema.Draft202012Validator.check_schema(tool.output_schema)

    async def call(self, name: str, code: int | None = None, /, **arguments: Any) -> Any:
        result = await self.client.call_tool(name, arguments)
        [text] = result.content
        assert isinstance(text, TextContent)
        answer = json.loads(text.text)
        assert answer == result.structured_content
        assert (result.is_error, answer.get("code")) == (code is not None, code), answer
        if tool := self.listed.get(name):
            jsonschema.validate(answer, tool.output_schema)
            if code is None:
                jsonschema.validate(arguments, tool.input_schema)
                self.called.add(name)
        return answer


async def use_every_tool(tools: Tools, folder: Path) -> None:
    call = tools.call
    for name in ["whoami", "profile", "count", "drafts"]:
        await call(name)
    cursor = (await call("changes"))["cursor"]
    await call("labels", counts=True)
    await call("list", threads=True, max=3)
    await call("list", ids_only=True, all=True)
    found = (await call("list", query="has:attachment", max=1))["messages"][0]["id"]
    await call("read", ids=[found])
    await call("thread", ids=[found], last=1)
    [saved, *_] = (await call("attachment", id=found, out=str(folder)))["files"]
    await call("export", max=1, out=str(folder))

    await call("label-create", name="Checked")
    await call("modify", ids=[found], add_label=["Checked"], dry_run=True)
    await call("modify", ids=[found], add_label=["Checked"])
    await call("label-rename", old="Checked", new="Twice")
    await call("label-delete", name="Twice")
    assert (await call("changes", since=cursor))["changes"]

    letter = {"to": ["lena@example.org"], "body": "Grüße", "attach": [saved["path"]]}
    await call("send", subject="Hello", dry_run=True, **letter)
    await call("send", subject="Hello", **letter)
    await call("reply", id=found, body="Thank you.")
    await call("forward", id=found, **letter)
    for last in ["draft-send", "draft-delete"]:
        draft = (await call("draft", subject="Later", **letter))["draft_id"]
        await call("draft-update", draft=draft, body="Now")
        assert (await call("draft-read", draft=draft))["messages"][0]["body"].strip() == "Now"
        await call(last, draft=draft)

    for name in ["archive", "mark-read", "mark-unread", "spam", "trash", "untrash", "delete"]:
        assert (await call(name, ids=[found]))["counts"]["done"] == 1
    await call("read", 404, ids=[found])
    await call("list", 400, max="many")
    assert tools.called == set(tools.listed), set(tools.listed) - tools.called


async def check(executable: str, mode: str, home: Path, folder: Path) -> None:
    server = StdioServerParameters(
        command=executable,
        args=["mcp", "--allow-read", str(folder), "--allow-write", str(folder)],
        env={"GMAIL_ROLES_HOME": str(home)},
    )
    async with Client(server, mode=mode, read_timeout_seconds=60) as client:
        listed = (await client.list_tools()).tools
        tools = Tools(client, listed)
        if executable == "gmail-admin":
            await use_every_tool(tools, folder)
        else:
            [row] = (await tools.call("list", max=1))["messages"]
            assert "trash" not in tools.listed
            assert (await tools.call("trash", 403, ids=[row["id"]]))["reason"] == "role"
            assert (await tools.call("list", max=1))["messages"] == [row]
        descriptions = sum(len(tool.description or "") for tool in listed)
        shown = [[tool.name, tool.description, tool.input_schema] for tool in listed]
        print(
            f"ok: {executable}, protocol {client.protocol_version}: {len(listed)} tools, "
            f"descriptions {descriptions} bytes, with names and input schemas "
            f"{len(json.dumps(shown, separators=(',', ':')))} bytes"
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, folder = Path(scratch, "state"), Path(scratch, "files")
        folder.mkdir()
        command = ["gmail-emulator", "--home", str(home)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as emulator:
            try:
                assert emulator.stdout and emulator.stdout.readline()
                for mode in ["legacy", "auto"]:
                    for executable in EXECUTABLES:
                        asyncio.run(check(executable, mode, home, folder))
            finally:
                emulator.terminate()


if __name__ == "__main__":
    main()
