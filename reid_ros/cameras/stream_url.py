"""Tells a stream URL's secrets from its address, whatever characters the password holds."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote_to_bytes

from reid_ros.errors import InputError

SCHEMES = ("rtsp", "rtsps", "http", "https")
_PLACE = re.compile(r"(?P<host>[\w.-]+|\[[0-9a-fA-F:.]+\])(?::(?P<port>\d{1,5}))?(?:[/?][^#]*)?")
# Some cameras take the password in the path, as in /user=admin&password=secret.
_PARAMETERS = re.compile(r"\?.*|(?<=/)[^/?]*[=;].*", re.DOTALL)


@dataclass(frozen=True)
class StreamUrl:
    address: str
    """Without user, password and query."""
    secret: str = field(repr=False)
    """The whole URL, escaped for FFmpeg."""

    @staticmethod
    def of(url: str) -> "StreamUrl":
        """Raises InputError, which quotes no part of the URL."""
        scheme, _, rest = url.strip().partition("://")
        scheme = scheme.lower()
        if scheme not in SCHEMES:
            starts = ", ".join(f"{each}://" for each in SCHEMES)
            raise InputError(f"the URL must start with one of {starts}.")
        login, place = _split(rest)
        escaped = ":".join(quote(unquote_to_bytes(part), safe="") for part in login.split(":", 1))
        return StreamUrl(
            f"{scheme}://{_PARAMETERS.sub('', place)}",
            f"{scheme}://{escaped}{'@' * bool(login)}{place}",
        )


def _split(rest: str) -> tuple[str, str]:
    """The login and what follows it. A wrong guess would show a password, or send it astray."""
    splits = [
        ("", rest),
        *((rest[: at.start()], rest[at.end() :]) for at in re.finditer("@", rest)),
    ]
    readings = [
        (login, place, match)
        for login, place in splits
        if (match := _PLACE.fullmatch(place)) and not re.match(r"[^:]*[/?]", login)
    ]
    if len(readings) > 1:
        readings = [
            (login, place, match)
            for login, place, match in readings
            if re.search(r"[.\[]|^localhost$", match["host"]) and not re.search(r"/.*=", login)
        ]
    if len(readings) != 1:
        raise InputError(
            "the URL's host can't be told. Write scheme://user:password@host/path, "
            "with @ / ? # in the password or the query as %40 %2F %3F %23."
        )
    login, place, match = readings[0]
    if not 0 < int(match["port"] or 1) < 2**16:
        raise InputError("the URL's port must be from 1 to 65535.")
    return login, place
