"""A TCP relay on loopback that can go silent, as a pulled cable or a firewall that has forgotten a connection does."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        relay, self.is_silent = self.server, self.server.is_cut
        with socket.create_connection(("127.0.0.1", relay.target_port)) as self.upstream:
            relay.connections.append(self)
            threading.Thread(target=self._copy, args=(self.request, self.upstream), daemon=True).start()
            self._copy(self.upstream, self.request)

    def _copy(self, source, target):
        with suppress(OSError):
            while block := source.recv(1 << 16):
                if self.server.should_silence and self.server.should_silence(len(block)):
                    self.server.silence()
                if not self.is_silent:
                    target.sendall(block)
        if not self.is_silent:
            self.hang_up()

    def hang_up(self):
        for end in (self.request, self.upstream):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target_port, self.port = target_port, self.server_address[1]
        self.connections, self.is_cut, self.should_silence = [], False, None

    def silence(self, *, including_new=False):
        self.is_cut, self.should_silence = including_new, None
        for connection in self.connections:
            connection.is_silent = True

    def silence_after(self, size):
        sizes = []
        self.should_silence = lambda block_size: sizes.append(block_size) or sum(sizes) > size

    def restore(self):
        """Relay new connections again, and close the old connections at both ends."""
        self.is_cut = False
        while self.connections:
            self.connections.pop().hang_up()


@contextmanager
def relaying(target_port):
    with Relay(target_port) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        yield relay
        relay.shutdown()
        relay.restore()
