"""Watch how Okta Workflows really executes flows.

The public names are listed in `__init__.pyi`. Each is imported when it is first used.
"""

import lazy_loader

from workflowsedu.jupyter.display import set_up as _set_up_notebook

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_set_up_notebook()
