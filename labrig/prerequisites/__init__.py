"""Steps that a component may need first: tools, toolkits, repositories, installers and reboots."""
