"""Kill a working process at random moments, and check that its study lost nothing that it had acknowledged.

uv run python benchmarks/kills.py [TIMES]
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import provkit as pk

SAMPLE = Path(__file__).parent.parent / "data" / "harbor-bikes"
STAGES = ("add", "research", "review")


def work(path, say=lambda *words: None):
    with pk.Study(path) as study:
        say("add")
        study.add(SAMPLE)
        say("research")
        run = study.research("How is the e-bike market moving?", focuses=["market data", "regulation", "revenue"])
        say("review")
        for claim in run.claims["claim_id"]:
            study.decide(claim, "accepted")
            say("accepted", claim)
        say("done")
        return study.claims.drop(columns="retrieved_at")


def start(path):
    command = [sys.executable, __file__, "--work", str(path)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, process_group=0)


def stage_lengths(path):
    with start(path) as process:
        began = {line.split()[0]: time.perf_counter() for line in process.stdout}
    return {stage: began[after] - began[stage] for stage, after in zip(STAGES, (*STAGES[1:], "done"), strict=True)}


def kill_once(path, stage, delay):
    """Returns the decisions that were acknowledged."""
    with start(path) as process:
        while (line := process.stdout.readline()).strip() != stage:
            assert line, "the process ended before it was killed"
        time.sleep(delay)
        os.killpg(process.pid, signal.SIGKILL)
        return [line.split()[1] for line in process.stdout if line.startswith("accepted ") and line.endswith("\n")]


def survive(times, folder):
    rng, counts = random.Random(times), Counter()
    lengths = stage_lengths(folder / "whole.provkit")
    expected = work(folder / "whole.provkit")
    for number in range(times):
        path, stage = folder / f"{number}.provkit", STAGES[number % 3]
        acknowledged = kill_once(path, stage, rng.uniform(0, lengths[stage]))
        with pk.Study(path) as study:
            assert study._store.database.query("PRAGMA integrity_check") == [("ok",)]
            assert set(acknowledged) <= set(study.decisions["claim_id"]), f"kill {number} lost a decision"
        assert work(path).equals(expected), f"running again after kill {number} gave other claims"
        counts.update({stage: 1, "decisions kept": len(acknowledged)})
    return counts


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        work(sys.argv[2], lambda *words: print(*words, flush=True))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            print(dict(survive(int(sys.argv[1]) if sys.argv[1:] else 100, Path(scratch))))
