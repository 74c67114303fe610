import pytest


@pytest.fixture
def texts():
    return [
        "教育部发布通知，要求各地做好今年高考的组织工作。",
        "央行宣布下调存款准备金率，释放长期资金约一万亿元。",
        "中国女排在世界联赛中以三比零战胜对手，取得开门红。",
    ]


@pytest.fixture
def save(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a small file cross many block boundaries."""
    monkeypatch.setattr("amscluster.corpus.stream.BLOCK_BYTES", 256)
