"""The functions of research-brief.yaml."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from crew.flows import FlowError, NeedsReview, Work, digest, files_under, read_text, words_in

LARGEST_CATALOG = 10_000_000
MOST_CLAIMS = 60
TEXT_FILES = (".md", ".markdown", ".txt")
CITATION = re.compile(r"\[([^\[\]\n]+)\](?!\()")
# A sentence above a rule is no heading, whatever Markdown makes of it.
_UNDERLINED = re.compile(r"(?m)^(\w[^\n\[]{0,80})(?<!\.)\n(?:(={3,})|-{3,})$")
_TABLE_HEAD = re.compile(r"(?m)^\|.*\n\|[ :|-]+$")


def _trimmed(text: Any) -> Any:
    return (
        text.replace("\u200b", "").replace("\ufeff", "").strip() if isinstance(text, str) else text
    )


Text = Annotated[str, StringConstraints(min_length=1), BeforeValidator(_trimmed)]


class Source(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    id: Annotated[Text, StringConstraints(pattern=r"^[^\[\],\n]+$")]
    title: Text
    topics: list[Text]
    claims: Annotated[list[Text], Field(min_length=1)]


class Catalog(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    schema_version: int
    sources: list[Source]


def read_catalog(work: Work) -> dict[str, Any]:
    path, topic = Path(work["inputs"]["sources"]), set(words_in(work["inputs"]["topic"]))
    files = [f for f in files_under(path) if f == path or f.suffix.lower() in TEXT_FILES]
    if not files:
        raise FlowError(f"There is no catalog at {path}, and no Markdown or text file in it.")
    if sum(file.stat().st_size for file in files) > LARGEST_CATALOG:
        raise FlowError(f"{path}: a catalog holds at most {LARGEST_CATALOG:,} bytes.")
    is_notes = path.is_dir() or path.suffix.lower() in TEXT_FILES
    sources = list(_from_notes(path, files)) if is_notes else _from_json(path)

    def speaks_of_topic(text: str) -> bool:
        return bool(topic) and topic <= set(words_in(text))

    chosen, room = [], MOST_CLAIMS
    for source in sources:
        is_whole = any(map(speaks_of_topic, source.topics))
        if claims := [claim for claim in source.claims if is_whole or speaks_of_topic(claim)]:
            chosen.append({"id": source.id, "title": source.title, "claims": claims[:room]})
            if (room := room - len(claims)) <= 0:
                break
    return {"fingerprint": f"sha256:{digest([s.model_dump() for s in sources])}", "sources": chosen}


def _from_json(path: Path) -> list[Source]:
    try:
        given = json.loads(read_text(path), object_pairs_hook=_without_repeated_keys)
        version = given.get("schema_version", 1) if isinstance(given, dict) else 1
        if version != 1:
            raise FlowError(f"{path}: schema_version is {version!r}, and only 1 can be read.")
        sources = Catalog.model_validate(given).sources
    except ValidationError as invalid:
        raise FlowError(f"{path}: {'; '.join(map(_named, invalid.errors()[:5]))}.") from None
    except (ValueError, RecursionError) as error:
        raise FlowError(f"{path} is not valid JSON: {error}.") from None
    seen = set()
    for source in sources:
        if source.id in seen:
            raise FlowError(f"{path}: duplicate source id '{source.id}'. Give each its own.")
        seen.add(source.id)
    return sources


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if len(set(keys)) < len(keys):
        raise ValueError(f"the key '{max(keys, key=keys.count)}' is repeated")
    return dict(pairs)


def _named(error: Any) -> str:
    fault = {
        "extra_forbidden": "unknown field. Remove it",
        "missing": "missing field. Add it",
        "too_short": "it is empty. A source needs a claim",
        "string_too_short": "it is empty. Write it, or remove it",
        "string_pattern_mismatch": "an id holds no bracket, comma or line break",
        "model_type": "give a JSON object",
    }.get(error["type"], error["msg"])
    return f"{'.'.join(map(str, error['loc'])) or 'the catalog'}: {fault}"


def _from_notes(root: Path, files: list[Path]) -> Iterator[Source]:
    """Each section of a file is a source, and each of its paragraphs and list items a claim."""
    number = 0
    for file in files:
        text = re.sub(r"(?ms)\A---\n.*?^---$|^```.*?^```", "", read_text(file))
        sections: dict[tuple[str, ...], list[str]] = {}
        for headings, block in _blocks(text):
            sections.setdefault(headings, []).append(block)
        name = file.name if file == root else str(file.relative_to(root))
        for headings, claims in sections.items():
            number += 1
            title = ": ".join([name, *headings[-1:]])
            topics = [file.stem, *headings]
            yield Source(id=f"source-{number}", title=title, topics=topics, claims=claims)


def _blocks(markdown: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each paragraph and list item, on one line, with the headings that it stands under."""
    headings: dict[int, str] = {}
    text = _UNDERLINED.sub(lambda match: f"{'#' if match[2] else '##'} {match[1]}", markdown)
    text = re.sub(r"(?m)^(#{1,6} .*)$", r"\n\1\n", text)
    for block in re.split(r"\n\s*\n|^[ \t]*(?:[-*+]|\d+[.)]) ", text, flags=re.MULTILINE):
        if heading := re.fullmatch(r"(#{1,6}) +(\S.*)", block.strip()):
            level = len(heading[1])
            headings = {n: words for n, words in headings.items() if n < level} | {
                level: heading[2]
            }
        elif words_in(block):
            yield tuple(headings.values()), " ".join(block.split())


def research(work: Work) -> dict[str, Any] | None:
    sources = work["catalog"]["sources"]
    if not sources:  # No model is asked, so none can invent a claim.
        return {"claims": [], "unknowns": [f"No source covers “{work['inputs']['topic']}”."]}
    if work["inputs"]["roles"] == "model":
        return None
    said_by: dict[str, list[str]] = {}
    for source in sources:
        for claim in dict.fromkeys(source["claims"]):
            said_by.setdefault(claim, []).append(source["id"])
    is_cut = sum(len(source["claims"]) for source in sources) >= MOST_CLAIMS
    return {
        "claims": [{"text": text, "source_ids": ids} for text, ids in said_by.items()],
        "unknowns": [f"Only the first {MOST_CLAIMS} claims were read."] if is_cut else [],
    }


def unknown_sources(work: Work) -> list[str]:
    known = {source["id"] for source in work["catalog"]["sources"]}
    if known and not work.artifact["claims"]:
        return ["There are no claims, though the catalog has sources on this topic."]
    return _not_in(known, work.artifact)


def _not_in(known: set[str], found: dict[str, Any]) -> list[str]:
    used = dict.fromkeys(each for claim in found["claims"] for each in claim["source_ids"])
    return [
        f"The research names {each}, which is no source on this topic."
        for each in used
        if each not in known
    ]


def write(work: Work) -> dict[str, str] | None:
    inputs, found = work["inputs"], work["research"]
    drops = inputs["drill"] == "failure" or (inputs["drill"] == "revision" and work.attempt == 1)
    if inputs["roles"] == "model" and found["claims"] and not drops:
        return None
    lines = [f"# {' '.join(inputs['topic'].split())}", ""]
    for position, claim in enumerate(found["claims"]):
        cited = [] if drops and position == 0 else [f"[{each}]" for each in claim["source_ids"]]
        lines.append(" ".join(["-", *claim["text"].split(), *cited]))
    if found["unknowns"]:
        lines += ["", "## Unknowns", "", *(f"- {' '.join(u.split())}" for u in found["unknowns"])]
    used = {each for claim in found["claims"] for each in claim["source_ids"]}
    if sources := [source for source in work["catalog"]["sources"] if source["id"] in used]:
        named = (" ".join(f"- {source['id']}: {source['title']}".split()) for source in sources)
        lines += ["", "## Sources", "", *named]
    return {"markdown": "\n".join(lines) + "\n"}


def review(work: Work) -> dict[str, Any]:
    """Checks that claims are cited, not that they are true."""
    known = {source["id"] for source in work["catalog"]["sources"]}
    found, markdown = work["research"], work["draft"]["markdown"]
    reasons = _not_in(known, found) if found["claims"] else ["No source covers the topic."]
    # Brackets that a source itself wrote, such as [1], are not citations.
    texts = [text for s in work["catalog"]["sources"] for text in (s["title"], *s["claims"])]
    quoted = " ".join(" ".join([*texts, *found["unknowns"]]).split())
    with_rows_as_items = re.sub(r"(?m)^\|", "- ", _TABLE_HEAD.sub("", markdown))
    blocks, cited = list(_blocks(with_rows_as_items)), set()
    titles = [words_in(source["title"]) for source in work["catalog"]["sources"]]
    closing = len(list(takewhile(_is_closing, reversed(blocks))))
    for position, (headings, block) in enumerate(blocks):
        marks = [m for m in CITATION.findall(block) if m in known or f"[{m}]" not in quoted]
        here = {each.strip() for mark in marks for each in mark.split(",")}
        reasons += [
            f"The draft cites [{each}], which is no source." for each in sorted(here - known)
        ]
        if closing < len(blocks) <= position + closing and (
            words_in(headings[-1]) == ["unknowns"]
            or any(each in block for each in known)
            or words_in(block) in titles
        ):
            continue
        if not here:
            reasons.append(f"Missing citation: “{block[:200]}” names no source.")
        cited |= here
    for each in dict.fromkeys(each for claim in found["claims"] for each in claim["source_ids"]):
        if each not in cited:
            reasons.append(f"Missing citation: the research uses [{each}], and the draft does not.")
    unique = list(dict.fromkeys(reasons))
    return {
        "passed": not unique,
        "reasons": unique,
        "draft_fingerprint": f"sha256:{digest(markdown)}",
    }


def _is_closing(block: tuple[tuple[str, ...], str]) -> bool:
    return any(words_in(heading) in (["unknowns"], ["sources"]) for heading in block[0][-1:])


def route(work: Work) -> list[str]:
    if not work["research"]["claims"]:
        raise NeedsReview(
            "No source has every word of the topic. Another attempt reads the same frozen catalog, "
            "so start a new run, with fewer words or more sources."
        )
    return list(work.artifact["reasons"])
