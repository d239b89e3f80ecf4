"""Web search. An outage is an error, and no results is an answer."""

import html
import re
from contextlib import suppress
from typing import Any, NamedTuple

import httpx

from crew.base import secrets
from crew.base.errors import ToolError
from crew.config.schema import WebSearch
from crew.models.routes import LOOPBACK
from crew.text import excerpt

RESULTS = 8
SECONDS = 20
_KEY_NAMES = {"brave": "BRAVE_API_KEY", "tavily": "TAVILY_API_KEY"}
# ddgs asks these too, and they still answer when every search engine has blocked it.
_ENCYCLOPEDIAS = ("wikipedia", "grokipedia")
_ENCYCLOPEDIA = re.compile(rf"https?://([^/]*\.)?({'|'.join(_ENCYCLOPEDIAS)})\.")


class Found(NamedTuple):
    title: str
    url: str
    text: str


class Outage(ToolError):
    def __init__(self, provider: str, cause: object) -> None:
        super().__init__(
            f"The search service ({provider}) is unavailable: {cause}. "
            "That says nothing about whether there are results."
        )


def provider_in(settings: WebSearch) -> str:
    keyed = (name for name, key in _KEY_NAMES.items() if secrets.variable(key))
    return settings.provider or next(keyed, "keyless")


def search(query: str, settings: WebSearch) -> list[Found]:
    provider = provider_in(settings)
    engine = {"brave": _brave, "tavily": _tavily, "searxng": _searxng}.get(provider, _keyless)
    try:
        return engine(query, settings)[:RESULTS]
    except httpx.HTTPStatusError as error:
        code = error.response.status_code
        fix = "allow json in its search.formats" if provider == "searxng" else "check its key"
        hint = f"; the owner should {fix}" if code in (401, 403, 422) else ""
        said = excerpt(secrets.redact(error.response.text), 300)
        body = f" ({said})" if said else ""
        raise Outage(provider, f"it answered {code}{body}{hint}") from None
    except httpx.HTTPError as error:
        raise Outage(provider, error) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Outage(provider, "its answer is not a list of results") from None


def _brave(query: str, settings: WebSearch) -> list[Found]:
    url = f"{settings.url or 'https://api.search.brave.com'}/res/v1/web/search"
    headers = {"X-Subscription-Token": _key("brave", settings), "Accept": "application/json"}
    answer = _json("GET", url, params={"q": query, "count": RESULTS}, headers=headers)
    return _listed(answer.get("web", {}).get("results", []), "url", "description")


def _tavily(query: str, settings: WebSearch) -> list[Found]:
    url = f"{settings.url or 'https://api.tavily.com'}/search"
    headers = {"Authorization": f"Bearer {_key('tavily', settings)}"}
    answer = _json("POST", url, json={"query": query, "max_results": RESULTS}, headers=headers)
    return _listed(answer["results"], "url", "content")


def _searxng(query: str, settings: WebSearch) -> list[Found]:
    url = f"{str(settings.url).removesuffix('/search')}/search"
    answer = _json("GET", url, params={"q": query, "format": "json"})
    if not answer["results"] and (silent := answer.get("unresponsive_engines")):
        raise Outage("searxng", f"some of its engines did not answer ({str(silent)[:200]})")
    return _listed(answer["results"], "url", "content")


def _keyless(query: str, settings: WebSearch) -> list[Found]:
    from ddgs import DDGS
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException

    found = []
    with suppress(DDGSException):
        found = _listed(DDGS(timeout=8).text(query, max_results=RESULTS), "href", "body")
    if not all(_ENCYCLOPEDIA.match(each.url) for each in found):
        return found
    # It reports being blocked as no results, so a query that cannot fail tells the two apart.
    engines = ",".join(name for name in ENGINES["text"] if name not in _ENCYCLOPEDIAS)
    try:
        DDGS(timeout=8).text("weather", max_results=RESULTS, backend=engines)
    except DDGSException as error:
        fault = (
            "" if "no results" in str(error).lower() else f" or out of reach ({str(error)[:200]})"
        )
        only = "".join(f"; only an encyclopedia answered, with {each.url}" for each in found)
        fix = "The owner can set another provider in web_search"
        raise Outage("keyless", f"every search engine is blocked{fault}{only}. {fix}") from None
    return found


def _key(provider: str, settings: WebSearch) -> str:
    name = settings.api_key_env or _KEY_NAMES[provider]
    if not (key := secrets.key(name)):
        raise Outage(provider, f"the owner has not put {name} in the env file")
    return key


def _json(method: str, url: str, **options: Any) -> Any:
    use_proxy = httpx.URL(url).host not in LOOPBACK
    response = httpx.request(method, url, timeout=SECONDS, trust_env=use_proxy, **options)
    return response.raise_for_status().json()


def _listed(results: list[dict[str, Any]], url_key: str, text_key: str) -> list[Found]:
    def plain(value: object) -> str:
        return " ".join(html.unescape(re.sub(r"</?strong>", "", str(value or ""))).split())[:500]

    return [Found(plain(r.get("title")), str(r[url_key]), plain(r.get(text_key))) for r in results]
