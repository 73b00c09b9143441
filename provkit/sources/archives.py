"""The zip archives that DOCX, PPTX and XLSX files are."""

import zlib
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from provkit.records.errors import SourceError
from provkit.sources import limits

_FOLDERS = {"word": "docx", "ppt": "pptx", "xl": "xlsx"}
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)


def office_format(content: bytes) -> str:
    """Which of the three this is. Nothing is unpacked: zipfile never yields more than the sizes checked here."""
    try:
        members = ZipFile(BytesIO(content)).infolist()
    except _DAMAGE as error:
        raise SourceError("the file is damaged or was cut short; save or download it again") from error
    limits.check_count(sum(member.file_size for member in members), limits.MAX_UNPACKED_BYTES, "bytes unpacked")
    folders = {member.filename.partition("/")[0] for member in members}
    for folder, format in _FOLDERS.items():
        if folder in folders:
            return format
    raise SourceError("the file is an archive but not DOCX, PPTX or XLSX; unpack it, or save it in one of those")


def properties(content: bytes) -> bytes:
    """The start of the document's properties, as XML; nothing if it has none."""
    try:
        with ZipFile(BytesIO(content)).open("docProps/core.xml") as member:
            return member.read(20_000)
    except (KeyError, *_DAMAGE):
        return b""
