import pytest


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file, exactly as given."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
