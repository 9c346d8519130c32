"""Renders Jinja in the variables that labrig reads. Other variables stay unrendered."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from labrig.credentials import contains_secret, is_secret_name
from labrig.errors import InputError, Origin
from labrig.inputs import bounds
from labrig.inputs.values import Encrypted, Text, Variable, Variables, is_from_a_vault, texts_in

Secrets = dict[str, dict[str, str]]
"""For each rendered text, the secrets in it, each with the name of the variable that it came from."""

CHECK_THE_ENVIRONMENT = "if it comes from lookup('env', ...), set that environment variable"
_CHARACTERS_SHOWN = 200
_LOOKUP = re.compile(r"""lookup\(\s*['"][\w.]*env['"]\s*,\s*['"](\w+)""")
_EMPTY_LOGIN = re.compile(r"://([^/\s@]*:)?@")


def render(variable: Variable, scope: Variables) -> Any:
    """Return a variable's raw value, with its templates rendered from `scope`."""
    return render_with_secrets(variable, scope)[0]


def render_with_secrets(variable: Variable, scope: Variables) -> tuple[Any, Secrets]:
    """Render a variable, and also return what went into it from `!vault` values and variables with secret names."""
    if not variable.is_template:
        return variable.raw, {}
    from labrig.inputs import sandbox  # Jinja is slow to load

    renderer = _Renderer(scope)
    sandbox.start_budget()
    return renderer.render(variable, ()), renderer.secrets


class _Renderer:
    """A renderer that renders each variable once, however many others refer to it."""

    def __init__(self, scope: Variables) -> None:
        self._scope = scope
        self._rendered: dict[Variable, Any] = {}
        self.secrets: Secrets = {}

    def render(self, variable: Variable, referrers: tuple[str, ...]) -> Any:
        if variable not in self._rendered:
            chain = (*referrers, variable.name)
            self._rendered[variable] = self._render_raw(variable.raw, chain) if variable.is_template else variable.raw
        return self._rendered[variable]

    def _render_raw(self, raw: Any, chain: tuple[str, ...]) -> Any:
        from labrig.inputs import sandbox

        if isinstance(raw, dict):
            return {key: self._render_raw(item, chain) for key, item in raw.items()}
        if isinstance(raw, list):
            return [self._render_raw(item, chain) for item in raw]
        if not raw.is_template:
            return raw
        where = f"{raw.origin}: {chain[-1]}"
        if isinstance(raw, Encrypted):
            if contains_secret("secret", plain := raw.plain(chain[-1])):
                self.secrets[plain] = {plain: chain[-1]}
            return plain
        if len(chain) > bounds.DEPTH:
            raise bounds.TooLarge(f"{where}: expected {chain[0]} to go through at most {bounds.DEPTH} variables")
        try:
            names = sorted(sandbox.names_in(str(raw)) & self._scope.keys())
            result = sandbox.evaluate(str(raw), {name: self._value(name, chain) for name in names})
            is_secret = is_from_a_vault([self._rendered[self._scope[name]] for name in names])
            result = _with_origin(result, replace(raw.origin, is_encrypted=True) if is_secret else raw.origin)
        except InputError:
            raise
        except Exception as error:  # an expression can raise anything
            error_type = bounds.TooLarge if isinstance(error, (sandbox.BudgetExceeded, RecursionError)) else InputError
            if raw.origin.is_encrypted or any(map(is_secret_name, chain)):
                # A password with `{{` in it is taken for a template, and Jinja's error would quote a part.
                detail = f": {error}" if isinstance(error, sandbox.UndefinedError) and " " in raw else ""
                hint = "if the value contains a literal {{, put !unsafe before the value"
                raise error_type(f"{where}: cannot render its value{detail}; {hint}") from None
            reason = getattr(error, "message", error)  # without the location in Jinja's own code
            raise error_type(f"{where}: cannot render {raw[:_CHARACTERS_SHOWN]!r}: {reason}") from None
        self._track_secrets(raw, names, result)
        if isinstance(result, Text) and _EMPTY_LOGIN.search(result) and not _EMPTY_LOGIN.search(raw):
            raise InputError(f"{where}: the password or token in the URL came out empty; {CHECK_THE_ENVIRONMENT}")
        return result

    def _value(self, name: str, chain: tuple[str, ...]) -> Any:
        """Return a value for Jinja. Whole numbers stay numbers, for arithmetic, and the rest keeps its spelling."""
        if name in chain:
            raise ValueError(f"the variables form a cycle: {' -> '.join((*chain, name))}")
        raw = self.render(self._scope[name], chain)
        if isinstance(raw, Text) and type(raw.parsed) is int and str(raw.parsed) == raw:
            return raw.parsed
        return raw

    def _track_secrets(self, template: str, names: Iterable[str], result: Any) -> None:
        inputs = {name: os.environ.get(name) for name in _LOOKUP.findall(template)}
        inputs |= {name: self._rendered[self._scope[name]] for name in names}
        candidates: dict[str, str] = {}
        for name, value in (pair for named in inputs.items() for pair in _named_texts(*named)):
            candidates |= self.secrets.get(value, {}) | ({value: name} if contains_secret(name, value) else {})
        spellings = {spelling: name for secret, name in candidates.items() for spelling in _spellings(secret)}
        for text in texts_in(result):
            if found := {secret: name for secret, name in spellings.items() if secret in text}:
                self.secrets[text] = self.secrets.get(text, {}) | found


def _named_texts(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """Yield each text of a value with a name for it, such as `creds_token` for the key `token` of `creds`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _named_texts(name if is_secret_name(name) else f"{name}_{key}", item)
    elif isinstance(value, list):
        for item in value:
            yield from _named_texts(name, item)
    elif isinstance(value, str) and value:
        yield name, value


def _spellings(secret: str) -> set[str]:
    return {secret, quote(secret), quote(secret, safe="")}


def _with_origin(result: Any, origin: Origin) -> Any:
    if isinstance(result, dict):
        return {_text(key, origin): _with_origin(item, origin) for key, item in result.items()}
    if isinstance(result, (list, tuple, Iterator)):
        return [_with_origin(item, origin) for item in result]
    return _text(result, origin)


def _text(result: Any, origin: Origin) -> Text:
    return result if isinstance(result, Text) else Text(str(result), result, origin)
