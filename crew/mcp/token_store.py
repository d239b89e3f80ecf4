"""Where sign-ins are kept: in the SDK's own store, encrypted with a key in the env file."""

import json
import re
from collections import deque
from secrets import token_hex

from mcp.client.oauth import FileOAuthStore, StoreKey

from crew.base import secrets
from crew.base.home import home

KEY_NAME = "CREW_SIGN_IN_KEY"
MOST_MASKED = 200
_SECRET = re.compile(r'"(?:access_token|refresh_token|client_secret)":"([^"]+)"')
_masked: deque[str] = deque()


class TokenStore:
    """Makes no key and no file until the owner first signs in."""

    async def get(self, key: StoreKey) -> str | None:
        if not (secret := secrets.key(KEY_NAME)):
            return None
        return _with_secrets_masked(await _file(secret).get(key))

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None
    ) -> bool:
        if not (secret := secrets.key(KEY_NAME)):
            secrets.save_variable(KEY_NAME, secret := token_hex(32))
        return await _file(secret).compare_and_set(key, expected, _with_secrets_masked(value), ttl)

    async def addresses_of(self, name: str) -> list[str]:
        """Where the server of this name has been, since the SDK finds tokens only by address."""
        return list(json.loads(await self.get(_addresses_key(name)) or "[]"))

    async def note_address(self, name: str, url: str) -> None:
        before = await self.get(key := _addresses_key(name))
        after = json.dumps(sorted({*json.loads(before or "[]"), url}))
        if not await self.compare_and_set(key, before, after, None):
            await self.note_address(name, url)


def _addresses_key(name: str) -> StoreKey:
    return StoreKey(kind="crew_addresses", id=name)


def _file(secret: str) -> FileOAuthStore:
    return FileOAuthStore(home.sign_ins, encryption_key=secret)


def _with_secrets_masked(value: str | None) -> str | None:
    """Every request reads its token from here first, so one that is in use is always masked."""
    found = _SECRET.findall(value or "")
    _masked.extend(each for each in found if each not in _masked)
    while len(_masked) > MOST_MASKED:
        secrets.forget(_masked.popleft())
    secrets.remember(*found)
    return value
