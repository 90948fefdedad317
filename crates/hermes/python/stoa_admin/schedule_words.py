"""A recurring schedule, in words."""

import calendar

from . import Json

DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def in_words(schedule: Json) -> str:
    if minutes := schedule.get("minutes"):
        size, unit = next(each for each in ((1440, "day"), (60, "hour"), (1, "minute")) if minutes % each[0] == 0)
        return _every(minutes // size, unit).capitalize()
    fields = str(schedule.get("expr", "")).split()
    if len(fields) != 5:
        return f"By the cron expression {' '.join(fields)}"
    minute, hour, date, month, weekday = fields
    days = []
    if date != "*":
        days.append(f"on day {_values(date)} of the month")
    if weekday != "*":
        days.append(f"on {_values(weekday, DAYS)}")
    when = " and ".join(days) or ("every day" if minute.isdigit() and hour.replace(",", "").isdigit() else "")
    months = f"in {_values(month, list(calendar.month_name))}" if month != "*" else ""
    words = " ".join(filter(None, (_times(minute, hour), when, months)))
    return words[0].upper() + words[1:]


def _every(count: int | str, unit: str) -> str:
    return f"every {unit}" if str(count) == "1" else f"every {count} {unit}s"


def _step(field: str) -> str | None:
    step = "1" if field == "*" else field.removeprefix("*/")
    return step if field.startswith("*") and step.isdigit() else None


def _times(minute: str, hour: str) -> str:
    if minute.isdigit() and all(map(str.isdigit, hour.split(","))):
        return "at " + " and ".join(f"{int(each):02}:{int(minute):02}" for each in hour.split(","))
    minutes = _every(step, "minute") if (step := _step(minute)) else f"at minute {_values(minute)}"
    if step and hour == "*":
        return minutes
    if hours := _step(hour):
        return f"{minutes} of {_every(hours, 'hour')}"
    return f"{minutes} of hour {_values(hour)}"


def _values(field: str, names: list[str] | None = None) -> str:
    def name(value: str) -> str:
        return names[int(value)] if names and value.isdigit() and int(value) < len(names) else value

    def part(text: str) -> str:
        span, _, step = text.partition("/")
        values = "any" if span == "*" else " to ".join(map(name, span.split("-")))
        return f"{values} in steps of {step}" if step else values

    return ", ".join(map(part, field.split(",")))
