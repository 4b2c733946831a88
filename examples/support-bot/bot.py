"""A streaming support bot with tools, checked against its help centre and its tools' results."""

import json
from pathlib import Path

import factcheck

HELP_CENTRE = Path(__file__).parent / "help"
PROMPT = "You are the support assistant for Quillon. Be brief and friendly."


class SupportBot:
    def __init__(self, client, tools, run_tool):
        self.client = factcheck.wrap(client, context=HELP_CENTRE)
        self.tools, self.run_tool = tools, run_tool
        self.start_conversation()

    def start_conversation(self):
        self.messages = [{"role": "system", "content": PROMPT}]

    def answer(self, question, show):
        """Pass the reply to `show` as it is written, and return its report."""
        self.messages.append({"role": "user", "content": question})
        while True:
            with self.client.chat.completions.stream(
                model="support", messages=self.messages, tools=self.tools
            ) as stream:
                for event in stream:
                    if event.type == "content.delta":
                        show(event.delta)
                completion = stream.get_final_completion()
            message = completion.choices[0].message
            self.messages.append(message)
            if not message.tool_calls:
                return factcheck.report_of(completion)
            for call in message.tool_calls:
                result = self.run_tool(call.function.name, json.loads(call.function.arguments))
                self.messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
