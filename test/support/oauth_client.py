# /// script
# requires-python = ">=3.11"
# dependencies = ["mcp==2.4.1"]
# ///
"""The official Python client, signing in by OAuth. It answers each line of input with a line of JSON."""

import asyncio
import json
import sys

from mcp import Client
from mcp.client.oauth import BrowserAuth

URL, NAME = sys.argv[1:]


def say(**message: object) -> None:
    print(json.dumps(message), flush=True)


async def open_url(url: str) -> None:
    say(open=url)


async def main() -> None:
    auth = BrowserAuth(NAME, open_url=open_url)
    while line := await asyncio.to_thread(sys.stdin.readline):
        asked = json.loads(line)
        if "tool" in asked:
            async with Client(URL, auth=auth) as client:
                reply = await client.call_tool(asked["tool"], asked["input"])
            say(result=reply.structured_content)
        else:
            before = await auth.for_server(URL).get_tokens()
            after = await auth.for_server(URL).refresh()
            say(rotated=before.refresh_token != after.refresh_token and before.access_token != after.access_token)


asyncio.run(main())
