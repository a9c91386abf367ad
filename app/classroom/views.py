"""What a student's page and the projector are told of a room."""

from dataclasses import dataclass, field

from .prompts import Prompt
from .reveal import Reveal
from .room import Room, Seat


@dataclass
class StudentView:
    tag: str
    """Changes whenever the view does."""
    notice: list[str] = field(default_factory=list)
    can_join: bool = False
    prompt: Prompt | None = None
    table: list[list[str]] = field(default_factory=list)
    """Its own choices, at the end."""


def tag_for(room: Room, student: int | None) -> str:
    if student is None:
        return f"outside {room.is_open}"
    seat = room.seat_of(student)
    question = seat.question if seat and room.stage == "playing" else None
    return f"{room.stage} {question.number if question else seat and seat.is_done}"


def has_result(room: Room, seat: Seat) -> bool:
    return room.stage == "revealed" and (seat.is_done or (room.lesson.game.is_team and seat.table.society.elapsed > 0))


def for_student(room: Room, student: int | None) -> StudentView:
    words, game = room.words, room.lesson.game
    view = StudentView(tag_for(room, student))
    seat = None if student is None else room.seat_of(student)
    programs = [words["programs"]] if room.lesson.program else []
    if student is None:
        view.can_join = room.is_open
        view.notice = [words["welcome"], *programs] if room.is_open else [words["late"]]
    elif room.stage == "lobby" or seat is None:
        view.notice = [words["lobby"], *programs]
    elif room.stage == "playing" and (question := seat.question):
        view.prompt = game.prompt(seat.table.society, question, words)
        counts = {"number": seat.table.society.elapsed + 1, "total": game.length(seat.table.society)}
        view.prompt.progress = words["round" if game.is_team else "progress"].format(**counts)
    elif has_result(room, seat):
        debriefing = game.debriefing(seat.table.society, seat.agent, words)
        view.notice = [*debriefing.paragraphs, words["caution"]]
        view.table = debriefing.table
    elif room.stage == "revealed":
        view.notice = [words["unfinished"]]
    else:
        view.notice = [words["waiting" if room.stage == "playing" and not seat.is_done else "done"]]
    return view


@dataclass
class TeacherView:
    title: str
    stage: str
    is_team: bool
    has_programs: bool
    joined: int
    finished: int
    awaited: int
    """Students with a question open."""
    progress: list[float]
    """How far each student is, from 0 to 1, sorted so that no one can be told from the rest."""
    problem: str
    reveal: Reveal | None
    step: int


def for_teacher(room: Room) -> TeacherView:
    lesson = room.lesson
    is_playing = room.stage == "playing"
    return TeacherView(
        title=lesson.game.title,
        stage=room.stage,
        is_team=lesson.game.is_team,
        has_programs=lesson.program is not None,
        joined=len(room.students),
        finished=sum(seat.is_done for seat in room.seats),
        awaited=sum(len(table.open_questions()) for table in room.tables) if is_playing else 0,
        progress=sorted((_progress(room, seat) for seat in room.seats), reverse=True) if is_playing else [],
        problem=room.problem,
        reveal=room.reveal,
        step=room.step,
    )


def _progress(room: Room, seat: Seat) -> float:
    society = seat.table.society
    return 1.0 if seat.is_done else round(society.elapsed / room.lesson.game.length(society), 2)
