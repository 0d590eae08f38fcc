"""Compiled code on disk.

Entries appear whole, by renaming, and carry a checksum, so processes share the
folder without locks. A cache that cannot be used only costs time.
"""

import contextlib
import hashlib
import os
import tempfile
import zlib
from pathlib import Path

DEFAULT_BYTES = 2**30
SUFFIX = ".tosaic"
# Entries and their drafts start with a SHA-256. Other files are not ours to remove.
OUR_FILES = "[0-9a-f]" * 64 + f"*{SUFFIX}"
CHECKSUM_BYTES = 4
PRUNINGS_PER_FILLING = 64


def checksum(key: str, data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(CHECKSUM_BYTES, "little")


class Cache:
    def __init__(self, folder: Path, capacity: int) -> None:
        self._folder = folder
        self._capacity = capacity

    @staticmethod
    def open() -> "Cache | None":
        """Returns the cache that the environment names, if it is safe to use."""
        setting = os.environ.get("TOSAIC_CACHE_BYTES") or DEFAULT_BYTES
        try:
            capacity = int(setting)
        except ValueError:
            raise ValueError(
                f"TOSAIC_CACHE_BYTES is {setting!r}, must be a number of bytes"
            ) from None
        if capacity <= 0:
            return None
        base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        folder = Path(os.environ.get("TOSAIC_CACHE_DIR") or Path(base, "tosaic"))
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.stat()
        except OSError:
            return None
        # Entries are machine code: whoever can write one can run anything as us.
        is_private = status.st_uid == os.geteuid() and not status.st_mode & 0o022
        return Cache(folder, capacity) if is_private else None

    def _path(self, key: str) -> Path:
        return self._folder / (hashlib.sha256(key.encode()).hexdigest() + SUFFIX)

    def get(self, key: str) -> bytes | None:
        path = self._path(key)
        try:
            with path.open("rb", buffering=0) as file:
                expected, data = file.read(CHECKSUM_BYTES), file.readall()
        except OSError:
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return data if checksum(key, data) == expected else None

    def can_hold(self, size: int) -> bool:
        return size + CHECKSUM_BYTES <= self._capacity

    def put(self, key: str, data: bytes) -> None:
        if not self.can_hold(len(data)):
            return
        path = self._path(key)
        with contextlib.suppress(OSError):
            # The draft of a process that is killed ages out like any other entry.
            descriptor, draft = tempfile.mkstemp(SUFFIX, path.stem, self._folder)
            try:
                with open(descriptor, "wb") as file:
                    file.writelines([checksum(key, data), data])
                os.replace(draft, path)
            finally:
                Path(draft).unlink(missing_ok=True)
        # Pruning looks at every entry, so its chance follows this one's size. The
        # name is a hash, and serves as the dice.
        if int(path.stem, 16) % self._capacity < len(data) * PRUNINGS_PER_FILLING:
            self._prune()

    def _prune(self) -> None:
        """Removes the entries used longest ago, until the rest fit."""
        entries = []
        for path in self._folder.glob(OUR_FILES):
            with contextlib.suppress(OSError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += size
            if total > self._capacity:
                with contextlib.suppress(OSError):
                    path.unlink()
