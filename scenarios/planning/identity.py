"""What can be known of a mind or a society, and what vouches for it. No code is looked at."""

from pydantic_core import to_jsonable_python

from ...cognition import Mind, Team
from ...cognition.arguments import public
from ...cognition.language.mind import EngineMind
from ...cognition.registry import MINDS
from ...sim import SOCIETIES
from ...sim.society import Society
from ..store.manifest import PLAIN, StoredMind


def is_own(mind: Mind) -> bool:
    """Whether it runs a user's code: by its class, or because something of one of ours was replaced."""
    replaced = [name for name in public(mind) if hasattr(type(mind), name)]
    return not MINDS.is_ours(type(mind)) or bool(set(replaced) - {"options", "alias", "version"})


def needs_version(mind: Mind) -> bool:
    """Whether it can change while its name stays. A shipped rule and a hub's weights cannot."""
    return is_own(mind) or (isinstance(mind, EngineMind) and not mind.pinned)


def version_of(mind: Mind) -> str | None:
    """An inherited version says nothing of a subclass, and a class's says nothing of a lambda that it was given."""
    kind = type(mind)
    if "version" in vars(mind) or not (is_own(mind) or isinstance(mind, EngineMind)):
        return str(mind.version)
    if "version" in vars(kind) and not MINDS.is_ours(kind) and not mind.built_with().anonymous:
        return str(mind.version)
    return None


def described(mind: Mind) -> list[StoredMind]:
    """The mind, or each family of a team, as a manifest holds it."""
    families = mind.families if isinstance(mind, Team) else {"": mind}
    return [_described(part, family) for family, part in families.items()]


def _described(mind: Mind, family: str) -> StoredMind:
    if isinstance(mind, EngineMind):
        spec, options = mind.spec, mind.recorded()
    else:
        spec, options = MINDS.name_of(type(mind)) or type(mind).__name__.lower(), mind.options.recorded()
    return StoredMind(
        family=family,
        spec=spec,
        options=to_jsonable_python(options, fallback=repr),
        reads_words=mind.reads_words,
        is_person=mind.is_person,
        own=is_own(mind),
        arguments=mind.built_with().digest if is_own(mind) else None,
        version=version_of(mind),
    )


def society_version(society: type[Society]) -> str | None:
    """A user's class has one only if it gives it itself."""
    return str(society.version) if SOCIETIES.is_ours(society) or "version" in vars(society) else None


def report_of(society: type[Society]) -> str | None:
    """The name under which its report can be written again without its class, if there is one."""
    for base in (base for base in society.__mro__ if issubclass(base, Society)):
        is_alike = base.Analysis is society.Analysis and base.claims == society.claims
        if base.findings.__func__ is not society.findings.__func__ or not is_alike:
            break
        if name := PLAIN if base is Society else SOCIETIES.name_of(base):
            return name
    return None
