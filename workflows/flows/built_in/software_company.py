"""The checks of software-company.yaml. Each returns its reasons to send the work back."""

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterable

from crew.flows import NeedsReview, Work
from crew.text import t

MOST_TASKS = 12


def check_prd(work: Work) -> list[str]:
    requirements = work.artifact["requirements"]
    reasons = [
        t("The id {id} is used twice.", id=each)
        for each in _repeated(r["id"] for r in requirements)
    ]
    if not any(each["priority"] == "P0" for each in requirements):
        reasons.append(t("No requirement has the priority P0."))
    return reasons


def check_design(work: Work) -> list[str]:
    return _misplaced(work.artifact["file_list"])


def check_plan(work: Work) -> list[str]:
    tasks = work.artifact["tasks"]
    covered = {each for task in tasks for each in task["requirement_ids"]}
    planned = [path for task in tasks for path in task["files"]]
    reasons = [
        t("The P0 requirement {id} has no task.", id=each["id"])
        for each in work["prd"]["requirements"]
        if each["priority"] == "P0" and each["id"] not in covered
    ]
    reasons += [
        t("No task writes {path}.", path=p) for p in work["design"]["file_list"] if p not in planned
    ]
    reasons += [t("{path} is in more than one task.", path=path) for path in _repeated(planned)]
    if len(tasks) > MOST_TASKS:
        reasons.append(
            t("There are {n} tasks. Make it {most} at most.", n=len(tasks), most=MOST_TASKS)
        )
    return reasons + _misplaced(planned)


def check_code(work: Work) -> list[str]:
    files = {f["path"]: f["content"] for piece in work.artifact["items"] for f in piece["files"]}
    missing = [path for path in work["design"]["file_list"] if path not in files]
    reasons = [t("The designed file {path} was not written.", path=path) for path in missing]
    return reasons + _misplaced(files) + _syntax_errors(files)


def check_tests(work: Work) -> list[str]:
    files = {file["path"]: file["content"] for file in work.artifact["files"]}
    reasons = [
        t("Move {path} into tests/.", path=path) for path in files if not path.startswith("tests/")
    ]
    reasons += _shadowing(path.removeprefix("tests/") for path in files)
    named = [text for path, text in files.items() if re.fullmatch(r"tests/test\w*\.py", path)]
    if not any("TestCase" in text and "def test" in text for text in named):
        reasons.append(t("No file tests/test_<something>.py has a unittest.TestCase with a test."))
    return reasons + _syntax_errors(files)


def check_test_result(work: Work) -> list[str]:
    code, output = work.artifact["exit_code"], work.artifact["output"]
    if code == 127 or re.search(r"(?m)^Ran 0 tests", output):
        raise NeedsReview(t("No test ran, which new code would not mend: {output}", output=output))
    # Code that exits while it is imported gives 0 too, but no summary.
    if code == 0 and (summary := re.search(r"(?m)^Ran (\d+) tests? in .*\n\nOK(.*)", output)):
        if sum(map(int, re.findall(r"=(\d+)", summary[2]))) >= int(summary[1]):
            raise NeedsReview(
                t("Every test was skipped or expected to fail: {output}", output=output)
            )
        return []
    return [t("The tests did not pass (exit code {code}):\n{output}", code=code, output=output)]


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _misplaced(paths: Iterable[str]) -> list[str]:
    reserved = [path for path in paths if path.partition("/")[0] in ("tests", "docs")]
    reasons = [
        t("Leave out {path}: other roles fill tests/ and docs/.", path=path) for path in reserved
    ]
    return reasons + _shadowing(paths)


def _shadowing(paths: Iterable[str]) -> list[str]:
    """A module named like one of Python's own would break the test run, or stand in for it."""
    return [
        t("Rename {path}: Python has a module of that name.", path=path)
        for path in paths
        if path.endswith(".py") and re.split(r"[/.]", path)[0] in sys.stdlib_module_names
    ]


def _syntax_errors(files: dict[str, str]) -> list[str]:
    reasons = []
    for path in (path for path in files if path.endswith(".py")):
        try:
            ast.parse(files[path])
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            reasons.append(t("{path} is not valid Python: {error}", path=path, error=error))
    return reasons
