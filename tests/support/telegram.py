"""A stand-in for the Bot API that enforces its offsets, lengths and HTML rules."""

import itertools
import json
import re
import time
from contextlib import suppress
from html import unescape
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from tests.support.crew import until
from tests.support.loopback import StandIn
from tests.support.model import form_fields

TOKEN = "111:token-of-the-first-bot"
OWNER = 42
_TOKENS = re.compile(
    r'<(?P<open>b|i|s|u|code|pre|blockquote|a)(?: (?:href="[^"<>]+"|class="language-[^"<>]+"))?>'
    r"|</(?P<close>\w+)>|(?P<text>[^<>&]+|&(?:lt|gt|amp|quot|#\d+);)"
)


class Refusal(Exception):
    def __init__(self, code, description, **parameters):
        self.answer = {"ok": False, "error_code": code, "description": description}
        self.answer |= {"parameters": parameters} if parameters else {}


def shown_text(source, html):
    """What a reader would see. Raises Refusal for anything that Telegram refuses or mangles."""
    text, stack, entities, at = "" if html else source, [], 0, 0
    while html and at < len(source):
        token = _TOKENS.match(source, at)
        if not token:
            raise Refusal(400, f"Bad Request: can't parse entities at {source[at : at + 20]!r}")
        at, tag = token.end(), token["open"]
        if tag == "a" and not re.match(r'(?i)<a href="(tg:|https?://[^/?#"]*[.\[])', token[0]):
            raise Refusal(400, f"Bad Request: Telegram would drop or garble {token[0]}")
        in_code = "code" in stack or ("pre" in stack and tag != "code")
        styled_code = tag in ("code", "pre") and set(stack) - {"pre", "blockquote"}
        if tag and (in_code or styled_code or tag in stack):
            raise Refusal(400, f"Bad Request: can't parse entities: {tag} inside {stack}")
        if token["close"] and token["close"] != (stack.pop() if stack else None):
            raise Refusal(400, "Bad Request: can't parse entities: unmatched end tag")
        entities += bool(tag) and "pre" not in stack
        stack += [tag] if tag else []
        text += unescape(token["text"] or "")
    if stack or entities > 100 or not text.strip():
        raise Refusal(400, "Bad Request: an open tag, too many entities, or no text")
    if len(text.encode("utf-16-le")) > 4096 * 2 or len(source.encode()) > 32768:
        raise Refusal(400, "Bad Request: message is too long")
    return text


class _Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        url, api = urlsplit(self.path), self.server
        *_, token, method = url.path.replace("/file/bot", "/bot").split("/", 2)
        params = dict(parse_qsl(url.query))
        if data := self.rfile.read(int(self.headers["Content-Length"] or 0)):
            is_form = "urlencoded" in self.headers["Content-Type"]
            params |= dict(parse_qsl(data.decode())) if is_form else form_fields(self.headers, data)
        name = "download" if url.path.startswith("/file/") else method
        try:
            if len(self.path) > 16_384:
                raise Refusal(414, "Request-URI Too Large")
            if token != f"bot{api.token}":
                raise Refusal(401, "Unauthorized")
            params |= {"path": method} if name == "download" else {}
            api.calls.append((name, params))
            override = api.before.get(name, lambda params: None)(params)
            result = override or getattr(api, name)(**params)
            status, body = (
                result if isinstance(result, tuple) else (200, {"ok": True, "result": result})
            )
        except Refusal as refusal:
            status, body = refusal.answer["error_code"], refusal.answer
        with suppress(OSError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_GET = do_POST

    def log_message(self, *args):
        pass


class Telegram(StandIn):
    def __init__(self):
        super().__init__(_Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.token, self.webhook = TOKEN, ""
        self.unconfirmed, self.sent, self.calls, self.files = [], [], [], {}
        self.before = {}  # By method: a function of the parameters that may wait, refuse or answer.
        self.update_ids, self._message_ids = itertools.count(1000), itertools.count(1)
        self._polls = 0

    # The owner's side

    def push(self, **content):
        self.unconfirmed.append({"update_id": next(self.update_ids), **content})
        return self.unconfirmed[-1]

    def write(self, text=None, user=OWNER, chat=None, topic=None, **more):
        place = {"id": chat or user, "type": "supergroup" if chat else "private"}
        assert len(text or "") <= 4096, "an app would send that as several messages"
        message = {"message_id": next(self._message_ids), "date": int(time.time()), "chat": place}
        message |= {"from": {"id": user}} | ({"text": text} if text else {}) | more
        message |= {"message_thread_id": topic, "is_topic_message": True} if topic else {}
        return self.push(message=message)

    def edit(self, update, **changed):
        """With no change, this is how a reaction can arrive."""
        self.push(edited_message=update["message"] | {"edit_date": int(time.time())} | changed)

    def file(self, content, **about):
        self.files[file_id := f"f{len(self.files)}"] = content
        return {
            "file_id": file_id,
            "file_unique_id": f"u{file_id}",
            "file_size": len(content),
        } | about

    def press(self, message, label, user=OWNER):
        where = {"message_id": message["id"], "chat": {"id": message["chat"]}}
        where |= (
            {"message_thread_id": message["topic"], "is_topic_message": True}
            if message["topic"]
            else {}
        )
        press = {"id": f"p{next(self._message_ids)}", "from": {"id": user}, "message": where}
        self.push(callback_query=press | {"data": message["ever_had"][label]})

    def expect(self, words, count=1):
        """The last of `count` messages that show these words."""
        found = until(
            lambda: len(hits := [m for m in self.sent if words in m["text"]]) >= count and hits
        )
        return found[-1]

    def texts(self):
        return [message["text"] for message in self.sent]

    def called(self, method):
        return [params for name, params in self.calls if name == method]

    def drained(self):
        until(lambda: not self.unconfirmed)

    # The bot's side

    def getMe(self):
        return {"id": int(self.token.split(":")[0]), "is_bot": True, "username": "crew_test_bot"}

    def getWebhookInfo(self):
        return {"url": self.webhook}

    def deleteWebhook(self):
        self.webhook = ""
        return True

    def getUpdates(self, timeout, allowed_updates, offset=0):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        self._polls = this_poll = self._polls + 1
        for update in [u for u in self.unconfirmed if u["update_id"] < int(offset)]:
            self.unconfirmed.remove(update)
        deadline = time.monotonic() + int(timeout)
        while True:
            if self._polls != this_poll:
                raise Refusal(409, "Conflict: terminated by other getUpdates request")
            due = [update for update in self.unconfirmed if update["update_id"] >= int(offset)]
            if due or time.monotonic() > deadline or self.closing.wait(0.01):
                return due[:100]

    def setMyCommands(self, commands):
        assert all(re.fullmatch(r"[a-z0-9_]{1,32}", c["command"]) for c in json.loads(commands))
        return True

    def sendChatAction(self, chat_id, action, message_thread_id=None):
        return True

    def answerCallbackQuery(self, callback_query_id, text=""):
        assert len(text) <= 200
        return True

    def getFile(self, file_id):
        return {"file_path": f"files/{file_id}"}

    def download(self, path):
        return 200, self.files[path.removeprefix("files/")]

    def sendMessage(self, chat_id, message_thread_id=0, disable_notification=None, **content):
        return self._add(chat_id, message_thread_id, **self._content(**content))

    def sendDocument(self, chat_id, document, message_thread_id=0):
        return self._add(
            chat_id, message_thread_id, text=f"[document {document[0]}]", data=document[1]
        )

    def sendPhoto(self, chat_id, photo, message_thread_id=0):
        return self._add(chat_id, message_thread_id, text=f"[photo {photo[0]}]", data=photo[1])

    def editMessageText(self, chat_id, message_id, **content):
        [message] = [
            m for m in self.sent if (m["chat"], m["id"]) == (int(chat_id), int(message_id))
        ]
        changed = self._content(**content)
        if changed.items() <= message.items():
            raise Refusal(400, "Bad Request: message is not modified")
        message |= changed
        return True

    def _content(self, text, link_preview_options, parse_mode=None, reply_markup="{}"):
        try:
            shown = shown_text(text, parse_mode == "HTML")
        except Refusal as refusal:
            self.faults.append(refusal.answer["description"])
            raise
        rows = json.loads(reply_markup).get("inline_keyboard", ())
        buttons = {button["text"]: button["callback_data"] for row in rows for button in row}
        assert all(1 <= len(data.encode()) <= 64 for data in buttons.values())
        return {"text": shown, "html": text if parse_mode else None, "buttons": buttons}

    def _add(self, chat, topic, **content):
        place = {"id": next(self._message_ids), "chat": int(chat), "topic": int(topic)}
        self.sent.append(place | content | {"ever_had": content.get("buttons")})
        return {"message_id": place["id"], "date": int(time.time())}
