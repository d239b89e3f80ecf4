"""Logging in and out."""

import bottle

from web.auth import Auth
from web.http import Routes, form, query
from web.rendering import render, see_other

routes = Routes()


def _auth() -> Auth:
    auth: Auth = bottle.request.app.config["crew.auth"]
    return auth


@routes.get("/login", public=True)
def by_link() -> str:
    offered = query("token")
    # Either way it redirects, so that no token stays in the address bar.
    if offered and (_auth().log_in(offered) or _auth().has_cookie()):
        return see_other("/")
    return (
        see_other("/login", stale=1)
        if offered
        else render("login", problem=query("stale") and "link")
    )


@routes.post("/login", public=True)
def by_form() -> str:
    if _auth().log_in(form().get("token", "")):
        return see_other("/")
    bottle.response.status = 401
    return render("login", problem="token")


@routes.post("/logout")
def log_out() -> str:
    _auth().log_out()
    return see_other("/login")
