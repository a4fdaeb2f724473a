"""A scratch environment that holds one version of handoff and borrows our dependencies."""

import io
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import tomllib
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def full_commit(commit: str) -> str:
    command = ["git", "-C", str(CHECKOUT), "rev-parse", "--verify", f"{commit}^{{commit}}"]
    found = subprocess.run(command, capture_output=True, text=True)
    if found.returncode:
        raise LookupError(
            f"The commit {commit} is not in this clone. Check the name, or fetch the whole "
            "history with `git fetch --unshallow`."
        )
    return found.stdout.strip()


class Installation:
    def __init__(self, folder: Path) -> None:
        venv.create(folder, symlinks=True)
        self.bin = folder / "bin"
        self.python = self.bin / "python"
        self.site_packages = next(folder.glob("lib/python*/site-packages"))
        # A folder named this way has its own .pth files ignored, so the checkout stays out.
        (self.site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        self.packages: list[str] = []
        self.programs: list[str] = []
        self.manual: dict[str, str] = {}
        """The pages of the installed version's docs, by name."""

    def install_commit(self, commit: str) -> None:
        command = ["git", "-C", str(CHECKOUT), "archive", full_commit(commit)]
        archive = subprocess.run(command, capture_output=True, check=True).stdout
        with (
            tempfile.TemporaryDirectory() as tree,
            tarfile.open(fileobj=io.BytesIO(archive)) as tar,
        ):
            tar.extractall(tree, filter="data")
            self.install_tree(Path(tree))

    def install_tree(self, tree: Path = CHECKOUT) -> None:
        """Replace what is installed, as an upgrade does under running processes."""
        project = tomllib.loads((tree / "pyproject.toml").read_text())
        sources = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
        self.manual = {page.stem: page.read_text() for page in (tree / "docs").glob("*.md")}
        for package in self.packages:
            shutil.rmtree(self.site_packages / package)
        self.packages = [Path(source).name for source in sources]
        for source, package in zip(sources, self.packages, strict=True):
            shutil.copytree(tree / source, self.site_packages / package)
        self.programs = list(project["project"]["scripts"])
        for name, target in project["project"]["scripts"].items():
            module, function = target.split(":")
            code = f"import sys\nfrom {module} import {function}\nsys.exit({function}())\n"
            (self.bin / name).write_text(f"#!{self.python}\n{code}")
            (self.bin / name).chmod(0o755)
