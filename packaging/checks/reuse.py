"""A compiler launcher, which spares each check of a package from compiling everything again.

A package is built from a copy of the sources in an environment of its own, so ccache would know
none of its files. This asks ccache for the checkout's object instead, and keeps that only if the
source and every header are the same in the package's own folders.
"""

import filecmp
import os
import subprocess
import sys

root = os.path.abspath(f"{__file__}/../../..")
prefix = os.path.realpath(f"{root}/.build/env")
command = sys.argv[1:]
own_root = os.path.abspath("../..")  # pyproject.toml builds in .build/wheel.
own_prefix = os.path.abspath(f"{command[0]}/../..")


def has_twin(path: str) -> bool:
    path = os.path.abspath(os.path.join(root, ".build/release", path))
    here, there = (prefix, own_prefix) if path.startswith(prefix + "/") else (root, own_root)
    twin = path.replace(here, there, 1)
    return os.path.exists(twin) and filecmp.cmp(path, twin)


def reused() -> bool:
    # A path in a definition names a file to embed, which is not among the headers.
    if "-MF" not in command or any(w.startswith("-D") and own_root in w for w in command):
        return False
    words = [word.replace(own_prefix, prefix).replace(own_root, root) for word in command]
    for option in ("-o", "-MF"):
        at = command.index(option) + 1
        words[at] = os.path.abspath(command[at])
    done = subprocess.run(
        [f"{prefix}/bin/ccache", f"{prefix}/bin/g++", *words[1:]],
        cwd=f"{root}/.build/release",
        env=os.environ | {"CCACHE_BASEDIR": root},
    )
    if done.returncode != 0:
        return False
    with open(words[words.index("-MF") + 1]) as file:
        return all(has_twin(path) for path in set(file.read().split()[1:]) - {"\\"})


if not reused():
    os.execv(command[0], command)
