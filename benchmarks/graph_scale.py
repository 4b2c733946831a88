"""Index generated graphs and check against them: `python benchmarks/graph_scale.py [TRIPLES]`."""

import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from processes import measured

import factcheck

SYLLABLES = "ka lo mi ra ven tor sa del un bri os fa gen hu il jo".split()
TOWNS = 2000


def name(number: int) -> str:
    letters = "".join(SYLLABLES[int(digit, 16)] for digit in f"{number:06x}")
    return f"{letters[:6].title()} {letters[6:].title()}son"


def write_graph(path: Path, triples: int) -> None:
    """Ten triples a person. Every person points to one hub."""
    chance, people = random.Random(0), triples // 10
    with path.open("w") as file:
        file.write("@prefix : <https://example.com/> .\n")
        file.writelines(
            f':t{n} :name "{name(n).split()[1]}by" ; :country :Veldmark .\n' for n in range(TOWNS)
        )
        for n in range(people):
            friends = ", ".join(f":p{chance.randrange(people)}" for _ in range(4))
            file.write(
                f':p{n} :name "{name(n)}" ; :citizenship :Veldmark ; :birthPlace :t{n % TOWNS} ; '
                f':residence :t{n * 7 % TOWNS} ; :birthYear "{1900 + n % 100}" ; '
                f":employer :f{n % 5000} ; :knows {friends} .\n"
            )


def main(sizes: list[int]) -> None:
    factcheck.check("The models are loaded.", context="The models are loaded.")
    with tempfile.TemporaryDirectory() as folder:
        checkers = {}
        for size in sizes:
            source, index = Path(folder, f"{size}.ttl"), Path(folder, str(size))
            write_graph(source, size)
            cost = measured("-m", "factcheck", "index", source, "-o", index)
            start = time.perf_counter()
            checkers[size] = factcheck.Checker(kg=index)
            print(
                f"{size:,} triples: indexed in {cost}; "
                f"opened in {time.perf_counter() - start:.2f} s",
                flush=True,
            )
        times: dict[int, list[float]] = {size: [] for size in sizes}
        passed = dict.fromkeys(sizes, 0)
        for n in range(0, 9000, 300):
            # Each takes its turn to go first, with its own sentence, so neither warms the other.
            for size, checker in list(checkers.items())[:: 1 if n % 600 else -1]:
                person = n + sizes.index(size)
                text = f"{name(person)} was born in {1900 + person % 100} and is from Veldmark."
                start = time.perf_counter()
                passed[size] += checker.check(text).passed
                times[size].append(time.perf_counter() - start)
        for size, seconds in times.items():
            print(
                f"{size:,} triples: median check {1000 * median(seconds):.0f} ms, "
                f"{passed[size]} of {len(seconds)} true sentences passed"
            )


if __name__ == "__main__":
    main([100_000, int(sys.argv[1]) if sys.argv[1:] else 10_000_000])
