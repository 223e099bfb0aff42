"""Does a case cost more when the library is large?

python benchmarks/cases.py [SIZE...]

The cases are synthetic, and are all made through the public API: 200 condition keys, with a fresh reading in one case
of five and a close after one card in three.
"""

import os
import random
import sys
import time
from datetime import UTC, datetime, timedelta
from statistics import median

from scratch import scratch_home

from forebear import Workspace

KEYS, TIMED, ROUNDS = 200, 100, 5


class Plant:
    def __init__(self, workspace: Workspace) -> None:
        self.decisions, self.chance, self.made = workspace.decisions, random.Random(7), 0
        self.decisions.gate("safe", hard=True, value="saving", at_most=95)
        self.decisions.gate("small", value="saving", at_least=10)

    def one_case(self, query: str = "") -> float:
        """Seconds to open, gate and freeze it."""
        self.made += 1
        os.environ["FOREBEAR_NOW"] = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=5 * self.made)).isoformat()
        asset, row = f"pump-{self.chance.randrange(KEYS)}", self.made if self.chance.random() < 0.2 else 0
        started = time.perf_counter()
        with self.decisions.open(f"{asset}/idle", pattern="idle", asset=asset) as case:
            case.observe(
                f"meter-{row}", "Idles between shifts", tier="measured", name="saving", value=self.chance.randrange(100)
            )
            if query:
                case.recall(query)
            verdict = case.propose(f"Stop {asset} between shifts")
        taken = time.perf_counter() - started
        if verdict.status in ("emit", "supersede") and self.chance.random() < 1 / 3:
            self.decisions.close(
                case.id, self.chance.choice(("verified", "no-change", "expired")), verification=f"check-{self.made}"
            )
        return taken


def main() -> None:
    sizes = [int(each) for each in sys.argv[1:]] or [1000, 100_000]
    os.environ["FOREBEAR_EMBEDDINGS"] = "off"
    with scratch_home() as folder:
        plants = []
        for size in sizes:
            (folder / str(size)).mkdir()
            plants.append(plant := Plant(Workspace.open(folder / str(size))))
            started = time.perf_counter()
            while plant.made < size:
                plant.one_case()
            print(f"{size:,} cases made in {time.perf_counter() - started:.0f} s")
        for title, query in (("Open, gate and freeze", ""), ("The same with a recall", "idle pumps")):
            times: list[list[float]] = [[] for _ in plants]
            for _ in range(ROUNDS):  # in turns, so that a busy moment slows all sizes alike
                for plant, its_times in zip(plants, times, strict=True):
                    its_times += (plant.one_case(query) for _ in range(TIMED // ROUNDS))
            medians = list(map(median, times))
            print(f"{title}: {', '.join(f'{each * 1000:.2f} ms' for each in medians)}: {medians[-1] / medians[0]:.2f}x")


if __name__ == "__main__":
    main()
