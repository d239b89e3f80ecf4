"""Calls to the Bot API. The token is in every URL, so no library's error text gets past here."""

import hashlib
import json
import time
from dataclasses import dataclass, field
from typing import Any, Literal

import httpx

from crew.base import secrets
from crew.base.errors import CrewError
from crew.base.home import home
from crew.config.settings import config
from crew.text import excerpt, t

LARGEST_DOWNLOAD = 20 * 1024 * 1024
LARGEST_UPLOAD = 50_000_000
LARGEST_PHOTO = 10_000_000
DOWNLOAD_SECONDS = 300

Buttons = list[list[tuple[str, str]]]  # Rows of (label, what a press sends back).
# down: it may pass.  rejected: this request will never work.  The others need the owner.
Kind = Literal["down", "rejected", "token", "poller", "webhook"]


class TelegramFault(CrewError):
    def __init__(self, kind: Kind, message: str, retry_after: float = 0) -> None:
        super().__init__(secrets.redact(message))
        self.kind = kind
        self.retry_after = retry_after


@dataclass(frozen=True)
class Place:
    chat: int
    topic: int = 0


@dataclass(frozen=True)
class Sent:
    message: int
    date: int


@dataclass(frozen=True)
class Bot:
    token: str = field(repr=False)
    api_url: str

    @property
    def id(self) -> str:
        """The part of the token that names the bot, and stays when the token is revoked."""
        number, colon, _ = self.token.partition(":")
        return number if colon else hashlib.sha256(self.token.encode()).hexdigest()[:12]

    def username(self) -> str:
        return str(self._call("get_me")["username"])

    def updates(self, offset: int | None, seconds: int) -> list[Any]:
        wanted = ["message", "edited_message", "callback_query"]
        options = {
            "timeout": seconds + 5,
            "long_polling_timeout": seconds,
            "allowed_updates": wanted,
        }
        found = self._call("get_updates", offset, **options)
        return found if isinstance(found, list) else []

    def require_no_webhook(self) -> None:
        if self._call("get_webhook_info").get("url"):
            raise _webhook_fault()

    def delete_webhook(self) -> None:
        self._call("delete_webhook")

    def set_menu(self, commands: dict[str, str]) -> None:
        from telebot import types

        self._call(
            "set_my_commands", [types.BotCommand(name, about) for name, about in commands.items()]
        )

    def send(self, to: Place, text: str, html: bool, buttons: Buttons, silent: bool) -> Sent:
        options = _text_options(html, buttons) | {"disable_notification": silent or None}
        sent = self._call("send_message", to.chat, text, message_thread_id=to.topic, **options)
        return Sent(int(sent["message_id"]), int(sent.get("date", 0)))

    def edit(self, to: Place, message: int, text: str, html: bool, buttons: Buttons) -> None:
        self._call("edit_message_text", text, to.chat, message, **_text_options(html, buttons))

    def send_file(self, to: Place, name: str, data: bytes, as_photo: bool) -> None:
        options = {"message_thread_id": to.topic, "timeout": 120}
        if as_photo:
            self._call("send_photo", to.chat, (name, data), **options)
        else:
            self._call("send_data", to.chat, (name, data), "document", **options)

    def show_typing(self, to: Place) -> None:
        self._call(
            "send_chat_action", to.chat, "typing", timeout=5, message_thread_id=to.topic or None
        )

    def answer_press(self, press_id: str, text: str) -> None:
        self._call("answer_callback_query", press_id, excerpt(text, 100))

    def download(self, file_id: str) -> bytes:
        """Not the library's own, which has no timeout and no limit."""
        url = f"{self.api_url}/file/bot{self.token}/{self._call('get_file', file_id)['file_path']}"
        data, deadline = bytearray(), time.monotonic() + DOWNLOAD_SECONDS
        try:
            with httpx.stream("GET", url, timeout=60) as response:
                if response.status_code != 200:
                    kind: Kind = "rejected" if response.status_code in (400, 403, 404) else "down"
                    raise TelegramFault(
                        kind,
                        t(
                            "Telegram answered {status_code} for a file.",
                            status_code=response.status_code,
                        ),
                    )
                for chunk in response.iter_bytes():
                    data += chunk
                    if len(data) > LARGEST_DOWNLOAD:
                        raise TelegramFault("rejected", t("Telegram says: file is too big."))
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _unreachable(error) from None
        return bytes(data)

    def _call(self, function: str, *args: Any, **options: Any) -> Any:
        # Slow to import, and many homes never need it. Always through the package: two threads
        # that import different modules of it at once each get the other's half made.
        from telebot import apihelper

        apihelper.API_URL = f"{self.api_url}/bot{{0}}/{{1}}"  # type: ignore[assignment]
        apihelper.CUSTOM_REQUEST_SENDER = _request  # type: ignore[assignment]
        try:
            return getattr(apihelper, function)(self.token, *args, **options)
        except apihelper.ApiTelegramException as error:
            raise _fault_in(error.result_json) from None
        except apihelper.ApiException as error:
            status = error.result.status_code
            kind: Kind = "rejected" if status in (413, 414) else "down"
            raise TelegramFault(kind, t("Telegram answered with error {n}.", n=status)) from None
        except (OSError, LookupError, TypeError, ValueError) as error:
            raise _unreachable(error) from None


def current_bot() -> Bot | None:
    settings = config().telegram
    token = secrets.key(settings.token_env)
    return Bot(token, settings.api_url) if token else None


def required_bot() -> Bot:
    if bot := current_bot():
        return bot
    raise TelegramFault(
        "token",
        t(
            "{token_env} is not set. Run `crew init --telegram`.",
            token_env=config().telegram.token_env,
        ),
    )


def _request(method: str, url: str, params: Any, **options: Any) -> Any:
    """The library puts a message in the URL. If that is too long, it goes in the body instead."""
    from telebot import apihelper

    response = apihelper._get_req_session().request(method, url, params=params, **options)
    if response.status_code == 414:
        return apihelper._get_req_session().request("post", url, data=params, **options)
    return response


def _text_options(html: bool, buttons: Buttons) -> dict[str, Any]:
    from telebot import types

    rows = [[{"text": label, "callback_data": data} for label, data in row] for row in buttons]
    return {
        "parse_mode": "HTML" if html else None,
        "reply_markup": json.dumps({"inline_keyboard": rows}) if rows else None,
        # For a preview, Telegram would fetch any address that the model writes.
        "link_preview_options": types.LinkPreviewOptions(is_disabled=True),
    }


def _fault_in(answer: dict[str, Any]) -> TelegramFault:
    code, said = answer["error_code"], excerpt(str(answer["description"]), 200).rstrip(".")
    if code in (401, 404):
        text = t(
            "Telegram does not accept the bot's token. "
            "Copy it again from @BotFather into {name} in {path}.",
            name=config().telegram.token_env,
            path=home.env,
        )
        return TelegramFault("token", text)
    if code == 409 and "webhook" in said.lower():
        return _webhook_fault()
    if code == 409:
        text = t(
            "Another program is polling Telegram with this bot's token, and takes some of its "
            "messages. Stop that program, or give Crew a bot of its own."
        )
        return TelegramFault("poller", text)
    wait = (answer.get("parameters") or {}).get("retry_after") or 0
    kind: Kind = "down" if code == 429 or code >= 500 else "rejected"
    return TelegramFault(kind, t("Telegram says: {error}.", error=said), float(wait))


def _webhook_fault() -> TelegramFault:
    text = t(
        "This bot has a webhook, so Telegram sends its messages elsewhere. "
        "Remove it on Crew's Telegram page, or with `crew init --telegram`."
    )
    return TelegramFault("webhook", text)


def _unreachable(error: Exception) -> TelegramFault:
    return TelegramFault(
        "down", t("Telegram cannot be reached ({error}).", error=type(error).__name__)
    )
