import pytest


@pytest.fixture
def owner(server):
    """Asks as the logged-in page does."""
    server.http.get(server.link)

    def ask(path, expect=200, **form):
        options = {"headers": {"Origin": server.url}, "data": form or None}
        method = "POST" if form else "GET"
        response = server.http.request(method, server.url + path, follow_redirects=True, **options)
        assert response.status_code == expect, response.text
        return response.text

    return ask
