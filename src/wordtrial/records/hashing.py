"""The hash by which stored things are named."""

import hashlib
import json


def content_hash(*parts: object) -> str:
    """A short hash of JSON-like values that is the same on every machine."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
