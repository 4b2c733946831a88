"""Text built from the pieces that trip up segmenters and parsers."""

from hypothesis import strategies as st

PIECES = [
    *"The bridge It She cost opened carries not and but which of a Dr. U.S. e.g. No. Yes".split(),
    *"$48 million 1974 3.10 12% 5pm 9:00-17:00 B-204 #407 1,200 m v2.1.0 1/2 twenty-one".split(),
    *[" "] * 12,
    *[". ", ".", "! ", "? ", ", ", ": ", "; ", "...", "\n", "\n\n", "\r\n", "\t", "   ", " " * 20],
    *["- ", "* ", "1. ", "## ", "> ", "- [x] ", "**", "_", "`", "```", "```python\n", "~~~"],
    *["|", " | ", "\n|---|---|\n", "\n--- | ---\n", "[1]", "[a](https://example.com/x)", "(", ")"],
    *["Sure! ", "I hope this helps", "Based on the passage, ", "I'm sorry", "Here are the steps:"],
    *["é", "🌉", "橋", "。", "\u00a0", "\u2028", "&amp;", "\\*", "<br>", '"', "İ", "ß", "²", "٣"],
    *['{"a": ', '"b"', "}", "[]", '[{"c": 1}]', ': {"d": true}', "```json\n", " [1, 2]", "👍"],
    "word " * 130,
]

texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
