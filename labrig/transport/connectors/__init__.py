"""pyinfra's SSH and local connectors, under the inventory's own host names, and able to talk to Windows."""

from labrig.transport.connectors.base import Connector
from labrig.transport.connectors.local import LocalConnector
from labrig.transport.connectors.ssh import CONNECT_ERROR, SshConnector

__all__ = ["CONNECT_ERROR", "Connector", "LocalConnector", "SshConnector"]
