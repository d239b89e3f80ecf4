"""Web search. An outage is an error, and no results is an answer."""

import html
import re
from typing import Any, NamedTuple

import httpx

from crew.base import secrets
from crew.base.errors import ToolError
from crew.config.schema import WebSearch
from crew.models.routes import LOOPBACK

RESULTS = 8
SECONDS = 20
_KEY_NAMES = {"brave": "BRAVE_API_KEY", "tavily": "TAVILY_API_KEY"}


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
        raise Outage(provider, f"it answered {code}{hint}") from None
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
    from ddgs.exceptions import DDGSException

    # It reports being blocked as no results, so a query that cannot fail tells the two apart.
    for words in (query, "weather"):
        try:
            results = DDGS(timeout=8).text(words, max_results=RESULTS)
            return _listed(results, "href", "body") if words == query else []
        except DDGSException as error:
            cause = str(error)[:200]
    raise Outage("keyless", f"no engine answers ({cause}). The owner can set web_search")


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
