"""The weights that come with the package."""

from pathlib import Path

from factcheck.errors import ModelError
from factcheck.system.checksums import damage_in

FOLDER = Path(__file__).parent / "weights"


def verified(path: Path) -> Path:
    """Return `path`, a file of `FOLDER`, if it is as `SHA256SUMS` beside it lists it."""
    try:
        lines = path.with_name("SHA256SUMS").read_text("ascii", "replace").splitlines()
    except OSError:
        lines = []
    listed = {line[66:]: line[:64] for line in lines}
    if damage := damage_in(path.parent, {path.name: listed.get(path.name, "")}):
        raise ModelError(
            f"The weights in {path.parent} are damaged ({damage}). Reinstall factcheck-kg. If you "
            "replaced them on purpose, run there: sha256sum *.safetensors > SHA256SUMS"
        )
    return path
