import shutil


def chromium():
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    return next(filter(None, found), None)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def box(page):
    return page.get_by_role("textbox", name="Message", exact=True)


def log_in(page, server, path=None):
    page.goto(server.link)
    if path:
        page.goto(server.url + path)


def send(page, text, how="Send"):
    box(page).fill(text)
    button(page, how).click()


def go_to(page, section):
    if button(page, "Menu").is_visible():
        button(page, "Menu").click()
    page.locator("#sidebar nav").get_by_role("link", name=section).click()
    page.get_by_role("heading", name=section, exact=True).wait_for()
