import rtoml

SOUND = {
    "id": "team.widget",
    "component": "widget",
    "cause": "shape_invalid",
    "anchors": ["widget refuses"],
    "pattern": r"widget refuses (?P<param>\w+)",
    "key": ["param"],
    "summary": {"en": "{op} refuses {param}.", "zh": "{op}拒绝了{param}。"},
    "advice": {"en": ["Look at {param} under ${HOME}."], "zh": ["检查{param}。"]},
    "examples": ["widget refuses x1"],
    "near_misses": ["widget accepts x1"],
}


def write(folder, *changes, name="team.toml"):
    """A file with one signature for each set of changes to a sound one."""
    file = folder / name
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n".join(rtoml.dumps({"signature": [SOUND | change]}) for change in changes), "utf-8")
    return file
