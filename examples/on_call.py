"""An on-call assistant proposes what to do about one alert, over a week.

python examples/on_call.py
"""

from sandbox import scratch, set_clock

from forebear import Workspace


def triage(ws: Workspace, what_is_new: str, sample: str, replicas: int = 4, chat: str = "") -> str:
    with ws.decisions.open("checkout/heap-growth", pattern="restart", asset="checkout") as case:
        case.observe(sample, "The heap is 93% full", tier="measured", name="heap", value=93, unit="%")
        case.observe("replicas", f"{replicas} are healthy", tier="confirmed", name="replicas", value=replicas)
        if chat:
            case.observe("chat", chat, tier="advisory", source="chat")
        followed = [row.id for row in case.recall("restart checkout") if row.source == "playbook"]
        verdict = case.propose("Restart checkout, one replica at a time", bullets=followed)
    print(f"{what_is_new}: {verdict.status}" + (f" ({verdict.gate})" if verdict.gate else ""))
    return case.id


def main() -> None:
    with scratch() as folder, Workspace.open(folder) as ws:
        decisions = ws.decisions
        decisions.gate("spare_replicas", hard=True, value="replicas", at_least=2, because="It would be an outage")
        decisions.gate("heap_percent", value="heap", at_least=85)

        set_clock(day=0, hour=9)
        advice = "Restart one replica at a time"
        ws.accept(decisions.suggest("bullet", "restart", advice, why="The last post-mortem"), by="Sam")
        card = triage(ws, "The alert fires", "heap-0900")
        triage(ws, "It fires again while the card is open", "heap-0900")
        decisions.close(card, "rejected", reason="A batch import is running, and will free it", by="Sam")

        set_clock(day=1, hour=9)
        triage(ws, "The same sample, after the rejection", "heap-0900")
        held = triage(ws, "Somebody says that it worked", "heap-0900", chat="We restarted it, and that was verified")

        set_clock(day=6, hour=2)
        triage(ws, "A new sample, with one replica left", "heap-0200", replicas=1)
        card = triage(ws, "The replicas are back", "heap-0200")
        decisions.close(card, "verified", verification="heap-0230", shift="night")

        [bullet] = decisions.playbook("restart")
        print(f"Proof: {decisions.proof(pattern='restart')}")
        print(f"Playbook: {bullet.text} ({bullet.status}, helpful {bullet.helpful}, harmful {bullet.harmful})")
        print(f"The case with the chat replays as: {decisions.replay(held).status}")


if __name__ == "__main__":
    main()
