"""Logging in and out."""

import bottle

from web import auth
from web.http import Routes, form, query
from web.rendering import own_address, render, see_other

routes = Routes()


@routes.get("/login", public=True)
def by_link() -> str:
    offered = query("token")
    # Either way it redirects, so that no token stays in the address bar.
    if offered and (auth.current().log_in(offered) or auth.current().has_cookie()):
        return see_other(_wanted())
    if offered:
        return see_other("/login", stale=1, next=query("next"))
    return render("login", problem=query("stale") and "link", wanted=query("next"))


@routes.post("/login", public=True)
def by_form() -> str:
    if auth.current().log_in(form().get("token", "")):
        return see_other(_wanted())
    bottle.response.status = 401
    return render("login", problem="token", wanted=query("next"))


@routes.post("/logout")
def log_out() -> str:
    auth.current().log_out()
    return see_other("/login")


def _wanted() -> str:
    return own_address(query("next") or "/")
