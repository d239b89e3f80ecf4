"""The functions of research-brief.yaml."""

import json
import mimetypes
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

from crew.flows import (
    FlowError,
    NeedsOtherInputs,
    Topic,
    Work,
    digest,
    files_under,
    outline,
    read_text,
    words_in,
)
from crew.text import t

LARGEST_CATALOG = 10_000_000
MOST_CLAIMS = 60
TEXT_FILES = (".md", ".markdown", ".txt")
CITATION = re.compile(r"\[([^\[\]\n]+)\](?!\()")
_SUB_ITEM = re.compile(r"\n( *)- ")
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
    path, topic = Path(work["inputs"]["sources"]), Topic(work["inputs"]["topic"])
    found = files_under(path)
    files = [f for f in found if f == path or f.suffix.lower() in TEXT_FILES]
    unread = [str(f.relative_to(path)) for f in found if f not in files and not _is_picture(f)]
    if not files:
        raise FlowError(
            t("There is no catalog at {path}, and no Markdown or text file in it.", path=path)
        )
    if sum(file.stat().st_size for file in files) > LARGEST_CATALOG:
        raise FlowError(
            t("{path}: a catalog holds at most {n} bytes.", path=path, n=f"{LARGEST_CATALOG:,}")
        )
    sources = list(_from_notes(path, files)) if _is_notes(path) else _from_json(path)
    chosen, room = [], MOST_CLAIMS
    for source in sources:
        is_whole = any(map(topic.is_in, source.topics))
        on_topic = (claim if is_whole else _on_topic(claim, topic) for claim in source.claims)
        if claims := list(filter(None, on_topic)):
            chosen.append({"id": source.id, "title": source.title, "claims": claims[:room]})
            if (room := room - len(claims)) <= 0:
                break
    fingerprint = f"sha256:{digest([s.model_dump() for s in sources])}"
    return {"fingerprint": fingerprint, "sources": chosen, "unread": unread}


def _is_notes(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in TEXT_FILES


def _is_picture(file: Path) -> bool:
    return (mimetypes.guess_type(file.name)[0] or "").startswith("image/")


def _from_json(path: Path) -> list[Source]:
    try:
        given = json.loads(read_text(path), object_pairs_hook=_without_repeated_keys)
        version = given.get("schema_version", 1) if isinstance(given, dict) else 1
        if version != 1:
            raise FlowError(
                t(
                    "{path}: schema_version is {version}, and only 1 can be read.",
                    path=path,
                    version=f"{version!r}",
                )
            )
        sources = Catalog.model_validate(given).sources
    except ValidationError as invalid:
        raise FlowError(f"{path}: {'; '.join(map(_named, invalid.errors()[:5]))}.") from None
    except (ValueError, RecursionError) as error:
        raise FlowError(
            t(
                "{path} is not valid JSON: {error}. Notes end in .md or .txt.",
                path=path,
                error=error,
            )
        ) from None
    seen = set()
    for source in sources:
        if source.id in seen:
            raise FlowError(
                t(
                    "{path}: duplicate source id '{source}'. Give each its own.",
                    path=path,
                    source=source.id,
                )
            )
        seen.add(source.id)
    return sources


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if len(set(keys)) < len(keys):
        raise ValueError(t("the key '{key}' is repeated", key=max(keys, key=keys.count)))
    return dict(pairs)


def _named(error: Any) -> str:
    fault = {
        "extra_forbidden": t("unknown field. Remove it"),
        "missing": t("missing field. Add it"),
        "too_short": t("it is empty. A source needs a claim"),
        "string_too_short": t("it is empty. Write it, or remove it"),
        "string_pattern_mismatch": t("an id holds no bracket, comma or line break"),
        "model_type": t("give a JSON object"),
    }.get(error["type"], error["msg"])
    return f"{'.'.join(map(str, error['loc'])) or t('the catalog')}: {fault}"


def _from_notes(root: Path, files: list[Path]) -> Iterator[Source]:
    """Each section of a file is a source, and each of its paragraphs and list items a claim.

    A claim takes along what stands under it, since "salt" alone is not "Do not add: salt".
    """
    number = 0
    for file in files:
        text = re.sub(r"(?ms)\A---\n.*?^---$|^```.*?^```", "", read_text(file))
        sections: dict[tuple[str, ...], list[list[str]]] = {}
        for point in outline(text):
            section = sections.setdefault(point.headings, [])
            if point.depth:
                section[-1].append(f"{'  ' * (point.depth - 1)}- {point.text}")
            else:
                section.append([point.text])
        name = file.name if file == root else str(file.relative_to(root))
        for headings, section in sections.items():
            number, claims = number + 1, ["\n".join(lines) for lines in section]
            title = ": ".join([name, *headings[-1:]])
            topics = [file.stem, *headings]
            yield Source(id=f"source-{number}", title=title, topics=topics, claims=claims)


def _on_topic(claim: str, topic: Topic) -> str:
    """Of a claim with sub-items, those on the topic, each with all that is above and under it."""
    if not topic.is_in(claim):
        return ""
    lines = claim.split("\n")
    kept: set[int] = set()
    above: dict[int, int] = {}  # By indent, the lines that the present one stands under.
    for number, line in enumerate(lines):
        indent = len(line) - len(line.lstrip()) if number else -1
        above = {n: each for n, each in above.items() if n < indent} | {indent: number}
        if topic.is_in(" ".join(lines[each] for each in above.values())):
            kept |= set(above.values())
    return "\n".join(lines[number] for number in sorted(kept)) or claim


def research(work: Work) -> dict[str, Any] | None:
    sources = work["catalog"]["sources"]
    unread = ", ".join(work["catalog"]["unread"][:20])
    unknowns = (
        [t("Only Markdown and text files were read, and so not: {unread}.", unread=unread)]
        if unread
        else []
    )
    if not sources:  # No model is asked, so none can invent a claim.
        uncovered = t("No source covers “{topic}”.", topic=work["inputs"]["topic"])
        return {"claims": [], "unknowns": [uncovered, *unknowns]}
    if work["inputs"]["roles"] == "model":
        return None
    # In notes, the same words under "Add" and under "Avoid" are two claims.
    is_notes = _is_notes(Path(work["inputs"]["sources"]))
    said_by: dict[tuple[str, str], list[str]] = {}
    for source in sources:
        for claim in dict.fromkeys(source["claims"]):
            said_by.setdefault((claim, source["id"] if is_notes else ""), []).append(source["id"])
    if sum(len(source["claims"]) for source in sources) >= MOST_CLAIMS:
        unknowns.append(t("Only the first {n} claims were read.", n=MOST_CLAIMS))
    claims = [{"text": text, "source_ids": ids} for (text, _), ids in said_by.items()]
    return {"claims": claims, "unknowns": unknowns}


def unknown_sources(work: Work) -> list[str]:
    known = {source["id"] for source in work["catalog"]["sources"]}
    if known and not work.artifact["claims"]:
        return [t("There are no claims, though the catalog has sources on this topic.")]
    return _not_in(known, work.artifact)


def _not_in(known: set[str], found: dict[str, Any]) -> list[str]:
    used = dict.fromkeys(each for claim in found["claims"] for each in claim["source_ids"])
    return [
        t("The research names {id}, which is no source on this topic.", id=each)
        for each in used
        if each not in known
    ]


def write(work: Work) -> dict[str, str] | None:
    inputs, found = work["inputs"], work["research"]
    drops = inputs["drill"] == "failure" or (inputs["drill"] == "revision" and work.attempt == 1)
    if inputs["roles"] == "model" and found["claims"] and not drops:
        return None
    lines = [f"# {' '.join(inputs['topic'].split())}"]
    titles = {source["id"]: source["title"] for source in work["catalog"]["sources"]}
    is_notes, last_title = _is_notes(Path(inputs["sources"])), None
    for position, claim in enumerate(found["claims"]):
        # A note's heading is part of what its items mean.
        title = " ".join(titles[claim["source_ids"][0]].split()) if is_notes else ""
        if title != last_title:
            lines += ["", f"## {title}", ""] if title else [""]
        last_title = title
        cited = [] if drops and position == 0 else [f"[{each}]" for each in claim["source_ids"]]
        first, *rest = _SUB_ITEM.split(claim["text"])
        bullets = ["-", *(f"  {indent}-" for indent in rest[::2])]
        for bullet, text in zip(bullets, [first, *rest[1::2]], strict=True):
            lines.append(" ".join([bullet, *text.split(), *cited]))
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
    reasons = _not_in(known, found) if found["claims"] else [t("No source covers the topic.")]
    # Brackets that a source itself wrote, such as [1], are not citations.
    texts = [text for s in work["catalog"]["sources"] for text in (s["title"], *s["claims"])]
    quoted = " ".join(" ".join([*texts, *found["unknowns"]]).split())
    with_rows_as_items = re.sub(r"(?m)^\|", "- ", _TABLE_HEAD.sub("", markdown))
    blocks, cited = [(each.headings, each.text) for each in outline(with_rows_as_items)], set()
    titles = [words_in(source["title"]) for source in work["catalog"]["sources"]]
    closing = len(list(takewhile(_is_closing, reversed(blocks))))
    for position, (headings, block) in enumerate(blocks):
        marks = [m for m in CITATION.findall(block) if m in known or f"[{m}]" not in quoted]
        here = {each.strip() for mark in marks for each in mark.split(",")}
        reasons += [
            t("The draft cites [{id}], which is no source.", id=each)
            for each in sorted(here - known)
        ]
        if closing < len(blocks) <= position + closing and (
            words_in(headings[-1]) == ["unknowns"]
            or any(each in block for each in known)
            or words_in(block) in titles
        ):
            continue
        if not here:
            reasons.append(t("Missing citation: “{block}” names no source.", block=block[:200]))
        cited |= here
    for each in dict.fromkeys(each for claim in found["claims"] for each in claim["source_ids"]):
        if each not in cited:
            reasons.append(
                t("Missing citation: the research uses [{id}], and the draft does not.", id=each)
            )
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
        advice = t("No source has every word of the topic. Give fewer words, or other sources.")
        raise NeedsOtherInputs(" ".join([advice, *work["research"]["unknowns"][1:]]))
    return list(work.artifact["reasons"])
