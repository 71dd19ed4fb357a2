"""Prints the cells that openpyxl reads from each workbook in a folder, for the tables-workbooks benchmark."""
import datetime
import json
import pathlib
import sys
import warnings

import openpyxl

warnings.simplefilter("ignore")


def plain(value):
    if isinstance(value, datetime.timedelta):
        return {"seconds": value.total_seconds()}
    if isinstance(value, datetime.time):
        return {"seconds": value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6}
    if isinstance(value, datetime.datetime):
        return {"moment": value.isoformat()}
    return value


def sheets(path):
    try:
        book = openpyxl.load_workbook(path, data_only=True)
    except Exception:
        return None
    return {sheet.title: [[plain(value) for value in row] for row in sheet.values] for sheet in book.worksheets}


print(json.dumps({path.name: sheets(path) for path in sorted(pathlib.Path(sys.argv[1]).glob("*.xlsx"))}))
