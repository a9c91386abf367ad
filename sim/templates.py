"""The language of a wording's phrases: the part of Jinja that fills blanks, chooses and repeats, and no more.

A phrase is checked against the types of its facts before it is compiled. It cannot call, compute, assign or import, and
it can name nothing but those facts, which are plain text and numbers. So a wording from a stranger runs no code, and
no wording can show what a condition hides.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Annotated, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ..analysis.errors import unknown
from ..cognition.forms import spelled

Fact = TypeVar("Fact")
Spare = Annotated[Fact, "spare"]
"""A fact that a phrase may leave out. It has to use every other, or a condition could silently do nothing."""

DEEPEST_LOOP = 2
FILTERS = ("join", "length", "lower", "quoted", "upper")
ALLOWED = "a phrase can show facts, compare them, and use if and for"


class Loop:
    """What Jinja's `loop` tells inside a `for`."""

    index: Spare[int]
    first: Spare[bool]
    last: Spare[bool]


class Known(NamedTuple):
    """What an expression stands for: its type, and the fact that it comes from, as in `peers.label`."""

    kind: object
    path: str = ""


Scope = Mapping[str, Known]


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.globals.clear()
    environment.filters["quoted"] = spelled
    return environment


def compiled(source: str, facts: Mapping[str, object]) -> Template:
    """The phrase as a template, or a ValueError that says what is wrong with it. `facts` gives each fact's type."""
    checker = _Checker()
    try:
        tree = _environment().parse(source)
        checker.block(tree.body, {name: Known(_bare(kind), name) for name, kind in facts.items()}, loops=0)
        template = _environment().from_string(tree)
    except TemplateSyntaxError as error:
        raise ValueError(f"line {error.lineno} of it: {error.message}") from None
    except (RecursionError, SyntaxError):
        raise ValueError("it is nested too deeply") from None
    if unused := [path for path in _needed(facts) if path not in checker.used]:
        raise ValueError(f"it leaves out {unused[0]}, which the task needs")
    return template


def _bare(kind: object) -> object:
    return get_args(kind)[0] if get_origin(kind) is Annotated else kind


def _item(kind: object) -> object | None:
    """The type of a list's items, or None if `kind` is no list."""
    return get_args(kind)[0] if get_origin(kind) is Sequence else None


def _fields(kind: object) -> dict[str, object]:
    record = kind is Loop or hasattr(kind, "_fields")
    return get_type_hints(kind, include_extras=True) if record else {}


def _needed(facts: Mapping[str, object], prefix: str = "") -> Iterator[str]:
    for name, kind in facts.items():
        if get_origin(kind) is not Annotated:
            yield prefix + name
            yield from _needed(_fields(_item(kind) or kind), f"{prefix}{name}.")


class _Checker:
    """Walks a phrase, refuses whatever is not allowed, and notes which facts are `used`."""

    def __init__(self) -> None:
        self.used: set[str] = set()

    def block(self, body: Iterable[nodes.Node], scope: Scope, loops: int) -> None:
        for node in body:
            match node:
                case nodes.Output():
                    for part in node.nodes:
                        self.shown(part, scope)
                case nodes.If():
                    self.value(node.test, scope)
                    self.block([*node.body, *node.elif_, *node.else_], scope, loops)
                case nodes.For(target=nodes.Name(name=name), recursive=False, test=None):
                    listed = self.value(node.iter, scope)
                    if (item := _item(listed.kind)) is None:
                        raise ValueError("a for needs a fact that is a list")
                    if loops >= DEEPEST_LOOP:
                        raise ValueError(f"it has more than {DEEPEST_LOOP} loops inside one another")
                    self.block(node.body, {**scope, name: Known(item, listed.path), "loop": Known(Loop)}, loops + 1)
                    self.block(node.else_, scope, loops)
                case _:
                    raise ValueError(f"line {node.lineno} of it is not allowed: {ALLOWED}")

    def shown(self, node: nodes.Node, scope: Scope) -> None:
        """Only text and numbers are printed. Anything else would appear in Python's own words."""
        known = self.value(node, scope)
        if known.kind not in (str, int):
            raise ValueError(f"{known.path or 'a test'} is no text or number to show; use it in an if, a for or a join")

    def value(self, node: nodes.Node, scope: Scope) -> Known:
        match node:
            case nodes.TemplateData():
                return Known(str)
            case nodes.Const():
                return Known(type(node.value))
            case nodes.Name() | nodes.Getattr():
                return self.fact(node, scope)
            case nodes.Filter(node=nodes.Name() | nodes.Getattr() as inner, kwargs=[], dyn_args=None, dyn_kwargs=None):
                return _filtered(self.fact(inner, scope), node)
            case nodes.Concat():
                for part in node.nodes:
                    self.shown(part, scope)
                return Known(str)
            case nodes.CondExpr():
                self.value(node.test, scope)
                for branch in filter(None, [node.expr1, node.expr2]):
                    self.shown(branch, scope)
                return Known(str)
            case nodes.Not() | nodes.And() | nodes.Or():
                for side in node.iter_child_nodes():
                    self.value(side, scope)
                return Known(bool)
            case nodes.Compare(ops=[nodes.Operand(op="eq" | "ne" | "lt" | "lteq" | "gt" | "gteq") as right]):
                if self.value(node.expr, scope).kind is not self.value(right.expr, scope).kind:
                    raise ValueError(f"line {node.lineno} of it compares unlike things")
                return Known(bool)
        raise ValueError(f"line {node.lineno} of it is not allowed: {ALLOWED}")

    def fact(self, node: nodes.Name | nodes.Getattr, scope: Scope) -> Known:
        if isinstance(node, nodes.Name):
            if node.name not in scope:
                raise unknown("fact", node.name, scope)
            known = scope[node.name]
        else:
            owner = self.value(node.node, scope)
            fields = _fields(owner.kind)
            if node.attr not in fields:
                raise unknown(f"part of {owner.path or 'that'}", node.attr, fields)
            known = Known(_bare(fields[node.attr]), f"{owner.path}.{node.attr}")
        self.used.add(known.path)
        return known


def _filtered(given: Known, applied: nodes.Filter) -> Known:
    if applied.name not in FILTERS:
        raise unknown("filter", applied.name, FILTERS)
    match applied.name, applied.args:
        case "join", [nodes.Const(value=str())] if _item(given.kind) is str:
            return Known(str)
        case "length", [] if _item(given.kind):
            return Known(int)
        case "lower" | "quoted" | "upper", [] if given.kind is str:
            return Known(str)
    raise ValueError(f"{applied.name} does not fit {given.path}")
