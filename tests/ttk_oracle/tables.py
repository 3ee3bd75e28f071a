"""How ttk loads a case table: files, columns and cells."""

import ast
import csv
import io
import math
import re
import zipfile

from .refusal import NEWER, OLDER, Refused, refuse_if

# A column, the subcommands that know it, the form of its cells, and its default: `!` none, so the cell must be filled;
# `@x` that of column x.
_TABLE = """
testcase_name                kgae text   !
api_name                     ae   text   !
op_name                      kg   text   !
my_rank                      a    int    None
tensor_view_shapes           ae   sizes  ()
tensor_dtypes                ae   words  ()
tensor_formats               a    words  'ND'
tensor_formats               e    words  ()
tensor_storage_shapes        ae   shapes ()
tensor_view_offsets          ae   ints   ()
tensor_view_strides          ae   shapes ()
output_tensor_indexes        ae   places ()
inplace_input_indexes        e    places ()
output_inplace_indexes       kga  places ()
output_shape_unknown_indexes kg   places ()
scalar_dtypes                a    words  ()
scalar_data_ranges           a    ranges (None,None)
golden_api                   e    text   None
input_shapes                 kg   shapes ()
input_dtypes                 kg   words  ()
input_formats                kg   words  'ND'
input_ori_shapes             kg   shapes @input_shapes
input_ori_formats            kg   words  @input_formats
output_shapes                kg   infer  !
output_dtypes                kg   words  !
output_ori_shapes            kg   infer  @output_shapes
output_ori_formats           kg   words  @output_formats
output_formats               kg   words  @output_ori_formats
dyn_input_shapes             g    sizes  None
attributes                   kgae dict   {}
input_data_ranges            kgae ranges (None,None)
precision_tolerances         kgae limits None
absolute_precision           kgae floats 1e-8
is_enabled                   kgae bool   True
device_ids                   kgae text   None
batch_axis                   kgae any    None
batch_slice_info             kgae any    None
batch_seed                   kgae any    None
remark                       kgae text   None
soc_series                   kgae names  None
priority                     kgae int    0
dump_file_prefix             kga  text   None
manual_tensor_binaries       a    any    ()
manual_input_binaries        kg   any    ()
manual_golden_binaries       a    names  ()
manual_golden_binaries       kg   any    ()
manual_xpu_binaries          kga  any    ()
""" + "".join(f"attributes{number} kgae dict {{}}\n" for number in range(1, 10))
_COLUMNS = [line.split() for line in _TABLE.strip().splitlines()]
_CALLS = {call.__name__: call for call in (float, int, bool, str, tuple, list)}
_SYNTAX = (
    *(ast.Expression, ast.Constant, ast.Tuple, ast.List, ast.Dict, ast.Set, ast.Load, ast.Name, ast.Call),
    *(ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator),
)
_ELEMENTS = {"words": str, "ints": int, "floats": (int, float), "places": int}
_LOWEST = {"sizes": -2, "shapes": 0, "infer": 0, "limits": 0, "ranges": -math.inf}
NAN = "not a number"  # Unlike the float, equal to itself.


def read_tables(path, sheet, generation):
    """Each table in the file, as rows of stripped cells with the header first."""
    refuse_if(not path.is_file(), f"there is no file {path.name}")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        import openpyxl

        book = openpyxl.load_workbook(path, data_only=True)
        refuse_if(sheet and sheet not in book.sheetnames, f"there is no sheet {sheet}")
        cells = book[sheet or book.sheetnames[0]].values
        rows = [["" if cell is None else str(cell).strip() for cell in row] for row in cells]
        return [[row for row in rows if any(row)]]
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return [_csv(archive.read(name), generation) for name in archive.namelist() if name.endswith(".csv")]
    return [_csv(path.read_bytes(), generation)]


def _csv(data, generation):
    for encoding in ("utf-8",) if generation == OLDER else ("utf-8-sig", "gb18030"):
        try:
            rows = [
                [cell.strip() for cell in row] for row in csv.reader(io.StringIO(data.decode(encoding), newline=""))
            ]
        except UnicodeDecodeError:
            continue
        # To the older ttk a row of commas is a case.
        return [row for row in rows if (row if generation == OLDER else any(row))]
    raise Refused("the table is in another encoding")


def read_cases(table, letter, generation):
    """For each row: its parsed cells with the defaults filled in, and its cells in columns that ttk does not know."""
    refuse_if(not table, "the table is empty")
    header, *rows = table
    known = {name: (form, default) for name, where, form, default in _COLUMNS if letter in where}
    if generation == OLDER:
        known["network_name"] = ("text", "None")
        if letter == "e":
            known |= {"tensor_view_shapes": ("shapes", "!"), "tensor_dtypes": ("words", "!")}
    refuse_if(any(header.count(name) > 1 for name in known), "a column is there twice")
    for number, row in enumerate(rows, 1):
        cells = {"testcase_name": f"auto_testcase_name_{number}"} if "testcase_name" not in header else {}
        cells |= {name: cell for name, cell in zip(header, row, strict=False) if cell}
        parsed = {name: _parse(form, _cell(name, cells, known), name) for name, (form, _) in known.items()}
        yield parsed, {name: cell for name, cell in cells.items() if name not in known}


def _cell(name, cells, known):
    cell = cells.get(name, known[name][1])
    if name not in cells and cell.startswith("@"):
        other = cell[1:]
        return "'ND'" if other not in cells and "formats" in name else _cell(other, cells, known)
    refuse_if(name not in cells and cell == "!", f"{name} is missing")
    return cell


def _evaluate(cell, special_floats=False):
    names = _CALLS | ({"inf": math.inf, "nan": math.nan} if special_floats else {})
    tree = ast.parse(cell, mode="eval")
    if not all(isinstance(node, _SYNTAX) for node in ast.walk(tree)):
        raise ValueError("more than literals and arithmetic")
    return eval(compile(tree, "cell", "eval"), {"__builtins__": {}, **names})


def _parse(form, cell, column):
    try:
        return _value(form, cell)
    except (SyntaxError, NameError, TypeError, ValueError):
        if form == "names":
            return (cell,)
        raise Refused(f"{column} cannot be {cell}") from None


def _value(form, cell):
    if form == "text":
        return None if cell == "None" else cell
    if form == "bool":
        return bool(_evaluate(cell.capitalize()))
    if form == "infer" and re.fullmatch(r"(ELEWISE|REDUCE)(\(.*\)|\[.*\])?", cell):
        return cell
    value = _evaluate(cell, special_floats=form in ("ranges", "dict"))
    if form == "any" or (value is None and form in ("int", "dict", "sizes", "ranges", "limits", "places", "names")):
        return value
    if form in ("int", "dict"):
        _require(isinstance(value, int if form == "int" else dict))
        return _comparable(value)
    if form in _LOWEST:
        numbers = (int, float) if form in ("ranges", "limits") else int
        _require(isinstance(value, tuple | list))
        _require(
            all(leaf is None or (isinstance(leaf, numbers) and not leaf < _LOWEST[form]) for leaf in _leaves(value))
        )
        is_one = value and not any(isinstance(part, tuple | list) for part in value)
        is_one = is_one and (form == "ranges" or None not in value)
        return _comparable(_tuples((value,) if is_one else value))
    value = value if isinstance(value, tuple | list) else (value,)
    _require(all(leaf is None or isinstance(leaf, _ELEMENTS.get(form, str)) for leaf in _leaves(value)))
    _require(cell != "None")
    return _tuples(value)


def _require(condition):
    if not condition:
        raise TypeError


def _leaves(value):
    return [leaf for part in value for leaf in _leaves(part)] if isinstance(value, tuple | list) else [value]


def _tuples(value):
    return tuple(map(_tuples, value)) if isinstance(value, tuple | list) else value


def _comparable(value):
    if isinstance(value, dict):
        return {key: _comparable(part) for key, part in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(map(_comparable, value))
    return NAN if value != value else value


def settle(inputs, generation):
    """Brings a row to the form in which ttk runs it, so that two spellings of one case are equal."""
    for number in range(1, 10):
        inputs["attributes"] = (inputs["attributes"] or {}) | (inputs.pop(f"attributes{number}") or {})
    sides = {
        "tensor_view_shapes": ("tensor_dtypes", "tensor_formats", "tensor_view_offsets", "input_data_ranges"),
        "input_shapes": ("input_dtypes", "input_formats", "input_ori_formats", "input_data_ranges"),
        "output_shapes": ("output_dtypes", "output_formats", "output_ori_formats"),
    }
    for side, columns in sides.items():
        for column in columns if isinstance(inputs.get(side), tuple) else ():
            if len(inputs[column] or ()) == 1:
                inputs[column] *= len(inputs[side]) or 1
    for column in ("absolute_precision", "precision_tolerances", "scalar_data_ranges"):
        if len(set(inputs.get(column) or ())) == 1:
            inputs[column] = inputs[column][:1]
    if generation == NEWER and inputs["device_ids"] and inputs["device_ids"].lower() == "all":
        inputs["device_ids"] = "all"
    elif inputs["device_ids"] and re.fullmatch(r"[\d, ]+", inputs["device_ids"]):
        inputs["device_ids"] = tuple(map(int, re.findall(r"\d+", inputs["device_ids"])))
