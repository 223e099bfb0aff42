"""The web application: what every route's call passes through."""

import inspect
import json
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar, get_type_hints

from fastapi import FastAPI, Header, Query, Request, Response
from fastapi.exceptions import RequestValidationError

from forebear import __version__
from forebear.formats import failures, records
from forebear.model import refs
from forebear.model.errors import Forbidden, ForebearError, Refused
from forebear.server import jobs, routes
from forebear.server.calls import Call, Route
from forebear.server.tokens import Tokens, Unknown
from forebear.workspace.hosted import Host

T = TypeVar("T")


@dataclass(frozen=True)
class Answer(Generic[T]):
    result: T
    notices: list[str]


def build(host: Host) -> FastAPI:
    app = FastAPI(title="Forebear", version=__version__, docs_url=None, redoc_url=None)
    for route in routes.every():
        result = get_type_hints(route.handler)["return"]
        app.add_api_route(
            route.path,
            _endpoint(host, route),
            methods=[route.method],
            name=route.handler.__name__,
            description=f"{inspect.getdoc(route.handler) or ''}\n\nIt needs the permission `{route.permission}`.",
            responses={200: {"model": Answer[result]}},  # type: ignore[valid-type]
        )
    app.add_exception_handler(ForebearError, _refusal)
    app.add_exception_handler(RequestValidationError, _refusal)
    return app


def _endpoint(host: Host, route: Route) -> Any:
    def endpoint(request: Request, idempotency_key: str | None = None, **arguments: Any) -> Response:
        token = Tokens(host.database).verify(request.headers.get("authorization", "").partition(" ")[2].strip())
        if not token.may(route.permission):
            raise Forbidden(f"That needs the permission `{route.permission}`, and this token has `{token.permission}`.")
        with host.workspace(token.workspace) as workspace:
            workspace._context.store.caller = token.caller
            call = Call(host, token, workspace, request.headers.get("forebear-session", "")[:200])
            body = _once(route, call, arguments, idempotency_key) if route.writes else _answer(route, call, arguments)
        return Response(body, media_type="application/json")

    hints, keyword = get_type_hints(route.handler), inspect.Parameter.KEYWORD_ONLY
    wanted: dict[str, Any] = {name: hints[name] for name in list(inspect.signature(route.handler).parameters)[1:]}
    if route.method == "GET" and "asked" in wanted:
        wanted["asked"] = Annotated[wanted["asked"], Query()]
    parameters = [inspect.Parameter(n, keyword, annotation=hint) for n, hint in {"request": Request, **wanted}.items()]
    key = Annotated[str | None, Header(max_length=200)]
    parameters += [inspect.Parameter("idempotency_key", keyword, annotation=key, default=None)] * route.writes
    endpoint.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return endpoint


def _answer(route: Route, call: Call, arguments: dict[str, Any]) -> bytes:
    result = route.handler(call, **arguments)
    return json.dumps(Answer(result, call.workspace._context.progress.said), default=records.to_plain).encode()


def _once(route: Route, call: Call, arguments: dict[str, Any], key: str | None) -> bytes:
    """The answer commits with the write, so a retry after any crash finds both or neither."""
    context, token = call.workspace._context, call.token
    connection, request = context.lease.connection(), refs.digest(f"{route.path} {arguments!r}")
    with context.store.lock():
        jobs.defer(call, "embed")
        if not key:
            return _answer(route, call, arguments)
        place = token.workspace, token.id, key
        query = "SELECT request, answer FROM answers WHERE (workspace, token, key) = (%s, %s, %s)"
        if earlier := connection.execute(query, place).fetchone():
            return _repeated(request, *earlier)
        answer = _answer(route, call, arguments)
        connection.execute("INSERT INTO answers VALUES (%s, %s, %s, %s, %s)", (*place, request, answer))
        return answer


def _repeated(request: str, earlier_request: str, answer: bytes | None) -> bytes:
    if request != earlier_request:
        raise Refused("That Idempotency-Key was used for another request.")
    if answer is None:
        raise Refused("That request was carried out, and a purge has since erased its answer.")
    return answer


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):  # without the input, which may be long or secret
        first = error.errors()[0]
        error = Refused(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")
    assert isinstance(error, ForebearError)
    status = 401 if isinstance(error, Unknown) else failures.status_of(error)
    return Response(json.dumps(failures.render(error)), status, media_type="application/json")
