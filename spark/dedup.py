"""Remove near duplicates from JSONL files on Apache Spark.

This driver only moves lines: `hashloom similar stage` does the sketching and the
judging. The kept records are those that `hashloom similar dedup` keeps.
"""

from __future__ import annotations

import argparse
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import add
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

from pyspark import RDD, SparkContext, StorageLevel

T = TypeVar("T")

# A document's number is its file's place above its line, so numbers are in input order.
LINE_BITS = 40
OUTCOMES = ("drop", "wait", "capped", "keep")  # of a document's verdicts, the first holds

METHOD_FLAGS = ("threshold", "shingle", "method")
SKETCH_FLAGS = (*METHOD_FLAGS, "text-field", "id-field")
JUDGE_FLAGS = (*METHOD_FLAGS, "bucket-limit")


class Sketch(NamedTuple):
    id: str
    keys: list[str]
    profile: str


class Verdict(NamedTuple):
    rank: int  # in OUTCOMES
    kept: int = 0
    similarity: str = ""

    @property
    def outcome(self) -> str:
        return OUTCOMES[self.rank]


class Member(NamedTuple):
    """A document that is not dropped, with those of its buckets that still matter."""

    state: str  # "open" or "kept"
    keys: list[str]
    profile: str


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", metavar="FILE", help="JSONL files, in order")
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the kept records")
    parser.add_argument("--removed", metavar="DIR", help="dropped ID, kept ID and similarity")
    parser.add_argument("--hashloom", default="hashloom", help="the binary for the executors")
    parser.add_argument("--partitions", type=int, help="default: as many as the input has")
    parser.add_argument("--checkpoint-dir", metavar="DIR", help="to survive a lost executor")
    same = "as for hashloom similar dedup"
    parser.add_argument("--keep-bad", action="store_true", help=same)
    for flag in dict.fromkeys(SKETCH_FLAGS + JUDGE_FLAGS):
        parser.add_argument(f"--{flag}", dest=flag, help=same)
    arguments = parser.parse_args()
    binary = shutil.which(arguments.hashloom)
    if binary is None:
        parser.error(f"there is no program {arguments.hashloom}; name it with --hashloom")
    arguments.hashloom = Path(binary).absolute()
    return arguments


def itself(key: object) -> Any:  # noqa: ANN401
    """Return the key to sort by: PySpark's annotations take no built-in type as ordered."""
    return key


def ship(spark: SparkContext, binary: Path) -> str:
    """Return the path by which executors run the binary."""
    if str(spark.master).partition("[")[0] == "local":
        return str(binary)
    spark.addFile(str(binary))
    return f"./{binary.name}"


def stage(program: str, name: str, flags: Iterable[str], arguments: argparse.Namespace) -> str:
    values = vars(arguments)
    given = [f"--{flag}={values[flag]}" for flag in flags if values[flag] is not None]
    return shlex.join([program, "similar", "stage", name, *given])


def read_records(spark: SparkContext, paths: list[str]) -> RDD[tuple[int, str]]:
    def read(place: int, path: str) -> RDD[tuple[int, str]]:
        lines = spark.textFile(path).zipWithIndex()
        return lines.map(lambda line: ((place << LINE_BITS) + line[1] + 1, line[0]))

    records = spark.union([read(place, path) for place, path in enumerate(paths)])
    return records.filter(lambda record: bool(record[1].strip()))


def sketch(
    records: RDD[tuple[int, str]], paths: list[str], command: str
) -> RDD[tuple[int, Sketch]]:
    def line(record: tuple[int, str]) -> str:
        place, line_number = divmod(record[0], 1 << LINE_BITS)
        return f"{record[0]}\t{paths[place]}:{line_number}\t{record[1]}"

    def parse(output: str) -> tuple[int, Sketch]:
        number, name, keys, profile = output.split("\t")
        return int(number), Sketch(name, keys.split(",") if keys else [], profile)

    return records.map(line).pipe(command, checkCode=True).map(parse)


def narrow(members: RDD[tuple[int, Member]], partitions: int) -> RDD[tuple[int, Member]]:
    """Leave out the buckets with nothing to decide, and the documents that are in no other."""

    def places(item: tuple[int, Member]) -> Iterator[tuple[str, tuple[int, bool]]]:
        return ((key, (item[0], item[1].state == "open")) for key in item[1].keys)

    def live(bucket: tuple[str, Iterable[tuple[int, bool]]]) -> list[tuple[int, list[str]]]:
        key, documents = bucket[0], list(bucket[1])
        last_open = max((number for number, is_open in documents if is_open), default=-1)
        needed = [(number, [key]) for number, _ in documents if number <= last_open]
        return needed if len(needed) > 1 else []

    keys = members.flatMap(places).groupByKey(partitions).flatMap(live).reduceByKey(add, partitions)
    return members.join(keys, partitions).mapValues(lambda both: both[0]._replace(keys=both[1]))


def judge(
    members: RDD[tuple[int, Member]], partitions: int, command: str
) -> RDD[tuple[int, Verdict]]:
    def places(item: tuple[int, Member]) -> Iterator[tuple[tuple[str, int], str]]:
        number, member = item
        return (((key, number), f"{member.state}\t{member.profile}") for key in member.keys)

    def parse(output: str) -> tuple[int, Verdict]:
        number, outcome, *match = output.split("\t")
        rank = OUTCOMES.index(outcome)
        return int(number), Verdict(rank, int(match[0]), match[1]) if match else Verdict(rank)

    buckets = members.flatMap(places).repartitionAndSortWithinPartitions(
        partitions, lambda place: crc32(place[0].encode()), keyfunc=itself
    )
    lines = buckets.map(lambda item: f"{item[0][0]}\t{item[0][1]}\t{item[1]}")
    return lines.pipe(command, checkCode=True).map(parse).reduceByKey(min, partitions)


def advance(both: tuple[Member, Verdict | None]) -> list[Member]:
    member, verdict = both
    if verdict is None or verdict.outcome == "wait":
        return [member]
    return [] if verdict.outcome == "drop" else [member._replace(state="kept")]


def checkpoint(rdd: RDD[T]) -> None:
    """Keep a round from carrying the history of all before it."""
    if rdd.context.getCheckpointDir():
        rdd.persist(StorageLevel.MEMORY_AND_DISK).checkpoint()
    else:
        rdd.localCheckpoint()


def decide(
    sketches: RDD[tuple[int, Sketch]], partitions: int, command: str
) -> tuple[RDD[tuple[int, Verdict]], Counter[str]]:
    """Judge in rounds until no document waits. Return the dropped ones, and counts."""
    members = sketches.mapValues(lambda s: Member("open", s.keys, s.profile))
    rounds: list[RDD[tuple[int, Verdict]]] = []
    totals: Counter[str] = Counter()
    while True:
        members = narrow(members, partitions)
        checkpoint(members)
        verdicts = judge(members, partitions, command)
        checkpoint(verdicts)
        counts = Counter(verdicts.map(lambda item: item[1].outcome).countByValue())
        rounds.append(verdicts.filter(lambda item: item[1].outcome == "drop"))
        totals.update(counts)
        if not counts["wait"]:
            return sketches.context.union(rounds), totals
        members = members.leftOuterJoin(verdicts, partitions).flatMapValues(advance)


def report(
    dropped: RDD[tuple[int, Verdict]], ids: RDD[tuple[int, str]], partitions: int
) -> RDD[str]:
    by_kept = dropped.join(ids, partitions).map(
        lambda item: (item[1][0].kept, (item[0], item[1][1], item[1][0].similarity))
    )

    def line(both: tuple[tuple[int, str, str], str]) -> tuple[int, str]:
        (number, name, similarity), kept = both
        return number, f"{name}\t{kept}\t{similarity}"

    return by_kept.join(ids, partitions).values().map(line).sortByKey(keyfunc=itself).values()


def run(spark: SparkContext, arguments: argparse.Namespace) -> None:
    if arguments.checkpoint_dir:
        spark.setCheckpointDir(arguments.checkpoint_dir)
    program = ship(spark, arguments.hashloom)
    sketch_command = stage(program, "sketch", SKETCH_FLAGS, arguments)
    if arguments.keep_bad:
        sketch_command += " --keep-bad"
    records = read_records(spark, arguments.inputs)
    partitions = arguments.partitions or max(records.getNumPartitions(), spark.defaultParallelism)
    sketches = sketch(records, arguments.inputs, sketch_command)
    sketches.persist(StorageLevel.MEMORY_AND_DISK)
    is_bad = sketches.map(lambda item: item[1].profile == "bad").countByValue()

    dropped, totals = decide(sketches, partitions, stage(program, "judge", JUDGE_FLAGS, arguments))
    kept = records.subtractByKey(dropped, partitions)
    kept.sortByKey(keyfunc=itself).values().saveAsTextFile(arguments.output)
    if arguments.removed:
        ids = sketches.mapValues(lambda s: s.id)
        report(dropped, ids, partitions).saveAsTextFile(arguments.removed)

    documents = sum(is_bad.values())
    print(
        f"kept {documents - totals['drop']} of {documents} documents, dropped {totals['drop']};",
        f"{totals['capped']} kept ones met a full bucket; {is_bad.get(True, 0)} bad records",
        file=sys.stderr,
    )


def main() -> None:
    arguments = parse_arguments()
    with SparkContext(appName="hashloom dedup") as spark:
        run(spark, arguments)


if __name__ == "__main__":
    main()
