"""No mistake, limit or key ends the process, and the rules work on afterwards."""

import os
import signal
import threading
import time

import hissho
import pytest

ENDLESS = "perft(chess, 30)"


def still_works(rules):
    return rules.nim(heaps=[1, 2]).grundy() == 3


def once_busy(rules, action):
    """In another thread, which could not run if the solver held Python's lock."""

    def wait():
        while not rules.progress()[0]:
            time.sleep(0.01)
        action()

    threading.Thread(target=wait, daemon=True).start()


def test_a_mistake_keeps_its_diagnostic():
    with pytest.raises(hissho.Mistake) as caught:
        hissho.Rules("game g {\n  state n = 1\n  move m { n -= kk }\n}")
    assert caught.value.diagnostic.place[1:] == (3, 17)
    assert "kk" in caught.value.diagnostic.message


def test_a_failed_assertion_is_python_s_too():
    with pytest.raises(AssertionError):
        hissho.Rules("assert 1 == 2")


def test_each_session_has_its_own_limits():
    hurried, cramped = hissho.Rules(timeout=0.3), hissho.Rules(memory=50 << 20)
    with pytest.raises(hissho.Timeout):
        hurried.eval(ENDLESS)
    with pytest.raises(hissho.OutOfMemory):
        cramped.eval("layers(chess, 30)")
    assert hurried.eval("1 + 1") == 2 and still_works(cramped)


def test_endless_recursion_is_an_error():
    rules = hissho.Rules("fn f(n) = f(n + 1) + 1", memory=200 << 20)
    with pytest.raises(hissho.Error):
        rules.f(0)
    assert still_works(rules)


def test_ctrl_c_stops_a_search():
    rules = hissho.Rules()
    once_busy(rules, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        rules.eval(ENDLESS)
    assert still_works(rules)


def test_another_thread_can_cancel():
    rules = hissho.Rules()
    once_busy(rules, rules.cancel)
    with pytest.raises(hissho.Cancelled):
        rules.eval(ENDLESS)
    assert still_works(rules)
