"""pyinfra's SSH and local connectors, extended to keep the inventory's host names and to support Windows."""

from labrig.transport.connectors.base import Connector
from labrig.transport.connectors.local import LocalConnector
from labrig.transport.connectors.ssh import CONNECT_ERROR, SshConnector

__all__ = ["CONNECT_ERROR", "Connector", "LocalConnector", "SshConnector"]
