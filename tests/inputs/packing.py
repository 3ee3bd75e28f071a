"""Archives and workbooks, made in memory."""

import bz2
import csv
import gzip
import io
import lzma
import sys
import tarfile
import zipfile
from importlib import import_module

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}


def _members(files):
    pairs = files.items() if isinstance(files, dict) else files
    return [(name, content.encode() if isinstance(content, str) else content) for name, content in pairs]


def tar(files, format=tarfile.PAX_FORMAT):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=format) as archive:
        for name, content in _members(files):
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in _members(files):
            archive.writestr(name, content)
    return buffer.getvalue()


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def table(rows, **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    """A sheet is its rows, or its cells by reference."""
    from openpyxl import Workbook

    book, buffer = Workbook(), io.BytesIO()
    book.remove(book.active)
    for content in sheets:
        sheet = book.create_sheet()
        for item in content:
            if isinstance(content, dict):
                sheet[item] = content[item]
            else:
                sheet.append(item)
    book.save(buffer)
    return buffer.getvalue()
