"""One server with OpenAI's interface: requests with retries and a deadline, and faults that show no credential."""

import re
import time
from base64 import b64encode
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from ...analysis.errors import Stopped
from .engine import Rejected

LOOPBACK = ("127.0.0.1", "localhost", "::1")
LASTING = ("id", "root", "parent", "meta", "owned_by")
"""What a server's list says of a model, without the dates and tokens that are new in every request."""
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 8
Json = Any


class Filtered(Stopped):
    """The server's content filter turned down one prompt."""


class Client:
    """The library retries 429, 5xx and dropped connections with backoff. An outage with status 200 is retried here."""

    def __init__(self, model: str, url: str, key: str, retries: int, timeout: float) -> None:
        import openai

        self.model = model
        self.url = url.rstrip("/")
        self.key = key
        self.retries = retries
        self.timeout = timeout
        parts = urlsplit(url)
        self.host = parts.netloc.rpartition("@")[2]
        login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        secrets = [
            key,
            parts.password,
            unquote(parts.password or ""),
            parts.username and b64encode(login.encode()).decode(),
        ]
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)
        hooks = {"response": [self._set_deadline]}
        self.library = openai.OpenAI(
            base_url=url,
            api_key=key or "none",
            max_retries=retries,
            timeout=timeout,
            default_headers={"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()},  # pyright: ignore[reportArgumentType]
            http_client=openai.DefaultHttpxClient(trust_env=parts.hostname not in LOOPBACK, event_hooks=hooks),
        )

    def _set_deadline(self, response: Any) -> None:
        """The library's timeout is for each read, so a server that trickles would never meet it."""
        deadline = time.monotonic() + self.timeout
        chunks = response.iter_raw

        def in_time(*size: int) -> Iterator[bytes]:
            for chunk in chunks(*size):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"its reply took over {self.timeout:g} s (mind.timeout)")
                yield chunk

        response.iter_raw = in_time

    def close(self) -> None:
        self.library.close()

    def discreet(self, text: object, shortest: int = 1) -> str:
        """Valid text without the credentials, which some servers echo."""
        text = str(text or "").encode(errors="replace").decode()
        for secret in self._secrets:
            text = text.replace(secret, "[key]") if len(secret) >= shortest else text
        return text

    def fault(self, error: Exception) -> Stopped:
        """One line on what went wrong."""
        status = getattr(error, "status_code", None)
        body = getattr(error, "body", None)
        cause = error.__cause__ if isinstance(error.__cause__, TimeoutError) else error
        said = self.discreet(body.get("message", body) if isinstance(body, dict) else body or cause)[:300]
        if status is None:
            return Stopped(f"no answer from the server at {self.host}: {said}")
        advice = " (set mind.key_variable to the variable that holds its key)" if status in (401, 403) else ""
        line = f"the server at {self.host} answered {status} for {self.model}{advice}: {said}"
        if status == 400 and re.search(r"content_(filter|policy)", str(body)):
            return Filtered(said)
        return Rejected(line, self.discreet(body)) if status in (400, 422) else Stopped(line)

    def post(self, path: str, **body: Json) -> Json:
        """The server's answer. A `path` that starts with ../ lies beside /v1."""
        import openai

        path = self.url.removesuffix("/v1") + path[2:] if path.startswith("../") else path
        outage = None
        for attempt in range(self.retries + 1):
            time.sleep(min(FIRST_PAUSE * 2 ** (attempt - 1), LONGEST_PAUSE) if attempt else 0)
            try:
                answer = self.library.post(path, body={"model": self.model, **body}, cast_to=object)
            except (openai.APIError, TimeoutError) as error:
                raise self.fault(error) from None
            if not (outage := _outage(answer)):
                return answer
        raise Stopped(f"the server at {self.host} has an outage: {self.discreet(outage)[:300]}")

    def listed(self) -> list[dict[str, Json]]:
        """The models that the server lists, if it lists any."""
        import openai

        try:
            listed: Json = self.library.get("/models", cast_to=object)
            return [{name: entry.get(name) for name in (*LASTING, "max_model_len")} for entry in listed["data"]]
        except (openai.APIConnectionError, openai.RateLimitError, openai.InternalServerError, TimeoutError) as error:
            if getattr(error, "status_code", None) != 501:
                raise self.fault(error) from None
        except (openai.APIStatusError, AttributeError, KeyError, TypeError, ValueError):
            pass
        return []


def _outage(answer: Json) -> Json:
    """What an answer with status 200 says went wrong, if it says so."""
    if not isinstance(answer, dict):
        return None
    choices = answer.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    error = answer.get("error") or choice.get("error") or (choice.get("finish_reason") == "error" and "no reason given")
    return error.get("message", error) if isinstance(error, dict) else error
