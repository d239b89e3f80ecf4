"""The images that the owner sent with a turn. Later turns get only their names."""

import base64
from contextlib import suppress

from crew.agents import is_private
from crew.base.errors import NotFound
from crew.config.settings import config
from crew.db.tables import Message, Run
from crew.models.routes import is_local
from crew.models.wire import Fixed
from crew.workspace import attachments, files_named_in
from crew.workspace.attachments import Attachment

MOST_IMAGES = 10
MOST_BYTES = 20 * 1024 * 1024


def vision_routes(run: Run) -> list[str]:
    return [route for route in config().vision_routes if is_local(route) or not is_private(run)]


def images_in(run: Run) -> list[Attachment]:
    found = []
    for message in Message.where("run_id = ? AND role = 'user' AND text LIKE '%FILE:%'", run.id):
        for name in files_named_in(message.text)[:100]:
            with suppress(NotFound):
                found.append(attachments.find(run.agent, name))
    return [file for file in found if file.image_type]


def add_images(messages: list[Fixed], images: list[Attachment], seeing: bool) -> None:
    """Adds them to the owner's latest message, and names any that the model does not get."""
    if not images:
        return
    latest = max(at for at, message in enumerate(messages) if message["role"] == "user")
    text, parts, room = messages[latest]["content"], list[object](), MOST_BYTES
    for image in images:
        if seeing and len(parts) < MOST_IMAGES and image.size <= room:
            room -= image.size
            parts.append(image_part(str(image.image_type), image.path.read_bytes()))
        else:
            text += f"\n[Crew] You cannot see {image.path.name}. Say so; do not guess."
    content = [{"type": "text", "text": text}, *parts] if parts else text
    messages[latest] = Fixed(role="user", content=content)


def image_part(kind: str, data: bytes) -> dict[str, object]:
    url = f"data:{kind};base64,{base64.b64encode(data).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
