"""Makes up the turns of an agent that works on code. The files that it reads are Hermes' own source."""

import base64
import functools
import json
import random
from pathlib import Path
from typing import Any

import hermes_state

from . import homes

Message = dict[str, Any]

# Hermes cuts a command's output and a file's text at these sizes.
LARGEST_OUTPUT = 50_000
LARGEST_FILE = 100_000
IMAGE_BYTES = 200_000


@functools.cache
def sources() -> list[tuple[str, list[str]]]:
    """Each file's name and its lines."""
    root = Path(hermes_state.__file__).parent
    files = sorted(file for package in ("agent", "tools", "hermes_cli") for file in (root / package).rglob("*.py"))
    return [
        (str(file.relative_to(root)), file.read_text().splitlines()) for file in files if file.stat().st_size > 8000
    ]


class Author:
    """The same seed gives the same messages."""

    def __init__(self, seed: int, start: float) -> None:
        self.chance = random.Random(seed)
        self.now = start

    def words(self, count: int) -> str:
        return " ".join(self.chance.choices(homes.VOCABULARY, cum_weights=homes.FREQUENCIES, k=count))

    def message(self, role: str, content: Any, **more: Any) -> Message:
        self.now += self.chance.uniform(0.5, 3)
        return {"role": role, "content": content, "timestamp": self.now, **more}

    def turn(self, pictures: Path) -> list[Message]:
        """A prompt, up to eight tool calls, and a reply. One prompt in twenty has a picture."""
        prompt = self.words(self.chance.randint(5, 60))
        has_picture = self.chance.random() < 0.05
        messages = [self.message("user", self._with_picture(prompt, pictures) if has_picture else prompt)]
        for _ in range(self.chance.randint(0, 8)):
            tool = self.chance.choices([self._terminal, self._read_file, self._search_files, self._patch], [4, 3, 1, 2])
            messages += self.call(*tool[0]())
        return [*messages, self.message("assistant", self._reply(), finish_reason="stop")]

    def call(self, name: str, arguments: Message, result: Message) -> list[Message]:
        key = f"call_{self.chance.randbytes(12).hex()}"
        call = {"id": key, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        return [
            self.message("assistant", "", tool_calls=[call], reasoning=self.words(30), finish_reason="tool_calls"),
            self.message("tool", json.dumps(result, ensure_ascii=False), tool_call_id=key, tool_name=name),
        ]

    def log(self, size: int) -> str:
        """Like a test run's: paths, times and hashes."""
        lines = []
        while size > 0:
            path, _ = self.chance.choice(sources())
            took, commit = self.chance.random(), self.chance.getrandbits(28)
            lines.append(f"tests/{path}::test_{self.words(2).replace(' ', '_')} PASSED in {took:.3f}s at {commit:07x}")
            size -= len(lines[-1]) + 1
        return "\n".join(lines)

    def _with_picture(self, prompt: str, folder: Path) -> list[Message]:
        data = base64.b64encode(self.chance.randbytes(IMAGE_BYTES)).decode()
        return [
            {"type": "text", "text": f"{prompt}\n@image:{folder}/{self.chance.randbytes(4).hex()}.png"},
            {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}},
        ]

    def _size(self, median: int, largest: int) -> int:
        """Most are small, and a few are as large as they can be."""
        return min(largest, int(median * self.chance.lognormvariate(0, 1.5)))

    def _code(self, size: int) -> tuple[str, list[str]]:
        """A file's name, and about this many bytes of its lines."""
        path, lines = self.chance.choice(sources())
        count = size // 50 + 1
        first = self.chance.randint(0, max(0, len(lines) - count))
        return path, lines[first : first + count]

    def _reply(self) -> str:
        points = "".join(f"- **{self.words(2)}**: {self.words(12)}\n" for _ in range(3))
        code = "\n".join(self._code(500)[1]).replace("```", "")
        return f"{self.words(50)}\n\n{points}" + (f"\n```python\n{code}\n```" if self.chance.random() < 0.3 else "")

    def _terminal(self) -> tuple[str, Message, Message]:
        output = self.log(self._size(1500, LARGEST_OUTPUT))
        return "terminal", {"command": f"pytest -k {self.words(1)}"}, {"output": output, "exit_code": 0, "error": None}

    def _read_file(self) -> tuple[str, Message, Message]:
        path, lines = self._code(self._size(6000, LARGEST_FILE))
        content = "\n".join(f"{number}|{line}" for number, line in enumerate(lines, 1))
        return "read_file", {"path": path}, {"content": content, "total_lines": len(lines), "truncated": False}

    def _search_files(self) -> tuple[str, Message, Message]:
        places = [self._code(0) for _ in range(self.chance.randint(1, 50))]
        matches = [{"path": path, "line": 1, "content": lines[0]} for path, lines in places]
        return "search_files", {"pattern": self.words(1)}, {"total_count": len(matches), "matches": matches}

    def _patch(self) -> tuple[str, Message, Message]:
        path, old = self._code(400)
        _, new = self._code(600)
        changed = [f"-{line}" for line in old] + [f"+{line}" for line in new]
        diff = "\n".join([f"--- a/{path}", f"+++ b/{path}", f"@@ -1,{len(old)} +1,{len(new)} @@", *changed])
        arguments = {"path": path, "old_string": "\n".join(old), "new_string": "\n".join(new)}
        return "patch", arguments, {"success": True, "diff": diff, "files_modified": [path]}
