"""A manager with a read-only and a draft-only sub-agent, in the OpenAI Agents SDK."""

import asyncio
import uuid
from contextlib import AsyncExitStack
from typing import cast

from agents import Agent, Model, RunConfig, Runner, Tool, set_tracing_disabled
from agents.mcp import MCPServerStdio, MCPServerStdioParams
from agents.testing import ModelCall, ModelStep, ScriptedModel, assistant_message, function_call

import script
import team


def model(name: str) -> Model:
    """Return a real model here to see what it makes of the message."""
    actor = script.Actor(name)

    def respond(call: ModelCall) -> ModelStep:
        latest = call.input[-1].get("output") or call.input[-1]["content"]
        move = actor.turn(latest if isinstance(latest, str) else latest[0]["text"])
        if isinstance(move, str):
            return ModelStep([assistant_message(move)])
        return ModelStep([function_call(move.tool, move.arguments, call_id=uuid.uuid4().hex)])

    return ScriptedModel([ModelStep.respond(respond) for _ in range(10)])


async def main() -> None:
    set_tracing_disabled(True)
    config = RunConfig(tool_not_found_behavior="return_error_to_model")
    async with AsyncExitStack() as servers:
        tools: list[Tool] = []
        for member in team.SUB_AGENTS:
            # One server for each sub-agent, under its own grant.
            granted = cast(MCPServerStdioParams, member.grant())
            server = MCPServerStdio(granted, client_session_timeout_seconds=120)
            agent = Agent(
                name=member.name,
                instructions=member.job,
                model=model(member.name),
                mcp_servers=[await servers.enter_async_context(server)],
            )
            tools.append(
                agent.as_tool(
                    member.name, member.job, run_config=config, failure_error_function=None
                )
            )
        manager = Agent(
            name="manager", instructions=team.MANAGER, model=model("manager"), tools=tools
        )
        print((await Runner.run(manager, team.TASK, run_config=config)).final_output)
    team.verify_and_dismiss()


if __name__ == "__main__":
    asyncio.run(main())
