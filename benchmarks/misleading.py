"""Shuffle each relation's objects in a graph: `python benchmarks/misleading.py IN OUT.nt`."""

import random
import sys
from collections import defaultdict

from pyoxigraph import NamedNode, RdfFormat, Triple, parse, serialize

if __name__ == "__main__":
    by_relation = defaultdict(list)
    for quad in parse(path=sys.argv[1]):
        by_relation[quad.predicate].append(quad.triple)
    written = []
    for triples in by_relation.values():
        objects = [triple.object for triple in triples]
        if all(isinstance(each, NamedNode) for each in objects):  # labels stay where they are
            random.Random(0).shuffle(objects)
        written += [
            Triple(t.subject, t.predicate, o) for t, o in zip(triples, objects, strict=True)
        ]
    serialize(written, sys.argv[2], RdfFormat.N_TRIPLES)
