import sys

import pytest

from get_core.cli import main


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run get-core in a scratch folder; returns its exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def invoke(*words):
        monkeypatch.setattr(sys, "argv", ["get-core", *map(str, words)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return invoke
