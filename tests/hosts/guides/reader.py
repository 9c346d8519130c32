"""Follows a page of the manual in terminals on disposable hosts."""

import pexpect

from labrig.terminal_codes import without_terminal_codes
from tests.hosts import images
from tests.hosts.guides.steps import Command, first_missing_line, steps
from tests.sites import REPOSITORY

_DONE = r"\[ended with (\d+)\]"
# The prompt is inherited, so that it also ends a command which starts a shell, such as `labrig-env activate`.
_SHELL = "env TERM=dumb SHELL=/bin/bash PROMPT_COMMAND='echo \"[ended with $?]\"; PS1=' bash --login --noediting"
_ANSWERS = {r"Press enter to execute\.\.\.": "", r"\[y/N\]:": "y"}


class Terminal:
    """A user's shell on a host, in a terminal of 120 columns."""

    def __init__(self, host, user):
        self.host, self.user = host, user
        program, *arguments = host.ssh(user)
        command = ["-tt", *arguments, f"stty -echo; exec env COLUMNS=120 LINES=50 LANG=C.UTF-8 {_SHELL}"]
        self._process = pexpect.spawn(program, command, encoding="utf-8", codec_errors="replace", dimensions=(50, 120))
        self._process.expect(_DONE, timeout=120)

    def type(self, line, answers=None):
        """Run a command, answer its questions, and return its exit code and output."""
        answers = _ANSWERS | (answers or {})
        self._process.sendline(line)
        output = ""
        while question := self._process.expect([_DONE, *answers], timeout=3600):
            answer = list(answers.values())[question - 1]
            output += f"{self._process.before}{self._process.after} {answer}\n"
            self._process.sendline(answer)
        output = without_terminal_codes(output + self._process.before).replace("\r", "")
        print(f"$ {line}\n{output}")
        return int(self._process.match[1]), output

    def run(self, line, answers=None):
        status, output = self.type(line, answers)
        assert status == 0, f"{line}: status {status}"
        return output

    def write(self, path, text, append=False):
        folder = self.run("pwd").strip()
        self.host.run(
            f"cd {folder} && mkdir -p $(dirname {path}) && cat {'>>' if append else '>'}{path}",
            self.user,
            text.encode(),
        )

    def close(self):
        self._process.close(force=True)


class Reader:
    """An administrator at a controller, which has a fresh clone in ~/labrig."""

    def __init__(self, controller):
        self.hosts, self._terminals = {"controller": controller}, {}
        self.answers = {}  # to further questions, such as {"Vault password:": "secret"}
        controller.run("git config --system safe.directory '*'")
        controller.run("git clone -q /srv/labrig", "admin")

    def install_labrig(self):
        """Do what the page on installing does, with uv because pip takes several times as long."""
        self.terminal().run("(cd labrig && export UV_SYSTEM_CERTS=1 && uv -q venv && uv -q pip install -e .)")
        self.terminal().run(". ~/labrig/.venv/bin/activate")

    def add_host(self, name, host):
        """Make `ssh admin@NAME` work from the controller without a question, as the guides require."""
        self.hosts[name] = host
        controller = self.hosts["controller"]
        controller.run("install -D -m 600 /dev/stdin ~/.ssh/id_ed25519", "admin", images.KEY.read_bytes())
        entry = f"Host {name}\n  HostName 127.0.0.1\n  Port {host.port}\n  HostKeyAlias {name}\n"
        controller.run("cat >>~/.ssh/config", "admin", entry.encode())
        controller.run(f"ssh -o StrictHostKeyChecking=accept-new {name} true", "admin")
        return host

    def terminal(self, user="admin", host="controller"):
        """Return the user's terminal on a host. Its folder and variables last for the whole test."""
        if (user, host) not in self._terminals:
            self._terminals[user, host] = Terminal(self.hosts[host], user)
        return self._terminals[user, host]

    def follow(self, page, before=None, replace=None):
        """Take each step of a page in docs/, and then fail if any output that the page shows was not printed.

        `before` maps the start of a command to a function that is called once, before the first such command.
        `replace` maps text in commands, files and output to what stands for it here, such as a URL on loopback.
        """
        before, path, wrong = dict(before or {}), REPOSITORY / "docs" / page, []
        text = path.read_text("utf-8")
        for old, new in (replace or {}).items():
            assert old in text, f"{page} does not have {old!r}"
            text = text.replace(old, new)
        taken = list(steps(path, text))
        assert taken, f"{page} has no steps"
        for step in taken:
            terminal = self.terminal(*step.login or ())
            if not isinstance(step, Command):
                terminal.write(step.path, step.text, step.append)
                continue
            for start in [start for start in before if step.line.startswith(start)]:
                before.pop(start)()
            status, output = terminal.type(step.line, self.answers)
            assert status == step.status, f"{step.where}: `{step.line}` ended with {status}"
            if missing := first_missing_line(step.output, output):
                wrong.append(f"{step.where}: `{step.line}` did not print: {missing}")
        assert not before, f"{page} has no command that starts with {', '.join(before)}"
        assert not wrong, "\n".join(wrong)

    def close(self):
        for terminal in self._terminals.values():
            terminal.close()
