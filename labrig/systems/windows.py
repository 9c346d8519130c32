"""Windows 10 and 11."""

import ntpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PureWindowsPath

from labrig.errors import Problem
from labrig.machine.windows import WindowsState
from labrig.shared.specs import Toolkit, Toolset
from labrig.systems.base import System, VersionedTool
from labrig.versions import numbers, within
from labrig.work.steps import Remote, Step

_COMPILERS = ("C compiler", "C++ compiler")


def quote(text: str) -> str:
    """Return `text` as a PowerShell string. PowerShell treats typographic quotes as plain quotes."""
    return "'" + re.sub("['\u2018\u2019\u201a\u201b]", r"\g<0>\g<0>", text) + "'"


class Windows(System):
    kind = "windows"
    shared_root = "C:\\labrig"
    personal_root = "~\\AppData\\Local\\labrig"
    table_prefix = "windows_"
    program_suffix = ".exe"
    launcher_suffix = ".cmd"
    script_suffix = "ps1"

    @property
    def manager_name(self) -> str:
        return "choco"

    @property
    def state(self) -> WindowsState:
        assert self.machine.windows
        return self.machine.windows

    def path(self, *parts: str) -> str:
        return ntpath.join(*parts).replace("/", "\\")

    def is_absolute(self, path: str) -> bool:
        return PureWindowsPath(path).is_absolute()

    def command(self, *words: str) -> str:
        return f"Invoke-Program {quote(words[0])} @({', '.join(map(quote, words[1:]))}) $Stdin"

    @staticmethod
    def script_call(script: str, arguments: Sequence[str], env: Mapping[str, str]) -> tuple[str, str]:
        return "Invoke-Script", "\0".join([script, "\n".join(map("=".join, env.items())), *arguments])

    def make_parent_command(self, path: str) -> str:
        return f"$null = [IO.Directory]::CreateDirectory({quote(ntpath.dirname(path))})"

    def rename_command(self, old: str, new: str) -> str:
        return f"Move-IntoPlace {quote(old)} {quote(new)}"

    def are_runnable_command(self, paths: Sequence[str]) -> str:
        return "\n".join(f"[IO.File]::OpenRead({quote(path)}).Close()" for path in paths)

    def reboot_command(self) -> str:
        # Without /f, any program with an unsaved document could block the reboot. The reason is "planned".
        return self.command("shutdown.exe", "/r", "/f", "/t", "0", "/d", "p:4:1")

    def boot_id_command(self) -> str:
        return "Get-BootId"

    def setup_steps(self, root: str) -> Iterator[Step]:
        if not self.machine.account.administrator:
            return
        installation = self.machine.installations.get(root)
        if installation:
            installation.check_trusted(root)
        if not installation or not installation.exists or installation.other_writers:
            why = "so that all users can read it and only administrators can change it"
            yield self._script_step(f"Create {root}", why, "make_root", root)
        if not self.state.long_paths:
            yield self._script_step(
                "Allow long paths",
                "torch and most builds have paths longer than Windows allows by default",
                "allow_long_paths",
            )

    def _script_step(self, name: str, why: str, script: str, *arguments: str) -> Step:
        return Step(script, name, why, lambda remote: remote.script(self.script(script), *arguments), replan=True)

    def add_service_account(self, remote: Remote, service: str) -> None:
        """Do nothing, since Task Scheduler gives each task its own SID."""

    def reboot_reason(self) -> str | None:
        asking = [name for name, asked in self.state.installed.items() if asked and not name.endswith("_driver")]
        return f"the installer of {', '.join(asking)} asked for a reboot" if asking else None

    def notes(self) -> Iterator[Problem]:
        if self.state.smart_app_control:
            message = "Smart App Control is on, and blocks the unsigned libraries of Python packages and of builds"
            yield Problem(
                "smart-app-control",
                message,
                "have an administrator decide whether to turn off Smart App Control in Windows Security",
            )
        if self.state.update_awaits_reboot:
            message = "Windows is waiting for a reboot, and installers may refuse to run until then"
            yield Problem("windows-update-pending", message, "reboot the host", needs_action=False)

    def lacks(self, tools: Iterable[str]) -> list[str]:
        tools = list(tools)
        missing: list[str] = [
            tool for tool in tools if isinstance(tool, VersionedTool) and not self._toolset(tool.versions)
        ]
        for row in self._tool_rows(tools):
            if row.get("is_msvc"):
                is_installed = bool(self.toolset(None))
            elif "runtime" in row:
                is_installed = within(self.state.runtime or "0", row["runtime"])
            else:
                is_installed = not super().lacks([row["name"]])
            missing += [] if is_installed else [row["name"]]
        return missing

    def packages_for(self, tools: Iterable[str]) -> list[str]:
        return super().packages_for(map(_plain_name, tools))

    def lacks_room_for(self, tools: Iterable[str]) -> str | None:
        rows = self._tool_rows(map(_plain_name, tools))
        needed = sum({tuple(row["choco"]): int(row.get("megabytes", 0)) for row in rows}.values())
        drive = self.state.program_files[:2].upper()
        free = self.state.free_megabytes.get(drive, needed)
        return f"the install needs {needed} MB, but {drive} has only {free} MB free" if free < needed else None

    def compilers(self, toolkit: Toolkit | None) -> tuple[str, ...]:
        return (VersionedTool("MSVC", self._msvc_range(toolkit)),) if toolkit else _COMPILERS

    def toolset(self, toolkit: Toolkit | None) -> Toolset | None:
        return self._toolset(self._msvc_range(toolkit))

    def toolkit_variables(self, toolkit: Toolkit) -> dict[str, str]:
        if toolkit.kind == "cuda":
            return dict.fromkeys(("CUDA_HOME", "CUDA_PATH"), toolkit.path)
        llvm = ntpath.dirname(ntpath.dirname(toolkit.compiler))
        homes = dict.fromkeys(("ROCM_HOME", "ROCM_PATH", "HIP_PATH"), toolkit.path)
        bitcode = self.path(llvm, "amdgcn", "bitcode")
        return homes | {"LLVM_PATH": llvm, "HIP_DEVICE_LIB_PATH": bitcode, "HIP_PLATFORM": "amd"}

    def cmake_compilers(self, toolkit: Toolkit) -> dict[str, str]:
        """Return the compiler options with forward slashes, since CMake reads a backslash as an escape.

        CMake has no HIP language on Windows, so AMD's clang compiles everything.
        """
        compiler = PureWindowsPath(toolkit.compiler)
        if toolkit.kind == "cuda":
            return {"CMAKE_CUDA_COMPILER": compiler.as_posix()}
        return {
            "CMAKE_C_COMPILER": compiler.with_name("clang.exe").as_posix(),
            "CMAKE_CXX_COMPILER": compiler.as_posix(),
            "CMAKE_PREFIX_PATH": PureWindowsPath(toolkit.path).as_posix(),
        }

    def _msvc_range(self, toolkit: Toolkit | None) -> str:
        """Return the MSVC versions that a toolkit accepts. An unlisted toolkit gets the range that all accept."""
        assert self.row
        if not toolkit:
            return str(self.row["msvc"]["any"])
        rows = self.rows(toolkit.kind, version=toolkit.version)
        return str(rows[0]["msvc"] if rows else self.row["msvc"]["safe"])

    def _toolset(self, versions: str) -> Toolset | None:
        fitting = [toolset for toolset in self.state.toolsets if within(toolset.version, versions)]
        return max(fitting, key=lambda toolset: numbers(toolset.version), default=None)


def _plain_name(tool: str) -> str:
    return _COMPILERS[1] if isinstance(tool, VersionedTool) else tool
