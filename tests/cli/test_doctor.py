import torch


def test_doctor_gives_what_a_bug_report_needs(run):
    status, printed, _ = run("doctor", "--device", "cpu")
    lines = {line[:16].strip(): line[16:] for line in printed.splitlines()}
    assert status == 0 and torch.__version__.startswith(lines["torch"])
    assert lines["CUDA"].startswith(torch.version.cuda or "not in this build")
    assert lines["Attention path"] == "numba" and lines["Proof"].startswith("not run")
    assert float(lines["Network"].split()[0]) > 0
    assert {"OpenGL", "Geometry cache", "Compiled code"} <= lines.keys()
