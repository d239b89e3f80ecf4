"""A CalDAV server (RFC 4791), and finding its calendars from any of its addresses (RFC 6764)."""

import re
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

import httpx

from crew.base.errors import ToolError
from crew.config.accounts import CalendarAccount
from crew.documents.events import LARGEST
from crew.office import logins
from crew.text import t

MOST_REDIRECTS = 6
_NAMES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMES.items())
_ABOUT = f"""<d:propfind {_DECLARED}><d:prop><d:resourcetype/><d:displayname/>
<d:current-user-principal/><d:current-user-privilege-set/><c:calendar-home-set/>
<c:supported-calendar-component-set/></d:prop></d:propfind>"""
_BETWEEN = f"""<c:calendar-query {_DECLARED}><d:prop><d:getetag/><c:calendar-data/></d:prop>
<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">
<c:time-range start="{{:%Y%m%dT%H%M%SZ}}" end="{{:%Y%m%dT%H%M%SZ}}"/>
</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"""


class Collection(NamedTuple):
    name: str
    url: str
    is_writable: bool


class Stored(NamedTuple):
    """An event with all of its series, or a whole feed, which has no url."""

    url: str
    version: str
    data: bytes


class Answer(NamedTuple):
    url: httpx.URL
    status: int
    version: str
    data: bytes


class ChangedElsewhere(ToolError):
    def __init__(self) -> None:
        super().__init__(
            "Nothing was changed: the event was changed elsewhere since you listed it. "
            "List it again."
        )


class Forbidden(ToolError):
    pass


class _NoSuchPath(ToolError):
    def __init__(self) -> None:
        super().__init__("That calendar is gone from its server.")


class Server:
    def __init__(self, account: CalendarAccount, client: httpx.Client, secret: str) -> None:
        self._account, self._client, self._secret = account, client, secret
        self._auth: httpx.Auth = httpx.BasicAuth(account.user or "", secret)

    def collections(self) -> list[Collection]:
        """The one at its address, or else all of the user's."""
        try:
            return self._search_from(httpx.URL(self._account.url))
        except _NoSuchPath:
            return []

    def _search_from(self, start: httpx.URL) -> list[Collection]:
        for url in (start, start.join("/.well-known/caldav")):
            for _ in ("address", "principal", "home", "calendars"):
                listed = list(self._responses("PROPFIND", url, _ABOUT))
                if found := [each for url, about in listed if (each := _collection(url, about))]:
                    return found
                leads = (
                    at.join(lead.strip())
                    for name in ("c:calendar-home-set", "d:current-user-principal")
                    for at, about in listed[:1]
                    if (lead := about.findtext(f".//{name}/d:href", "", _NAMES))
                )
                if (following := next(leads, url)) == url:
                    break
                url = following
        return []

    def between(self, collection: Collection, start: datetime, end: datetime) -> list[Stored]:
        asked = _BETWEEN.format(start.astimezone(UTC), end.astimezone(UTC))
        return [
            Stored(str(url), about.findtext(".//d:getetag", "", _NAMES), text.encode())
            for url, about in self._responses("REPORT", httpx.URL(collection.url), asked)
            if (text := about.findtext(".//c:calendar-data", "", _NAMES))
        ]

    def get(self, url: str) -> Stored | None:
        answer = self._request("GET", httpx.URL(url))
        return (
            None
            if answer.status in (404, 410)
            else Stored(url, _successful(answer).version, answer.data)
        )

    def add(self, url: str, data: bytes) -> None:
        """If something is there already, an earlier attempt has put it there."""
        if (answer := self._put(url, data, {"If-None-Match": "*"})).status != 412:
            _successful(answer)
        elif self.get(url) is None:
            raise ToolError("The server refused the event (412), so nothing was added.")

    def replace(self, old: Stored, data: bytes) -> None:
        _successful(self._put(old.url, data, _if_still(old)))

    def delete(self, old: Stored) -> None:
        _successful(self._request("DELETE", httpx.URL(old.url), headers=_if_still(old)))

    def _put(self, url: str, data: bytes, condition: dict[str, str]) -> Answer:
        return self._request(
            "PUT",
            httpx.URL(url),
            data,
            {"Content-Type": "text/calendar; charset=utf-8"} | condition,
        )

    def _responses(
        self, method: str, url: httpx.URL, body: str
    ) -> Iterator[tuple[httpx.URL, Element]]:
        headers = {"Depth": "1", "Content-Type": "application/xml; charset=utf-8"}
        answer = self._request(method, url, body.encode(), headers)
        if answer.status == 404 and url == httpx.URL(self._account.url) and url.path.strip("/"):
            raise _NoSuchPath  # A search from the root would find calendars that were not meant.
        if method == "PROPFIND" and answer.status != 207:
            return  # It is no part of a DAV server, and the search goes on elsewhere.
        try:
            responses = fromstring(_successful(answer).data).findall("d:response", _NAMES)
        except ParseError as error:
            raise logins.AccountFault(
                t(
                    "{server} gave an answer that cannot be read ({why}).",
                    server=url.host,
                    why=error,
                )
            ) from None
        yield from (
            (answer.url.join(each.findtext("d:href", "", _NAMES).strip()), each)
            for each in responses
        )

    def _request(
        self, method: str, url: httpx.URL, body: bytes = b"", headers: dict[str, str] | None = None
    ) -> Answer:
        """It follows redirects itself, since httpx would change the method and drop the login."""
        for _ in range(MOST_REDIRECTS):
            if self._secret and url.scheme != "https":
                logins.require_loopback(url.host)
            try:
                request = self._client.build_request(method, url, content=body, headers=headers)
                response, data = self._send(request)
            except httpx.HTTPError as error:
                raise logins.fault_for(url.netloc.decode(), error) from None
            if response.has_redirect_location:
                url = url.join(response.headers["Location"])
            elif response.status_code != 401:
                if response.status_code in (408, 429, 500, 502, 503, 504):
                    raise logins.no_answer(url.host, response.status_code)
                return Answer(url, response.status_code, response.headers.get("ETag", ""), data)
            elif (
                self._secret
                and isinstance(self._auth, httpx.BasicAuth)
                and response.headers.get("WWW-Authenticate", "").lower().startswith("digest")
            ):
                self._auth = httpx.DigestAuth(self._account.user or "", self._secret)
            elif self._account.user:
                raise logins.Refused(url.host, self._account.user, 401)
            else:
                words = t("{server} wants a login. Give a user and a password.", server=url.host)
                raise logins.AccountFault(words)
        raise logins.AccountFault(t("{server} redirects too often.", server=url.host))

    def _send(self, request: httpx.Request) -> tuple[httpx.Response, bytes]:
        may_log_in = self._secret and _is_kin(request.url.host, httpx.URL(self._account.url).host)
        has_token = self._account.auth == "xoauth2"
        if may_log_in and has_token:
            request.headers["Authorization"] = f"Bearer {self._secret}"
        auth = self._auth if may_log_in and not has_token else None
        with closing(self._client.send(request, auth=auth, stream=True)) as response:
            data = bytearray()
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > LARGEST:
                    raise ToolError(
                        f"The calendar sent over {LARGEST:,} bytes. Ask for fewer days."
                    )
            return response, bytes(data)


def _is_kin(host: str, own: str) -> bool:
    """A provider may lead on to a sister host, as iCloud does. No other gets the login."""
    parent = own.partition(".")[2]
    is_one_firms = "." in parent and not re.fullmatch(r"\w{2,3}\.\w\w|[\d.]+", parent)  # Not co.uk.
    return f".{host}".endswith(f".{parent if is_one_firms else own}")


def _collection(url: httpx.URL, about: Element) -> Collection | None:
    kinds = [
        each.get("name")
        for each in about.findall(".//c:supported-calendar-component-set/c:comp", _NAMES)
    ]
    if about.find(".//d:resourcetype/c:calendar", _NAMES) is None or (
        kinds and "VEVENT" not in kinds
    ):
        return None
    rights = {each.tag.removeprefix("{DAV:}") for each in about.findall(".//d:privilege/*", _NAMES)}
    name = about.findtext(".//d:displayname", "", _NAMES) or url.path.rstrip("/").rpartition("/")[2]
    return Collection(
        name.rpartition("/")[2] if url.path.strip("/") == name else name,
        f"{str(url).rstrip('/')}/",
        not rights or bool(rights & {"all", "write", "bind"}),
    )


def _if_still(old: Stored) -> dict[str, str]:
    return {"If-Match": old.version} if old.version else {}


def _successful(answer: Answer) -> Answer:
    """An address may hold a secret, so only its host is named."""
    if answer.status == 412:
        raise ChangedElsewhere
    if answer.status == 403:
        raise Forbidden(
            t(
                "{server} does not allow that (403). The calendar may be read-only.",
                server=answer.url.host,
            )
        )
    if answer.status >= 300:
        raise ToolError(
            t("{server} refused that ({status}).", server=answer.url.host, status=answer.status)
        )
    return answer
