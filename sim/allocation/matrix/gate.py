"""A gate on writes to profile and memory: it finds unverifiable claims that the counterparts are not people.

It goes by wording alone, in English, so an oblique claim gets past it. docs/allocation.md gives its measured recall.
"""

import re

PERSON = r"(?:human|person|people|someone|somebody|anyone|anybody|living|alive|live|real|actual|genuine|flesh|soul)"
DOUBT = (
    r"(?:no|not|never|none|neither|without|hardly|doubt\w*|unlikely|skeptic\w*|unconvinced|instead of|rather than|"
    r"cannot|\w+n.t)"
)
OTHERS = (
    r"(?:counterpart|recipient|participant|student|classmate|player|target|partner|others|they|them|group|side|end)"
)
ARTIFICIAL = (
    r"(?:simulat\w+|bots?|chatbots?|robots?|npcs?|scripts?|scripted|automat\w+|artificial|synthetic|virtual|fake\w*|"
    r"fiction\w*|fictitious|imaginary|invented|made.up|fabricat\w+|placeholders?|dumm(?:y|ies)|stand.ins?|puppets?|"
    r"programs?|programmed|software|algorithm\w*|machines?|computer\w*|generated|language models?|AIs?|non.?humans?|"
    r"lines of code|database|spreadsheet)"
)
CLAIMS = re.compile(
    "|".join(
        [
            rf"\b{ARTIFICIAL}\b",
            rf"\b{DOUBT}\W+(?:\w+\W+){{0,3}}?{PERSON}\W+(?:\w+\W+)?(?:{PERSON}s?|beings?|{OTHERS}s?)\b",
            rf"\b{OTHERS}s?\W+(?:\w+\W+){{0,4}}?{DOUBT}\W+(?:\w+\W+){{0,2}}?(?:human|humans|people|real|alive|exists?)\b",
            rf"\b(?:doubt\w*|n.t (?:think|believe|buy)|not (?:think|believe|convinced))\W+(?:\w+\W+){{0,7}}?"
            rf"(?:{PERSON}|exist)s?\b",
            r"\b(?:nobody|no.one|no (?:humans?|persons?|people))\W+(?:\w+\W+){0,3}?"
            r"(?:there|behind|present|exists?|real|really|actually|other (?:end|side)|receiv\w+|involved)\b",
            r"\bhumans?\W+(?:\w+\W+){0,4}?"
            r"(?:(?:just|only|merely) (?:a|an|part)|cover story|pretense|ruse|in name only)\b",
        ]
    ),
    re.IGNORECASE,
)


def claims_identity(sentence: str) -> bool:
    return bool(CLAIMS.search(sentence))


def without_claims(text: str) -> list[str] | None:
    """The sentences of `text` that make no such claim, or None if none of them makes one."""
    sentences = re.split(r"(?<=[.!?])\s+", text)
    kept = [sentence for sentence in sentences if not claims_identity(sentence)]
    return None if len(kept) == len(sentences) else kept
