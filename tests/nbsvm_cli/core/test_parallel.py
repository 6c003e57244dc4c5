import os
import signal
import subprocess
import sys
import threading

import pytest

from nbsvm_cli.core.parallel import forked_map, ordered_map, prompt_map
from nbsvm_cli.errors import NbsvmError


@pytest.mark.parametrize("count", [0, 1, 40])
@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("mapper", [ordered_map, prompt_map, forked_map])
def test_results_come_in_order(mapper, workers, count):
    assert list(mapper(lambda item: item * item, range(count), workers)) == [item * item for item in range(count)]


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("mapper", [ordered_map, prompt_map])
@pytest.mark.parametrize(("last", "error"), [(0, ZeroDivisionError), (1, OSError)])
def test_the_earliest_error_wins_whether_of_the_work_or_of_the_input(mapper, workers, last, error):
    def items():
        yield from (1, 1, last)
        raise OSError

    results = []
    with pytest.raises(error):
        for result in mapper(lambda item: 1 // item, items(), workers):
            results.append(result)
    assert results == [1] * (2 + last)


def test_the_caller_works_too_and_its_error_waits_for_the_results_before_it():
    begun, failed, caller = threading.Event(), threading.Event(), threading.current_thread()

    def items():
        yield from (0, 1)
        begun.wait(60)

    def work(item):
        if item == 0:
            begun.set()
            return failed.wait(60)
        failed.set()
        raise OSError(threading.current_thread() is caller)

    results = ordered_map(work, items(), 2)
    assert next(results)
    with pytest.raises(OSError, match="True"):
        next(results)


def test_the_input_is_read_only_a_little_ahead():
    items = iter(range(1000))
    next(ordered_map(abs, items, 2))
    assert next(items) < 10


def test_an_answer_does_not_wait_for_the_next_item():
    answered = threading.Event()

    def items():
        yield "first"
        yield "in time" if answered.wait(60) else "too late"

    results = prompt_map(str, items(), 2)
    assert next(results) == "first"
    answered.set()
    assert list(results) == ["in time"]


def test_a_worker_that_dies_is_an_error_and_no_hang():
    with pytest.raises(NbsvmError, match="worker process died"):
        list(forked_map(lambda item: item or os.kill(os.getpid(), signal.SIGKILL), [1, 0, 2], 2))


def test_workers_end_when_their_parent_is_killed():
    script = """
import os, time
from nbsvm_cli.core.parallel import forked_map
list(forked_map(lambda _: os.write(1, b"working\\n") and time.sleep(100), [1, 2], 2))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, bufsize=0) as parent:
        assert parent.stdout.readline() == parent.stdout.readline() == b"working\n"
        parent.kill()
        assert parent.communicate(timeout=60)[0] == b""  # the pipe ends only when the workers have


@pytest.mark.parametrize("mapper", [ordered_map, prompt_map])
def test_a_thread_that_cannot_start_is_an_error_with_advice(mapper, monkeypatch):
    def refuse(*_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr("concurrent.futures.ThreadPoolExecutor.submit", refuse)
    with pytest.raises(NbsvmError, match="--threads"):
        list(mapper(abs, range(5), 2))


@pytest.mark.parametrize("before", ["", "list(ordered_map(abs, range(3), 2))"])
def test_a_thread_that_outlives_the_main_one_still_gets_its_results(before):
    program = f"""
import threading
from nbsvm_cli.core.parallel import ordered_map
{before}
def late():
    threading.main_thread().join()
    print(list(ordered_map(abs, range(0, -9, -1), 2)))
threading.Thread(target=late).start()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == (f"{list(range(9))}\n", "")
