"""What launchers, containers and CI put around each line."""

import json


def _each_line(form):
    return lambda text: "".join(form(line) + "\n" for line in text.removesuffix("\n").split("\n"))


def _prefix(prefix):
    return _each_line(lambda line: prefix + line)


def _docker_json(line):
    record = {"log": f"{line}\n", "stream": "stderr", "time": "2026-03-02T02:15:01.123456789Z"}
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c")


# From the innermost to the outermost.
CARRIERS = {
    "colour": _each_line(lambda line: f"\x1b[1;31m{line}\x1b[0m"),
    "rank": _prefix("[rank3]: "),
    "vllm": _prefix("\x1b[1;36m(VllmWorker rank=1 pid=4242)\x1b[0;0m "),
    "ray": _prefix("\x1b[36m(WorkerDict pid=4242, ip=10.0.0.7)\x1b[0m "),
    "compose": _prefix("trainer-1  | "),
    "kubernetes": _prefix("2026-03-02T10:15:01.123456789+08:00 stderr F "),
    "github": _prefix("2026-03-02T02:15:01.1234567Z "),
    "jenkins": _prefix("[2026-03-02T02:15:01.123Z] "),
    "docker json": _each_line(_docker_json),
}
# vLLM logs a caught exception line by line.
vllm_logger = _prefix("(EngineCore_DP0 pid=4242) ERROR 03-02 10:15:01 [core.py:708] ")


def carried(text, names):
    for name, carrier in CARRIERS.items():
        if name in names:
            text = carrier(text)
    return text
