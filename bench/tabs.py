"""A browser tab's socket, without the browser."""

import json
from typing import Any

from websockets.asyncio.client import ClientConnection, connect

from .servers import SIGNED_IN, Server


class Tab:
    def __init__(self, socket: ClientConnection, profile: str, conversation: str, seq: int) -> None:
        self.socket, self.profile, self.conversation, self.seq = socket, profile, conversation, seq
        self.last_text = ""

    @classmethod
    async def open(cls, server: Server, profile: str, conversation: str) -> "Tab":
        return await cls.after(server, profile, conversation, server.when_idle(profile, conversation)["seq"])

    @classmethod
    async def after(cls, server: Server, profile: str, conversation: str, seq: int) -> "Tab":
        url = f"ws://127.0.0.1:{server.port}/socket"
        socket = await connect(url, additional_headers=SIGNED_IN, proxy=None, max_size=None, ping_interval=None)
        await socket.send(json.dumps({"watch": {"profile": profile, "conversation": conversation, "after": seq}}))
        return cls(socket, profile, conversation, seq)

    async def next(self) -> tuple[str, Any]:
        """The next event's kind and content. One that is out of order or another conversation's is an error."""
        told = None
        while told is None:
            self.last_text = str(await self.socket.recv())
            told = json.loads(self.last_text).get("event")
        self.seq += 1
        if (told["profile"], told["conversation"], told["seq"]) != (self.profile, self.conversation, self.seq):
            raise RuntimeError(f"expected event {self.seq} of {self.conversation}, and got {self.last_text[:300]}")
        [(kind, content)] = told["event"].items()
        return kind, content

    async def until_text(self) -> None:
        while (event := await self.next())[0] != "delta" or "text" not in event[1]["delta"]:
            pass

    async def until_idle(self) -> None:
        while (event := await self.next())[0] != "snapshot" or event[1]["running"]:
            pass
