import threading

import numpy  # noqa: F401
from threadpoolctl import threadpool_info

from kernelviz.blas import all_threads, single_threaded


def counts():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_any_thread_can_limit_blas_and_the_users_setting_comes_back():
    before, seen = counts(), []

    def work():
        with single_threaded():
            seen.append(counts())
            with all_threads():
                seen.append(counts())

    work()
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert seen == [{1}, before] * 2
    assert counts() == before
