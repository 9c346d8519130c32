"""The worker's interface to the operating system. The Linux and Windows modules define the same names."""

import sys

if sys.platform == "win32":
    from worker.system.windows_files import *  # noqa: F403
    from worker.system.windows_owners import *  # noqa: F403
    from worker.system.windows_processes import *  # noqa: F403
    from worker.system.windows_services import *  # noqa: F403
else:
    from worker.system.linux import *  # noqa: F403
    from worker.system.linux_memory import *  # noqa: F403
    from worker.system.linux_owners import *  # noqa: F403
    from worker.system.linux_services import *  # noqa: F403
