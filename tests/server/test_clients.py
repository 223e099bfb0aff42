import json

from click.testing import CliRunner

from forebear.cli import main


def run(folder, *words):
    done = CliRunner().invoke(main, ["-C", str(folder), "--json", *words])
    return json.loads(done.stdout)


def test_an_agent_proposes_and_a_person_accepts(served, tmp_path):
    served.sign_in("write", "agent/ana")
    assert run(tmp_path, "remember", "Staging runs on port 6543")["scope"] == "agent/ana"
    assert "6543" in run(tmp_path, "recall", "staging port")["results"][0]["text"]
    assert "6543" in run(tmp_path, "wake")["text"]
    offered = run(tmp_path, "remember", "Deploys freeze on Fridays", "--scope", "shared")
    served.sign_in("ratify")
    assert [e["id"] for e in run(tmp_path, "proposals")["proposals"]] == [offered["proposal"]]
    assert run(tmp_path, "accept", offered["proposal"], "--yes", "--by", "X")["change"]
