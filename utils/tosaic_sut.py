"""Tosaic as a system under test of Arm's `tosa_verif_run_tests`.

    PYTHONPATH=utils tosa_verif_run_tests -r -t TESTS -s tosaic_sut \\
        --sut-module-args tosaic_sut:--target=aarch64

`tosa-run` is taken from the search path, and gets the module's arguments. It tests
optimised code, as that is what ships.
"""

import subprocess

from tosa_tools.runner.tosa_test_runner import TosaTestRunner

Result = TosaTestRunner.TosaGraphResult

RESULT_OF_STATUS = {
    0: Result.TOSA_VALID,
    1: Result.TOSA_UNPREDICTABLE,
    2: Result.TOSA_ERROR,
}


class TosaSUTRunner(TosaTestRunner):
    """Arm's runner finds this class, and its method, by their names."""

    def runTestGraph(self) -> tuple[int, str]:
        run = subprocess.run(
            [
                "tosa-run",
                "--effort=full",
                f"--test_desc={self.descFile}",
                f"--tosa_level={self.args.tosa_level}",
                *self.runnerArgs,
            ],
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        return RESULT_OF_STATUS.get(run.returncode, Result.OTHER_ERROR), run.stderr
