from crew import agents
from crew.kits.commands import expanded
from workflows.server.kit_review import review


def test_amounts_stay_as_written(write):
    amounts = "under $1,500, $1.50, $0.99, $20, $5k or $2 million"
    write(".claude/commands/shop.md", f"Find $0,$1 {amounts}.")
    typed = "/shop " + " ".join(f"w{n}" for n in range(30))
    assert expanded(agents.agent("master"), typed) == f"Find w0,w1 {amounts}."
    assert review([agents.agent("master")]) == ([], [])


def test_check_warns_of_what_may_be_a_price_or_a_position(write):
    write(".claude/commands/lunch.md", "Find $ARGUMENTS for $5, or \\$6.")
    [warning] = review([agents.agent("master")])[1]
    assert "lunch.md: $5 stands for" in warning and warning.endswith("write \\$5.")
