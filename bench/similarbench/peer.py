"""datasketch at its best: xxh32, shared permutations and updates in batches.

peer.py pairs FILE    prints the pairs among the lines of JSONL
peer.py index COUNT   prints the nanoseconds of a query and the bytes of a document
"""

import json
import re
import resource
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from datasketch import MinHash, MinHashLSH
from xxhash import xxh32_intdigest

ALONE = "\u3041-\u3096\u30a1-\u30fa\u3400-\u4dbf\u4e00-\u9fff"
TOKEN = re.compile(f"[{ALONE}]|[^\\W{ALONE}]+")
PERMUTATIONS = MinHash().permutations


def sign(items: Sequence[bytes]) -> MinHash:
    signature = MinHash(hashfunc=xxh32_intdigest, permutations=PERMUTATIONS)
    for start in range(0, len(items), 256):
        signature.update_batch(items[start : start + 256])
    return signature


def pairs(path: str) -> None:
    index = MinHashLSH(threshold=0.8)
    with open(path, encoding="utf-8") as lines:
        for later, line in enumerate(lines):
            tokens = TOKEN.findall(json.loads(line)["text"].lower())
            if tokens:
                starts = range(max(1, len(tokens) - 4))
                signature = sign(list({" ".join(tokens[i : i + 5]).encode() for i in starts}))
                for earlier in index.query(signature):
                    print(earlier, later, sep="\t")
                index.insert(later, signature, check_duplication=False)


def resident() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def measure_index(count: int) -> None:
    signatures = [sign([b"%d %d" % (key, i) for i in range(4)]) for key in range(count)]
    index, before = MinHashLSH(threshold=0.8), resident()
    for key, signature in enumerate(signatures):
        index.insert(key, signature, check_duplication=False)
    held, start = resident() - before, time.perf_counter_ns()
    queries = signatures[::4]
    for signature in queries:
        index.query(signature)
    print((time.perf_counter_ns() - start) / len(queries), held / count)


if __name__ == "__main__":
    if sys.argv[1] == "pairs":
        pairs(sys.argv[2])
    else:
        measure_index(int(sys.argv[2]))
