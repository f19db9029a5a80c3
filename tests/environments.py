"""Fresh environments outside the checkout, for `make test-hosts`."""

import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

from plugin_cases import ROOT, example, longest_track, read_rows

# These take 5 GB, so an environment borrows them from the one that runs the tests.
_BORROWED = ("torch*", "functorch", "triton*", "nvidia*", "cuda*")


class Environment:
    """A virtual environment that has only torch, beside a repository with our files in it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.clone, prefix = folder, folder / "clone", folder / "venv"
        self.variables = os.environ | {
            "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PIP_COMPILE": "0",
        }
        venv.create(prefix, with_pip=True)
        # Outside the environment's own folder, where its pip will not remove them.
        borrowed = folder / "borrowed"
        borrowed.mkdir()
        for pattern in _BORROWED:
            for path in Path(sysconfig.get_path("purelib")).glob(pattern):
                (borrowed / path.name).symlink_to(path)
        (next(prefix.glob("lib/*/site-packages")) / "borrowed.pth").write_text(f"{borrowed}\n")

        for name in self.run("git ls-files -coz -X .gitignore", ROOT).split("\0")[:-1]:
            if (ROOT / name).is_file():
                (self.clone / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.clone / name)
        author = "-c user.name=Test -c user.email=test@example.com"
        self.run(f"git init -q && git add . && git {author} commit -qm Copy", self.clone)

    def run(self, commands: str, where: Path | None = None) -> str:
        """Run bash with the environment active, and return what it prints."""
        done = subprocess.run(
            ["bash", "-ec", commands],
            cwd=where or self.folder,
            env=self.variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{commands}\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}"
        return done.stdout

    def run_python(self, program: str) -> str:
        (self.folder / "program.py").write_text(program)
        return self.run("python program.py")

    def install_beside_openmmlab(self) -> None:
        """Follow the install page, and check that it leaves the present packages alone."""
        listing = "pip list --format=freeze --exclude setuptools"
        before = set(self.run(listing).split())
        self.run(example("install", "requirements.txt"), self.clone)
        after = set(self.run(listing).split())
        assert before < after
        assert not [each for each in after - before if each.startswith("mm")]

    def check_demo(self) -> None:
        self.run("hipwa demo")
        assert longest_track(read_rows(self.folder / "outputs" / "demo.txt")[:, 1]) > 30
        assert (self.folder / "outputs" / "demo.mp4").stat().st_size > 100_000
