"""The checks of software-company.yaml. Each returns its reasons to send the work back."""

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterable

from crew.flows import NeedsReview, Work

MOST_TASKS = 12


def check_prd(work: Work) -> list[str]:
    requirements = work.artifact["requirements"]
    reasons = [f"The id {each} is used twice." for each in _repeated(r["id"] for r in requirements)]
    if not any(each["priority"] == "P0" for each in requirements):
        reasons.append("No requirement has the priority P0.")
    return reasons


def check_design(work: Work) -> list[str]:
    return _misplaced(work.artifact["file_list"])


def check_plan(work: Work) -> list[str]:
    tasks = work.artifact["tasks"]
    covered = {each for task in tasks for each in task["requirement_ids"]}
    planned = [path for task in tasks for path in task["files"]]
    reasons = [
        f"The P0 requirement {each['id']} has no task."
        for each in work["prd"]["requirements"]
        if each["priority"] == "P0" and each["id"] not in covered
    ]
    reasons += [f"No task writes {p}." for p in work["design"]["file_list"] if p not in planned]
    reasons += [f"{path} is in more than one task." for path in _repeated(planned)]
    if len(tasks) > MOST_TASKS:
        reasons.append(f"There are {len(tasks)} tasks. Make it {MOST_TASKS} at most.")
    return reasons + _misplaced(planned)


def check_code(work: Work) -> list[str]:
    files = {f["path"]: f["content"] for piece in work.artifact["items"] for f in piece["files"]}
    missing = [path for path in work["design"]["file_list"] if path not in files]
    reasons = [f"The designed file {path} was not written." for path in missing]
    return reasons + _misplaced(files) + _syntax_errors(files)


def check_tests(work: Work) -> list[str]:
    files = {file["path"]: file["content"] for file in work.artifact["files"]}
    reasons = [f"Move {path} into tests/." for path in files if not path.startswith("tests/")]
    reasons += _shadowing(path.removeprefix("tests/") for path in files)
    named = [text for path, text in files.items() if re.fullmatch(r"tests/test\w*\.py", path)]
    if not any("TestCase" in text and "def test" in text for text in named):
        reasons.append("No file tests/test_<something>.py has a unittest.TestCase with a test.")
    return reasons + _syntax_errors(files)


def check_test_result(work: Work) -> list[str]:
    code, output = work.artifact["exit_code"], work.artifact["output"]
    if code == 127 or re.search(r"(?m)^Ran 0 tests", output):
        raise NeedsReview(f"No test ran, which new code would not mend: {output}")
    # Code that exits while it is imported gives 0 too, but no summary.
    if code == 0 and (summary := re.search(r"(?m)^Ran (\d+) tests? in .*\n\nOK(.*)", output)):
        if sum(map(int, re.findall(r"=(\d+)", summary[2]))) >= int(summary[1]):
            raise NeedsReview(f"Every test was skipped or expected to fail: {output}")
        return []
    return [f"The tests did not pass (exit code {code}):\n{output}"]


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _misplaced(paths: Iterable[str]) -> list[str]:
    reserved = [path for path in paths if path.partition("/")[0] in ("tests", "docs")]
    reasons = [f"Leave out {path}: other roles fill tests/ and docs/." for path in reserved]
    return reasons + _shadowing(paths)


def _shadowing(paths: Iterable[str]) -> list[str]:
    """A module named like one of Python's own would break the test run, or stand in for it."""
    return [
        f"Rename {path}: Python has a module of that name."
        for path in paths
        if path.endswith(".py") and re.split(r"[/.]", path)[0] in sys.stdlib_module_names
    ]


def _syntax_errors(files: dict[str, str]) -> list[str]:
    reasons = []
    for path in (path for path in files if path.endswith(".py")):
        try:
            ast.parse(files[path])
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            reasons.append(f"{path} is not valid Python: {error}")
    return reasons
