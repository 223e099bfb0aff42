"""The sizes of what a request may hold."""

from typing import Annotated

from pydantic import Field

from forebear.recall.remembering import MOST_CHARACTERS

Name = Annotated[str, Field(max_length=300)]
Line = Annotated[str, Field(max_length=4_000)]
Text = Annotated[str, Field(max_length=2 * MOST_CHARACTERS)]
"""Above the workflows' own limit, whose refusal says what to do."""
Count = Annotated[int, Field(ge=0, le=10**9)]
