import secrets
from pathlib import Path

from filelock import FileLock


def stored_secret_key(data_dir: Path) -> str:
    """The key in the data folder, made on first use. Processes that start together get the same one."""
    path = data_dir / "secret_key"
    with FileLock(data_dir / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
