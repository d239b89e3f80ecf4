import pytest

from tests.support.telegram import OWNER, TOKEN


@pytest.fixture
def crew(crew, telegram):
    """A home with a bot and a paired owner. Afterwards, the token must be nowhere but in env."""
    crew.basics["telegram"] = {"api_url": telegram.url, "allow": [OWNER]}
    crew.configure()
    crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}\n")
    yield crew
    secret = TOKEN.partition(":")[2].encode()
    for path in filter(lambda path: path.exists(), [crew.log, *crew.home.glob("crew.db*")]):
        assert secret not in path.read_bytes()
