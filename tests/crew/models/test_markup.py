import pytest

from crew.models.markup import before_tool_call, has_tool_call, without_thinking

CALLS = [
    '<tool_call>{"name": "ls"}</tool_call>',
    '<function_calls>\n<invoke name="ls">',
    '<function=ls>{"path": "."}</function>',
    "[TOOL_CALLS]ls[ARGS]{}",
    "<|python_tag|>ls()",
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>ls",
    "<｜DSML｜function_calls>",
    "<|tool_calls_section_begin|>",
    "<|START_ACTION|>[",
    "<minimax:tool_call>",
    "<start_function_call>call:ls{}",
    "<|tool_call_start|>[ls()]",
]


@pytest.mark.parametrize("markup", CALLS)
def test_a_call_in_any_makers_markup_is_no_answer_and_is_never_shown(markup):
    text = f"One moment. {markup}"
    assert has_tool_call(text) and not has_tool_call(f"It looks like:\n```\n{markup}\n```")
    assert before_tool_call(text) == "One moment. "


@pytest.mark.parametrize(
    "bare",
    [
        '{"name": "ls", "parameters": {}}',
        '[{"name": "ls", "arguments": {}}]',
        "```tool_code\nls()\n```",
    ],
)
def test_json_or_code_is_a_call_only_if_it_names_a_tool(bare):
    assert has_tool_call(bare, ["ls"]) and not has_tool_call(bare, ["cat"])


@pytest.mark.parametrize(
    "text", ["a < b, so use the <tool> element", "It is <function main at 0x7f>.", "{"]
)
def test_prose_is_no_call(text):
    assert not has_tool_call(text, ["ls"])


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ("hm, so\n</think>\n\nFour.", "Four."),
        (" <think>a `</think>Four.", "Four."),
        ("[THINK]hm[/THINK]Four.", "Four."),
        ("I need a ` here</think>Use `x`.", "Use `x`."),
        ("<think>cut off", ""),
        ("Close it with `</think>`.", "Close it with `</think>`."),
        (
            "It goes between <think> and </think> tags.",
            "It goes between <think> and </think> tags.",
        ),
    ],
)
def test_thinking_is_no_part_of_the_answer(content, answer):
    assert without_thinking(content) == answer
