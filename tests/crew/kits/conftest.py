import pytest


@pytest.fixture
def write(home):
    def put(name, text):
        (path := home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return put
