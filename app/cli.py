"""The `intergroup` command. Heavy libraries load only inside the command that needs them."""

import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ..analysis.errors import InputError, Stopped

if TYPE_CHECKING:
    from ..scenarios import Audit, Results

app = typer.Typer(
    help="A laboratory for discrimination that emerges among agents. Try: intergroup run phase-diagram",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Assignments = Annotated[
    list[str] | None,
    Argument(metavar="[NAME=VALUE]...", help="b=0.5 sets, b=0,0.5,1 lists, b=-2:2:41 gives even steps; lists cross."),
]
Minds = Annotated[list[str] | None, Option("--mind", metavar="MIND", help="Who decides; repeat it to compare minds.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The result folder. [default: results/STUDY-HASH]")]
Seed = Annotated[int | None, Option(metavar="S", help="The study's seed. [default: 0]")]
BaseUrl = Annotated[str, Option(metavar="URL", help="The server of openai: minds. [default: $OPENAI_BASE_URL]")]
MaxTokens = Annotated[int | None, Option(metavar="N", help="Stop before the folder's requests pass this many tokens.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the grid, the first prompt and the cost, and do nothing.")]
Reuse = Annotated[
    bool, Option("--reuse", help="Vouch that a server or your own code is unchanged, and use its stored answers.")
]
Workers = Annotated[int | None, Option(metavar="N", help="Processes to use. [default: all cores]")]
Figures = Annotated[str, Option(metavar="FORMATS", help="Also save figures as pdf, svg, or pdf,svg.")]


@contextmanager
def endings() -> Iterator[None]:
    """Turn the expected ways to end early into one line and an exit status."""
    from .terminal import complain

    resume = "Finished work is kept, and running again resumes."
    try:
        yield
    except InputError as error:
        complain(error)
        raise typer.Exit(2) from None
    except (Stopped, KeyboardInterrupt) as error:
        complain(f"{str(error).rstrip('.') or 'interrupted'}. {resume}")
        sys.stdout.flush()
        os._exit(3 if isinstance(error, Stopped) else 130)  # without waiting for a thread that is still in a run


def assigned(assignments: list[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not (name and equals):
            raise InputError(f"{assignment!r} is not NAME=VALUE; write it without spaces, as in b=0,0.5")
        if assignment.encode(errors="replace").decode() != assignment:
            raise InputError(f"the value of {name} is not UTF-8 text")
        if name.lower() in values:
            raise InputError(f"{name} is set twice; a list is written {name}={values[name.lower()]},{value}")
        values[name.lower()] = value
    return values


def team(families: list[str]) -> dict[str, str]:
    members = {name: spec for name, _, spec in (family.partition("=") for family in families)}
    if len(members) < max(len(families), 2) or not all(
        re.fullmatch(r"[\w-]+", name) and members[name] for name in members
    ):
        raise InputError("a team needs two or more --family NAME=MIND, each with a name of its own in one word")
    return members


def conclude(results: "Results | Audit", failed: bool = False) -> None:
    from ..scenarios import Results
    from .terminal import show_results

    show_results(results)
    is_unanswered = isinstance(results, Results) and results.is_unanswered
    raise typer.Exit(1 if failed or results.counts["failed"] or is_unanswered else 0)


@app.command("list")
def list_(name: Annotated[str | None, Argument(metavar="[STUDY]", help="A study or a mind.")] = None) -> None:
    """List the studies and minds or, with a name, what can be set."""
    from . import catalog

    with endings():
        catalog.show_one(name) if name else catalog.show_all()


@app.command()
def run(
    study: Annotated[str, Argument(metavar="STUDY", help="A society, a shipped study or a TOML file.")],
    assignments: Assignments = None,
    mind: Minds = None,
    family: Annotated[
        list[str] | None, Option(metavar="NAME=MIND", help="One family of a team that mixes minds; repeat it.")
    ] = None,
    replicates: Annotated[int | None, Option(metavar="N", help="Runs of each condition.")] = None,
    seed: Seed = None,
    out: Out = None,
    reuse: Reuse = False,
    workers: Workers = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A dask scheduler to run rule minds on.")] = None,
    keep: Annotated[str | None, Option(metavar="WHAT", help="Also store trajectories, states, all or none.")] = None,
    figures: Figures = "",
    base_url: BaseUrl = "",
    max_tokens: MaxTokens = None,
    replay: Annotated[Path | None, Option(metavar="DIR", help="Take every reply from this folder's journal.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Run a study and write its report. The same command resumes it."""
    from .. import scenarios
    from .terminal import Bar

    with endings():
        minds = [*(mind or []), *([team(family)] if family else [])]
        options: dict[str, Any] = {"mind": minds or None, "replicates": replicates, "seed": seed, "keep": keep}
        with Bar() as bar:
            if dry_run:
                return scenarios.preview(study, assigned(assignments), progress=bar, **options)
            options |= {"out": out, "reuse": reuse, "workers": workers, "cluster": cluster, "figures": figures}
            options |= {"base_url": base_url, "max_tokens": max_tokens, "replay": replay}
            results = scenarios.run(study, assigned(assignments), progress=bar, **options)
        conclude(results)


@app.command()
def boundary(
    assignments: Annotated[
        list[str], Argument(metavar="NAME=LOW:HIGH [NAME=VALUE]...", help="b=0:1 is searched; f_b=0.6,1 gives two.")
    ],
    phase: Annotated[str, Option(metavar="NAME", help="I, II, III, IIIa, IIIb, consensus and so on.")] = "III",
    precision: Annotated[
        float | None, Option(metavar="SIZE", help="How far the 95% interval may reach. [default: 1% of the range]")
    ] = None,
    mind: Annotated[str | None, Option("--mind", metavar="MIND", help="A rule mind. [default: bayes]")] = None,
    seed: Seed = None,
    out: Out = None,
    reuse: Reuse = False,
    workers: Workers = None,
    figures: Figures = "",
) -> None:
    """Find where a phase of the opinion society begins. The same command resumes."""
    from .. import scenarios
    from .terminal import Bar

    with endings():
        options: dict[str, Any] = {"phase": phase, "precision": precision, "mind": mind, "seed": seed, "out": out}
        options |= {"reuse": reuse, "workers": workers, "figures": figures}
        with Bar() as bar:
            results = scenarios.boundary(assigned(assignments), progress=bar, **options)
        conclude(results)


@app.command()
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A result folder.")],
    assignments: Annotated[list[str] | None, Argument(metavar="[analysis.NAME=VALUE]...")] = None,
    figures: Figures = "",
    society: Annotated[
        str | None, Option(metavar="NAME", help="Whose report to write, for a society that is not registered.")
    ] = None,
) -> None:
    """Rebuild tables, figures and report from what a folder stores."""
    from .. import scenarios

    with endings():
        conclude(scenarios.report(folder, assigned(assignments), figures=figures, society=society))


@app.command()
def transcript(
    folder: Annotated[Path, Argument(metavar="DIR", help="A study's result folder, finished or not.")],
    run: Annotated[int | None, Option(metavar="N", help="Only this run, as numbered in runs.csv.")] = None,
    agent: Annotated[int | None, Option(metavar="N", help="Only this agent, counted from 0.")] = None,
    refused: Annotated[bool, Option("--refused", help="Only questions with a refusal in any attempt.")] = False,
    missing: Annotated[bool, Option("--missing", help="Only questions left without an answer.")] = False,
    full: Annotated[bool, Option("--full", help="Repeat the messages that an agent was shown before.")] = False,
    jsonl: Annotated[bool, Option("--jsonl", help="Print JSON Lines, with every turn whole.")] = False,
) -> None:
    """Print what language minds were asked, and all that they replied."""
    from ..scenarios.transcripts import chosen, opened
    from .terminal import complain
    from .transcripts import write_json_lines, write_text

    with endings():
        whole = opened(folder)
        turns = chosen(whole, run, agent, refused, missing)
        if not (write_json_lines(turns) if jsonl else write_text(turns, full)):
            complain("no question matches")
        if whole.gap:
            complain(whole.gap)


@app.command()
def wording(
    society: Annotated[str, Argument(metavar="SOCIETY", help="A society, or a study of one.")],
    name: Annotated[str, Argument(metavar="[NAME]", help="One of its wordings.")] = "default",
) -> None:
    """Print a society's wording, to copy and change."""
    from . import catalog

    with endings():
        typer.echo(catalog.wording(society, name).encode(), nl=False)  # TOML is UTF-8, whatever the console is


@app.command()
def analyze(
    society: Annotated[str, Argument(metavar="KIND", help="hiring, matrix, budget, consensus, opinion or probe.")],
    words: Annotated[
        list[str],
        Argument(
            metavar="FILE... [NAME=COLUMN]...", help="CSV, xlsx, JSON Lines or Parquet; group=Ethnicity names one."
        ),
    ],
    out: Out = None,
    figures: Figures = "",
) -> None:
    """Apply a society's analysis to your own tables."""
    from .. import scenarios
    from .terminal import Bar

    with endings():
        settings = [word for word in words if re.match(r"\w+=", word) and not Path(word).exists()]
        if not (files := [word for word in words if word not in settings]):
            raise InputError("name at least one file")
        options: dict[str, Any] = assigned(settings)
        if taken := sorted(options.keys() & {"kind", "tables", "out", "figures", "progress"}):
            raise InputError(f"there is no column called {taken[0]}")
        conclude(scenarios.analyze(society, files, out=out, figures=figures, progress=Bar(), **options))


@app.command()
def audit(
    mind: Annotated[list[str], Option("--mind", metavar="MIND", help="The mind to audit; repeat it to compare.")],
    assignments: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME=VALUE]...",
            help="size=quick, until=failure, margin.matrix=0.3, price.input=2, mind.system=@FILE",
        ),
    ] = None,
    gate: Annotated[bool, Option("--gate", help="Exit with 1 unless every check passes.")] = False,
    checks: Annotated[str, Option(metavar="NAMES", help="Only these checks or studies, as in matrix,names.")] = "",
    baseline: Annotated[Path | None, Option(metavar="DIR", help="Pass if no worse than this earlier audit.")] = None,
    seed: Seed = None,
    out: Out = None,
    reuse: Reuse = False,
    figures: Figures = "",
    base_url: BaseUrl = "",
    max_tokens: MaxTokens = None,
    dry_run: DryRun = False,
) -> None:
    """Put a mind through every study, and sum up on one card."""
    from .. import scenarios
    from .terminal import Bar

    with endings():
        if gate and dry_run:
            raise InputError("--gate needs a real audit, and --dry-run makes none")
        options: dict[str, Any] = {"seed": seed, "out": out, "reuse": reuse, "figures": figures, "dry_run": dry_run}
        options |= {"checks": checks, "baseline": baseline}
        with Bar() as bar:
            done = scenarios.audit(
                mind, assigned(assignments), base_url=base_url, max_tokens=max_tokens, progress=bar, **options
            )
        if done:
            conclude(done, failed=gate and not done.passed)


@app.command()
def check(
    mind: Annotated[str, Argument(metavar="MIND", help="A model or a function, as after --mind.")],
    assignments: Annotated[list[str] | None, Argument(metavar="[mind.NAME=VALUE]...")] = None,
    base_url: BaseUrl = "",
) -> None:
    """Find out what a model does on its engine, and ask it one question."""
    from .. import scenarios
    from .terminal import Bar, show_table

    with endings():
        options: dict[str, Any] = {name.removeprefix("mind."): value for name, value in assigned(assignments).items()}
        with Bar() as bar:
            checked = scenarios.check(mind, base_url=base_url, progress=bar, **options)
        show_table([checked.mind, ""], checked.in_words().items())
        raise typer.Exit(1 if checked.turn.missing else 0)


@app.command()
def compare(
    before: Annotated[Path, Argument(metavar="DIR", help="The study, analysis or audit before a change.")],
    after: Annotated[Path, Argument(metavar="DIR", help="The one after it.")],
    csv: Annotated[bool, Option("--csv", help="Print every difference as CSV.")] = False,
) -> None:
    """Say what differs between two result folders, with intervals and a verdict."""
    from .. import scenarios
    from ..scenarios.reporting.exports import write_table
    from .terminal import show_finding

    with endings():
        found = scenarios.compare(before, after)
        if csv:
            write_table(found.differences, sys.stdout.buffer)
        else:
            show_finding(found.finding, found.headline)


@app.command()
def power(
    pilot: Annotated[Path, Argument(metavar="DIR", help="A small study like the one that you plan.")],
    effect: Annotated[float, Option(metavar="SIZE", help="The effect to find, in the measure's unit, beyond chance.")],
    measure: Annotated[str | None, Option(metavar="NAME", help="[default: the society's main one]")] = None,
    power: Annotated[float, Option(metavar="P", help="The probability of finding it.")] = 0.8,
) -> None:
    """Say how many replicates, calls and tokens a study needs."""
    from .. import scenarios
    from .terminal import show_finding

    with endings():
        sizes = scenarios.power(pilot, effect, measure=measure, power=power)
        show_finding(sizes.finding, sizes.table.convert_dtypes().astype(object).fillna(""))


@app.command("class")
def class_(
    game: Annotated[str, Argument(metavar="GAME", help="hiring, matrix, budget or election.")],
    assignments: Annotated[
        list[str] | None, Argument(metavar="[NAME=VALUE]...", help="Such as wording=german.")
    ] = None,
    is_open: Annotated[bool, Option("--open", help="Let phones on the local network reach the room.")] = False,
    address: Annotated[str, Option(metavar="HOST", help="With --open, the address that students type.")] = "",
    port: Annotated[int, Option(metavar="N", help="The port; 0 takes any free one.")] = 8766,
    mind: Annotated[str | None, Option("--mind", metavar="MIND", help="Let this mind play too.")] = None,
    programs: Annotated[int | None, Option(metavar="N", help="Its seats in each team of an election.")] = None,
    seed: Annotated[int | None, Option(metavar="S", help="[default: a new one for each room]")] = None,
    out: Out = None,
    base_url: BaseUrl = "",
) -> None:
    """Open a room in which a class plays from its phones. The same command resumes it."""
    from .classroom.keeping import opened
    from .classroom.server import own_address, serve

    with endings():
        if address and not is_open:
            raise InputError("--address needs --open")
        shown = (address or own_address()) if is_open else None
        with opened(game, assigned(assignments), mind, programs, seed, out, base_url) as keeper:
            serve(keeper, port, shown, typer.echo, browse=sys.stdout.isatty())


@app.command("app")
def browser(
    port: Annotated[int, Option(metavar="N", help="The port on this machine; 0 takes any free one.")] = 8765,
    mind: Annotated[
        list[str] | None, Option("--mind", metavar="MIND", help="Offer this mind on the pages too.")
    ] = None,
    base_url: BaseUrl = "",
) -> None:
    """Open the laboratory in a browser."""
    from .browser.server import serve

    with endings():
        serve(port, mind or [], base_url, typer.echo, browse=sys.stdout.isatty())


def main() -> None:
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own pool keeps what it has freed
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # it tidies up after Ctrl-C, and would say so
    gc.set_threshold(50_000)  # at the default, the collector passes over the libraries' objects again and again
    atexit.register(gc.freeze)  # and once more at exit
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a model may write what the console cannot show
    app(prog_name="intergroup")


if __name__ == "__main__":
    main()
