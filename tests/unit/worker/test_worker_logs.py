import pytest

from worker import logs


@pytest.mark.parametrize(
    ("output", "first"),
    [
        (b"fatal: not a git repository\n-- Found\nCMake Error at a.cmake:1\n  no HIP", "CMake Error at a.cmake:1"),
        (b"[1/9] a\nFAILED: a.o\ncc -Werror -c a.c\n\x1b[1ma.c:3:1:\x1b[0m error: \xff", "a.c:3:1: error: \ufffd"),
        (
            b"[1/2] nvcc\na.cu(3): error: no type\nTraceback (most recent call last):\nRuntimeError",
            "a.cu(3): error: no type",
        ),
        (b"error: Failed to fetch https://me:secret@mirror/a", "error: Failed to fetch https://mirror/a"),
        (b"\n".join(b"%d" % number for number in range(30)), "20"),
    ],
)
def test_a_logs_excerpt_starts_at_the_cause_of_the_failure(output, first):
    assert logs.error_excerpt(logs.lines_of(output))[0] == first


@pytest.mark.parametrize(
    ("output", "progress"),
    [
        ("[3/207] Building\nwarning: unused", "3 of 207 objects, about 51 min left"),
        ("[1/301] nvcc", "1 of 301 objects, about 2.5 hours left"),
        ("[ 20%] Building", "20%, about 4 min left"),
        ("Downloading a (1.0GiB)\nDownloading b (24.0MiB)\n Downloaded b", "1 of 2 large downloads, 24 of 1048 MB"),
        ("-- Configuring", ""),
    ],
)
def test_progress_is_read_from_build_and_download_output(output, progress):
    assert logs.progress(output.splitlines(), seconds=60, jobs=3) == progress
