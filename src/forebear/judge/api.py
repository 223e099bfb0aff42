"""The answerer that is a provider's API, or a compatible server of the user's own."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from forebear.judge.answerer import Failed, Reply
from forebear.model.errors import BadSetting
from forebear.model.question import Question

if TYPE_CHECKING:
    from pydantic_ai.models import Model

SERVER_KEY = "FOREBEAR_ANSWERER_KEY"
_MOST_OUTPUT_TOKENS = 8192
_INSTALL = 'Install the `api` extra: run `pip install ".[api]"` in Forebear\'s folder.'


class Api:
    def __init__(self, name: str, url: str, seconds: float) -> None:
        if not find_spec("pydantic_ai"):
            raise BadSetting(f"`answerer` names a model, which needs pydantic-ai. {_INSTALL}")
        if url and not url.lower().startswith(("http://", "https://")):
            raise BadSetting("`answerer_url` must start with http:// or https://, as in http://localhost:11434/v1.")
        self.name, self._url, self._seconds = name, url, seconds

    def answer(self, question: Question) -> Reply:
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            return self._answer(question)
        with ThreadPoolExecutor(1) as thread:  # the caller's own event loop cannot run a second one
            return thread.submit(self._answer, question).result()

    def _answer(self, question: Question) -> Reply:
        # Client libraries raise all sorts on a reply that is not what they expect, and their messages can hold keys.
        try:
            model = self._model()
        except ImportError as error:
            raise Failed(f"{self.name} needs another package. {_INSTALL} {error}", lasting=True) from None
        except Exception as error:
            raise Failed(f"Cannot use {self.name}: {str(error).partition(' or pass it')[0]}", lasting=True) from None
        try:
            return asyncio.run(self._request(model, question))
        except Failed:
            raise
        except Exception as error:
            raise self._failure(error) from None

    def _model(self) -> "Model":
        from pydantic_ai.models import infer_model

        provider, _, model = self.name.partition(":")
        if not self._url:
            return infer_model(f"openai-chat:{model}" if provider == "openai" else self.name)
        # A provider's own key must not travel to another server.
        key = os.environ.get(SERVER_KEY, "").strip() or "none"
        if provider == "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            url = self._url.rstrip("/").removesuffix("/v1")
            return AnthropicModel(model, provider=AnthropicProvider(base_url=url, api_key=key))
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        name = model if provider in ("openai", "openai-chat", "ollama") else self.name  # such as qwen3:8b
        return OpenAIChatModel(name, provider=OpenAIProvider(base_url=self._url, api_key=key))

    async def _request(self, model: "Model", question: Question) -> Reply:
        from pydantic_ai.direct import model_request
        from pydantic_ai.messages import ModelRequest
        from pydantic_ai.models import ModelRequestParameters
        from pydantic_ai.output import OutputObjectDefinition

        parameters = ModelRequestParameters()  # the prompt states the schema, for a model that cannot be held to one
        if model.profile.get("supports_json_schema_output"):
            shape = OutputObjectDefinition(question.schema, "answers", strict=True)
            parameters = ModelRequestParameters(output_mode="native", output_object=shape)
        async with model:
            response = await model_request(
                model,
                [ModelRequest.user_text_prompt(question.prompt.encode(errors="replace").decode())],
                # A retry inside the client would be a call that the budget never saw.
                model_settings={"max_retries": 0, "request_timeout": self._seconds, "max_tokens": _MOST_OUTPUT_TOKENS},
                model_request_parameters=parameters,
                instrument=False,
            )
        usage = response.usage
        spent = Reply("", usage.total_tokens or None, None if usage.cost is None else float(usage.cost))
        if response.finish_reason in ("length", "content_filter"):
            why = "it reached its limit of output" if response.finish_reason == "length" else "it declined to answer"
            raise Failed(f"{self.name} stopped early: {why}.", spent=spent)
        return replace(spent, text=response.text or "")

    def _failure(self, error: Exception) -> Failed:
        from pydantic_ai import exceptions as known

        if isinstance(error, known.ModelRequestTimeout | known.ModelTimeoutError):
            return Failed(f"{self.name} gave no answer within {self._seconds} s (`answerer_seconds`).")
        if isinstance(error, known.ModelHTTPError):
            return Failed(
                f"{self.name} answered with HTTP {error.status_code}: {_message(error.body)}",
                lasting=error.status_code in (401, 402, 403, 404) or isinstance(error, known.ModelQuotaExceededError),
                retry_after=error.retry_after,
            )
        if isinstance(error, known.ModelConnectionError):
            return Failed(f"Cannot reach {self.name}: {error} Check the network and `answerer_url`.")
        return Failed(f"{self.name} sent a reply that is not in its API's format ({type(error).__name__}).")


def _message(body: object) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "it did not say why.")
