"""Fuzzes each target for a while, and prints the shortest input for each distinct fault. Run it with `make fuzz`.

Atheris looks for broken properties. It keeps inputs small, so a second pass looks for time that grows faster than the
input, by repeating a piece of a seed thousands of times.
"""

import argparse
import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import time
import traceback
from pathlib import Path

from forebear.model.errors import ForebearError

CORPUS = Path(".venv/fuzz")
_VALUE = re.compile(rb'"(?:[^"\\]|\\.)*"|\[[^\[\]]*\]|\{[^{}]*\}|[\w:.+-]+')
# Changing single bytes seldom gives a value of another type, or one at the edge of its range.
_ODD_VALUES = (
    *(b"null", b"true", b"-1", b"1e999", b"NaN", b"[]", b"{}", b'""', b"[[1]]", b'{"a": {}}', b"*a", b"9" * 4400),
    *(rb'"\ud800"', rb'"\u0000"', rb'"\n"', "²٣ſİ\u2028\x85".encode(), b"[" * 1100 + b"]" * 1100),
    *(b'"0001-01-01T00:00:00+23:00"', b'"9999-12-31T23:59:59-23:00"', b"0001-01-01", b"9999-12-31"),
)
_SMALL, _LARGE = 10_000, 80_000
_LONGEST_SECONDS = 2


class TooSlow(BaseException):
    """Not an Exception, which some parsers catch."""


class Trial:
    def __init__(self, name, check):
        self._name, self._check, self.runs = name, check, 0
        self.faults = {}
        signal.signal(signal.SIGVTALRM, self._interrupt)

    def attempt(self, data, shown=None):
        """How many seconds it took, or 0 after a fault."""
        self.runs, began = self.runs + 1, time.process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, _LONGEST_SECONDS)
        try:
            with contextlib.suppress(ForebearError):
                self._check(data)
        except (Exception, TooSlow) as error:
            ours = [
                f for f in traceback.extract_tb(error.__traceback__) if re.search("forebear/|properties", f.filename)
            ]
            kind = f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
            self.note(kind, shown or repr(data))
            return 0
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return time.process_time() - began

    def note(self, kind, shown):
        self.faults[kind] = min(self.faults.get(kind, shown), shown, key=len)

    def end(self, how):
        print(f"{self._name}: {self.runs:,} {how}", flush=True)
        for kind, shown in self.faults.items():
            print(f"  {kind}: {shown}", flush=True)
        os._exit(bool(self.faults))  # libFuzzer gives no way back out of its loop

    @staticmethod
    def _interrupt(*_):
        raise TooSlow


def mutate(name, seconds):
    import atheris

    with atheris.instrument_imports(include=["forebear"]):
        from fuzz.targets import SEEDS, TARGETS

    def changed(data, most, seed):
        chance = random.Random(seed)
        if chance.random() < 0.7 or not (value := _VALUE.search(data, chance.randrange(len(data) + 1))):
            return atheris.Mutate(data, most)
        return (data[: value.start()] + chance.choice(_ODD_VALUES) + data[value.end() :])[:most]

    def attempt(data):
        trial.attempt(data)
        if time.process_time() > end:
            trial.end("mutated inputs")

    (corpus := CORPUS / name).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name]):
        (corpus / f"seed-{number}").write_bytes(seed)
    trial, end = Trial(name, TARGETS[name]), time.process_time() + seconds
    options = ["-max_len=6000", "-len_control=0", f"-artifact_prefix={CORPUS}/"]
    atheris.Setup([name, str(corpus), *options], attempt, custom_mutator=changed)
    atheris.Fuzz()


def stretch(name, seconds):
    from fuzz.targets import SEEDS, TARGETS

    trial, end = Trial(name, TARGETS[name]), time.process_time() + seconds
    while time.process_time() < end:
        seed = random.choice(SEEDS[name])
        start = random.randrange(len(seed) + 1)
        unit = seed[start : start + random.choice((1, 2, 3, 5, 10, 30))] or b"a"
        head, unit = seed[:start], random.choice((unit, unit, unit, b" ", b"\n"))
        tail = random.choice((seed[start:], seed[start:], b"!"))
        shown = f"{head[-60:]!r} + {unit!r} * N + {tail[:30]!r}"
        small = trial.attempt(head + unit * (_SMALL // len(unit)) + tail, shown)
        if small > 0.02:
            large = trial.attempt(head + unit * (_LARGE // len(unit)) + tail, shown)
            if large > 3 * small * _LARGE / _SMALL:
                trial.note(f"{small:.2f} s grows to {large:.2f} s", shown)
    trial.end("stretched inputs")


def main():
    passes = {"mutate": mutate, "stretch": stretch}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="by default, all")
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time, for each target and pass")
    parser.add_argument("--only", choices=passes)
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if asked.child:
        passes[asked.only](asked.targets[0], asked.seconds)
    from fuzz.targets import TARGETS

    failures = 0
    for name in asked.targets or TARGETS:
        for only in [asked.only] if asked.only else passes:
            command = [
                sys.executable,
                "-m",
                "fuzz.run",
                name,
                "--child",
                f"--only={only}",
                f"--seconds={asked.seconds}",
            ]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            print(done.stdout or done.stderr[-2000:], end="", flush=True)
            failures += bool(done.returncode)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
