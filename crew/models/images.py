"""The images that the owner sent with a turn. Later turns get only their names."""

import base64
from contextlib import suppress

from crew import attachments
from crew.attachments import Attachment
from crew.db.tables import Message, Run
from crew.errors import NotFound
from crew.models.request import WireMessage
from crew.workspace import files_named_in

MOST_IMAGES = 10
MOST_BYTES = 20 * 1024 * 1024


def images_in(run: Run) -> list[Attachment]:
    found = []
    for message in Message.where("run_id = ? AND role = 'user' AND text LIKE '%FILE:%'", run.id):
        for name in files_named_in(message.text)[:100]:
            with suppress(NotFound):
                found.append(attachments.find(run.agent, name))
    return [file for file in found if file.image_type]


def add_images(messages: list[WireMessage], images: list[Attachment], seeing: bool) -> None:
    """Adds them to the owner's latest message, and names any that the model does not get."""
    if not images:
        return
    latest = next(message for message in reversed(messages) if message["role"] == "user")
    parts: list[object] = []
    room = MOST_BYTES
    for image in images:
        if seeing and len(parts) < MOST_IMAGES and image.size <= room:
            room -= image.size
            encoded = base64.b64encode(image.path.read_bytes()).decode()
            url = f"data:{image.image_type};base64,{encoded}"
            parts.append({"type": "image_url", "image_url": {"url": url}})
        else:
            latest["content"] += f"\n[Crew] You cannot see {image.path.name}. Say so; do not guess."
    if parts:
        latest["content"] = [{"type": "text", "text": latest["content"]}, *parts]
