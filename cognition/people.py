"""People as a mind. They answer on a page, and the society is handed what they said."""

from .mind import LANGUAGE, PERSON, REWARD, Mind


class People(Mind):
    """Stands for whoever sits in a seat. It decides nothing itself: their answers go to `Society.apply`."""

    abilities = frozenset({LANGUAGE, PERSON, REWARD})
