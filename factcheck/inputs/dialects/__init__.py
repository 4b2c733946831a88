"""Where each API keeps its text, in requests, responses and stream events."""

from .anthropic import Messages
from .base import Dialect, Json, Slot
from .gemini import Gemini
from .openai import Chat, Responses

PLAIN, CHAT, RESPONSES, MESSAGES, GEMINI = Dialect(), Chat(), Responses(), Messages(), Gemini()

__all__ = ["CHAT", "GEMINI", "MESSAGES", "PLAIN", "RESPONSES", "Dialect", "Json", "Slot"]
