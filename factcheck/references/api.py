"""The API that a reference documents: its objects, what can be called, and every name in it."""

import builtins
import re
import sys
from collections.abc import Sequence

from ..types import Fact

NAME = re.compile(r"[A-Za-z_]\w*")
CALL = re.compile(r"(?<![\w.])((?:[A-Za-z_]\w*\.)*)([A-Za-z_]\w*)\(")
FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
INLINE_CODE = re.compile(r"(?<!`)(`{1,2})([^`\n]+)\1")
COMPOUND_NAME = re.compile(r"[A-Za-z\d]_[A-Za-z]|[a-z]{2}[A-Z][a-z]")
_CODE_SIGNS = re.compile(r"\w\(|\w ?=|\w: |^\W*\w+\W*\|")
_COMMAND = re.compile(r"(?:\$ )?([a-z][\w-]*) .*--[a-z]|[Uu]sage: +([a-z][\w-]*)")
# An example uses these without documenting them.
_LANGUAGE = {*sys.stdlib_module_names, *dir(builtins), "self", "this", "console", "JSON", "Math"}


class Api:
    def __init__(self, facts: Sequence[Fact]) -> None:
        self.names: set[str] = set()
        self.flags: set[str] = set()
        self.owners: dict[str, Fact] = {}
        """Modules, objects, functions and commands, each with the place that first shows it."""
        for fact in facts:
            inline = [found[2] for found in INLINE_CODE.finditer(fact.text)]
            words = NAME.findall(fact.text)
            is_code = _CODE_SIGNS.search(INLINE_CODE.sub("", fact.text))
            self.names.update(words if is_code else filter(COMPOUND_NAME.search, words))
            self.names.update(NAME.findall(" ".join([*inline, fact.lead])))
            self.flags.update(FLAG.findall(fact.text))
            for path, name in CALL.findall(fact.text):
                if (first := path.partition(".")[0] or name) not in _LANGUAGE:
                    self.owners.setdefault(first, fact)
                    self.owners.setdefault(name, fact)
            for code in (*inline, fact.text):
                if command := _COMMAND.match(code):
                    self.owners.setdefault(f"$ {command[1] or command[2]}", fact)
