"""JSON over HTTP with a token: what may be sent again, and what must never be shown."""

import json
import re
import time
from collections.abc import Callable
from email.message import Message
from http.client import HTTPException
from ipaddress import ip_address
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from msgspec import Struct

from analyzer import __version__
from analyzer.records.errors import TriageError
from analyzer.records.masking import MASK

WAITS = (1, 2, 4, 8)  # seconds, between attempts
_RATE_WAITS = (2, 5, 15, 30, 60)  # GitCode allows 50 requests a minute; it need not say when that minute ends
_LONGEST_WAIT = 120
_SHORTEST_TOKEN = 12  # anything shorter could be an ordinary word
_LONGEST_REPLY = 64 << 20
_HINTS = {
    401: "the token is wrong or has expired",
    403: "the token may not do this in this repository",
    404: "there is no such repository or issue, or the token may not see it",
}


class RefusedError(TriageError):
    """The service objects to this one request, and did nothing."""


class UncertainError(TriageError):
    """The request may or may not have taken effect."""

    def __init__(self, message: str, *, may_still_run: bool) -> None:
        super().__init__(message)
        self.may_still_run = may_still_run


class Reply(Struct):
    value: Any
    pages: int | None  # of a list, where the service says


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would take the token along."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def _number(headers: Message, name: str) -> int | None:
    value = str(headers.get(name, ""))
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Connection:
    def __init__(self, url: str, token: str, timeout: float, notify: Callable[[str], None]) -> None:
        try:
            address = urlsplit(url)
            is_local, _ = _is_loopback(address.hostname or ""), address.port
        except ValueError:
            raise TriageError("the API's address is not a URL") from None
        if not address.hostname or not (address.scheme == "https" or (address.scheme == "http" and is_local)):
            raise TriageError("the API's address must start with https://, or the token would travel unencrypted")
        if address.username or address.query or address.fragment or not re.fullmatch(r"[!-~]+", url):
            raise TriageError("the API's address takes no credentials, query, spaces or unescaped characters")
        if not re.fullmatch(r"[!-~]+", token):
            raise TriageError("the token holds a space or a character that no token has")
        self._url, self._token, self._timeout, self._notify = url.rstrip("/"), token, timeout, notify
        self._opener = build_opener(_NoRedirects, *([ProxyHandler({})] if is_local else []))

    def get(self, path: str, **query: object) -> Reply:
        for wait in WAITS:
            try:
                return self.send("GET", f"{path}?{urlencode(query)}")
            except UncertainError:
                time.sleep(wait)
        return self.send("GET", f"{path}?{urlencode(query)}")

    def send(self, method: str, path: str, content: dict[str, str] | None = None) -> Reply:
        """Sent again only after the rate limit, when it certainly did nothing."""
        request = Request(self._url + path, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        request.add_header("Accept", "application/json")
        request.add_header("User-Agent", f"cann-triage/{__version__}")
        if content:
            request.add_header("Content-Type", "application/json")
            if len(self._token) >= _SHORTEST_TOKEN:  # a log may have printed it under a name that says nothing
                content = {key: self._masked(text) for key, text in content.items()}
            request.data = json.dumps(content).encode()
        what = f"{method} {path.partition('?')[0]}"
        for usual_wait in _RATE_WAITS:
            status, headers, body = self._exchange(request, what)
            if status != 429:
                return Reply(self._result(status, body, what), _number(headers, "total_page"))
            wait = _number(headers, "Retry-After") or usual_wait
            if wait > _LONGEST_WAIT:
                break
            self._notify(f"the service's rate limit is reached; waiting {wait} s")
            time.sleep(wait)
        raise TriageError(f"{what}: 429, the service's rate limit is reached; run it again later")

    def _exchange(self, request: Request, what: str) -> tuple[int, Message, str]:
        try:
            try:
                reply = self._opener.open(request, timeout=self._timeout)
            except HTTPError as error:
                reply = error
            with reply:
                body = reply.read(_LONGEST_REPLY).decode(errors="replace")
                return reply.status, reply.headers, body
        except (OSError, HTTPException) as error:
            was_sent = not isinstance(error, URLError)  # urllib wraps what fails before the request is out
            reason = self._masked(str(getattr(error, "reason", error)))
            raise UncertainError(f"{what}: no reply ({reason:.200})", may_still_run=was_sent) from None

    def _result(self, status: int, body: str, what: str) -> Any:
        try:
            value = json.loads(body)
        except (ValueError, RecursionError):
            value = None
        if 200 <= status < 300:
            if value is None and body:
                raise UncertainError(f"{what}: the reply is not JSON; is this the API's address?", may_still_run=True)
            return value
        if 300 <= status < 400:
            raise TriageError(f"{what}: {status}, a redirect, which is not followed; has the repository moved?")
        said = (value.get("error_message") or value.get("message")) if isinstance(value, dict) else None
        message = ", ".join(
            filter(None, [f"{what}: {status}", self._masked(str(said or ""))[:200], _HINTS.get(status)])
        )
        if status >= 500:
            raise UncertainError(message, may_still_run=status in (502, 504))  # a gateway gave up, not the service
        # A locked or deleted issue is one issue's trouble; a repository that takes none is every ticket's.
        is_fatal = status == 401 or (status in (403, 404) and what.endswith("/issues"))
        raise (TriageError if is_fatal else RefusedError)(message)

    def _masked(self, text: str) -> str:
        return text.replace(self._token, MASK)
