"""Usage: bundle.py WHEEL CONDA_PREFIX NODE_MODULES FOLDER

Makes a wheel that was built in a conda environment self-contained. auditwheel cannot: it leaves
out libstdc++, of which ours is newer than most systems', and it keeps unique symbols.
"""

import hashlib
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from elftools.elf.elffile import ELFFile

# The C library unwinds threads with the system's libgcc_s, and a process can use only one.
SYSTEM = re.compile(r"(lib(c|m|dl|rt|pthread|resolv|util|gcc_s)|ld-linux.*)\.so")
# Compiled in from headers, so that no library leads to them.
HEADER_PACKAGES = {"eigen", "cli11", "nlohmann_json", "cpp-httplib", "libboost-headers", "nanobind"}
PAGE_PACKAGES = ("cytoscape", "preact")


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def needed(file: Path) -> list[str]:
    return [n for n in run("patchelf", "--print-needed", file).split() if not SYSTEM.match(n)]


def libraries_of(programs: list[Path], prefix: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    waiting = list(programs)
    while waiting:
        for name in needed(waiting.pop()):
            if name not in found:
                found[name] = (prefix / "lib" / name).resolve(strict=True)
                waiting.append(found[name])
    return found


def private_name(name: str, file: Path) -> str:
    """The loader takes any loaded library of the same name for this one."""
    digest = hashlib.sha256(file.read_bytes()).hexdigest()[:8]
    return name.replace(".so", f"-chainsift-{digest}.so", 1)


def isolate(file: Path, prefix: Path) -> None:
    data = bytearray(file.read_bytes())
    # A unique symbol has one definition in the whole process, even among libraries that are loaded
    # apart. Our Arrow would share its statics with PyArrow's, and our libstdc++ with the system's.
    with open(file, "rb") as stream:
        symbols = ELFFile(stream).get_section_by_name(".dynsym").header
    unique, weak, info_offset = 10, 2, 4
    start = symbols.sh_offset + info_offset
    for at in range(start, start + symbols.sh_size, symbols.sh_entsize):
        if data[at] >> 4 == unique:
            data[at] = weak << 4 | data[at] & 15
    # OpenSSL and others would look for settings in a folder that anyone might make.
    folder = bytes(prefix)
    file.write_bytes(data.replace(folder, b"/dev/null".ljust(len(folder), b"/")[: len(folder)]))


def relink(file: Path, names: dict[str, str], search_path: str) -> None:
    renames = [word for name in needed(file) for word in ("--replace-needed", name, names[name])]
    own_name = ["--set-soname", file.name] if file.name in names.values() else []
    run("patchelf", *renames, *own_name, "--force-rpath", "--set-rpath", search_path, file)


def glibc_minor(file: Path) -> int:
    with open(file, "rb") as stream:
        needs = ELFFile(stream).get_section_by_name(".gnu.version_r")
        versions = [v.name for _, named in needs.iter_versions() for v in named] if needs else []
    return max((int(v.split(".")[1]) for v in versions if v.startswith("GLIBC_2.")), default=0)


def add_licences(libraries: list[Path], prefix: Path, node_modules: Path, folder: Path) -> None:
    files = {str(library.relative_to(prefix)) for library in libraries}
    lines = []
    for record in sorted((prefix / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if package["name"] in HEADER_PACKAGES or files.intersection(package["files"]):
            files.difference_update(package["files"])
            texts = Path(package["extracted_package_dir"], "info/licenses")
            if not texts.is_dir() and "GCC-exception" in package["license"]:
                # GCC's libraries carry only their exception. The linker's package has the GPL.
                [linker] = (prefix / "conda-meta").glob("ld_impl_*.json")
                texts = Path(json.loads(linker.read_text())["extracted_package_dir"])
                (own := folder / package["name"]).mkdir(parents=True)
                shutil.copy(texts / "info/licenses/COPYING3", own)
                shutil.copy(prefix / "share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION", own)
            else:
                shutil.copytree(texts, folder / package["name"])
            lines.append(
                "{name} {version} (conda-forge build {build}): {license}".format(**package)
            )
    if files:
        sys.exit(f"No package owns {files}, so the licence is unknown.")
    for name in PAGE_PACKAGES:
        (folder / name).mkdir()
        shutil.copy(node_modules / name / "LICENSE", folder / name)
        about = json.loads((node_modules / name / "package.json").read_text())
        lines.append("{name} {version} (npm): {license}".format(**about))
    (folder / "INDEX.txt").write_text("\n".join(lines) + "\n")


def bundle(tree: Path, prefix: Path, node_modules: Path) -> None:
    # Where the scripts' folder lies from the libraries differs between installations.
    [command] = tree.glob("*.data/scripts/chainsift")
    programs = [command.rename(tree / "chainsift/chainsift"), *tree.glob("chainsift/*.so")]
    shutil.copy(Path(__file__).with_name("wheel_command.py"), command)
    command.chmod(0o755)

    libraries = libraries_of(programs, prefix)
    names = {name: private_name(name, file) for name, file in libraries.items()}
    (folder := tree / "chainsift.libs").mkdir()
    copies = [shutil.copyfile(file, folder / names[name]) for name, file in libraries.items()]

    def adapt(file: Path) -> int:
        run(prefix / "bin" / f"{platform.machine()}-conda-linux-gnu-strip", "--strip-all", file)
        isolate(file, prefix)
        oldest = glibc_minor(file)
        relink(file, names, "$ORIGIN/../chainsift.libs")
        return oldest

    with ThreadPoolExecutor() as pool:
        tag = f"manylinux_2_{max(pool.map(adapt, programs + copies))}_{platform.machine()}"
    [metadata] = tree.glob("*.dist-info")
    add_licences(list(libraries.values()), prefix, node_modules, metadata / "licenses/bundled")
    about = metadata / "WHEEL"
    about.write_text(about.read_text().replace(f"linux_{platform.machine()}", tag))


def main(wheel: Path, prefix: Path, node_modules: Path, output: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run("wheel", "unpack", wheel, "--dest", scratch)
        [tree] = Path(scratch).iterdir()
        bundle(tree, prefix, node_modules)
        output.mkdir(parents=True, exist_ok=True)
        print(run("wheel", "pack", tree, "--dest-dir", output), end="")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
