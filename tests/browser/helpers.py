def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def box(page):
    return page.get_by_role("textbox", name="Message", exact=True)


def log_in(page, server, path=None):
    page.goto(server.link)
    if path:
        page.goto(server.url + path)


def send(page, text, how="Send"):
    is_new_chat = "/chats/" not in page.url
    box(page).fill(text)
    button(page, how).click()
    if is_new_chat:  # Its page must have its scripts before the test goes on, and kills the server.
        page.wait_for_url("**/chats/*")


def go_to(page, section):
    if button(page, "Menu").is_visible():
        button(page, "Menu").click()
    page.locator("#sidebar nav").get_by_role("link", name=section).click()
    page.get_by_role("heading", name=section, exact=True).wait_for()
