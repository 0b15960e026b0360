import os

_given = dict(each.split("=") for each in os.environ.get("KNOBS", "").split())


def K(name, default):
    return type(default)(_given.get(name, default))
