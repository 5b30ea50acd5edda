"""How much a host must take in to learn the tools of our MCP server."""

import json
import subprocess
from collections.abc import Iterator

from rig import META, Rig, Row, require

TARGET_BYTES = 30_000


def listing(rig: Rig, *options: str) -> tuple[int, int]:
    """The number of tools, and the bytes of the whole answer to `tools/list`."""
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": META}}
    server = rig.command("gmail-modify-no-delete", "mcp", *options)
    line = f"{json.dumps(request)}\n".encode()
    answer = subprocess.check_output(server.words, env=server.env, input=line)
    tools = json.loads(answer)["result"]["tools"]
    require(all(tool["outputSchema"]["properties"] for tool in tools), "the output schemas")
    return len(tools), len(answer)


def tool_list(rig: Rig) -> Iterator[Row]:
    work = "The modify role's `tools/list`"
    tools, size = listing(rig)
    yield Row(
        work, f"{TARGET_BYTES:,} bytes", f"{size:,} bytes, {tools} tools", size <= TARGET_BYTES
    )
    tools, size = listing(rig, "--allow-read=/usr", "--allow-write=/usr")
    yield Row(f"{work}, with folders for files", "", f"{size:,} bytes, {tools} tools", None)
