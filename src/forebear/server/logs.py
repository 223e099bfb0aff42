"""A log that can be shown to anybody: it says what happened and where, and quotes nothing."""

import logging
import os
import traceback

log = logging.getLogger("forebear.server")


class Discreet(logging.Formatter):
    """Any error's message, and any library's, may quote a request or a memory. So only their places are given."""

    def format(self, record: logging.LogRecord) -> str:
        is_ours = record.name.partition(".")[0] == "forebear"
        said = record.getMessage() if is_ours else f"{record.name} reported at {record.filename}:{record.lineno}"
        if record.exc_info and (error := record.exc_info[1]):
            frames = reversed(traceback.extract_tb(error.__traceback__)[-8:])
            places = " < ".join(f"{os.path.basename(each.filename)}:{each.lineno}" for each in frames)
            said += f" ({type(error).__name__} at {places})"
        return f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S%z')} {record.levelname.lower()} {said}"


def start() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Discreet())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # it warns of each try to reconnect
    log.setLevel(logging.INFO)
