"""Finds a release's archive for one machine. It is fetched on Harbor's side, since a task may have no network."""

import hashlib
import re
from functools import cache
from pathlib import Path
from threading import Lock
from urllib.request import urlopen

PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}

# Trials start side by side, and share one download.
_fetching = Lock()


def is_address(release: str) -> bool:
    return release.startswith(("https://", "http://"))


def target_of(processor: str, is_musl: bool) -> str:
    if processor not in PROCESSORS:
        raise RuntimeError(f'Cannot install Mercury: it has no executable for the processor "{processor}"')
    return f"linux-{PROCESSORS[processor]}{'-musl' if is_musl else ''}"


@cache
def _fetch(release: str, name: str) -> bytes:
    try:
        if not is_address(release):
            return Path(release, name).read_bytes()
        with urlopen(f"{release.rstrip('/')}/{name}", timeout=60) as response:
            return response.read()
    except OSError as error:
        raise RuntimeError(f'Cannot get {name} from "{release}": {error}; check the option release') from error


def archive_for(release: str, target: str, version: str | None) -> bytes:
    """`release` is the folder or the address that holds SHA256SUMS.txt and the archives."""
    pattern = rf"^([0-9a-f]{{64}})  (mercury-v{re.escape(version) if version else '[0-9A-Za-z.-]+'}-{target}\.tar\.gz)"
    with _fetching:
        listed = re.search(pattern, _fetch(release, "SHA256SUMS.txt").decode("utf-8-sig"), re.MULTILINE)
        if not listed:
            wanted = f"{target} of version {version}" if version else target
            raise RuntimeError(f'"{release}" has no archive for {wanted}; build one with: npm run release -- {target}')
        digest, name = listed.groups()
        archive = _fetch(release, name)
    if hashlib.sha256(archive).hexdigest() != digest:
        raise RuntimeError(f'Cannot install {name}: it does not match its checksum in "{release}"; get it again')
    return archive
