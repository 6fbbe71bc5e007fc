"""What the Python clients share: the servers to call, some notes, and a stand-in for an embedding model."""

import os
import sys

# web/test/clients.test.ts starts the servers, and trusts their certificate through the environment.
ENDPOINTS = sys.argv[1:]
KEY = os.environ["CUSP_KEY"]
QUERY_KEY = os.environ["CUSP_QUERY_KEY"]

SEA = "Guests swim in the sea at dawn."
DOG = "A dog may stay in any of the rooms."
TEA = "Tea is served on the terrace."

# Text, author and year. There are more than a batch or a page can hold.
NOTES = [(SEA, "O'Neil", 2021), (DOG, "Ada", 2022), (TEA, "Ada", 2023)]
NOTES += [(f"Invoice {number} was paid.", "Clerk", 2000) for number in range(1000)]

TOPICS = [("sea", "ocean"), ("dog", "puppy"), ("tea", "drink"), ("invoice", "bill")]


def embed(text: str) -> list[float]:
    """Has a dimension for each topic, so that synonyms are near though they share no word."""
    return [1.0 if any(word in text.lower() for word in topic) else 0.125 for topic in TOPICS]


def expect(got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"got {got!r}, want {want!r}")
