"""A request to an API that the owner has named. Its key goes to its own address and no other."""

import re
import time
from typing import Any
from urllib.parse import unquote

import httpx

from crew.base import secrets
from crew.base.errors import ConfigError, CutOff, ToolError
from crew.config.schema import Api
from crew.text import excerpt, t

READING = ("GET", "HEAD", "OPTIONS")
LARGEST_ANSWER = 5_000_000
MOST_REDIRECTS = 5


def filled(api: Api) -> tuple[httpx.URL, dict[str, str], dict[str, str]]:
    """Its address, headers and params, with their secrets. Raises ConfigError."""
    headers, params = (
        {name: secrets.with_variables(value).strip() for name, value in each.items()}
        for each in (api.headers, api.params)
    )
    secrets.remember_keys(headers | params)
    if not all(
        f"{name}{value}".isascii() and value.isprintable() for name, value in headers.items()
    ):
        raise ConfigError(t("A header holds a line break, or a character that is not ASCII."))
    try:
        base = httpx.URL(f"{secrets.with_variables(api.base_url).rstrip('/')}/")
    except httpx.InvalidURL:
        base = httpx.URL()
    if base.scheme not in ("http", "https") or not base.host:
        raise ConfigError(t("Its base_url must be an address such as https://example.org/api."))
    return base, headers, params


def url_in(base: httpx.URL, path: str) -> httpx.URL:
    if re.match(r"(?i)//|[a-z][a-z0-9+.-]*://", path) or not path.isprintable():
        raise ToolError("Give a path below the API's own address, such as /items?limit=5.")
    try:
        url = httpx.URL(f"{base}{path.lstrip('/')}")
    except httpx.InvalidURL as error:
        raise ToolError(f"That is no valid path: {error}.") from None
    if _climbs(path.partition("?")[0]) or not _is_below(base, url):
        raise ToolError("A path cannot lead out of the API's own address.")
    return url


def call(api: Api, method: str, path: str, json: Any) -> tuple[int, str]:
    """The status and the text of the answer. A redirect is followed only within the API."""
    base, headers, params = filled(api)
    url, end = url_in(base, path), time.monotonic() + api.timeout_seconds
    with httpx.Client(headers=headers, timeout=api.timeout_seconds, trust_env=False) as client:
        for _ in range(MOST_REDIRECTS):
            keyed = url.copy_merge_params(params) if params else url
            response, text = _send(client, client.build_request(method, keyed, json=json), end)
            if not response.has_redirect_location:
                return response.status_code, text
            url = url.join(response.headers["Location"])
            if method not in READING and response.status_code == 303:  # It has been done.
                return 303, f"It is done. See {excerpt(response.headers['Location'], 500)}"
            if method not in READING or not _is_below(base, url):
                raise ToolError(
                    f"It answered {response.status_code}, a redirect to "
                    f"{excerpt(str(url.copy_with(query=None)), 200)}, which was not followed."
                )
    raise ToolError("It redirects too often.")


def _send(client: httpx.Client, request: httpx.Request, end: float) -> tuple[httpx.Response, str]:
    try:
        response, data = client.send(request, stream=True), bytearray()
        for chunk in response.iter_bytes():
            data += chunk
            if len(data) > LARGEST_ANSWER:
                raise ToolError(
                    f"It answered {response.status_code}, with over {LARGEST_ANSWER:,} bytes."
                )
            if time.monotonic() > end:
                raise httpx.ReadTimeout("It took too long.")
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise ToolError(f"It cannot be reached, so nothing was sent: {error}.") from None
    except httpx.HTTPError as error:
        raise CutOff(f"No whole answer came ({type(error).__name__})") from None
    return response, data.decode(response.encoding or "utf-8", "replace")


def _is_below(base: httpx.URL, url: httpx.URL) -> bool:
    is_same_host = (url.scheme, url.netloc, url.userinfo) == (
        base.scheme,
        base.netloc,
        base.userinfo,
    )
    return is_same_host and f"{url.path}/".startswith(base.path) and not _climbs(url.path)


def _climbs(path: str) -> bool:
    """As any server might read it."""
    return ".." in re.split(r"[/\\;#]", unquote(unquote(path)))
