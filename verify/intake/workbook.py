"""An .xlsx, .xls or .ods file -> sheets, read in a child process that has a deadline and a memory cap."""

import io
import pickle
import subprocess
import sys
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from verify.intake.cells import Sheet
from verify.intake.items import MAX_CELLS, MAX_LINES, Refused, Unreadable, too_many_cells, too_many_rows

MAX_UNPACKED = 250 * 2**20
SECONDS = 40
DAMAGED = "This workbook is damaged or incomplete. Open it in Excel and save a new .xlsx, with no password."
PASSWORD = "This workbook is password-protected. Remove the password (File, Info, Protect Workbook) and save it."


def check_zip(content: bytes) -> None:
    try:
        members = ZipFile(io.BytesIO(content)).infolist()
    except (BadZipFile, NotImplementedError, ValueError):
        raise Unreadable(DAMAGED) from None
    if sum(member.file_size for member in members) > MAX_UNPACKED:
        raise Refused(f"This file unpacks to over {MAX_UNPACKED >> 20} MB. Save only the register's sheet.")
    if not any(member.filename.lower().startswith(("xl/", "xl\\", "content.xml")) for member in members):
        raise Unreadable("This is a zip archive or a document, not a workbook. Upload the Excel or JSON file itself.")


def read_workbook(content: bytes) -> list[Sheet]:
    if content.startswith(b"PK"):
        check_zip(content)
    elif "EncryptedPackage".encode("utf-16-le") in content:  # the stream in which Excel wraps a locked .xlsx
        raise Unreadable(PASSWORD)
    command = [sys.executable, "-P", str(Path(__file__).with_name("workbook_child.py")), str(MAX_LINES), str(MAX_CELLS)]
    try:
        child = subprocess.run(command, input=content, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise Refused("This workbook takes too long to read. Save only the register's sheet, or use CSV.") from None
    result = "cells" if child.returncode else pickle.loads(child.stdout)
    if isinstance(result, str):
        unreadable = Unreadable(PASSWORD if result == "password" else DAMAGED)
        raise {"cells": too_many_cells(), "rows": too_many_rows()}.get(result, unreadable)
    return [Sheet(*sheet) for sheet in result]
