"""The entry point of the worker zip, which labrig makes from this folder and sends to each host."""

import sys

if sys.argv[1] == "labrig-env":
    from labrig_env import cli

    sys.exit(cli.main(sys.argv[2], sys.argv[3:]))
elif sys.argv[1] == "application":
    from labrig_env import applications

    sys.exit(applications.start(sys.argv[2], sys.argv[3:]))
else:
    from worker import commands

    commands.main()
