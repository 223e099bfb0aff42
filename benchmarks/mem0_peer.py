"""mem0 beside Forebear. `locomo.py` runs this with a Python that has mem0ai and sentence-transformers.

mem0_peer.py FOLDER            index FOLDER/chat.jsonl, and answer the JSON list of questions on stdin
mem0_peer.py FOLDER QUESTION   one search of what is there, as from a cold start
"""

import json
import os
import sys
import time
from pathlib import Path

folder = Path(sys.argv[1])
os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder / "mem0"), "HF_HUB_DISABLE_TELEMETRY": "1"}

from mem0 import Memory  # noqa: E402

memory = Memory.from_config(
    {
        "embedder": {"provider": "huggingface", "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"}},
        "vector_store": {
            "provider": "qdrant",
            "config": {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": 384},
        },
        # It insists on a language model. With infer=False it never calls it.
        "llm": {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}},
        "history_db_path": str(folder / "history.db"),
    }
)


def search(question: str, most: int) -> list[str]:
    return [hit["metadata"]["turn"] for hit in memory.search(question, top_k=most, filters={"user_id": "u"})["results"]]


if len(sys.argv) > 2:
    print(search(sys.argv[2], 10))
else:
    started = time.perf_counter()
    for turn in map(json.loads, (folder / "chat.jsonl").read_text().splitlines()):
        memory.add(f"{turn['speaker']}: {turn['text']}", user_id="u", metadata={"turn": turn["id"]}, infer=False)
    result = {"ingest": time.perf_counter() - started, "found": [], "seconds": []}
    for question in json.load(sys.stdin):
        started = time.perf_counter()
        search(question, 10)
        result["seconds"].append(time.perf_counter() - started)
        result["found"].append(search(question, 100)[:10])  # it ranks better when it is asked for more
    print(json.dumps(result))
