"""Edits copies of a platform's Verilog, so that a signal deep in a CPU reaches its top module.

Synthesis tools do not follow a name into another module, so each module on the way gets a port for it.
"""

import re
from pathlib import Path
from typing import Any

from .error import StatsmodError


def live(verilog: str, defines: list[str]) -> str:
    """`verilog` with spaces in place of whatever a comment or an `ifdef` hides."""
    text = re.sub(r"//.*|(?s:/\*.*?\*/)", lambda comment: " " * len(comment[0]), verilog)
    defined = {define.split("=")[0] for define in defines}
    # For each open `ifdef`: whether this branch holds, and whether any has.
    branches: list[tuple[bool, bool]] = []
    pieces, done = [], 0
    for mark in re.finditer(r"`(?:(ifdef|ifndef|elsif|define)\s+(\w+)|(else|endif)\b)|\Z", text):
        is_live, word, name = all(holds for holds, _ in branches), mark[1] or mark[3], mark[2]
        pieces += [text[done : mark.start()] if is_live else " " * (mark.start() - done), " " * len(mark[0])]
        done = mark.end()
        if word in ("ifdef", "ifndef"):
            holds = (name in defined) == (word == "ifdef")
            branches.append((holds, holds))
        elif word in ("elsif", "else") and branches:
            holds = (word == "else" or name in defined) and not branches[-1][1]
            branches[-1] = (holds, holds or branches[-1][1])
        elif word == "endif":
            del branches[-1:]
        elif word == "define" and is_live:
            defined.add(name)
    return "".join(pieces)


class Module:
    """One module's text, from `module` up to `endmodule`."""

    def __init__(self, name: str, text: str, shown: str) -> None:
        self.name, self.text, self.is_changed = name, text, False
        # The same, as `live` gives it.
        self._shown = shown
        self._wires: dict[str, str] = {}

    def has(self, name: str) -> bool:
        """Whether the name is anywhere in it."""
        return re.search(rf"{re.escape(name)}(?<!\w.{{{len(name)}}})(?!\w)", self._shown) is not None

    def width(self, name: str) -> int:
        """That of a signal whose declaration gives it in plain numbers, or else 1."""
        found = re.search(rf"\[(\d+):0\]\s*(?:\w+\s*,\s*)*{re.escape(name)}\b", self._shown)
        return int(found[1]) + 1 if found else 1

    def instance(self, name: str) -> tuple[str, int] | None:
        """The module of the instance `name`, and where its connections start."""
        found = re.search(rf"\s{re.escape(name)}\s*\(", self._shown)
        before = self._shown[: found.start()].rstrip() if found else ""
        kind = re.search(r"(\w+)\s*$", (before[: before.rfind("#")] if before.endswith(")") else before)[-200:])
        return (kind[1], found.end()) if found and kind else None

    def append(self, items: str) -> None:
        """Adds to the end of its body."""
        self._insert(len(self.text), items)

    def add_port(self, declaration: str) -> None:
        """Its ports must be declared in its header."""
        self._insert(self._header().start(), f",\n  {declaration}\n")

    def expose(self, value: str, width: int) -> str:
        """The name of an output that has `value`."""
        if value not in self._wires:
            self._wires[value] = name = f"statsmod_out_{len(self._wires)}"
            self.add_port(f"output wire [{width - 1}:0] {name}")
            self.append(f"assign {name} = {value};\n")
        return self._wires[value]

    def connect(self, instance: str, port: str, width: int) -> str:
        """The name of a wire on a new output of `instance`."""
        key = f"{instance} {port}"
        if key not in self._wires and (found := self.instance(instance)):
            self._wires[key] = name = f"statsmod_in_{len(self._wires)}"
            self._insert(found[1], f".{port}({name}), ")
            self._insert(self._header().end(), f"\nwire [{width - 1}:0] {name};")
        return self._wires[key]

    def _header(self) -> re.Match[str]:
        end = re.search(r"\)\s*;", self._shown)
        if end is None:
            raise StatsmodError(f"the module `{self.name}` has no ports")
        return end

    def _insert(self, at: int, more: str) -> None:
        self.text, self._shown = (whole[:at] + more + whole[at:] for whole in (self.text, self._shown))
        self.is_changed = True


class Sources:
    """The Verilog files of a platform, as they read with `defines`."""

    def __init__(self, platform: Any, defines: list[str]) -> None:
        self._platform, self._defines = platform, defines
        self._files: dict[str, list[str | Module]] = {}

    def module(self, name: str) -> Module:
        """The first module of that name."""
        for path, language, *_ in self._platform.sources:
            for part in self._parts(path) if language != "vhdl" and Path(path).is_file() else []:
                if isinstance(part, Module) and part.name == name:
                    return part
        raise StatsmodError(f"no Verilog file of the platform has the module `{name}`; add the CPU's sources first")

    def place(self, top: Module, path: str) -> tuple[Module, str]:
        """The module that holds the signal at `path` from `top`, and its name there."""
        first, _, rest = path.partition(".")
        inner = top.instance(first) if rest else None
        return self.place(self.module(inner[0]), rest) if inner else (top, path)

    def lift(self, top: Module, path: str, width: int) -> str:
        """The name in `top` for the signal at `path`."""
        first, _, rest = path.partition(".")
        if not rest or (found := top.instance(first)) is None:
            return path
        inner = self.module(found[0])
        return top.connect(first, inner.expose(self.lift(inner, rest, width), width), width)

    def write(self, folder: Path) -> None:
        """Builds with a copy of each file that has changed, or that names one of the defines."""
        macros = "".join(f"`define {define.replace('=', ' ', 1)}\n" for define in self._defines)
        names = [define.split("=")[0] for define in self._defines]
        for at, (path, language, *rest) in enumerate(self._platform.sources):
            parts = self._parts(path) if language != "vhdl" and Path(path).is_file() else []
            text = "".join(part.text if isinstance(part, Module) else part for part in parts)
            if any(isinstance(part, Module) and part.is_changed for part in parts) or any(it in text for it in names):
                copy = folder / Path(path).name
                copy.write_text(macros + text, encoding="latin-1")
                self._platform.sources[at] = (str(copy), language, *rest)
                self._platform.add_verilog_include_path(str(Path(path).parent))

    def _parts(self, path: str) -> list[str | Module]:
        if path not in self._files:
            # This encoding gives back every byte.
            text = Path(path).read_text(encoding="latin-1")
            shown, done = live(text, self._defines), 0
            self._files[path] = parts = []
            for found in re.finditer(r"(?s)\bmodule\s+(\w+).*?(?=\bendmodule\b)", shown):
                parts += [text[done : found.start()], Module(found[1], text[found.start() : found.end()], found[0])]
                done = found.end()
            parts.append(text[done:])
        return self._files[path]
