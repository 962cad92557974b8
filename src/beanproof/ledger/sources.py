"""The files of a ledger as bytes, read once and checked for their encoding."""

import codecs
import glob
import hashlib
import os
import re
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from beanproof.ledger.failures import LedgerError


@dataclass(frozen=True)
class Source:
    """One file. Its byte order mark is kept apart, because Beancount can't read past one."""

    content: bytes
    mark: bytes = b""
    _counts: dict[bytes, int] = field(default_factory=dict, compare=False, repr=False)

    @property
    def stored(self) -> bytes:
        """The bytes on disk."""
        return self.mark + self.content

    @cached_property
    def sha256(self) -> str:
        """The hash of the bytes on disk."""
        return hashlib.sha256(self.stored).hexdigest()

    @property
    def newline(self) -> str:
        """The line end that most of the file's last lines have."""
        tail = self.content[-8192:]
        return "\r\n" if 2 * tail.count(b"\r\n") > tail.count(b"\n") else "\n"

    def count(self, word: bytes, start: int = 0) -> int:
        """How often a word, which can't overlap itself, stands in the file from `start` on."""
        if word not in self._counts:
            self._counts[word] = self.content.count(word)
        return self.content.count(word, start) if start and self._counts[word] else self._counts[word]

    def spliced(self, start: int, end: int, inserted: bytes = b"") -> "Source":
        """The file with the bytes from `start` to `end` replaced."""
        view = memoryview(self.content)
        content, counts = b"".join([view[:start], inserted, view[end:]]), {}
        # A batch would otherwise count through the whole file again for each entry.
        for word, count in list(self._counts.items()):
            reach = len(word) - 1
            first = max(0, start - reach)
            gone = self.content.count(word, first, end + reach)
            counts[word] = count - gone + content.count(word, first, start + len(inserted) + reach)
        return Source(content, self.mark, counts)


@dataclass(frozen=True)
class Sources:
    """Everything that a load read, so that it can be repeated without the disk."""

    main: str
    files: Mapping[str, Source]
    globs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each `include` pattern, made absolute, with the files that it matched."""

    def having(self, file: str, source: Source) -> "Sources":
        """The same ledger with one file changed."""
        return replace(self, files={**self.files, file: source})

    def differ_from_disk(self) -> bool:
        """Whether a load would now read anything else. Clocks are too coarse to tell, so bytes do."""
        try:
            return any(set(expand(pattern)) != set(found) for pattern, found in self.globs.items()) or any(
                Path(file).read_bytes() != source.stored for file, source in self.files.items()
            )
        except OSError:
            return True

    def label(self, file: str, line: int = 0) -> str:
        """A place for a person to look up, such as `2026/march.beancount:12`."""
        name = relative(file, Path(self.main).parent) if file in self.files else Path(self.main).name
        return f"{name}:{line}" if line and file in self.files else name


def relative(file: str, folder: Path) -> str:
    """The path of `file` from `folder`, or the whole path if it is on another drive."""
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:
        return file


def expand(pattern: str) -> tuple[str, ...]:
    """The files that an `include` names, in Beancount's order."""
    # Unlike Path.glob, this leaves out hidden files, as Beancount does.
    return tuple(os.path.normpath(match) for match in glob.glob(pattern, recursive=True))  # noqa: PTH207


def read_source(file: str) -> Source:
    """Read one file of a ledger, or say why it can't be one."""
    path = Path(file)
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a pipe or a device"
            raise LedgerError(f"{file} is {kind}, not a ledger file.")
        stored = path.read_bytes()
    except FileNotFoundError:
        raise LedgerError(f"The ledger file {file} does not exist.") from None
    except OSError as error:
        raise LedgerError(f"Can't read {file}: {error.strerror}.") from error
    if path.suffix == ".gpg" or stored.startswith(b"-----BEGIN PGP MESSAGE-----"):
        raise LedgerError(f"{file} is encrypted. Use a decrypted copy.")
    if fault := _encoding_fault(stored):
        raise LedgerError(f"{file} {fault}. Save it as plain UTF-8 and try again.")
    content = stored.removeprefix(codecs.BOM_UTF8)
    return Source(content, stored[: len(stored) - len(content)])


def _encoding_fault(stored: bytes) -> str:
    def line_of(offset: int) -> int:
        return stored.count(b"\n", 0, offset) + 1

    if stored.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "is encoded as UTF-32"
    if stored.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "is encoded as UTF-16"
    if (zero := stored.find(b"\0")) >= 0:
        if not re.search(rb"(?:[\t-~]\0){4}", stored):
            return f"is damaged or is not text: line {line_of(zero)} has a zero byte"
        if zero < 2:
            return "is encoded as UTF-16"
        return f"changes from UTF-8 to UTF-16 on line {line_of(zero)}, as PowerShell's >> makes it do"
    try:
        stored.decode("utf-8")
    except UnicodeDecodeError as error:
        return (
            f"is not UTF-8: line {line_of(error.start)} has the byte 0x{stored[error.start]:02X}, "
            "probably from Windows-1252 or another code page"
        )
    if b"\n" not in stored and b"\r" in stored.strip():
        return "ends its lines with a lone carriage return, which Beancount does not read"
    return ""
