"""A manager with a read-only and a draft-only sub-agent, in LangGraph."""

import asyncio
import uuid
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import Any, Self, cast

import langsmith
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import BaseTool, tool
from langchain_mcp_adapters.sessions import StdioConnection, create_session
from langchain_mcp_adapters.tools import load_mcp_tools

import script
import team


class ScriptedModel(BaseChatModel):
    """Pass a real model to `create_agent` to see what it makes of the message."""

    actor: script.Actor

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        move = self.actor.turn(messages[-1].text)
        if isinstance(move, str):
            reply = AIMessage(move)
        else:
            call = {"name": move.tool, "args": move.arguments, "id": uuid.uuid4().hex}
            reply = AIMessage("", tool_calls=[call])
        return ChatResult(generations=[ChatGeneration(message=reply)])


async def ask(name: str, job: str, tools: list[BaseTool], task: str) -> str:
    graph = create_agent(ScriptedModel(actor=script.Actor(name)), tools, system_prompt=job)
    state = await graph.ainvoke({"messages": [HumanMessage(task)]})
    return str(state["messages"][-1].text)


def as_tool(member: team.SubAgent, tools: list[BaseTool]) -> BaseTool:
    @tool(member.name, description=member.job)
    async def delegate(input: str) -> str:
        return await ask(member.name, member.job, tools, input)

    return delegate


async def main() -> None:
    langsmith.configure(enabled=False)
    async with AsyncExitStack() as servers:
        tools = []
        for member in team.SUB_AGENTS:
            # One server for each sub-agent, under its own grant.
            server = cast(StdioConnection, {"transport": "stdio", **member.grant()})
            session = await servers.enter_async_context(create_session(server))
            await session.initialize()
            tools.append(as_tool(member, await load_mcp_tools(session)))
        print(await ask("manager", team.MANAGER, tools, team.TASK))
    team.verify_and_dismiss()


if __name__ == "__main__":
    asyncio.run(main())
