from pathlib import Path

import memory

Path("ran").touch()
Tagger = memory.Tagger
