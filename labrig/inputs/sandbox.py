"""Evaluates Jinja with no access to the controller, and with limited time and memory.

Jinja's own sandbox denies the access. For the limits, the size of each expression's value is charged to a budget. An
operation that could make a huge value from small ones is charged before it runs.
"""

import inspect
import math
import os
import re
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence, Set
from contextvars import ContextVar
from functools import lru_cache, wraps
from types import GeneratorType
from typing import Any

from jinja2 import StrictUndefined, Template, Undefined, meta, nodes, pass_context
from jinja2 import UndefinedError as UndefinedError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from labrig.inputs import bounds
from labrig.inputs.filters import FILTERS

_ONE_EXPRESSION = re.compile(r"\{\{((?:(?!\}\}).)*)\}\}", re.DOTALL)
_COST_PER_VALUE = 20
# Filters and methods whose result can be as large as the product of two arguments.
_EXPANDING = re.compile(
    "center|[lr]just|zfill|expandtabs|indent|wordwrap|batch|slice|round|to_bytes|tojson|urlize|replace|join|translate"
)
_RESULT = "labrig_result"

_budget_left: ContextVar[int] = ContextVar("budget_left")


class BudgetExceeded(Exception):
    pass


def start_budget() -> None:
    """Start a new budget, which everything evaluated from now on shares."""
    _budget_left.set(bounds.RENDERED_CHARACTERS)


def names_in(text: str) -> frozenset[str]:
    return _compiled(text)[1]


def evaluate(text: str, values: Mapping[str, Any]) -> Any:
    """Render a template. A template that is a single expression gives that expression's value, of any type."""
    template = _compiled(text)[0]
    if not _ONE_EXPRESSION.fullmatch(text):
        return template.render(values)
    result = getattr(template.make_module(dict(values)), _RESULT)
    return str(result) if isinstance(result, Undefined) else result  # str() raises, naming the variable


@lru_cache(1024)
def _compiled(text: str) -> tuple[Template, frozenset[str]]:
    if len(text) > bounds.LINE_CHARACTERS:
        raise BudgetExceeded(f"expected a template of at most {bounds.LINE_CHARACTERS:,} characters")
    tree = _ENVIRONMENT.parse(text)
    if _ONE_EXPRESSION.fullmatch(text):
        tree.body = [nodes.Assign(nodes.Name(_RESULT, "store"), next(tree.find_all(nodes.Expr)), lineno=1)]
    tree = _Meter().visit(tree).set_environment(_ENVIRONMENT)
    names = frozenset(meta.find_undeclared_variables(tree))
    return _ENVIRONMENT.from_string(tree), names


def _charge(amount: int) -> None:
    _budget_left.set(left := _budget_left.get() - amount)
    if left < 0:
        raise BudgetExceeded(
            f"expected the template to produce at most {bounds.RENDERED_CHARACTERS:,} characters over all its steps"
        )


def _charge_for(value: Any) -> Any:
    value = list(value) if isinstance(value, GeneratorType) else value
    for size in _sizes(value):
        _charge(size + _COST_PER_VALUE)
    return value


def _sizes(value: Any, depth: int = 0) -> Iterator[int]:
    """Yield the sizes of a value and its contents, lazily, since a list can contain another list very many times."""
    if depth > bounds.DEPTH:
        raise BudgetExceeded(f"expected at most {bounds.DEPTH} levels of nesting")
    if isinstance(value, Namespace):
        value = value._Namespace__attrs
    if isinstance(value, int):
        yield _size_of_number(value.bit_length())
    elif isinstance(value, (str, bytes)):
        yield len(value)
    else:
        yield 1
    if isinstance(value, (dict, list, tuple, range, Set, MappingView)):
        for item in value.items() if isinstance(value, dict) else value:  # type: ignore[union-attr]
            yield from _sizes(item, depth + 1)


def _size_of_number(bits: int) -> int:
    """Return the cost of a number, which is the square of its length, like the time of arithmetic."""
    return bits * bits // 64


def _size(value: Any) -> int:
    return sum(_sizes(value))


def _charge_ahead(name: str, arguments: Sequence[Any]) -> None:
    if name in ("format", "format_map") and arguments:
        pattern = str(arguments[0])
        takes_a_width = re.search(r"\*|:[^}]*\{", pattern)
        widths = [int(digits[:20]) for digits in re.findall(r"\d+", str(arguments) if takes_a_width else pattern)]
        _charge((pattern.count("%") + pattern.count("{")) * max([*widths, _size(arguments[1:])]))
    elif _EXPANDING.fullmatch(name):
        sizes = sorted(abs(argument) if isinstance(argument, int) else _size(argument) for argument in arguments)
        _charge(math.prod(sizes[-2:]))


def _metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a filter so that each call is charged. `map` calls filters outside any expression."""

    @wraps(function)
    def metered(*arguments: Any, **named: Any) -> Any:
        _charge_ahead(name, [*arguments, *named.values()])
        return _charge_for(function(*arguments, **named))

    return metered


class _Meter(NodeTransformer):
    """A transformer that sends the value of each expression through the filter `paid`."""

    def visit(self, node: nodes.Node, *_: Any, **__: Any) -> Any:
        self.generic_visit(node)
        if isinstance(node, nodes.CallBlock):  # the compiler wants the call itself
            node.call = _unwrap(node.call)
        if isinstance(node, (nodes.Getattr, nodes.Getitem)) and isinstance(_unwrap(node.node), nodes.Name):
            node.node = _unwrap(node.node)  # one entry of a large mapping costs only itself
        is_value = isinstance(node, nodes.Expr) and not isinstance(node, (nodes.Slice, nodes.NSRef))
        if is_value and getattr(node, "ctx", "load") == "load":
            return nodes.Filter(node, "paid", [], [], None, None, lineno=node.lineno)
        return node


def _unwrap(filter_node: Any) -> Any:
    return filter_node.node


class _Environment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**", "%"))

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined, keep_trailing_newline=True)
        self.globals["lookup"] = _lookup
        del self.globals["lipsum"]
        self.filters = {name: _metered(name, function) for name, function in (self.filters | FILTERS).items()}
        # Jinja evaluates constants at compile time, unless the filter takes the context.
        self.filters["paid"] = pass_context(lambda _, value: _charge_for(value))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "%" and isinstance(left, (str, bytes)):
            _charge_ahead("format", [left, right])
        elif operator == "**" and isinstance(left, int) and isinstance(right, int):
            _charge(_size_of_number(left.bit_length() * right))
        elif operator == "*" and isinstance(left, int) != isinstance(right, int):
            times, repeated = (left, right) if isinstance(left, int) else (right, left)
            _charge(0 if isinstance(repeated, float) else abs(times) * _size(repeated))
        return super().call_binop(context, operator, left, right)

    def call(self, context: Context, function: Any, /, *arguments: Any, **named: Any) -> Any:
        method = inspect.unwrap(function) if inspect.isfunction(function) else function  # the sandbox wraps `format`
        if inspect.isbuiltin(method):
            _charge_ahead(method.__name__, [method.__self__, *arguments, *named.values()])
        return super().call(context, function, *arguments, **named)


def _lookup(plugin: str, name: str, default: str = "") -> str:
    if plugin not in ("env", "ansible.builtin.env"):
        raise ValueError("only lookup('env', ...) is supported")
    return os.environ.get(name, default)


_ENVIRONMENT = _Environment()
