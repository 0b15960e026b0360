import subprocess
import sys
import threading

import numpy  # noqa: F401
import pytest
from threadpoolctl import threadpool_info

from kernelviz.blas import all_threads, find_libraries, single_threaded, strictly_single_threaded

pytestmark = pytest.mark.skipif(
    not any(each["user_api"] == "blas" for each in threadpool_info()),
    reason="threadpoolctl does not control this BLAS, as with Accelerate on macOS",
)


def counts():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_any_thread_can_limit_blas_and_the_users_setting_comes_back():
    find_libraries()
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


def test_a_strict_wish_outweighs_one_for_all_threads():
    find_libraries()
    with strictly_single_threaded(), all_threads():
        assert counts() == {1}


def test_scipy_is_whole_after_our_early_use_of_its_lapack():
    program = (
        "import kernelviz as kv; kv.spectrum('rbf()', [1, 2, 4])\n"
        "import scipy.linalg.cython_lapack, scipy.linalg.cython_blas, sklearn.svm\n"
        "assert scipy.linalg.cython_lapack.__pyx_capi__ and scipy.linalg.cython_blas.__pyx_capi__\n"
        "assert scipy.linalg.det([[2.0]]) == 2"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
