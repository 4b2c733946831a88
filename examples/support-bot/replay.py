"""Put scripted conversations through the bot: `python replay.py [conversations.txt]`.

It needs `openai` and no API key. The model is a local server that reads out the script, in which
[[double brackets]] mark the planted errors.
"""

import json
import re
import sys
from collections import Counter, deque
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from uuid import uuid4

from bot import SupportBot
from openai import OpenAI

TURN = re.compile(
    r"^Customer: ([^\n]*)\n(?:Tool: (\w+) ([^\n]*)\n)?Bot: (.*?)\n(?=Customer: |\Z)", re.M | re.S
)
replies = deque()


class ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        deltas, finish = replies.popleft()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        head = {"id": uuid4().hex, "object": "chat.completion.chunk", "created": 1, "model": "m"}
        for delta in [{"role": "assistant"}, *deltas, {}]:
            choice = {"index": 0, "delta": delta, "finish_reason": None if delta else finish}
            self.wfile.write(f"data: {json.dumps(head | {'choices': [choice]})}\n\n".encode())

    def log_message(self, *arguments):
        pass


def play(bot, results, question, tool, result, marked):
    """Play one turn, and return what came of it."""
    if tool:
        results[tool] = result
        call = {"index": 0, "id": uuid4().hex, "type": "function"}
        call["function"] = {"name": tool, "arguments": "{}"}
        replies.append(([{"tool_calls": [call]}], "tool_calls"))
    text = marked.replace("[[", "").replace("]]", "")
    replies.append(([{"content": piece} for piece in re.findall(r"\s*\S+", text)], "stop"))
    report = bot.answer(question, show=lambda piece: None)
    if "[[" not in marked:
        outcome = "passed" if report.passed else "false alarm"
    else:
        start, end = marked.index("[["), marked.index("]]") - 2
        caught = any(claim.start < end and claim.end > start for claim in report.flagged)
        outcome = "caught" if caught else "missed"
    if outcome in ("false alarm", "missed"):
        print(f"{outcome}: {marked!r} {report.error or ''}")
        for claim in report.flagged:
            print(f"    {text[claim.start : claim.end]!r}: {claim.reason}, {claim.score}")
    return outcome


def main(script):
    server = HTTPServer(("127.0.0.1", 0), ScriptedModel)
    Thread(target=server.serve_forever, daemon=True).start()
    client = OpenAI(base_url=f"http://127.0.0.1:{server.server_port}", api_key="none")
    names = sorted(set(re.findall(r"^Tool: (\w+)", script, re.M)))
    tools = [{"type": "function", "function": {"name": name, "strict": True}} for name in names]
    results, outcomes = {}, Counter()
    bot = SupportBot(client, tools, lambda name, arguments: results[name])
    for conversation in script.split("---\n"):
        bot.start_conversation()
        outcomes.update(play(bot, results, *turn) for turn in TURN.findall(conversation))
    alarms, caught = outcomes["false alarm"], outcomes["caught"]
    print(f"{alarms} of {alarms + outcomes['passed']} faithful replies were flagged.")
    print(f"{caught} of {caught + outcomes['missed']} errors were caught on the right words.")


if __name__ == "__main__":
    path = sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("conversations.txt")
    main(Path(path).read_text("utf-8"))
