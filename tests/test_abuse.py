"""Ctrl-C, fork, threads, memory caps and kills. Each risky case has a process of its own."""

import importlib.util
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import subspacenet as sn
from subspacenet import _engine
from support import textures

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")
PRELUDE = """
import os, signal, threading, time
import numpy as np
import subspacenet as sn
images = np.random.default_rng(0).integers(0, 255, (40, 64, 64), dtype=np.uint8)
labels = np.arange(40) % 4
"""


def command(script, first=""):
    return [sys.executable, "-c", first + PRELUDE + textwrap.dedent(script)]


def run(script, first=""):
    done = subprocess.run(command(script, first), capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr


@linux
def test_ctrl_c_stops_every_long_call_and_changes_nothing():
    # The timer thread can only fire if the call has released the GIL.
    run("""
        import pickle
        signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs ignore it.
        def repeated(times):
            return np.lib.stride_tricks.as_strided(images, (times, 64, 64), (1, 64, 1))
        many, some = repeated(150_000), repeated(2500)
        heavy = sn.PCANet(15, (40, 8), 64)
        cases = [
            (sn.L1TwoD2PCANet(), "fit", many),
            (sn.ICANet(), "fit", many),
            (heavy, "transform", many[:20_000]),
            (sn.SubspaceNetClassifier(heavy), "predict", many),
            (sn.SubspaceNetClassifier(sn.PCANet()), "fit", some),
            (sn.SubspaceNetClassifier(), "fit", some),
            (sn.RSSPCA(30, 1e-3, 1e5), "fit", some),
            (sn.RSSPCACV(10, eta1s=[0.1], eta2s=[0, 1]), "fit", some),
        ]
        for estimator, method, data in cases:
            before = pickle.dumps(estimator.fit(images, labels))
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
            start = time.perf_counter()
            try:
                getattr(estimator, method)(data, *[np.arange(len(data)) % 40] * (method == "fit"))
                raise SystemExit(f"{estimator}.{method} was not interrupted")
            except KeyboardInterrupt:
                assert time.perf_counter() - start < 1.3, (estimator, method)
            assert pickle.dumps(estimator) == before, (estimator, method)
    """)


@linux
def test_fit_fork_and_fit_again():
    run("""
        expected = sn.PCANet(n_jobs=2).fit(images).filters_[1]
        busy = threading.Thread(target=sn.L1TwoD2PCANet(n_jobs=2).fit, args=(images,))
        busy.start()
        for _ in range(10):
            if os.fork() == 0:
                signal.alarm(30)
                os._exit(not np.array_equal(sn.PCANet(n_jobs=2).fit(images).filters_[1], expected))
            assert os.wait()[1] == 0
    """)


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
@pytest.mark.parametrize("first", ["import torch", ""])
def test_either_import_order_with_pytorch(first):
    script = """
        net = sn.PCANet().fit(images)
        import torch
        batch = torch.as_tensor(images)
        bank = torch.as_tensor(net.filters_[0][:, None])
        theirs = torch.conv2d(batch[:, None].double(), bank, padding=2)
        assert np.allclose(net.responses(batch, 0)[:, 0], theirs, atol=1e-3)
    """
    run(script, first)


def test_one_model_in_many_threads():
    images = textures(12, 30, 30)
    model = sn.SubspaceNetClassifier().fit(images, np.arange(12) % 3)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(model.decision_function, [images] * 32))
    assert all(np.array_equal(result, model.decision_function(images)) for result in results)


def test_joblib_workers_share_the_cores():
    def threads():
        from subspacenet._input.execution import thread_count

        return thread_count(None)

    found = joblib.Parallel(2)(joblib.delayed(threads)() for _ in range(2))
    assert max(found) <= max(1, _engine.default_threads() // 2)


@linux
def test_limits_are_refused_under_a_memory_cap():
    run("""
        import resource
        net, big = sn.PCANet().fit(images), np.broadcast_to(images[0], (10**6, 64, 64))
        used = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, resource.RLIM_INFINITY))
        wide = sn.SubspaceNetClassifier(sn.PCANet(5, (8, 16), 4))
        for job, cause in [
            (lambda: net.fit(np.broadcast_to(images[0, 0, 0], (2, 20_000, 20_000))), "2^28"),
            (lambda: net.fit(np.broadcast_to(images[0, 0, 0], (2, 16_000, 16_000))), "memory"),
            (lambda: net.transform(big), "too large for memory"),
            (lambda: net.codes(big), "too large for memory"),
            (lambda: sn.RSSPCA().fit(big), "too large for memory"),
            (lambda: wide.fit(images, labels), "too large for memory"),
        ]:
            try:
                job()
                raise SystemExit(f"no error about {cause}")
            except ValueError as error:
                assert cause in str(error), error
    """)


@linux
@pytest.mark.parametrize(("height", "bits"), [(1, 8), (1, 6), (2, 6)])
def test_wide_blocks_take_little_memory(height, bits):
    run(f"""
        def peak():
            return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1e3
        long = np.random.default_rng(0).integers(0, 255, (2, {height}, 10**6), dtype=np.uint8)
        net = sn.PCANet([(1, 15)], ({bits},), ({height}, 30_000), n_jobs=2).fit(long)
        before = peak()
        net.transform(long)
        assert peak() - before < 1e8
    """)


@linux
def test_killing_a_save_leaves_a_whole_file(tmp_path):
    path = tmp_path / "m.ssn"
    script = f"""
        model = sn.SubspaceNetClassifier(sn.PCANet(5, (8, 8))).fit(images, labels)
        model.save({str(path)!r})
        while True:
            print(flush=True)
            model.save({str(path)!r})
    """
    with subprocess.Popen(command(script), stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        deadline = time.monotonic() + 30
        while not (writing := list(tmp_path.glob(".*.part"))) and time.monotonic() < deadline:
            pass
        child.kill()
    assert writing
    assert len(sn.load(path).classes_) == 4


@pytest.mark.parametrize(
    "job",
    [
        "sn.PCANet().fit(images)",
        "sn.PCANet().fit(lambda: iter([images]))",
        "sn.L1TwoD2PCANet().fit(np.tile(images, (99, 1, 1)))",
    ],
)
def test_a_daemon_thread_in_the_engine_at_exit(job):
    run(f"""
        def work():
            while True:
                {job}
        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)
        sn.PCANet, sn.last = sn.PCANet, SlowExit()
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.3)
    """)
