"""ttk's command line: which options exist where, and which go together."""

import argparse
import re
import shlex

from .refusal import NEWER, OLDER, Refused, refuse_if

SUBCOMMANDS = {"kernel": "k", "geir": "g", "aclnn": "a", "e2e": "e"}

# The first spelling names the setting. Then the subcommands that take it in the older and in the newer generation,
# and what follows it: `flag` nothing, `maybe` an optional word, `each` a word and again, `many` several words,
# `a|b` one of these. `=x` is the default.
_TABLE = """
--input,-i                  kgae kgae text
--sheet                     kgae kgae text
--config                    kgae kgae text
--output,-o                 kgae kgae text
--append,-a                 kgae kgae text
--progress-output,--po      kgae kgae text
--testcase,-t               kgae kgae text
--testcase-index,--ti       kgae kgae text
--testcase-count,--tc       kgae kgae int
--operator,--op             kgae kgae text
--exclude-operator,--no-op  kgae kgae text
--priority                  kgae kgae text
--rerun                     kgae -    text
--rerun                     -    kgae maybe
--seed,--random-seed        kgae kgae int
--input-dist                kgae kgae uniform|normal =uniform
--compare                   kgae kgae close|stat_rel_err|mixed|cosine|binary|requant|cross_check
--golden-mode               kgae -    Enable|Disable|Promote =Enable
--golden-mode               -    kgae text =Enable
--dump                      kgae kgae maybe
--dump-format               kgae kgae bin|npy|pt|print =bin
--dump-on-fail              kgae kgae flag
--manual-data-dirs          kgae kgae many
--plugin                    kgae kgae text
--provider                  kgae kgae text
--validate                  kgae kgae flag
--no-prof                   kae  kgae flag
--proc-no-reuse             kgae kgae flag
--no-memory-check           kgae kgae flag
--print                     kgae kgae text
--task-prof                 kgae kgae text
--xpu-perf                  kgae kgae flag
--title,--titles            kgae -    text
--csv-preserve              kgae -    flag
--single-log                kgae -    flag
--device,--dev              kgae kgae int
--device-whitelist          kgae -    text
--device-whitelist,--devices -   kgae text
--device-blacklist          kgae -    text
--platform,--plat           kgae kgae text
--process-count,--pc        kgae kgae int
--proc-timeout              kgae kgae int
--run                       kgae kgae int
--warmup                    kgae kgae text
--deterministic-level,--dl  kgae kgae 0|1|2|3 =0
--limit,-l                  kgae ka   int
--clear-ub                  k    kgae text
--clear-l1                  k    kgae text
--clear-l0                  k    kgae text
--clear-atomic              k    k    maybe
--npu-timeout               k    k    int
--reserve-hbm               k    k    int
--reuse-hbm                 k    k    flag
--simt-ub                   k    k    int
--simt-stack-dcu            k    ka   int
--simt-stack-dvg            k    ka   int
--core-limit                ke   kge  text
--const,-c                  kge  kge  maybe
--dynamic,-d                kge  kge  maybe
--binary,-b                 kg   kge  maybe
--compile-only,--co         k    k    flag
--compile-opts              k    k    each
--force-block-dim           k    k    text
--tiling-run,--tr           k    k    int
--expect-impl-source        -    k    text
--aclgraph                  e    e    flag
--eager                     -    e    maybe
--fullgraph                 e    e    0|1 =0
--signature,--sig           -    e    each
--super-kernel              e    e    flag
--cpu                       e    -    flag
--backend                   ka   ka   npu|npusim =npu
--backend                   -    e    npu|npusim|cpu =npu
--backend                   -    g    npu =npu
--sim-soc                   ka   kae  text
--sim-output                ka   kae  text
--sim-report                ka   kae  flag
--sim-cores                 ka   kae  text
--sim-obj                   ka   kae  text
"""
_ROWS = [line.split() for line in _TABLE.strip().splitlines()]
SPELLINGS = frozenset(spelling for row in _ROWS for spelling in row[0].split(","))
_FOLLOWED_BY = {
    "text": {},
    "int": {"type": int},
    "flag": {"action": "store_true", "default": None},
    "maybe": {"nargs": "?", "const": True},
    "each": {"action": "append"},
    "many": {"nargs": "+"},
}
_QUOTED = re.compile(r"""'[^']*'|"[^"$`\\]*"|\\.""")
_GRAPH_MODES = {"cst", "dyn", "aclgraph"}


class _Parser(argparse.ArgumentParser):
    def error(self, message):
        raise Refused(message)


def read_command(command, generation):
    """The subcommand of a shell command, and each setting that it gives or that has a default."""
    refuse_if(re.search(r"""[\n$`;&|<>(){}\[\]*?!"']|\s[#~]""", _QUOTED.sub("x", command)), "the shell would act on it")
    call = re.match(r"(?:\S*python[\d.]* -m )?ttk (\S+)", command)
    refuse_if(not call or call[1] not in SUBCOMMANDS, "not a call of one of ttk's four subcommands")
    # ttk parses with argparse too, so a unique prefix is an option, and a value may not look like one.
    parser = _Parser(add_help=False)
    for spellings, older, newer, follows, *default in _ROWS:
        if SUBCOMMANDS[call[1]] in (older if generation == OLDER else newer):
            form = _FOLLOWED_BY.get(follows, {"choices": follows.split("|")})
            parser.add_argument(*spellings.split(","), **form | ({"default": default[0][1:]} if default else {}))
    given = vars(parser.parse_args(shlex.split(command[call.end() :])))
    return call[1], {name: value for name, value in given.items() if value is not None}


def is_on(value):
    return str(value).lower() not in ("false", "0", "no", "off")


def words_of(value):
    return [word.strip() for word in (value or "").split(",") if word.strip()]


def numbers_of(value):
    """`0,2-4` as 0, 2, 3, 4."""
    spans = [re.fullmatch(r"(\d+)(?:-(\d+))?", word) for word in words_of(value)]
    refuse_if(not all(spans), f"{value} is no list of numbers")
    return [number for span in spans for number in range(int(span[1]), int(span[2] or span[1]) + 1)]


def modes_of(subcommand, settings, generation):
    if subcommand == "aclnn":
        return frozenset({"aclnn"})
    switches = {
        "cst": settings.get("const", subcommand == "geir"),
        "dyn": settings.get("dynamic", subcommand == "kernel"),
    }
    if subcommand == "kernel":
        binary = settings.get("binary", False)
        switches["bin"] = False if generation == OLDER and binary is True else binary
    if subcommand == "e2e":
        switches["aclgraph"] = settings.get("aclgraph", False)
        switches["eager"] = settings.get("eager", generation == NEWER or not switches["aclgraph"])
    return frozenset(mode for mode, switch in switches.items() if is_on(switch))


def uses_shipped_kernels(subcommand, settings, generation):
    """Whether the kernel comes from the installed package, and is not compiled for the run."""
    if subcommand == "kernel":
        return settings.get("binary") == "release"
    compiles = settings.get("super_kernel") or settings.get("backend") == "npusim"
    by_default = subcommand == "e2e" and generation == NEWER
    return not compiles and is_on(settings.get("binary", by_default))


def dumps_of(settings, generation):
    value = settings.get("dump", "")
    kinds = {"full"} if value is True else set(words_of(value.lower()))
    known = {"in", "out", "golden", "xpu"}
    refuse_if(generation == NEWER and kinds - known - {"full"}, f"--dump does not know {value}")
    return known if "full" in kinds else kinds & known


def devices_of(settings, generation, installed):
    """The devices that the run may use, on a machine with so many."""
    listed = words_of(settings.get("device_whitelist"))
    if generation == OLDER:
        barred = words_of(settings.get("device_blacklist"))
        refuse_if(not all(word.isdigit() for word in listed + barred), "the older ttk takes only numbers as devices")
    else:
        barred = [word[1:] for word in listed if word.startswith("^")]
        listed = [word for word in listed if not word.startswith("^")]
    picked = set(numbers_of(",".join(listed)))
    if generation == NEWER and "device" not in settings:
        refuse_if(picked - set(range(installed)), "a device that the machine does not have")
    pool = set(range(min(settings.get("device", installed), installed)))
    usable = (pool & picked if picked else pool) - set(numbers_of(",".join(barred)))
    refuse_if(not usable, "no device is left")
    return frozenset(usable)


def check_together(subcommand, settings, generation, remote):
    """Refuses values and combinations that the parser lets through."""
    get = settings.get
    graph = modes_of(subcommand, settings, generation) & _GRAPH_MODES
    cpu = get("cpu") or get("backend") == "cpu"
    golden = settings["golden_mode"].lower()
    dumps = dumps_of(settings, generation)
    refuse_if("input" not in settings, "-i is required")
    refuse_if(get("output") and get("append"), "-o excludes -a")
    refuse_if(golden not in ("enable", "disable", "promote", "xpu", "npu"), f"no golden mode {golden}")
    refuse_if(not 0 <= get("seed", 0) < 2**32, "numpy takes no such seed")
    for count in ("testcase_count", "run", "tiling_run"):
        refuse_if(generation == NEWER and get(count, 1) < 1, f"{count} must be positive")
    refuse_if(any("=" not in pair for pair in get("compile_opts", ())), "--compile-opts takes KEY=VALUE")
    refuse_if(
        not re.fullmatch(r"[1-9]\d*,?|([1-9]\d*)?,[1-9]\d*", get("core_limit", "1")), "--core-limit takes N or A,V"
    )
    refuse_if(not remote and (get("xpu_perf") or golden == "xpu"), "no third-party device is configured")
    if subcommand == "e2e":
        refuse_if(not graph and not is_on(get("eager", True)), "--eager=false needs a graph mode")
    if get("super_kernel"):
        refuse_if(not graph, "--super-kernel needs a graph mode")
        refuse_if(cpu or is_on(get("binary", False)), "--super-kernel excludes the CPU and -b")
    stored = get("manual_data_dirs", ())
    if get("no_prof"):
        refuse_if(get("backend") == "npusim", "--no-prof excludes the simulator")
        if subcommand != "kernel" or stored or {"in", "golden"} <= dumps:
            refuse_if("in" not in dumps or len(stored) > 1, "--no-prof dumps the inputs, into one folder")
            refuse_if(subcommand == "kernel" and "golden" not in dumps, "a kernel's data needs its golden")
            refuse_if(get("dump_format") == "print" or get("compile_only"), "--no-prof must leave data to load")
            refuse_if("golden" in dumps and golden in ("disable", "npu"), "--no-prof has no such golden to dump")
            if generation == OLDER:
                refuse_if(dumps - {"in", "golden"} or get("dump_on_fail"), "--no-prof has no output to dump")
                refuse_if(get("validate") or (subcommand == "e2e" and graph - {"aclgraph"}), "--no-prof runs nothing")
    elif stored:
        refuse_if(golden == "disable" or (generation == OLDER and golden != "enable"), "stored data has its golden")
        refuse_if(cpu or get("validate") or get("compile_only"), "stored data is for a run on the device")
