"""A benchmark harness for named entity recognition in low-resource languages.

Every `bench` command is a function here. `__init__.pyi` lists the public names, which load on
first use to keep start-up quick.
"""

from pathlib import Path

import lazy_loader

# Python started in a clone imports the clone, where `adapters` lies beside this package.
if not Path(__file__).with_name("adapters").is_dir():
    __path__.append(str(Path(__file__).parents[1]))

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
