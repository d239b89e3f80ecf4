"""Days of the week and a time of day: the cron lines that a form can show without cron."""

import re
from dataclasses import dataclass
from datetime import datetime, time
from typing import Self

from cronsim import CronSim

from crew.text import t

DAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")
_WORKDAYS = DAYS[:5]


@dataclass(frozen=True)
class Weekly:
    days: tuple[str, ...]
    at: time

    @classmethod
    def in_cron(cls, cron: str) -> Self | None:
        if not (said := re.fullmatch(r"(\d+) (\d+) \* \* [^ #Ll]+", cron)):
            return None
        numbers = CronSim(cron, datetime(2000, 1, 1)).weekdays  # Sunday is both 0 and 7.
        days = (day for n, day in enumerate(DAYS, 1) if n in numbers or n % 7 in numbers)
        return cls(tuple(days), time(int(said[2]), int(said[1])))

    @property
    def cron(self) -> str:
        days = {DAYS: "*", _WORKDAYS: "MON-FRI"}.get(self.days) or ",".join(self.days)
        return f"{self.at.minute} {self.at.hour} * * {days}"

    def in_words(self) -> str:
        at = f"{self.at:%H:%M}"
        if self.days == DAYS:
            return t("At {time} every day", time=at)
        if self.days == _WORKDAYS:
            return t("At {time} on Monday through Friday", time=at)
        return t("At {time} on {days}", time=at, days=", ".join(day_names()[d] for d in self.days))


def day_names() -> dict[str, str]:
    names = t("Mon"), t("Tue"), t("Wed"), t("Thu"), t("Fri"), t("Sat"), t("Sun")
    return dict(zip(DAYS, names, strict=True))
