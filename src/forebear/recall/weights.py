"""What each cue is worth. `benchmarks/tune.py` fits them, apart from the two that chat has no use for."""

SET_BY_HAND = {"related": 1.5, "written down": 1.0}

WORDS_ONLY = SET_BY_HAND | {
    "words": 2.5,
    "answers": 2.2,
    "context": 4.5,
    "session": 2.2,
    "subject": 2.5,
    "date": 6.0,
    "tells time": 2.2,
    "gives a name": 1.0,
    "opens": 0.6,
    "asks": -0.5,
    "length": 1.0,
}

WITH_MEANING = SET_BY_HAND | {
    "words": 2.0,
    "answers": 1.2,
    "context": 2.5,
    "session": 1.3,
    "subject": 2.4,
    "date": 5.5,
    "tells time": 2.2,
    "gives a name": 1.0,
    "opens": 0.5,
    "asks": -0.8,
    "length": 1.0,
    "meaning": 6.0,
    "meaning nearby": 5.5,
}
