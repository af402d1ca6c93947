"""Makes routes of plain functions of a visit: pages, which only read, and actions."""

from collections.abc import Callable, Mapping
from contextlib import closing
from enum import StrEnum, auto
from typing import Any, NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

import cofio
from cofio._endpoint import Endpoint
from cofio_tray.console import preferences
from cofio_tray.console.rendering import render
from cofio_tray.console.visit import Visit

Values = Mapping[str, Any]
Routes = list[BaseRoute]

_STATUSES = {cofio.InvalidInput: 400, cofio.NotFound: 404, cofio.Conflict: 409}


class Refresh(StrEnum):
    """When an open page is fetched again."""

    ON_CHANGE = auto()
    #: What it shows can change with no event.
    OFTEN = auto()
    #: It is slow, so its frame comes first. Then it holds still, to be reviewed.
    ONCE = auto()


class Done(NamedTuple):
    notice: str
    #: Where to go next. None stays on the page.
    url: str | None = None


def page(
    place: str,
    template: str,
    build: Callable[[Visit], Values],
    refresh: Refresh = Refresh.ON_CHANGE,
) -> Route:
    def show(visit: Visit) -> Response:
        if visit.whose["user"] is None:
            return RedirectResponse(visit.here(**_used_last(visit)), 303)
        # First, so that a change while the page is built moves the pulse on.
        frame = _frame(visit) | {"stats": visit.stats, "refresh": refresh}
        if not visit.refreshing:
            preferences.keep(**visit.whose)
        return _html(visit, template, frame | dict(build(visit)))

    return reading(place, show)


def reading(place: str, answer: Callable[[Visit], Response]) -> Route:
    def endpoint(request: Request) -> Response:
        with closing(Visit(request)) as visit:
            try:
                return answer(visit)
            except cofio.CofioError as error:
                return _failure(visit, error)

    return Route(f"/{place}", endpoint)


def action(place: str, act: Callable[[Visit], Done]) -> Route:
    """A page's script sends the form, so that a refusal leaves what was typed where it is."""

    def carry_out(visit: Visit) -> Response:
        with closing(visit):
            try:
                return JSONResponse(act(visit)._asdict())
            except cofio.CofioError as error:
                return JSONResponse({"notice": str(error)}, _STATUSES.get(type(error), 503))

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(carry_out, Visit(request, await request.json()))

    return Route(f"/{place}", endpoint, methods=["POST"])


def pulse_of(status: cofio.DaemonStatus) -> str:
    """It differs after anything that a page may have to show."""
    work = status.pending_embeddings, status.pending_files, status.pending_jobs
    states = status.switches, status.encoder.state, *status.warnings
    return str(hash((status.started_at, status.revision, *work, *states)))


def _used_last(visit: Visit) -> dict[str, str | None]:
    last = preferences.load()
    counts = {user.user_id: user.memories for user in visit.memory.admin.users()}
    if last.user in counts:
        whose = {"user": last.user, "project": last.project, "namespace": last.namespace}
    else:
        whose = {"user": max(counts, key=counts.__getitem__, default="default")}
    return whose | {name: value for name, value in visit.whose.items() if value}


def _frame(visit: Visit) -> dict[str, Any]:
    return {"status": visit.status, "pulse": pulse_of(visit.status)}


def _failure(visit: Visit, error: cofio.CofioError) -> Response:
    values = {"status": None, "pulse": "", "stats": None, "refresh": Refresh.ON_CHANGE}
    # Another machine's cannot be started from here, and the address or certificate may be at fault.
    stopped = error.reason == "NO_DAEMON" and not Endpoint.find().remote
    if not stopped and "status" in vars(visit):
        values |= _frame(visit)
    response = _html(visit, "stopped.html" if stopped else "failed.html", values | {"error": error})
    response.status_code = _STATUSES.get(type(error), 503)
    return response


def _html(visit: Visit, template: str, values: Values) -> Response:
    theme = preferences.load().theme
    return HTMLResponse(render(template, visit=visit, template=template, theme=theme, **values))
