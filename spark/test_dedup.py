"""Run the driver on a real Spark with two executors. It needs hashloom and Java on the PATH."""

import json
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SUBMIT = (
    "--master local-cluster[2,1,512] --driver-memory 512m --conf spark.executor.memory=512m"
    " --conf spark.ui.enabled=false --conf spark.ui.showConsoleProgress=false"
    " --conf spark.driver.host=127.0.0.1 --conf spark.locality.wait=0 pyspark-shell"
)


def words(first: int, end: int) -> str:
    return " ".join(f"w{i}" for i in range(first, end))


def records() -> list[str]:
    """Return copies, near copies, a chain, texts without words and a broken record."""
    chance = random.Random(1)
    firsts = [100 * chance.randrange(150) for _ in range(600)]
    texts = [words(first, first + 40 + chance.randrange(4)) for first in firsts]
    texts += [words(-50 + shift, -20 + shift) for shift in (0, 2, 4)]
    texts += ["!!!", "!!!", "今天天气很好", "今天，天气很好。", "cat", "dog", "cat"]
    lines = [json.dumps({"id": i, "text": t}, ensure_ascii=False) for i, t in enumerate(texts)]
    return [*lines, "", '{"id": "cut']


def parts(folder: Path) -> str:
    return "".join(part.read_text() for part in sorted(folder.glob("part-*")))


class DedupTest(unittest.TestCase):
    def test_keeps_what_one_machine_keeps(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder, lines = Path(name), records()
            (folder / "a.jsonl").write_text("\n".join(lines[:300]) + "\n")
            (folder / "b.jsonl").write_text("\n".join(lines[300:]) + "\n")
            inputs = ["--keep-bad", str(folder / "a.jsonl"), str(folder / "b.jsonl")]

            def run(program: list[str], output: str) -> str:
                outputs = ["-o", str(folder / output), "--removed", str(folder / f"{output}.tsv")]
                done = subprocess.run(
                    program + outputs + inputs,
                    cwd=folder,
                    capture_output=True,
                    text=True,
                    env=os.environ
                    | {
                        "PYSPARK_SUBMIT_ARGS": SUBMIT,
                        "PYSPARK_PYTHON": sys.executable,
                        "SPARK_LOCAL_IP": "127.0.0.1",
                        "SPARK_SCALA_VERSION": "2.13",
                    },
                )
                self.assertEqual(done.returncode, 0, done.stderr)
                return done.stderr

            run(["hashloom", "similar", "dedup"], "one")
            driver = Path(__file__).absolute().with_name("dedup.py")
            messages = run([sys.executable, str(driver), "--partitions", "2"], "many")

            self.assertEqual(parts(folder / "many"), (folder / "one").read_text())
            self.assertEqual(parts(folder / "many.tsv"), (folder / "one.tsv").read_text())
            self.assertIn("601\t600\t", parts(folder / "many.tsv"))
            self.assertIn('"id": 602', parts(folder / "many"))
            self.assertIn("1 bad records", messages)


if __name__ == "__main__":
    unittest.main()
