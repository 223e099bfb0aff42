"""Forebear behind other frameworks' memory interfaces. Each module needs the extra of its name."""

from forebear.model.errors import ForebearError


class MissingExtra(ForebearError, ImportError):
    def __init__(self, extra: str) -> None:
        super().__init__(f'This needs the `{extra}` extra: run `pip install ".[{extra}]"` in Forebear\'s folder.')
