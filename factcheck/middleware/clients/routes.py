"""The routes of OpenAI's and Anthropic's APIs. One that is not named here is refused."""

import re

from ...inputs.dialects import CHAT, MESSAGES, RESPONSES, Dialect

_CHECKED = {"/completions": CHAT, "/responses": RESPONSES, "/v1/messages": MESSAGES}
_ID = "/[^/]+"
# A file's content is left out: it may be the results of a batch, or what an agent wrote.
_NO_ANSWERS = re.compile(
    "|".join(
        [
            "delete .*",
            r"\w+ (v1/)?(models|organizations?|projects|skills|vaults)(/.*)?",
            rf"\w+ (v1/)?files({_ID})?",
            r"\w+ (assistants|images|uploads|vector_stores|videos|webhook_endpoints)(/.*)?",
            r"\w+ (embeddings|moderations|content_provenance_checks|webhook_event_types)",
            r"\w+ audio/(speech|transcriptions|translations|voices|voice_consents)(/.*)?",
            r"\w+ fine_tuning/(jobs|checkpoints|alpha/graders/validate)(/.*)?",
            rf"\w+ containers({_ID}(/files({_ID})?)?)?",
            rf"\w+ (conversations|threads)((?!/runs){_ID})?",
            rf"post (conversations{_ID}/items|threads{_ID}/messages|responses/input_tokens)",
            rf"get (v1/messages/)?batches({_ID})?",
            rf"post (v1/messages/)?batches{_ID}/cancel",
            "post v1/messages/count_tokens",
            r"\w+ v1/(agents|environments|tunnels|user_profiles)(/.*)?",
        ]
    )
)


def dialect_of(method: str, path: str) -> Dialect | None:
    """Go by the end of the whole path, which a gateway or a deployment may have lengthened."""
    found = (each for end, each in _CHECKED.items() if path.rstrip("/").endswith(end))
    return next(found, None) if method == "post" else None


def gives_no_answer(method: str, route: str) -> bool:
    """`route` is what follows the client's base URL."""
    return bool(_NO_ANSWERS.fullmatch(f"{method} {route.strip('/')}"))
