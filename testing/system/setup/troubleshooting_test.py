"""docs/troubleshooting.md and the library's messages agree, in both directions."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
LITERAL = r'"(?:[^"\\\n]|\\.)*"'
TELLING_LENGTH = 8  # a shorter piece of text could be part of any message

# The caller retries after it, so no user sees it.
INTERNAL = ["the matrix does not fit beside other calls"]


def literals(code: str) -> list[str]:
    """Adjacent literals are joined, as the compiler joins them."""
    return [
        "".join(piece[1:-1] for piece in re.findall(LITERAL, run)).replace('\\"', '"')
        for run in re.findall(rf"(?:{LITERAL}\s*)+", code)
    ]


def library_source() -> str:
    suffixes = {".cpp", ".hpp", ".cu", ".cuh"}
    paths = [path for folder in ("src", "magmablas") for path in (ROOT / folder).rglob("*")]
    code = "\n".join(path.read_text("utf-8") for path in paths if path.suffix in suffixes)
    return re.sub(rf"({LITERAL})|'\\?.'|//.*", lambda match: match[1] or "", code)


def quoted_fragments() -> list[str]:
    """What is quoted in the first column of the tables, less the parts that vary."""
    page = (ROOT / "docs/troubleshooting.md").read_text("utf-8")
    cells = " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))
    messages = re.findall("`(.*?)`", cells)
    return [part for message in messages for part in re.split("<.*?>", message) if part.strip()]


class Troubleshooting(unittest.TestCase):
    def test_every_quoted_fragment_is_in_the_source(self) -> None:
        texts = "\n".join(literals(library_source()))
        fragments = quoted_fragments()
        self.assertGreater(len(fragments), 50)
        self.assertEqual([part for part in fragments if part not in texts], [])

    def test_every_message_is_on_the_page(self) -> None:
        known = [part for part in quoted_fragments() + INTERNAL if len(part) >= TELLING_LENGTH]
        opening = (
            r"\b(?:Error\(|WorkspaceUnavailable\(|notify\(|say\(|do_without\(|\{(?:absent|broken),)"
        )
        statements = re.findall(rf'{opening}(?:{LITERAL}|[^";])*;', library_source())
        messages = ["<>".join(literals(statement)) for statement in statements]
        messages = [message for message in messages if len(message) >= TELLING_LENGTH]
        self.assertGreater(len(messages), 30)
        self.assertEqual([text for text in messages if not any(p in text for p in known)], [])


if __name__ == "__main__":
    unittest.main()
