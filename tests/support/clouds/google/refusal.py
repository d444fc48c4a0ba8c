"""Google's errors."""

import re


class RefusalError(Exception):
    def __init__(self, status: int, reason: str, message: str) -> None:
        self.status = status
        self.body = {"error": {"code": status, "message": message, "errors": [{"reason": reason, "message": message}]}}


def not_found(path: str) -> RefusalError:
    return RefusalError(404, "notFound", f"The resource '{path}' was not found")


def already_exists(path: str) -> RefusalError:
    return RefusalError(409, "alreadyExists", f"The resource '{path}' already exists")


def invalid(field: str, value: object, why: str) -> RefusalError:
    return RefusalError(400, "invalid", f"Invalid value for field '{field}': '{value}'. {why}")


def require_sound_labels(labels: dict[str, str]) -> None:
    for name, value in labels.items():
        if not re.fullmatch("[a-z][a-z0-9_-]{0,62}", name) or not re.fullmatch("[a-z0-9_-]{0,63}", value):
            raise invalid("resource.labels", name, "A label has lower-case letters, digits, underscores and dashes.")
