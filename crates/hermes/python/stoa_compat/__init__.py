"""The only package that knows Hermes' internal names. The rest of Stoa's Python reaches Hermes through it.

- `names` lists each name under the feature that needs it.
- `live` and `storage` hide the shape of a live session and of the session store.
- `commands` hides the shape of a running command and of a background process.
- `v0_19` makes Hermes 0.19 speak the protocol that later versions declare.
"""

from .names import Unsupported, hermes

__all__ = ["Unsupported", "hermes"]
